"""The one place where links are built."""

from collections.abc import Mapping, Sequence

from liel_assets.linking.answers.answers import Answer
from liel_assets.linking.answers.cluster_ids import cluster_ids
from liel_assets.linking.reading.reading import Reading
from liel_assets.linking.spans import Mention
from liel_assets.options import LinkOptions
from liel_assets.results import Link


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
    clusters = dict(zip(unknown, cluster_ids(document, names), strict=True))
    links = []
    for number, (mention, asked) in enumerate(zip(mentions, answered_by, strict=True)):
        fields, support, is_refused = answers[asked]
        if options.types and fields["type"] not in options.types:
            continue
        if document.spans is not None:
            start, end = document.spans[number]
        elif is_refused or (mention.confidence or 0) * support < options.threshold:
            continue
        elif mention.is_name or fields["title"]:
            start, end = reading.view.to_source(mention.start, mention.end)
        else:
            continue
        text, cluster = document.text[start:end], clusters.get(asked)
        links.append(Link(start, end, text, cluster=cluster, confidence=mention.confidence, **fields))
    return links
