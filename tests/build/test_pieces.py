"""A large wiki is worked on in pieces, which must change no result."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from liel_assets.build import slices
from liel_assets.build.sql import Sql
from liel_assets.build.task import Settings, Task
from liel_assets.build.types import evidence
from tests.build.test_types import wiki
from tests.building import STEPS, Built


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Built.of(tmp_path_factory.mktemp("pieces"), wiki())


def run_again(built, step, out, **settings):
    earlier = ["pages", "page_props", *list(STEPS)[: list(STEPS).index(step)]]
    return STEPS[step](Task("en", out, {name: built.root / name for name in earlier}, Settings(**settings)))


def arrays(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*.npy")}


def test_types_read_a_few_pages_at_a_time(built, tmp_path, monkeypatch):
    sizes, read = [], evidence._read_pages
    monkeypatch.setattr(evidence, "PAGES_AT_ONCE", 7)
    monkeypatch.setattr(
        evidence, "_read_pages", lambda pages, *rest: sizes.append(len(pages)) or read(pages, *rest)
    )
    run_again(built, "types", tmp_path)
    assert max(sizes) == 7
    assert arrays(tmp_path) == arrays(built.root / "types") != {}


@pytest.mark.parametrize("step", ["anchors", "links"])
def test_grouping_in_slices_gives_the_same_rows(built, tmp_path, monkeypatch, step):
    copies, copy = [], Sql.copy
    monkeypatch.setattr(slices, "BYTES_OF_A_ROW", 2**24)
    monkeypatch.setattr(Sql, "copy", lambda *arguments: copies.append(arguments) or copy(*arguments))
    (out := tmp_path / "it's [a] number=1").mkdir()
    assert run_again(built, step, out) == built.facts[step]
    assert len(copies) > 5
    assert {file.name for file in out.iterdir()} == {file.name for file in (built.root / step).iterdir()}
    for file in out.iterdir():
        sliced, whole = (pl.read_parquet(each, glob=False) for each in (file, built.root / step / file.name))
        assert_frame_equal(sliced, whole, check_row_order=False)
