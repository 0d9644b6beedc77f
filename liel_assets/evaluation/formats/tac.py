"""TAC KBP 2009 to 2014: queries, gold links, source documents and the reference KB, below one folder."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from liel_assets.errors import LielError
from liel_assets.evaluation.formats import files
from liel_assets.evaluation.formats.files import FormatError
from liel_assets.evaluation.formats.tac_links import cells_of, entity_and_cluster, read_links
from liel_assets.evaluation.gold import Dataset, GoldDocument, GoldMention, fit_line_ends
from liel_assets.store.changes import files_under

_MARKUP = re.compile(r"<[^<>]*>")


def read(path: Path, name: str, root: Path | None = None) -> list[Dataset]:
    """`path` is the file of queries. All else is looked for below `root`, by default the folder it is in."""
    root = root or path.parent
    others = [each for each in files_under(root) if each != path]
    queries = list(_queries(path))
    docids = {docid for docid, _ in queries}
    sources = {key: each for each in others for key in (each.stem, each.name) if key in docids}
    if absent := sorted(docids - sources.keys()):
        raise LielError(
            f"{path}: {len(absent)} source documents, such as {absent[0]!r}, are not below {root}. "
            "Put them, or a link to their folder, there."
        )
    used = set(sources.values())
    others = [each for each in others if each not in used]
    links = _gold_links(path, root, others, [str(mention.query).upper() for _, mention in queries])
    mentions = defaultdict(list)
    for docid, mention in queries:
        entity, cluster = entity_and_cluster(links[str(mention.query).upper()])
        mentions[docid].append(replace(mention, entity=entity, cluster=cluster))
    documents = [_document(docid, sources[docid], spans) for docid, spans in mentions.items()]
    return [Dataset(name, documents, tac_kb=kb_files(others))]


def kb_files(paths: Sequence[Path]) -> list[Path]:
    return [
        path for path in paths if path.suffix.lower() == ".xml" and "wiki_title=" in files.read_head(path)
    ]


def read_kb(paths: Sequence[Path]) -> Iterator[tuple[str, str]]:
    """The id and the English title of each entity of the reference KB."""
    for path in paths:
        for entity in files.xml_elements(path, "entity"):
            yield files.required(path, entity, "id").upper(), files.required(path, entity, "wiki_title")


def _queries(path: Path) -> Iterator[tuple[str, GoldMention]]:
    for query in files.xml_elements(path, "query"):
        id, stated, docid = (files.required(path, query, name) for name in ("id", "name", "docid"))
        start, end = 0, 0
        if query.find("beg") is not None:
            start, end = (
                files.required_number(path, query, "beg"),
                files.required_number(path, query, "end") + 1,
            )
        yield docid, GoldMention(start, end, None, stated=stated, query=id)


def _gold_links(path: Path, root: Path, others: Sequence[Path], queries: Sequence[str]) -> dict[str, str]:
    tables = [each for each in others if each.suffix.lower() in (".tab", ".tsv", ".txt")]
    wanted = set(queries)
    found = [each for each in tables if not wanted.isdisjoint(cells_of(files.read_head(each)))]
    if len(found) != 1:
        listed = ", ".join(str(each) for each in found) or "none"
        raise LielError(
            f"{path}: exactly one .tab file below {root} must hold its gold links; found {listed}."
        )
    links = read_links(found[0])
    if unlinked := [query for query in queries if query not in links]:
        raise FormatError(found[0], None, f"{len(unlinked)} queries, such as {unlinked[0]!r}, have no link.")
    return links


def _document(docid: str, source: Path, mentions: Sequence[GoldMention]) -> GoldDocument:
    text = fit_line_ends(files.read_source(source), mentions)
    # Spaces keep the offsets, and keep tag names out of the context.
    prose = list(_MARKUP.sub(lambda tag: " " * len(tag[0]), text))
    readings = ("".join(prose), text)
    placed = tuple(_first_occurrence(each, readings) if each.span == (0, 0) else each for each in mentions)
    for mention in placed:
        if mention.lies_in(text):  # a forum post's author is named inside a tag
            prose[mention.start : mention.end] = text[mention.start : mention.end]
    return GoldDocument(docid, "".join(prose), placed)


def _first_occurrence(mention: GoldMention, readings: Sequence[str]) -> GoldMention:
    """Queries before 2012 have no offsets. One whose name is nowhere in the text stays a broken span."""
    name = r"\s+".join(map(re.escape, str(mention.stated).split()))
    for pattern in (rf"(?<!\w){name}(?!\w)", name, f"(?i){name}"):
        for text in readings:
            if match := re.search(pattern, text):
                return replace(mention, start=match.start(), end=match.end(), stated=match[0])
    return mention
