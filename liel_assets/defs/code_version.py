"""A version for a step's code that nobody has to remember to raise."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

PACKAGE = "liel_assets"
_SOURCE_ROOT = Path(__file__).parents[2]


@cache
def code_version(*modules: str) -> str:
    """A hash of these modules, of all of liel that they import, and of the data files beside any of them.

    Nothing is imported, so a build with nothing to do stays quick.
    """
    sources: set[Path] = set()
    pending = [source for module in modules if (source := _find_source(module))]
    while pending:
        if (source := pending.pop()) not in sources:
            sources.add(source)
            pending.extend(_imported_sources(source))
    data = {path for source in sources for path in _data_files(source.parent)}
    return hashlib.sha256(b"".join(map(_hash_file, sorted(sources | data)))).hexdigest()[:16]


def _find_source(module: str) -> Path | None:
    if module.partition(".")[0] != PACKAGE:
        return None
    path = _SOURCE_ROOT.joinpath(*module.split("."))
    return next((found for found in (path.with_suffix(".py"), path / "__init__.py") if found.is_file()), None)


@cache
def _imported_sources(source: Path) -> tuple[Path, ...]:
    package = ".".join(source.parent.relative_to(_SOURCE_ROOT).parts)
    found: list[Path | None] = []
    for statement in _statements(ast.parse(source.read_bytes())):
        if isinstance(statement, ast.Import):
            found += [_find_source(alias.name) for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            module = resolve_name("." * statement.level + (statement.module or ""), package)
            found += [
                _find_source(f"{module}.{item.name}") or _find_source(module) for item in statement.names
            ]
    return tuple(filter(None, found))


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Statements at any depth. Skipping expressions makes this several times quicker than `ast.walk`."""
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, block, ()):
            yield child
            yield from _statements(child)


@cache
def _data_files(folder: Path) -> tuple[Path, ...]:
    """A package's files other than Python, and those of its folders that are not packages."""
    found: list[Path] = []
    for path in folder.iterdir():
        if path.name.startswith((".", "__")) or path.suffix == ".py":
            continue
        if path.is_file():
            found.append(path)
        elif path.is_dir() and not (path / "__init__.py").exists():
            found += _data_files(path)
    return tuple(found)


@cache
def _hash_file(path: Path) -> bytes:
    return hashlib.sha256(path.name.encode() + path.read_bytes()).digest()
