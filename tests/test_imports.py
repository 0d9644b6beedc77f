"""Each package imports only those before it, no modules import each other, and linking loads nothing heavy."""

import ast
import subprocess
import sys
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter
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


@cache
def nodes_in(file):
    kinds = ast.Import | ast.ImportFrom | ast.ClassDef
    return [node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, kinds)]


def imports_in(file):
    """Every dotted name that a file imports, also inside functions and for types alone."""
    for node in nodes_in(file):
        if not isinstance(node, ast.ClassDef):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from ((prefix + each.name).split(".") for each in node.names)


def imports_of(package):
    """Those of a package, each with the file that imports it."""
    for file in [*(ROOT / package).rglob("*.py"), *ROOT.glob(f"{package}.py")]:
        yield from ((str(file.relative_to(ROOT)), name) for name in imports_in(file))


def test_packages_import_only_those_before_them():
    upward = [
        (file, name)
        for number, package in enumerate(LAYERS)
        for file, name in imports_of(package)
        if name[0] == "liel_assets" and set(name[1:2]) & set(LAYERS[number + 1 :]) - LAZY_UPWARD
    ]
    assert upward == []


def test_no_modules_import_each_other():
    files = {
        ".".join(file.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): file
        for file in ROOT.rglob("*.py")
    }
    graph = TopologicalSorter()
    for module, file in files.items():
        for name in imports_in(file):
            imported = ".".join(name) if ".".join(name) in files else ".".join(name[:-1])
            is_lazy = set(name[1:2]) & LAZY_UPWARD - set(module.split("."))
            if imported in files and not is_lazy:
                graph.add(module, imported)
    assert len(list(graph.static_order())) > 100  # a CycleError lists the circle


def test_the_modules_at_the_root_import_no_package_but_the_layout_of_a_home():
    for module in {file.stem for file in ROOT.glob("*.py")} - {"__init__", "__main__", *LAYERS}:
        used = {".".join(name[1:3]) for _, name in imports_of(module) if set(name[1:2]) & set(LAYERS)}
        assert used <= {"store.home"}, module


def test_no_class_name_is_defined_twice():
    names = Counter(
        node.name for file in ROOT.rglob("*.py") for node in nodes_in(file) if isinstance(node, ast.ClassDef)
    )
    assert names["Linker"] == 1
    assert {name for name, count in names.items() if count > 1} == set()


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
