"""What `liel link` makes of one batch of its input. This runs in worker processes too."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from liel_assets.cli.terminal import format_document, harmless
from liel_assets.documents import Document
from liel_assets.errors import DocumentError
from liel_assets.linking.linker import Linker
from liel_assets.results import LinkedDocument
from liel_assets.tables.files import TextRows
from liel_assets.tables.inputs import Record
from liel_assets.tables.link_rows import LinkRows
from liel_assets.tables.match_rows import CellRows
from liel_assets.tables.wire import checked_document, dump_json

READABLE, DOCUMENTS, ROWS = "readable", "documents", "rows"

Batch = list[Record] | TextRows | CellRows


@dataclass(frozen=True, slots=True)
class Output:
    """Bytes to print or columns to write, how many texts were in no built language, and what was refused."""

    data: bytes | Mapping[str, Any]
    foreign: int
    errors: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Work:
    """`options` are those of `Linker.link`, and `shape` is that of the output."""

    options: Mapping[str, Any]
    shape: str

    def __call__(self, linker: Linker, batch: Batch) -> Output:
        assert not isinstance(batch, CellRows)
        return self._table(linker, batch) if isinstance(batch, TextRows) else self._documents(linker, batch)

    def _table(self, linker: Linker, batch: TextRows) -> Output:
        linked = batch.link(linker.link_many, self.options)
        if self.shape == ROWS:
            links = LinkRows.of(linked, self.options, linker.fields)
            return Output(batch.beside(links), links.foreign)
        documents = list(linked)
        for document, id in zip(documents, batch.ids(), strict=True):
            document.id = id
        return Output("".join(map(format_document, documents)).encode(), _count_foreign(documents))

    def _documents(self, linker: Linker, batch: list[Record]) -> Output:
        """One result or one error for each record."""
        parsed = [_parse(record) for record in batch]
        linked = list(
            linker.link_many((each for each in parsed if isinstance(each, Document)), **self.options)
        )
        pairs = list(zip(batch, parsed, strict=True))
        errors = [
            harmless(f"{record.place}: {each['error']}") for record, each in pairs if isinstance(each, dict)
        ]
        if self.shape == ROWS:
            links = LinkRows.of(linked, self.options, linker.fields)
            ids = [
                record.line if each.id is None else each.id
                for record, each in pairs
                if isinstance(each, Document)
            ]
            return Output({"id": [ids[at] for at in links.positions]} | links.columns, links.foreign, errors)
        if self.shape == READABLE:
            return Output("".join(map(format_document, linked)).encode(), _count_foreign(linked), errors)
        answers = iter(linked)
        lines = [dump_json(each if isinstance(each, dict) else next(answers).to_dict()) for each in parsed]
        return Output(b"\n".join([*lines, b""]), _count_foreign(linked), errors)


def size_of(batch: Batch) -> int:
    return sum(len(record.data) for record in batch) if isinstance(batch, list) else batch.size


def _count_foreign(documents: list[LinkedDocument]) -> int:
    return sum(document.warning is not None for document in documents)


def _parse(record: Record) -> Document | dict[str, Any]:
    """The record's document, or the error record that takes its place."""
    given = None
    try:
        given = record.parse()
        return checked_document(given)
    except DocumentError as error:
        id = given.get("id") if isinstance(given, dict) else None
        id = id if isinstance(id, str | int) else None
        return {"id": id, "error": str(error), "file": record.file, "line": record.line}
