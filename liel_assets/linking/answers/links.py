"""The one place where links are built."""

from collections.abc import Mapping, Sequence
from dataclasses import field, fields, make_dataclass
from typing import Any

from liel_assets.linking.answers.answers import Answer
from liel_assets.linking.answers.cluster_ids import cluster_ids
from liel_assets.linking.reading.reading import Reading
from liel_assets.linking.spans import Mention
from liel_assets.options import LinkOptions
from liel_assets.results import Link

# A frozen class takes four times as long to fill in, so a link starts as one of these, which has the same slots.
_OpenLink = make_dataclass(
    "Link",
    [(each.name, Any, field(default=each.default)) for each in fields(Link)],
    slots=True,
    eq=False,
    repr=False,
)


def links_of(
    reading: Reading,
    mentions: Sequence[Mention],
    answered_by: Sequence[Mention],
    answers: Mapping[Mention, Answer],
    options: LinkOptions,
) -> list[Link]:
    """A given mention always has a link. A found one has if it is sure enough, and names something."""
    document = reading.document
    unknown = [asked for asked, answer in answers.items() if answer.fields["title"] is None]
    names = [reading.text[each.start : each.end] for each in unknown]
    clusters = dict(zip(unknown, cluster_ids(document, names), strict=True)) if unknown else {}
    links = []
    for number, (mention, asked) in enumerate(zip(mentions, answered_by, strict=True)):
        answer = answers[asked]
        kind = answer.fields.get("type", answer.type)
        if options.types and kind not in options.types:
            continue
        if document.spans is not None:
            start, end = document.spans[number]
        elif answer.is_refused or (mention.confidence or 0) * answer.support < options.threshold:
            continue
        elif mention.is_name or answer.fields["title"]:
            start, end = reading.view.to_source(mention.start, mention.end)
        else:
            continue
        link = _OpenLink(start, end, document.text[start:end], **answer.fields)
        link.type, link.confidence = kind, mention.confidence
        link.cluster = None if link.title else clusters.get(asked)
        link.__class__ = Link
        links.append(link)
    return links
