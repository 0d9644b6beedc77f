"""What the readers share: text, XML and numbers, with errors that name the file and the line."""

import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from liel_assets.errors import LielError
from liel_assets.store.changes import files_under, unchanged

Element = etree._Element


class FormatError(LielError):
    """A file does not follow its format."""

    def __init__(self, path: Path, line: int | None, cause: str) -> None:
        super().__init__(f"{path}, line {line}: {cause}" if line else f"{path}: {cause}")


class EncodingError(FormatError):
    """A file's bytes are not in the expected encoding."""


def _read_bytes(path: Path) -> bytes:
    with unchanged(path):
        return path.read_bytes()


def read_text(path: Path, encoding: str | None = None) -> str:
    """A file in UTF-8 unless told otherwise, with its line ends as they are."""
    try:
        return _read_bytes(path).decode(encoding or "utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise EncodingError(
            path, line, f"this is not {encoding or 'UTF-8'} text. Save the file as UTF-8."
        ) from None


def read_source(path: Path) -> str:
    """A benchmark's raw text. Older ones hold stray Windows-1252 bytes, which must not move the offsets."""
    return _read_bytes(path).decode("utf-8-sig", errors="replace")


def numbered_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    # Not `splitlines`, which also breaks at characters that may stand inside a JSON string or a token.
    return enumerate(re.split(r"\r\n|\r|\n", read_text(path, encoding)), 1)


def read_head(path: Path) -> str:
    """Enough of a file to recognise it. Dropping NULs lets UTF-16 reach a reader that names the cause."""
    with path.open("rb") as file:
        return file.read(8192).decode("ascii", errors="ignore").replace("\0", "").lstrip()


def xml_elements(path: Path, tag: str) -> Iterator[Element]:
    """Each `tag` element in turn, in constant memory. No entity is expanded and nothing is fetched."""
    with unchanged(path), path.open("rb") as file:
        parser = etree.iterparse(file, tag=tag, resolve_entities=False, load_dtd=False, no_network=True)
        try:
            for position, (_, element) in enumerate(parser):
                if position == 0 and element.getroottree().docinfo.doctype:
                    raise FormatError(path, None, "liel reads no DOCTYPE or entities in XML. Remove them.")
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise FormatError(path, error.lineno, f"this is not well-formed XML: {error.msg}") from None


def line_of(element: Element) -> int | None:
    return getattr(element, "sourceline", None)


def required(path: Path, element: Element, name: str) -> str:
    """The attribute or the child of this name."""
    value = element.get(name, element.findtext(name))
    if value is None:
        raise FormatError(path, line_of(element), f"<{element.tag}> has no {name}.")
    return value.strip()


def whole_number(path: Path, line: int | None, name: str, value: str) -> int:
    try:
        return int(value)
    except ValueError:
        raise FormatError(path, line, f"{name} is {value[:40]!r}, not a whole number.") from None


def required_number(path: Path, element: Element, name: str) -> int:
    return whole_number(path, line_of(element), name, required(path, element, name))


def is_raw_text_folder(path: Path) -> bool:
    return path.name.lower().startswith("rawtext") and path.is_dir()


def raw_texts(beside: Path) -> dict[str, Path]:
    """The files of the `RawText*` folders beside a path, by name. A name in a benchmark reaches no others."""
    folders = [each for each in sorted(beside.parent.iterdir()) if is_raw_text_folder(each)]
    if not folders:
        raise LielError(f"{beside}: its texts belong in a folder beside it whose name starts with RawText.")
    return {path.name: path for folder in folders for path in files_under(folder)}
