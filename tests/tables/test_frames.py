"""Frames in, frames out: the same links as `link_many`, beside the caller's own columns."""

import datetime
import os
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from liel_assets import LielError, Linker, to_frame
from liel_assets.sample import EXAMPLES
from liel_assets.tables import frames

PRESIDENT, CITY = (example.text for example in EXAMPLES["en"])
TEXTS = [CITY, None, "", PRESIDENT]
DAYS = [datetime.date(2026, 1, day) for day in range(1, 5)]


@pytest.fixture(scope="module")
def linker(sample_home):
    return Linker.open("en", home=sample_home)


def expected(linker, ids):
    return [
        (id, link.start, link.text)
        for id, text in zip(ids, TEXTS, strict=True)
        for link in linker.link(text or "")
    ]


def test_polars_keeps_the_types_of_ids_and_kept_columns(linker, monkeypatch):
    monkeypatch.setattr(frames, "_SLICE_ROWS", 2)
    frame = pl.DataFrame({"Ticket": pl.Series([7, 8, 9, 10], dtype=pl.UInt16), "Body": TEXTS, "day": DAYS})
    links = linker.link_frame(frame, column="body", id_column="ticket", keep=["day"], top=2)
    assert links.select("Ticket", "start", "text").rows() == expected(linker, [7, 8, 9, 10])
    assert links.schema["Ticket"] == pl.UInt16 and set(links["day"]) == {DAYS[0], DAYS[3]}
    assert set(links["kb"]) == {"en"}
    assert links["candidates"][0][0]["title"] == links["title"][0]


def test_pandas_gives_pandas_with_the_labels_of_its_rows(linker):
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"text": TEXTS, "n": np.arange(4, dtype=np.int32)}, index=list("abcd"))
    links = linker.link_frame(frame, keep=["n"])
    assert list(zip(links["document"], links["start"], links["text"], strict=True)) == expected(
        linker, "abcd"
    )
    assert links["n"].dtype == np.int32
    assert list(linker.link_frame(frame[:0], keep=["n"]).columns) == list(links.columns)


def test_a_kept_column_named_like_a_field_of_a_link_is_renamed(linker):
    frame = pl.DataFrame({"id": ["007"], "text": [CITY], "Title": ["A trip"], "input_title": ["x"]})
    row = linker.link_frame(frame, keep=["text", "title", "input_title"]).row(0, named=True)
    assert [row[name] for name in ("id", "input_text", "input_input_Title", "input_title")] == [
        "007",
        CITY,
        "A trip",
        "x",
    ]


def test_a_frame_without_links_has_the_same_schema(linker):
    frame = pl.DataFrame({"text": TEXTS})
    assert linker.link_frame(frame[1:3]).schema == linker.link_frame(frame).schema


def test_mistakes_are_explained(linker):
    with pytest.raises(LielError, match="Its columns are 'body'"):
        linker.link_frame(pl.DataFrame({"body": TEXTS}))
    with pytest.raises(LielError, match="must hold text"):
        linker.link_frame(pl.DataFrame({"text": [[CITY]]}))
    with pytest.raises(LielError, match="DataFrame, not LazyFrame"):
        linker.link_frame(pl.LazyFrame({"text": TEXTS}))


def test_ids_keep_their_type_and_other_fields_come_back(linker):
    [linked] = linker.link_many([{"id": np.int64(5), "text": CITY, "tags": {"a": [1]}, "kb": "old"}])
    assert set(to_frame([linked])["document"]) == {5}
    assert (linked.to_dict()["tags"], linked.to_dict()["kb"]) == ({"a": [1]}, "en")


FORKING = """
import multiprocessing, sys
import polars as pl
from liel_assets import Linker

linker = Linker.open("en", sys.argv[1])
frame = pl.DataFrame({"text": [sys.argv[2], *[""] * 9000, sys.argv[2]], "id": range(9002)})
links = linker.link_frame(frame, top=1)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(linker.link_frame, [frame], {"top": 1}).get(60).equals(links)
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_worker_that_is_forked_after_linking_can_link(sample_home):
    """In a new process, since other tests start Polars' threads."""
    subprocess.run([sys.executable, "-c", FORKING, sample_home, CITY], check=True)
