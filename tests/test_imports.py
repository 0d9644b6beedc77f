"""Each package imports only those before it, and linking loads nothing heavy."""

import ast
import subprocess
import sys
from pathlib import Path

import liel_assets

ROOT = Path(liel_assets.__file__).parent
LAYERS = [
    "compute",
    "text",
    "store",
    "tables",
    "catalogue",
    "linking",
    "wiki",
    "build",
    "training",
    "evaluation",
    "migration",
    "config",
    "defs",
    "serve",
    "cli",
    "spacy",
]
LAZY_UPWARD = {"migration"}
"""Opening an old release migrates it. The last test shows that opening a current one loads none of that."""
HEAVY = {"liel_assets.migration", "dagster", "duckdb", "lxml", "polars", "pyarrow"}


def imports_of(package):
    """Every dotted name that a package imports, also inside functions, with the file that does."""
    for file in [*(ROOT / package).rglob("*.py"), *ROOT.glob(f"{package}.py")]:
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from (
                    (str(file.relative_to(ROOT)), (prefix + each.name).split(".")) for each in node.names
                )


def test_packages_import_only_those_before_them():
    upward = [
        (file, name)
        for number, package in enumerate(LAYERS)
        for file, name in imports_of(package)
        if name[0] == "liel_assets" and set(name[1:2]) & set(LAYERS[number + 1 :]) - LAZY_UPWARD
    ]
    assert upward == []


def test_every_package_has_its_place():
    assert {file.parent.name for file in ROOT.glob("*/__init__.py")} - {"sample"} <= set(LAYERS)


def test_dagster_is_imported_by_its_public_names():
    names = [name for _, name in imports_of("defs") if name[0].startswith("dagster")]
    assert names and [name for name in names if len(name) > 2 or name[-1].startswith("_")] == []


def test_only_defs_imports_dagster():
    users = {
        package for package in LAYERS for _, name in imports_of(package) if name[0].startswith("dagster")
    }
    assert users == {"defs"}


def test_linking_loads_nothing_heavy(sample_home):
    script = """
import sys
from liel_assets import Linker
from liel_assets.linking.linker import MODELS
for model in MODELS:
    linker = Linker.open("zh", sys.argv[1], model)
    linker.link("李娜在北京打网球")
    assert linker.link("李娜在北京打网球", [(0, 2), (3, 5)], top=2, explain=True)
print(*sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", script, sample_home], capture_output=True, text=True, check=True
    )
    assert "numpy" in done.stdout.split()
    assert not HEAVY & set(done.stdout.split())
