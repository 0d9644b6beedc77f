"""MSNBC, ACE2004 and AQUAINT as first released: a file of problems and a file of text for each document.

The problems look like XML but escape nothing ("AT&T"), so no XML parser reads them.
"""

import re
from pathlib import Path

from liel_assets.evaluation.formats import files
from liel_assets.evaluation.formats.files import FormatError
from liel_assets.evaluation.gold import Dataset, GoldDocument, GoldMention, fit_line_ends
from liel_assets.store.changes import files_under

_FIELDS = ("SurfaceForm", "Offset", "Length", "ChosenAnnotation")
_NIL = ("", "*null*", "none", "---")


def read(path: Path, name: str) -> list[Dataset]:
    """`path` is the folder of problems, or one file in it."""
    problems = files_under(path) if path.is_dir() else [path]
    texts = files.raw_texts(beside=(path if path.is_dir() else path.parent).resolve())
    return [Dataset(name, [_document(problem, texts) for problem in problems])]


def _document(path: Path, texts: dict[str, Path]) -> GoldDocument:
    content = files.read_source(path)
    if "</ReferenceProblem>" not in content:
        raise FormatError(path, content.count("\n") + 1, "the file ends without </ReferenceProblem>.")
    head, *instances = content.split("<ReferenceInstance>")
    source = texts.get(path.name) or texts.get(_value(path, 1, head, "ReferenceFileName"))
    if source is None:
        raise FormatError(path, None, "the RawTexts folder has no text of this name.")
    mentions, line = [], head.count("\n") + 1
    for instance in instances:
        stated, offset, length, url = (_value(path, line, instance, field) for field in _FIELDS)
        start = files.whole_number(path, line, "Offset", offset)
        end = start + files.whole_number(path, line, "Length", length)
        mentions.append(GoldMention(start, end, None if url in _NIL else url, stated=stated))
        line += instance.count("\n")
    return GoldDocument(path.name, fit_line_ends(files.read_source(source), mentions), tuple(mentions))


def _value(path: Path, line: int, block: str, tag: str) -> str:
    if match := re.search(f"<{tag}>([^<]*)</{tag}>", block):
        return match[1].strip()
    raise FormatError(path, line, f"the element that starts here has no <{tag}>.")
