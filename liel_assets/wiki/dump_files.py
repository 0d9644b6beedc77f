"""Find the parts and the side files of a dump on disk."""

import bz2
import gzip
import io
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import NoReturn, get_args

from lxml import etree

from liel_assets.errors import LielError
from liel_assets.wiki.dump_names import SIDE_FILES, DumpName, Role, parse_name, part_order

UNREADABLE = (OSError, EOFError, zlib.error)
"""What reading a missing, damaged or cut-off file from `open_unpacked` raises."""

_HEAD_ELEMENTS = 1000
"""Several times the elements in any export's header."""


@dataclass(frozen=True)
class DumpFiles:
    """One dump: its export files in page order, and whichever side files it has."""

    parts: tuple[Path, ...]
    page_props: Path | None = None
    siteinfo: Path | None = None
    langlinks: Path | None = None
    geo_tags: Path | None = None


@dataclass(frozen=True)
class _Export:
    path: Path
    name: DumpName
    wiki: str | None
    first_title: str | None = None


def find_dump_files(path: Path | str) -> DumpFiles:
    """The dump at `path`, which is one export file or a folder that holds the parts of one dump."""
    path = Path(path).expanduser()
    try:
        if path.is_dir():
            return _dump_in_folder(path)
        if path.is_file():
            return _dump_in_file(path)
    except OSError as error:
        raise LielError(f"Cannot read the dump at {path}: {error.strerror}.") from error
    raise LielError(f"There is no dump file or folder at {path}. Check the path.")


def open_unpacked(path: Path) -> io.BufferedIOBase:
    """Open a plain, `.bz2` or `.gz` file for reading its unpacked bytes."""
    suffix = path.suffix.lower()
    return bz2.open(path) if suffix == ".bz2" else gzip.open(path) if suffix == ".gz" else path.open("rb")


def _dump_in_folder(folder: Path) -> DumpFiles:
    files = _dump_files_in(folder)
    exports = [export for path in files["pages"] if (export := _identify(path))]
    if not exports:
        raise LielError(
            f"The folder {folder} holds no Wikipedia export (.xml, .xml.bz2 or .xml.gz). "
            "Give the folder that holds the pages-articles files, or one such file. Unpack a .7z or .zst archive first."
        )
    _require_one("wikis", [(export.wiki, export) for export in exports])
    _require_one("dates", [(export.name.date, export) for export in exports])
    if any(export.name.series for export in exports):
        _require_one("dumps", [(bool(export.name.series), export) for export in exports])
        exports = _choose_series(exports)
    _refuse_repeated_pages(exports)
    return _with_side_files(exports, files, only_wiki=True)


def _dump_in_file(path: Path) -> DumpFiles:
    name = parse_name(path.name)
    if name.role in SIDE_FILES or "multistream-index" in name.stem:
        raise LielError(f"{path} holds no pages. Give the pages-articles file beside it, or their folder.")
    files = _dump_files_in(path.parent)
    if not any(files[role] for role in SIDE_FILES):
        return DumpFiles((path,))
    export = _identify(path) or _Export(path, name, name.wiki)
    neighbours = filter(None, map(_identify, files["pages"]))
    return _with_side_files([export], files, only_wiki=all(other.wiki == export.wiki for other in neighbours))


def _dump_files_in(folder: Path) -> dict[Role, list[Path]]:
    """The folder's files of each role in part order. An unpacked copy stands for its packed original."""
    files: dict[Role, dict[str, Path]] = {role: {} for role in get_args(Role)}
    for path in sorted(folder.iterdir(), key=lambda path: part_order(path.name)):
        name = parse_name(path.name)
        if name.role and not path.is_dir():
            files[name.role].setdefault(name.stem, path)
    return {role: list(paths.values()) for role, paths in files.items()}


def _identify(path: Path) -> _Export | None:
    """Describe an export by its name if that is Wikimedia's, else by its start. None for unrelated XML."""
    name = parse_name(path.name)
    if name.series:
        return _Export(path, name, name.wiki)
    head: dict[str, str | None] = {}
    try:
        with open_unpacked(path) as file:
            events = etree.iterparse(file, events=("start", "end"), resolve_entities=False)
            if etree.QName(next(events)[1]).localname != "mediawiki":
                return None
            for event, element in islice(events, 2 * _HEAD_ELEMENTS):
                if event == "end":
                    head[etree.QName(element).localname] = element.text
                if "title" in head:
                    break
    except (*UNREADABLE, etree.XMLSyntaxError):
        pass  # Leaving out a damaged part would lose its pages silently; the parser will refuse it instead.
    return _Export(path, name, name.wiki or head.get("dbname"), head.get("title"))


def _choose_series(exports: Sequence[_Export]) -> list[_Export]:
    """Wikimedia offers the same pages several times. A whole file wins, as a set of parts may lack some."""
    whole = [export for export in exports if not export.name.is_part]
    if whole:
        return [min(whole, key=lambda export: export.name.series or "")]
    _require_one("exports of the same pages", [(export.name.series, export) for export in exports])
    return list(exports)


def _refuse_repeated_pages(exports: Sequence[_Export]) -> None:
    ranges = [(export.name.page_ids, export) for export in exports if export.name.page_ids]
    for ((_, last), one), ((first, _), other) in pairwise(sorted(ranges, key=lambda item: item[0])):
        if first <= last:
            _refuse("files with the same pages", one.path, other.path)
    starts: dict[str, _Export] = {}
    for export in exports:
        if export.first_title and starts.setdefault(export.first_title, export) is not export:
            _refuse("files with the same pages", starts[export.first_title].path, export.path)


def _require_one(what: str, values: Iterable[tuple[object, _Export]]) -> None:
    examples = list({value: export.path for value, export in values if value is not None}.values())
    if len(examples) > 1:
        _refuse(f"different {what}", examples[0], examples[1])


def _refuse(what: str, one: Path, other: Path) -> NoReturn:
    raise LielError(
        f"The folder {one.parent} holds {what}: {one.name} and {other.name}. "
        "Keep each dump and its side files in a folder of their own."
    )


def _with_side_files(
    exports: Sequence[_Export], files: dict[Role, list[Path]], *, only_wiki: bool
) -> DumpFiles:
    """Add the side files. One that names no wiki is trusted if its folder has no other wiki's exports."""
    wiki = next((export.wiki for export in exports if export.wiki), None)
    date = next((export.name.date for export in exports if export.name.date), None)

    def belongs(name: DumpName) -> bool:
        same_wiki = name.wiki == wiki if name.wiki else only_wiki
        return same_wiki and (name.date is None or date is None or name.date == date)

    def side_file(role: Role) -> Path | None:
        found = [path for path in files[role] if belongs(parse_name(path.name))]
        found = [path for path in found if date and parse_name(path.name).date == date] or found
        if len(found) > 1:
            _refuse(f"several {role} files that could be this dump's", found[0], found[1])
        return found[0] if found else None

    return DumpFiles(tuple(export.path for export in exports), *map(side_file, SIDE_FILES))
