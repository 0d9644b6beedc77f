"""MediaWiki's export XML, streamed as chunks of whole pages that threads can parse side by side."""

import codecs
import gzip
import re
import shlex
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, NamedTuple, cast

import indexed_bzip2
from lxml import etree

from liel_assets.errors import LielError
from liel_assets.store.changes import unchanged
from liel_assets.wiki.titles import section_in

CHUNK_BYTES = 4 * 2**20  # each chunk costs some milliseconds of calls, whatever its size
MAX_PAGE_BYTES = 64 * 2**20  # MediaWiki's own limit is 2 MB of wikitext
_EARLIEST = -(2**63)
_REDIRECT_TEXT = re.compile(r"\s*#[^\s\[]{1,40}[\s:]*\[\[([^\]|]{1,500})")
# Every wiki knows the English word. Another one must stand alone, unlike the first item of a numbered list.
_UNMARKED_REDIRECT = re.compile(
    r"\s*#(?:(?i:redirect\w*)[\s:]*\[\[|[^\d\s\[{'<#*:][^\s\[]{1,30}[ :]*\[\[[^\]\n]+\]\] *(?:$|[{\[<]|\n(?!#)))"
)
_UNPACKERS = {
    b"7z\xbc\xaf": ("7-Zip", "7z x"),
    b"\x28\xb5\x2f\xfd": ("Zstandard", "zstd -d --long=31"),  # wikis are archived with a long window
    b"\xfd7zX": ("xz", "xz -dk"),
    b"PK\x03\x04": ("zip", "unzip"),
}
"""By a file's first bytes: the formats that liel does not read, and the command that unpacks each."""


class Page(NamedTuple):
    """A page at its newest revision. `redirect` is the target, with its `#section` if it has one, or None.

    `time` is in seconds since 1970. It and the id of the `revision` are 0 where an export does not say.
    """

    id: int
    title: str
    namespace: int | None
    redirect: str | None
    text: str
    time: int
    revision: int


class Export:
    """An open export: its header, and then its chunks. Faults of the file raise `LielError`."""

    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        self._path, self._stream = path, stream
        self._pending = self._read()
        if self._pending.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            stream.seek(0)
            self._stream = codecs.EncodedFile(stream, "utf-8", "utf-16")
            self._pending = self._read()
        if b"<mediawiki" not in self._pending[:4096]:
            raise LielError(f"{path} is not a MediaWiki XML export. Give a pages-articles dump.")
        found = re.search(rb"<page>|</mediawiki>", self._pending)
        header_end = found.start() if found else len(self._pending)
        try:
            self.header = _parse(self._pending[:header_end].lstrip() + b"</mediawiki>")
        except etree.XMLSyntaxError as error:
            raise self._fault(f"is cut off or corrupt in its header ({error.msg})") from error
        self._pending = self._pending[header_end:]

    def chunks(self) -> Iterator[bytes]:
        """Runs of `<page>` elements."""
        while True:
            end = self._pending.rfind(b"</page>")
            end = end + len(b"</page>") if end >= 0 else 0
            if end:
                yield b"".join((b"<pages>", memoryview(self._pending)[:end], b"</pages>"))
            rest = self._pending[end:]
            if len(rest) > MAX_PAGE_BYTES:
                raise self._fault(
                    f"has a page of over {MAX_PAGE_BYTES >> 20} MB: it is corrupt, or holds page histories"
                )
            if not (more := self._read()):
                break
            self._pending = rest + more
        if b"<page>" in rest or not rest.rstrip().endswith(b"</mediawiki>"):
            raise self._fault("is cut off: its XML stops before </mediawiki>")

    def _read(self) -> bytes:
        try:
            return self._stream.read(CHUNK_BYTES)
        except (OSError, EOFError, ValueError, RuntimeError, zlib.error) as error:
            raise self._fault(f"is cut off or corrupt: it cannot be unpacked ({error})") from error

    def _fault(self, cause: str) -> LielError:
        return LielError(f"{self._path} {cause}. Replace it with a whole pages-articles dump.")


@contextmanager
def open_export(path: Path, threads: int = 1) -> Iterator[Export]:
    """Open a plain, bz2 or gzip export. The block fails if the file changes meanwhile."""
    with unchanged(path), _unpacked(path, threads) as stream:
        yield Export(path, stream)


def _unpacked(path: Path, threads: int) -> IO[bytes]:
    with path.open("rb") as file:
        magic = file.read(4)
    if magic in _UNPACKERS:
        packer, command = _UNPACKERS[magic]
        raise LielError(
            f"{path} is packed with {packer}, which liel does not read. "
            f"Unpack it with `{command} {shlex.quote(str(path))}`, and give the XML file."
        )
    if magic.startswith(b"BZh"):
        return indexed_bzip2.open(str(path), parallelization=threads)
    return cast(IO[bytes], gzip.open(path)) if magic.startswith(b"\x1f\x8b") else path.open("rb")


def parse_chunk(chunk: bytes) -> list[Page | None]:
    """A chunk's pages, with None for each malformed one."""
    try:
        return [_page(element) for element in _parse(chunk).iterchildren("page")]
    except etree.XMLSyntaxError:
        pages = [_lone_page(xml) for xml in chunk.split(b"<page>")[1:]]
        return pages + [None] * (chunk.count(b"</page>") - len(pages))


def _parse(xml: bytes) -> etree._Element:
    return etree.fromstring(
        xml, etree.XMLParser(encoding="utf-8", resolve_entities=False, huge_tree=True, remove_blank_text=True)
    )


def _lone_page(xml: bytes) -> Page | None:
    try:
        return _page(_parse(b"<page>" + b"".join(xml.partition(b"</page>")[:2])))
    except etree.XMLSyntaxError:
        return None


def _page(element: etree._Element) -> Page | None:
    """One pass over the children, since making Python's object for each is most of a redirect's cost."""
    id, title, namespace, mark = -1, "", None, None
    time, revision, body = _EARLIEST, 0, None
    try:
        for child in element:
            tag = child.tag
            if tag == "title":
                title = (child.text or "").strip()
            elif tag == "ns":
                namespace = int(child.text or "")
            elif tag == "id":
                id = int(child.text or "")
            elif tag == "redirect":
                mark = child.get("title", "")
            # Of revisions that nothing tells apart, the last is the newest.
            elif tag == "revision" and (found := _revision(child))[:2] >= (time, revision):
                time, revision, body = found
    except ValueError:
        return None
    if body is None or not title or not 0 <= id < 2**53:
        return None
    text = body.text or ""
    is_redirect = mark is not None or _UNMARKED_REDIRECT.match(text)  # old exports have no such element
    return Page(id, title, namespace, _redirect(mark, text) if is_redirect else None, text, time, revision)


def _revision(element: etree._Element) -> tuple[int, int, etree._Element | None]:
    """Its time, its id and its `<text>`. A date or id that cannot be read is no reason to lose the page."""
    time, id, body = 0, 0, None
    for child in element:
        tag = child.tag
        try:
            if tag == "text":
                body = child
            elif tag == "id":
                id = int(child.text or "") % 2**63
            elif tag == "timestamp":
                time = int(datetime.fromisoformat((child.text or "").strip()).timestamp())
        except (ValueError, OverflowError, OSError):
            continue
    return time, id, body


def _redirect(marked: str | None, text: str) -> str:
    """The `<redirect>` element has the exact title, but only the text names a section."""
    if marked and text.count("#") < 2:
        return marked
    written = found[1] if (found := _REDIRECT_TEXT.match(text)) else ""
    if marked and (section := section_in(written)):
        return f"{marked}#{section}"
    return marked or written
