"""TAC link files: a query a line, with its KB id or its NIL cluster."""

import re
from collections.abc import Sequence
from pathlib import Path

from liel_assets.evaluation.formats.files import FormatError, numbered_lines
from liel_assets.evaluation.metrics import Outcome

_LINK = re.compile(r"NIL\S*|[A-Z]\S*\d\S*")
_NUMBER = re.compile(r"\d*\.?\d+(E-?\d+)?")


def entity_and_cluster(link: str) -> tuple[str | None, str | None]:
    return (None, link) if link.startswith("NIL") else (link, None)


def cells_of(text: str) -> list[str]:
    """In upper case, whatever separates or quotes them."""
    return re.findall(r'[^\s,;|"]+', text.upper())


def read_links(path: Path) -> dict[str, str]:
    """Each query's link. As in NIST's scorer, ids are upper-cased and the most confident one counts."""
    links: dict[str, tuple[float, str]] = {}
    for number, line in numbered_lines(path):
        columns = cells_of(line)
        if not columns or columns[0].startswith("#"):
            continue
        if len(columns) < 2 or not _LINK.fullmatch(columns[1]):
            if not links and not any(character.isdigit() for character in columns[0]):
                continue  # a title or a header
            raise FormatError(path, number, "expected a query id, a tab, and a KB id (E0012345) or NIL id.")
        query, link, *more = columns
        confidence = float(more[-1]) if more and _NUMBER.fullmatch(more[-1]) else 1.0
        best_confidence, best_link = links.get(query, (-1.0, link))
        if confidence == best_confidence and link != best_link:
            raise FormatError(path, number, f"query {query!r} has two links, neither more confident.")
        if confidence > best_confidence:
            links[query] = confidence, link
    if not links:
        raise FormatError(path, None, "found neither documents in JSON Lines nor TAC links.")
    return {query: link for query, (_, link) in links.items()}


def write_links(path: Path, queries: Sequence[str], outcomes: Sequence[Outcome]) -> None:
    """Write each query's link and confidence, as NIST's scorer reads them."""
    numbers: dict[str | int, int] = {}
    rows = []
    for position, (query, outcome) in enumerate(zip(queries, outcomes, strict=True)):
        link = outcome.answer or f"NIL{numbers.setdefault(outcome.cluster or position, len(numbers) + 1):04d}"
        rows.append(f"{query}\t{link}\t{outcome.score:.4f}\n")
    path.write_text("".join(rows), encoding="utf-8", newline="\n")
