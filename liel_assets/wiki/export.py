"""MediaWiki's export XML, streamed as chunks of whole pages that threads can parse side by side."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import indexed_bzip2
from lxml import etree

from liel_assets.errors import LielError

CHUNK_BYTES = 2 * 2**20
MAX_PAGE_BYTES = 64 * 2**20  # MediaWiki's own limit is 2 MB of wikitext
_REDIRECT_TEXT = re.compile(r"\s*#[^\s\[]{1,40}[\s:]*\[\[([^\]|]{1,500})")
# Every wiki knows the English word. Another one must stand alone, unlike the first item of a numbered list.
_UNMARKED_REDIRECT = re.compile(
    r"\s*#(?:(?i:redirect\w*)[\s:]*\[\[|[^\d\s\[{'<#*:][^\s\[]{1,30}[ :]*\[\[[^\]\n]+\]\] *(?:$|[{\[<]|\n(?!#)))"
)


class Page(NamedTuple):
    """A page at its last revision. `redirect` is the target as written, or None."""

    id: int
    title: str
    namespace: int | None
    redirect: str | None
    text: str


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
    """Open a plain, bz2 or gzip export."""
    with path.open("rb") as file:
        magic = file.read(3)
    if magic == b"BZh":
        stream = indexed_bzip2.open(str(path), parallelization=threads)
    else:
        stream = gzip.open(path) if magic.startswith(b"\x1f\x8b") else path.open("rb")  # noqa: SIM115
    with stream:
        yield Export(path, stream)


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
    fields = {child.tag: child for child in element}
    try:
        body = next(fields["revision"].iterchildren("text"))
        id, title = int(fields["id"].text or ""), (fields["title"].text or "").strip()
        namespace = int(fields["ns"].text or "") if "ns" in fields else None
    except (KeyError, ValueError, StopIteration):
        return None
    if not title or not 0 <= id < 2**53:
        return None
    text, redirect = body.text or "", None
    if "redirect" in fields or _UNMARKED_REDIRECT.match(text):  # old exports have no such element
        written = _REDIRECT_TEXT.match(text)
        marked = fields["redirect"].get("title") if "redirect" in fields else None
        redirect = marked or (written[1] if written else "")
    return Page(id, title, namespace, redirect, text)
