"""Recognising a benchmark's format from its file or folder."""

import re
from dataclasses import replace
from pathlib import Path

from liel_assets.errors import LielError
from liel_assets.evaluation.formats import aida, conll, jsonl, ratinov, tac, wned
from liel_assets.evaluation.formats.files import is_raw_text_folder, read_head
from liel_assets.evaluation.gold import Dataset
from liel_assets.evaluation.offsets import check_offsets
from liel_assets.store.changes import files_under

_NOTE = r"(?:#|-DOCSTART-)[^\r\n]*+\s++"
_TAGGED = rf"(?![^\r\n]*\t[BI]\t)(?:[^\r\n]*[ \t])?{conll.TAG}(?:[ \t][^\r\n]*+)?(?:[\r\n]\s*+|\Z)"
# In order of trial.
_SIGNATURES = {
    "jsonl": r'\A\[?\s*\{\s*"',
    "conll": rf"\A(?:{_NOTE})*(?:{_TAGGED}){{2}}",
    "aida": r"(?m)(?:^|\r)\"?-DOCSTART-",
    "ratinov": r"<ReferenceProblem>",
    "tac": r"<kbpentlink\b",
    "wned": r"<document\b[^<>]*\bdocName\s*=",
    "nif": r"(?mi)^\s*@?prefix\s+[\w.-]*:\s*<|nif-core#",
}
_KNOWN = "JSON Lines, AIDA TSV, CoNLL or IOB2, NIF Turtle, WNED XML, Ratinov XML or TAC KBP queries"


def recognise(path: Path) -> str | None:
    """The format of a file, from its first lines."""
    if not path.is_file():  # a pipe would lose the lines read here
        raise LielError(f"{path} is not a regular file. Save its content to one.")
    head = read_head(path)
    return next((name for name, pattern in _SIGNATURES.items() if re.search(pattern, head)), None)


def read_datasets(
    path: Path, name: str | None = None, *, need_links: bool = True, encoding: str | None = None
) -> list[Dataset]:
    """The dataset at a path, or one for each of AIDA's splits. `FILE#testb` picks a split.

    Without `need_links`, it may have types alone, or list entities. `encoding` is that of a CoNLL file.
    """
    whole, _, split = path.name.rpartition("#")
    if whole and not path.exists():
        return _pick_split(path.with_name(whole), name, split)
    if not path.exists():
        raise LielError(f"{path}: there is no such file or folder.")
    name = name or (path.resolve().name if path.is_dir() else path.stem)
    datasets = _read_folder(path, name, encoding) if path.is_dir() else _read_file(path, name, encoding)
    if not (datasets := [each for each in datasets if each.mentions or each.lists_entities]):
        raise LielError(f"{path}: found no mentions with gold links or types.")
    if need_links and any(dataset.lists_entities for dataset in datasets):
        raise LielError(f'{path} has "entities" but no "mentions". Only `liel evaluate` scores those.')
    if need_links and not all(dataset.has_links for dataset in datasets):
        raise LielError(f'{path} has mentions with a type but no "title". Only `liel evaluate` scores those.')
    for dataset in datasets:
        check_offsets(dataset, path)
    return [_with_encoding_note(dataset) for dataset in datasets]


def _pick_split(path: Path, name: str | None, split: str) -> list[Dataset]:
    if picked := [each for each in read_datasets(path, name) if each.name.endswith(f"#{split}")]:
        return picked
    raise LielError(f"{path} has no split {split!r}. AIDA's are train, testa and testb.")


def _read_file(path: Path, name: str, encoding: str | None) -> list[Dataset]:
    format = recognise(path)
    if format is None:
        raise LielError(f"{path}: this does not start like {_KNOWN}.")
    if format == "conll":
        return conll.read(path, name, encoding)
    if format == "nif":
        from liel_assets.evaluation.formats import nif  # rdflib is slow to import

        return nif.read(path, name)
    readers = {"jsonl": jsonl, "aida": aida, "ratinov": ratinov, "tac": tac, "wned": wned}
    return readers[format].read(path, name)


def _read_folder(folder: Path, name: str, encoding: str | None) -> list[Dataset]:
    paths = (path for path in files_under(folder) if not is_raw_text_folder(path.parent))
    formats = {path: format for path in paths if (format := recognise(path))}
    # Ratinov's problems are a file a document, so their folder is the dataset.
    found = {path.parent if format == "ratinov" else path: format for path, format in formats.items()}
    if not found:
        raise LielError(f"{folder}: no file in it starts like {_KNOWN}.")
    if len(found) > 1:
        listed = ", ".join(str(path.relative_to(folder)) for path in list(found)[:8])
        raise LielError(f"{folder} holds {len(found)} datasets ({listed}). Name each by its own path.")
    [(path, format)] = found.items()
    if format == "ratinov":
        return ratinov.read(path, name)
    return tac.read(path, name, root=folder) if format == "tac" else _read_file(path, name, encoding)


def _with_encoding_note(dataset: Dataset) -> Dataset:
    damaged = sum("\N{REPLACEMENT CHARACTER}" in document.text for document in dataset.documents)
    note = f"{damaged} texts have characters that were not UTF-8, which are read as U+FFFD."
    return replace(dataset, notes=[*dataset.notes, note]) if damaged else dataset
