"""The dependency group `link`, played by hiding every other installed package from a process."""

import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
from importlib.metadata import distribution, packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from liel_assets.sample import EXAMPLES
from tests.liel_process import json_lines, republish, run, serving

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
FULL, SMALL = PROJECT["project"]["dependencies"], PROJECT["dependency-groups"]["link"]
TEXT = EXAMPLES["zh"][0].text
HIDING = """
import sys
from importlib.machinery import PathFinder

class Hiding(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name in {} else super().find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = Hiding
"""


def installed_by(requirements):
    found, pending = set(), list(map(Requirement, requirements))
    for each in pending:
        name = canonicalize_name(each.name)
        if name not in found and (not each.marker or each.marker.evaluate({"extra": ""})):
            found.add(name)
            pending += map(Requirement, distribution(name).requires or ())
    return found


def size(names):
    return sum(file.size or 0 for name in names for file in distribution(name).files)


@pytest.fixture
def small(tmp_path, monkeypatch):
    kept = installed_by(SMALL) | {"liel", "setuptools"}
    hidden = [
        name for name, of in packages_distributions().items() if kept.isdisjoint(map(canonicalize_name, of))
    ]
    (tmp_path / "sitecustomize.py").write_text(HIDING.format(hidden))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(ROOT)]))
    monkeypatch.chdir(tmp_path)


def test_it_is_a_part_of_the_whole_and_under_half_of_it():
    assert set(SMALL) < set(FULL)
    assert "dagster" not in installed_by(SMALL)
    assert size(installed_by(SMALL)) < size(installed_by(FULL)) / 2


def test_it_imports_links_and_serves(small, sample_home, tmp_path):
    Path("in.csv").write_text(f"text\n{TEXT}\nWe met at Norvale.\n", encoding="utf-8")
    Path("own.csv").write_text("id,name\n1,Norvale\n")
    commands = [
        ["--help"],
        ["export", "zh", "zh.liel", "--home", sample_home],
        ["import", "zh.liel"],
        ["status"],
        ["link", "--lang", "auto", "in.csv", "--output", "out.csv"],
        ["link", "--lang", "zh", "--entities", "own.csv", "in.csv"],
    ]
    for command in commands:
        done = run(*command)
        assert done.returncode == 0, done.stderr
    assert {row["source"] for row in json_lines(done.stdout)} >= {"wiki", "own"}
    republish(tmp_path / "data", "zh", "newer", source=sample_home)
    Path("data/liel.toml").write_text("[languages.zh]\n")
    assert run("rollback", "zh").returncode == 0
    with serving(tmp_path / "data") as server:
        assert server.post("/link", json={"lang": "zh", "text": TEXT}).json()["mentions"]
        nif = (
            f'<http://d> <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#isString> "{TEXT}" .'
        )
        assert "taIdentRef" in server.post("/zh/nif", content=nif).text


@pytest.mark.parametrize(
    "command", ["build es", "demo", "ui", "evaluate --lang en", "report", "link --lang en --output a.parquet"]
)
def test_a_command_that_it_lacks_names_the_full_install(small, sample_home, command):
    shutil.copytree(sample_home, "data")
    done = run(*command.split())
    assert done.returncode == 1 and b"needs the full install" in done.stderr
    assert b"Traceback" not in done.stderr and not Path("data/liel.toml").exists()


@pytest.mark.parametrize(
    "code", ["import liel_assets.defs", "liel_assets.to_frame([])", "liel_assets.Linker.open('es', 'old')"]
)
def test_so_do_python_and_a_release_that_must_be_migrated(small, code):
    with tarfile.open(ROOT / "tests/migration/format-1.tar.xz") as archive:
        archive.extractall("old", filter="data")
    done = subprocess.run(
        [sys.executable, "-c", f"import liel_assets; {code}"], capture_output=True, text=True
    )
    assert "needs the full install" in done.stderr.splitlines()[-1]
