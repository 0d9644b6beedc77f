"""A version for an asset's code that nobody has to remember to raise."""

import ast
import hashlib
import re
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

PACKAGE = "liel_assets"
_SOURCE_ROOT = Path(__file__).parents[2]
_LONG_STRING = r'"{3}(?:[^"\\]++|\\.|"(?!""))*+"{3}'
_STRING = rf"""{_LONG_STRING}|'{{3}}(?:\\.|[^\\])*?'{{3}}|"(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'"""
_STRING_OR_LINE_END = re.compile(rf"({_STRING})|(?: *+(?:#[^\n]*+)?\n)+", re.DOTALL)
# A docstring has its lines to itself, and opens a block or is not indented. In brackets it would be indented.
_STRING_OR_DOCSTRING = re.compile(rf"({_STRING})|\n(?:(?<=:\n) *+)?{_LONG_STRING}(?=\n)", re.DOTALL)
_OWN_IMPORT = re.compile(
    rf"(?m)^ *+(from (?:\.|{PACKAGE})[\w.]* import (?:\([^)]*\)|.*)|import [\w., ]*{PACKAGE}.*)"
)


@cache
def code_version(module: str, function: str) -> str:
    """A hash of what a function runs, without comments and docstrings.

    That is its body, the functions and constants of its module that it names, the modules of liel that these
    import, all of liel that those import, and the data files beside them. The
    imports at the top of its own module are left out: they decide whether to build, not what is built.
    Nothing is imported, so a build with nothing to do stays quick.
    """
    own = _find_source(module)
    assert own, module
    nodes = _named_by(function, own)
    lines = own.read_text(encoding="utf-8").split("\n")
    code = _bare_code("\n".join(line for node in nodes for line in _lines_of(node, lines)))
    pending = _imported_by(ast.Module(nodes, []), own)
    sources: set[Path] = set()
    while pending:
        if (source := pending.pop()) and source not in sources:
            sources.add(source)
            pending += _read(source)[1]
    data = {path for source in sources for path in _data_files(source.parent)}
    hashes = [_read(source)[0] for source in sorted(sources)] + [_hash_file(path) for path in sorted(data)]
    return hashlib.sha256(code.encode() + b"".join(hashes)).hexdigest()[:16]


def _lines_of(node: ast.stmt, lines: list[str]) -> list[str]:
    first = [*getattr(node, "decorator_list", ()), node][0]
    return lines[first.lineno - 1 : node.end_lineno]


def _named_by(function: str, source: Path) -> list[ast.stmt]:
    """The statements of a function, and those of the functions and constants that they name."""
    definitions = _definitions(source)
    names, nodes = [function], []
    for name in names:  # grows as it goes
        for node in definitions[name]:
            nodes.append(node)
            used = [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]
            names += [each for each in dict.fromkeys(used) if each in definitions and each not in names]
    return nodes


@cache
def _definitions(source: Path) -> dict[str, list[ast.stmt]]:
    """The bodies of a module's functions at any depth, and its constants, by name."""
    tree = ast.parse(source.read_bytes())
    found: dict[str, list[ast.stmt]] = {}
    for node in tree.body:
        if isinstance(node, ast.Assign):
            found[ast.unparse(node.targets[0])] = [node]
    nested: set[ast.stmt] = set()
    for function in _statements(tree):
        if isinstance(function, ast.FunctionDef):
            function.body = [node for node in function.body if not _is_docstring(node)]
            if function not in nested:
                found.setdefault(function.name, []).extend(function.body)
            if function not in tree.body:  # what an asset defines inside itself is part of its body
                nested.update(_statements(function))
    return found


@cache
def _read(source: Path) -> tuple[bytes, list[Path | None]]:
    """A hash of a module's code, and the modules that it imports."""
    code = _bare_code(source.read_text(encoding="utf-8"))
    imports = ast.parse("\n".join(_OWN_IMPORT.findall(code)))
    return hashlib.sha256(f"{source.name}{code}".encode()).digest(), _imported_by(imports, source)


def _bare_code(text: str) -> str:
    """Without comments and docstrings.

    Python's parser would add 0.2 s to a build with nothing to do. Worse, it prints one module in seven differently
    in 3.11 and 3.12, so a new Python would rebuild every wiki. A test holds the two together.
    """
    code = _STRING_OR_LINE_END.sub(lambda match: match[1] or "\n", "\n" + text)
    return _STRING_OR_DOCSTRING.sub(r"\1", code).strip()


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


@cache
def _find_source(module: str) -> Path | None:
    if module.partition(".")[0] != PACKAGE:
        return None
    path = _SOURCE_ROOT.joinpath(*module.split("."))
    return next((found for found in (path.with_suffix(".py"), path / "__init__.py") if found.is_file()), None)


def _imported_by(tree: ast.AST, source: Path) -> list[Path | None]:
    package = ".".join(source.parent.relative_to(_SOURCE_ROOT).parts)
    found: list[Path | None] = []
    for statement in _statements(tree):
        if isinstance(statement, ast.Import):
            found += [_find_source(alias.name) for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            module = resolve_name("." * statement.level + (statement.module or ""), package)
            found += [
                _find_source(f"{module}.{item.name}") or _find_source(module) for item in statement.names
            ]
    return found


def _statements(node: ast.AST) -> Iterator[ast.stmt]:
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
