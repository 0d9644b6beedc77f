import inspect
import json
import pickle
import subprocess
import sys

import click
import numpy as np
import pytest
from click.testing import CliRunner

from liel_assets import LielError, Linker, LinkOptions, OpenOptions
from liel_assets.cli import COMMANDS, main
from liel_assets.config.collection import Collection
from liel_assets.config.reading import parse_config
from liel_assets.options import among
from liel_assets.store.home import Home

TEXT = "We drove from Omaha to Lincoln after the Civil War."
WRONG = [
    ("top", -1),
    ("top", True),
    ("top", 1.5),
    ("explain", "false"),
    ("threshold", 1.5),
    ("threshold", "0.5"),
    ("types", ["city"]),
    ("types", 3),
    ("titles_in", "e n"),
]


def test_a_new_option_or_field_takes_one_place(sample_home):
    done = subprocess.run([sys.executable, "-m", "tests.one_more_option", sample_home], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_each_value_has_one_form():
    given = LinkOptions(top=np.int64(2), threshold=None, types="Place, person", titles_in="EN")
    assert (
        given == LinkOptions(top=2, types=("person", "place"), titles_in="en") == LinkOptions(**vars(given))
    )
    assert OpenOptions(only="a.csv") == OpenOptions(only=["a.csv", "./a.csv"])


@pytest.mark.parametrize(("name", "value"), WRONG)
def test_python_and_liel_toml_refuse_a_wrong_value_in_the_same_words(tmp_path, name, value):
    with pytest.raises(LielError, match=f"^`{name}` ") as in_python:
        LinkOptions(**{name: value})
    toml = f'[collections.a]\npath = "a.csv"\nlang = "en"\n{name} = {json.dumps(value)}'
    with pytest.raises(LielError) as in_toml:
        parse_config(Home(tmp_path), toml)
    assert str(in_toml.value).endswith(f"`collections.a.{str(in_python.value)[1:]}")


def test_the_arguments_of_open_keep_their_places():
    names = ["lang", "home", "model", "release", "entities", "corrections", "only", "wiki"]
    assert list(inspect.signature(Linker.open).parameters)[:8] == names


def test_every_corrections_and_only_file_applies_and_later_corrections_win(sample_home, tmp_path):
    tables = {
        "a": "text,entity\nOmaha,Nebraska\nLincoln,Nebraska\n",
        "b": "text,entity\nLincoln,Abraham Lincoln\n",
        "c": "entity\nNebraska\n",
        "d": "entity\nAbraham Lincoln\n",
    }
    for name, content in tables.items():
        (tmp_path / f"{name}.csv").write_text(content)

    def titles(corrections, only):
        files = {
            option: [str(tmp_path / f"{name}.csv") for name in names]
            for option, names in (("corrections", corrections), ("only", only))
        }
        arguments = [f"--{option}={file}" for option in files for file in files[option]]
        done = CliRunner().invoke(
            main, ["link", "--home", str(sample_home), "--lang", "en", *arguments], TEXT
        )
        links = Linker.open("en", sample_home, **files).link(TEXT)
        assert json.loads(done.stdout)["mentions"] == links.to_dict()["mentions"]
        return [link.title for link in links]

    assert titles("ab", "cd") == ["Nebraska", "Abraham Lincoln"]
    assert titles("ba", "cd") == titles("aba", "c") == ["Nebraska", "Nebraska"]
    assert titles("ab", "d") == ["Abraham Lincoln"]


def test_entity_columns_are_the_same_in_every_interface(tmp_path, caplog):
    path = tmp_path / "listing.csv"
    path.write_text("Symbol,Security,Population\nFMX,Farrow Mills,3\nA footer,,\n")
    options = {"entities": str(path), "wiki": False, "entity_columns": {"id": "Symbol", "name": ["Security"]}}
    linker = Linker.open(**options)
    links = pickle.loads(pickle.dumps(linker)).link("We paid Farrow Mills.").to_dict()["mentions"]
    assert [link["entity_id"] for link in links] == ["FMX"]
    assert ["'Population'" in each for each in caplog.messages] == [True, False]  # and not again in a worker

    flags = ["--entity-column", "name=Security", "--entity-column=id=Symbol"]
    done = CliRunner().invoke(
        main, ["link", "--no-wiki", f"--entities={path}", *flags], "We paid Farrow Mills."
    )
    assert json.loads(done.stdout)["mentions"] == links
    collection = Collection.model_validate({"path": "a.csv", "lang": "en", **options})
    assert OpenOptions(**among(OpenOptions, collection.opening)) == OpenOptions(**options)
    nlp = pytest.importorskip("spacy").blank("en")
    nlp.add_pipe("liel", config=options)
    assert [each._.liel for each in nlp("We paid Farrow Mills.").ents] == links


@pytest.mark.parametrize("name", COMMANDS)
def test_an_option_that_takes_one_path_refuses_a_second(name):
    flags = [
        each.opts[0]
        for each in main.get_command(click.Context(main), name).params
        if isinstance(each, click.Option) and isinstance(each.type, click.Path) and not each.multiple
    ]
    for flag in flags:
        done = CliRunner().invoke(main, [name, flag, "a", f"{flag}=b"])
        assert (done.exit_code, f"{flag} takes one path" in done.stderr) == (2, True)
    assert flags or name == "cluster"
