"""Running linkers over a dataset, and pairing their answers with the gold links."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from liel_assets.documents import Document, Span
from liel_assets.evaluation.answer_key import answer_key
from liel_assets.evaluation.gold import Dataset, GoldDocument, name_of
from liel_assets.evaluation.metrics import NO_ANSWER, MentionTallies, Outcome, Tallies, set_overlap
from liel_assets.linking.answers.clustering import cluster_nils
from liel_assets.linking.linker import Linker
from liel_assets.results import Link, LinkedDocument
from liel_assets.text.rewrites import Rewritten

ALL_CANDIDATES = 2**30


class Benchmark:
    """A dataset with its gold links resolved against one KB, once, for any number of models.

    `linker` supplies the KB. `english` is needed only for TAC in another language.
    """

    def __init__(self, dataset: Dataset, linker: Linker, english: Linker | None = None) -> None:
        self.dataset, self.linker = dataset, linker
        self.key = answer_key(dataset, linker, english)
        self.is_tac = dataset.tac_kb is not None
        self._gold = [[self.key.gold(each) for each in document.mentions] for document in dataset.documents]

    def counts(self) -> dict[str, int]:
        gold = [each for document in self._gold for each in document]
        missing = [label for label, covered in gold if not covered]
        return {
            "documents": len(self._gold),
            "mentions": len(gold),
            "nil_mentions": sum(label is None for label, _ in gold),
            "missing_mentions": len(missing),
            "missing_entities": len(set(missing)),
            "broken_spans": sum(each.is_broken(document.text) for document, each in self.dataset.mentions),
        }

    def link(self, linker: Linker, *, ranking_only: bool = False) -> list[Outcome]:
        """An outcome for each gold mention, in order. A span outside its text gets no answer.

        `ranking_only` is enough for accuracy, and quicker: no NIL clusters, and only the best candidate.
        """
        top = 1 if ranking_only and not self.is_tac else ALL_CANDIDATES
        outcomes: list[list[Outcome]] = []
        nils = []
        for position, linked in enumerate(linker.link_many(self._inputs, top=top)):
            outcomes.append(list(self._outcomes(position, linked)))
            if not ranking_only:
                # Candidates are dropped at once: a full KB has thousands for a common name.
                links = (replace(link, candidates=()) for link in linked)
                nils.append(LinkedDocument(links, linked.id, linked.text, linked.release))
        for position, linked in enumerate(cluster_nils(nils) if nils else ()):
            clusters = {(link.start, link.end): link.cluster for link in linked if link.title is None}
            for at, mention in enumerate(self.dataset.documents[position].mentions):
                if mention.span in clusters:
                    outcomes[position][at] = replace(outcomes[position][at], cluster=clusters[mention.span])
        return [each for document in outcomes for each in document]

    def means(self, outcomes: Sequence[Outcome]) -> MentionTallies:
        return MentionTallies(outcomes, len(self._gold))

    def tallies(self, outcomes: Sequence[Outcome]) -> Tallies:
        """Every metric of linking with the spans given."""
        gold: list[list[str]] = [[] for _ in self._gold]
        found: list[list[str]] = [[] for _ in self._gold]
        for each in outcomes:
            gold[each.document] += [each.gold] if each.gold else []
            found[each.document] += [each.answer] if each.answer else []
        means = self.means(outcomes)
        return {
            **means.accuracy(),
            **means.candidate_recall(),
            **means.covered(),
            **means.nil_baselines(),
            **set_overlap("bot", gold, found),
            **means.b_cubed(),
        }

    def end_to_end(self, linker: Linker, *, lower_cased: bool = False) -> Tallies:
        """Exact span and title from the bare text. NIL is not a link, whether gold or found."""
        documents = self.dataset.documents
        texts = (Rewritten(each.text, "lower case").text if lower_cased else each.text for each in documents)
        inputs = (Document(text, None, at, documents[at].page) for at, text in enumerate(texts))
        found = [
            [((link.start, link.end), name_of(link)) for link in linked if link.title]
            for linked in linker.link_many(inputs)
        ]
        return set_overlap("lower_cased_link" if lower_cased else "link", self.gold_links(), found)

    def gold_links(self) -> list[list[tuple[Span, str]]]:
        """For each document, the spans and labels of its mentions that are not NIL."""
        return [
            [(each.span, label) for each, (label, _) in zip(document.mentions, labels, strict=True) if label]
            for document, labels in zip(self.dataset.documents, self._gold, strict=True)
        ]

    def training_documents(self) -> list[dict]:
        """The documents in liel's JSON shape, with the mentions of entities that the KB has."""
        return [
            {
                "id": document.id,
                "text": document.text,
                "mentions": [
                    {"start": each.start, "end": each.end, "title": self.key.title(label)}
                    for each, (label, covered) in zip(document.mentions, labels, strict=True)
                    if label and covered and not each.is_broken(document.text)
                ],
            }
            for document, labels in zip(self.dataset.documents, self._gold, strict=True)
        ]

    @cached_property
    def _inputs(self) -> list[Document]:
        documents = self.dataset.documents
        spans = [_gold_spans(document) for document in documents]
        if self.is_tac:
            # TAC asks about one or two names in a document. The others are evidence, so they are linked too.
            for asked, found in zip(
                spans, self.linker.link_many(each.text for each in documents), strict=True
            ):
                asked |= {
                    (link.start, link.end)
                    for link in found
                    if all(link.end <= start or end <= link.start for start, end in asked)
                }
        # Positions serve as ids, since a format's own ids need not be unique.
        return [
            Document(document.text, tuple(sorted(spans[at])), at, document.page)
            for at, document in enumerate(documents)
        ]

    def _outcomes(self, position: int, linked: LinkedDocument) -> Iterator[Outcome]:
        links = {(link.start, link.end): link for link in linked}
        mentions = self.dataset.documents[position].mentions
        for mention, (gold, covered) in zip(mentions, self._gold[position], strict=True):
            link = links.get(mention.span)
            if link is None:
                yield Outcome(position, gold, NO_ANSWER, mention.cluster, best=NO_ANSWER, covered=covered)
                continue
            name = name_of(link)
            answer = name and self.key.label(name)
            ranked = self._ranked(link)
            # An entity that TAC's KB lacks is NIL there, and its mentions are one cluster.
            cluster = name or link.cluster
            best = answer or next(iter(ranked), None)
            yield Outcome(
                position, gold, answer, mention.cluster, cluster, best, gold in ranked, covered, link.score
            )

    def _ranked(self, link: Link) -> list[str]:
        titles = list(filter(None, map(name_of, link.candidates)))
        return list(filter(None, map(self.key.label, titles))) if self.is_tac else titles


def _gold_spans(document: GoldDocument) -> set[Span]:
    return {mention.span for mention in document.mentions if mention.lies_in(document.text)}
