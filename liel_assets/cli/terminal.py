"""Links as a table for a person at a terminal."""

import re

import click

from liel_assets.results import OWN, Explanation, Link, LinkedDocument, SalientEntity
from liel_assets.text.grids import aligned_grid

# Controls, line separators, surrogates, and the marks that reorder the rest of a line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """The text with whatever a terminal would obey spelled out, as in `\\x1b`."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def format_document(document: LinkedDocument) -> str:
    """A row for each link, or with `about` for each entity, under the document's id if it has one."""
    lines = [] if document.id is None else [click.style(harmless(str(document.id)), underline=True)]
    lines += _link_lines(document) if document.about is None else _entity_lines(document.about)
    if not document:
        lines.append(document.warning or "No mentions.")
    return "".join(f"{line}\n" for line in lines)


def _entity_lines(about: list[SalientEntity]) -> list[str]:
    rows = [
        [
            f"{each.salience:.2f}",
            f"{each.mentions}×",
            click.style(harmless(each.text), bold=True),
            _typed(each),
        ]
        for each in about
    ]
    return aligned_grid(rows, right=[1])


def _link_lines(document: LinkedDocument) -> list[str]:
    lines = []
    rows = [
        [
            click.style(f"{link.start}-{link.end}", dim=True),
            click.style(harmless(link.text), bold=True),
            f"{link.score:.2f}",
            _typed(link),
        ]
        for link in document
    ]
    indent = " " * max((len(click.unstyle(row[0])) + 4 for row in rows), default=0)
    for link, line in zip(document, aligned_grid(rows, right=[0]), strict=True):
        lines += [line, *(indent + detail for detail in _details(link))]
    return lines


def _typed(link: Link | SalientEntity) -> str:
    return _answer(link) + (click.style(f"  [{link.type}]", dim=True) if link.type else "")


def _answer(link: Link | SalientEntity) -> str:
    if link.title is None:
        return click.style(f"unknown ({harmless(link.cluster or 'NIL')})", fg="yellow")
    id = f"own {link.entity_id}" if link.source == OWN else link.qid
    answer = click.style(harmless(link.title), fg="green") + (f" ({harmless(id)})" if id else "")
    return f"{answer} = {harmless(link.title_in)}" if link.title_in else answer


def _details(link: Link) -> list[str]:
    facts = [f"{name}: {value}" for name, value in (link.fields or {}).items() if value is not None]
    lines = [harmless("; ".join(facts))] if facts else []
    lines += [
        f"{rank}. {candidate.score:.2f}  {harmless(candidate.title)}"
        for rank, candidate in enumerate(link.candidates, 1)
    ]
    return lines + (_reasons(link.explanation) if link.explanation else [])


def _reasons(why: Explanation) -> list[str]:
    if not why.evidence:
        return ["no evidence to weigh"]
    rival = "an unknown entity" if why.runner_up is None else harmless(why.runner_up)
    evidence = [f"  {odds:+6.2f}  {kind.replace('_', ' ')}" for kind, odds in why.evidence.items()]
    return [f"beats {rival} ({why.runner_up_score:.2f}), in log-odds:", *evidence]
