"""`liel cluster`: group the unknown entities of a linked collection."""

from typing import Any

import click

from liel_assets.cli.link import files_argument
from liel_assets.cli.options import home_option
from liel_assets.cli.terminal import harmless
from liel_assets.errors import DocumentError, LielError
from liel_assets.linking.answers.clustering import cluster_nils
from liel_assets.results import Link, LinkedDocument
from liel_assets.tables.inputs import STANDARD_INPUT, line_batches
from liel_assets.tables.wire import checked_document, dump_json


@click.command("cluster")
@home_option
@files_argument
def command(home: object, files: tuple[str, ...]) -> None:
    """Give each unknown entity one cluster id across documents.

    Reads the JSON Lines that `liel link` wrote, and writes them again with only `cluster` changed. It needs
    no knowledge base, and holds the whole collection in memory.
    """
    lines: list[Any] = []
    linked: dict[int, LinkedDocument] = {}
    for batch in line_batches(files or [STANDARD_INPUT]):
        for record in batch:
            try:
                line = record.parse()
                if not _is_error_record(line):
                    linked[len(lines)] = _linked_document(line)
            except DocumentError as error:
                raise LielError(harmless(f"{record.place}: {error}")) from None
            lines.append(line)
    for position, document in zip(linked, cluster_nils(list(linked.values())), strict=True):
        _set_clusters(lines[position], document)
    for line in lines:
        click.echo(dump_json(line))


def _set_clusters(line: dict[str, Any], document: LinkedDocument) -> None:
    new = {}
    for mention, link in zip(line["mentions"], document, strict=True):
        new[mention.get("cluster")] = mention["cluster"] = link.cluster
    for entity in line["about"] if isinstance(line.get("about"), list) else ():
        match entity:
            case {"cluster": str(old)}:
                entity["cluster"] = new.get(old, old)


def _is_error_record(line: Any) -> bool:
    return isinstance(line, dict) and "error" in line and "text" not in line


def _linked_document(line: Any) -> LinkedDocument:
    document = checked_document(line)
    mentions = line.get("mentions") if isinstance(line, dict) else None
    if mentions is None or not all(map(_is_linked, mentions)):
        raise DocumentError(
            'A linked document has "mentions", each with a "title" (a string or null). Run `liel link` first.'
        )
    links = (
        Link(start, end, document.text[start:end], each["title"], None, None, 1.0, each.get("cluster"))
        for (start, end), each in zip(document.spans or (), mentions, strict=True)
    )
    return LinkedDocument(links, document.id, document.text, line.get("release", ""))


def _is_linked(mention: Any) -> bool:
    return (
        isinstance(mention, dict)
        and isinstance(mention.get("title", 0), str | None)
        and isinstance(mention.get("cluster"), str | None)
    )
