"""CoNLL and IOB2 files of typed names: a token a line, with its tag in one of the columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from liel_assets.errors import LielError
from liel_assets.evaluation.formats.files import EncodingError, FormatError, numbered_lines
from liel_assets.evaluation.gold import Dataset, GoldDocument, GoldMention, type_of_label
from liel_assets.text.characters import is_unspaced

TAG = r"(?:O|[BIESLU]-[A-Za-z]\S*)"
_is_tag = re.compile(TAG).fullmatch
_COMMENT = re.compile(r"# ?(newdoc\b|newpar\b|[\w.]+ ?=) ?(.*)")


@dataclass
class _Sentence:
    """`rows` holds each token's line number and columns. `text` is the sentence as written, if the file has it."""

    rows: list[tuple[int, list[str]]] = field(default_factory=list)
    text: str = ""
    opens_document: bool = False


def read(path: Path, name: str, encoding: str | None = None) -> list[Dataset]:
    """In a file that marks no documents, each sentence is one."""
    try:
        sentences = [each for each in _sentences(path, encoding) if each.rows]
    except EncodingError as error:
        raise LielError(f"{error} Or name its encoding: CoNLL-2002 needs `--encoding latin-1`.") from None
    token_column, tag_column = _columns(path, [row for each in sentences for row in each.rows])
    has_documents = any(each.opens_document for each in sentences)
    drafts: list[tuple[list[str], list[GoldMention]]] = []
    length = 0
    for sentence in sentences:
        if sentence.opens_document or not has_documents or not drafts:
            drafts.append(([], []))
            length = 0
        text, spans = _placed([columns[token_column] for _, columns in sentence.rows], sentence.text)
        tags = [columns[tag_column] for _, columns in sentence.rows]
        drafts[-1][0].append(text + "\n")
        drafts[-1][1].extend(_mentions([(start + length, end + length) for start, end in spans], tags))
        length += len(text) + 1
    documents = [
        GoldDocument(str(at), "".join(texts), tuple(found)) for at, (texts, found) in enumerate(drafts)
    ]
    return [Dataset(name, documents)]


def _sentences(path: Path, encoding: str | None) -> Iterator[_Sentence]:
    sentence = _Sentence()
    for number, line in numbered_lines(path, encoding):
        line = line.strip(" \t")
        columns = re.split(" *\t *" if "\t" in line else " +", line)
        comment = _COMMENT.fullmatch(line)
        opens_document = line.startswith("-DOCSTART-") or bool(comment and comment[1] == "newdoc")
        if sentence.rows and (opens_document or not line):
            yield sentence
            sentence = _Sentence()
        sentence.opens_document |= opens_document
        if comment and comment[1].rstrip(" =") == "text":
            sentence.text = comment[2]
        is_comment = comment or (line.startswith("#") and not any(map(_is_tag, columns[1:])))
        if line and not is_comment and not opens_document:
            sentence.rows.append((number, columns))
    yield sentence


def _columns(path: Path, rows: list[tuple[int, list[str]]]) -> tuple[int, int]:
    """The columns of the token and of its tag. Tags of chunks look the same, but name no person or place."""
    width = min((len(columns) for _, columns in rows[:2]), default=0)

    def fitness(column: int) -> tuple[int, int]:
        tags = [columns[column] for _, columns in rows if column < len(columns) and _is_tag(columns[column])]
        return sum(type_of_label(tag[2:]) != "other" for tag in tags), len(tags) * width + column

    tag = max(range(1, width), key=fitness, default=1)
    for number, columns in rows:
        if tag >= len(columns) or not _is_tag(columns[tag]):
            raise FormatError(
                path, number, f"expected a token, and in column {tag + 1} a tag such as O or B-PER."
            )
    is_numbered = tag > 1 and all(columns[0][:1].isdigit() for _, columns in rows)
    return int(is_numbered), tag


def _placed(tokens: list[str], written: str) -> tuple[str, list[tuple[int, int]]]:
    """The sentence and each token's span: as it was written if the tokens fit that, else joined by spaces."""
    if "".join(written.split()) != "".join("".join(tokens).split()) or not all(
        map(written.__contains__, tokens)
    ):
        gaps = ("" if is_unspaced(a[-1]) and is_unspaced(b[0]) else " " for a, b in pairwise(tokens))
        written = tokens[0] + "".join(gap + token for gap, token in zip(gaps, tokens[1:], strict=True))
    spans, end = [], 0
    for token in tokens:
        start = written.find(token, end)
        end = start + len(token)
        spans.append((start, end))
    return written, spans


def _mentions(spans: list[tuple[int, int]], tags: list[str]) -> list[GoldMention]:
    """Reads IOB1, IOB2, BIOES and BILOU alike: a name goes on only under the label of the token before it."""
    mentions: list[GoldMention] = []
    for (start, end), before, tag in zip(spans, ["O", *tags], tags, strict=False):
        if tag[0] in "IEL" and before[0] in "BI" and before[2:] == tag[2:]:
            mentions[-1] = replace(mentions[-1], end=end)
        elif tag != "O":
            mentions.append(GoldMention(start, end, None, type=type_of_label(tag[2:]), is_linked=False))
    return mentions
