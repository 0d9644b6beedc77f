"""The linker that every interface calls."""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, Self, TypeVar

from liel_assets.catalogue.language import NO_LANGUAGE
from liel_assets.catalogue.rules import Correction
from liel_assets.compute.compiling import announce_compiling
from liel_assets.compute.garbage import reuse_freed_memory, without_collecting
from liel_assets.documents import Document, Span, as_document
from liel_assets.errors import LielError
from liel_assets.linking.answers.salience import Salience
from liel_assets.linking.batches.sections import batched
from liel_assets.linking.models.loading import BAYES_ROWS, MODELS
from liel_assets.linking.pipeline import Pipeline
from liel_assets.linking.reading.cells import as_match, cells_of
from liel_assets.linking.reading.languages import Languages
from liel_assets.linking.sources.overlay import NO_OVERLAY, Overlay
from liel_assets.linking.sources.wiki import WikiSource
from liel_assets.options import ONLY_FOR_TEXTS, LinkOptions, OpenOptions, match_options, taking
from liel_assets.results import (
    OWN,
    Candidate,
    Entity,
    FieldValue,
    Link,
    LinkedDocument,
    MergedEntry,
    SalientEntity,
)
from liel_assets.store.release import (
    AUTO,
    Release,
    built_languages,
    default_home,
    kept_release,
    wikipedia_releases,
)
from liel_assets.tables.field_types import merged_fields

__all__ = ["BAYES_ROWS", "MODELS", "Linker"]

Frame = TypeVar("Frame")
_SURE_IN_ANOTHER_LANGUAGE = 2 / 3
_DEFAULT_OPTIONS = LinkOptions()


class Linker:
    """Links mentions to the entities of one release of one language's knowledge base.

    It holds no state that linking changes, so threads may share it. It keeps answering from its release after
    a newer one is published; open another to follow. It pickles as the way to open it again, not as its data.
    `fields` has the name and the type of each fact that its links carry.
    """

    def __init__(
        self,
        index: Path | None,
        models: Path | None,
        model: str = "joint",
        release: str = "unpublished",
        own: Path | None = None,
        overlay: Overlay = NO_OVERLAY,
        lang: str = NO_LANGUAGE,
        kb: str | None = None,
    ) -> None:
        announce_compiling()
        reuse_freed_memory()
        wiki = WikiSource(index, models, model) if index and overlay.wiki else None
        self.kb = kb or (wiki.index.name if wiki else OWN)
        self._pipeline = Pipeline(wiki, models, own, overlay, lang, self.kb)
        self.directory = self._pipeline.directory
        self._wiki, self.fields = self.directory.wiki, self.directory.fields
        self.lang = self._wiki.lang if self._wiki else self.directory.catalogues[0].about["lang"]
        self.model, self.release = model, release
        self._salience = Salience(models)
        self._published: Release | None = None
        index, models, own = (folder and folder.absolute() for folder in (index, models, own))
        self._reopen: Callable[[], Linker] = partial(
            type(self), index, models, model, release, own, overlay, lang, kb
        )

    @classmethod
    @taking(OpenOptions)
    def open(
        cls,
        lang: str | None = None,
        home: str | os.PathLike[str] | None = None,
        model: str = "joint",
        release: str | None = None,
        *files: Any,
        **options: Any,
    ) -> "Linker":
        """Open a knowledge base, or with `auto` every built Wikipedia. `home` defaults to `LIEL_HOME`, else `./data`.

        `release` is the id of a kept release to use in place of the current one. The other options are those of
        `OpenOptions`: each table is a path or a list of paths. With `wiki=False`, nothing need be built.
        """
        overlay = Overlay(*files, **options)
        with without_collecting():
            linker = cls._open(lang, default_home() if home is None else Path(home), model, release, overlay)
            parts = linker.linkers.values() if isinstance(linker, AutoLinker) else [linker]
            overlay.check({each.kb: each.directory for each in parts})
            overlay.forget_entries()
        return linker

    @classmethod
    def _open(
        cls, lang: str | None, home: Path, model: str, release: str | None, overlay: Overlay
    ) -> "Linker":
        if not overlay.wiki and release is None and lang not in built_languages(home):
            return cls.of_catalogue(overlay, OWN if lang in (None, AUTO) else lang, model)
        if lang is None:
            raise LielError(
                "Name a knowledge base with `--lang`, or link to `--entities` alone with `--no-wiki`."
            )
        if lang != AUTO:
            return cls.of(kept_release(home, lang, release), model, overlay)
        if release is not None:
            raise LielError("A release belongs to one knowledge base. Name that in place of `auto`.")
        return AutoLinker([cls.of(each, model, overlay) for each in wikipedia_releases(home)])

    @classmethod
    def of(cls, release: Release, model: str = "joint", overlay: Overlay = NO_OVERLAY) -> Self:
        """The linker of a published release."""
        release.check()
        index, models = (release.index, release.models) if release.has_wiki and overlay.wiki else (None, None)
        linker = cls(index, models, model, release.id, release.own, overlay, kb=release.lang)
        linker._published = release
        # By id, since another machine may keep the same release in a folder of another number.
        linker._reopen = partial(cls._open, release.lang, release.home.absolute(), model, release.id, overlay)
        return linker

    @classmethod
    def of_catalogue(cls, overlay: Overlay, kb: str | None = OWN, model: str = "joint") -> Self:
        """The linker of the overlay's entities alone, under the name `kb`, which may be the language of its texts."""
        linker = cls(None, None, model, overlay=overlay, lang=kb if kb and kb != OWN else NO_LANGUAGE, kb=kb)
        linker._reopen = partial(cls.of_catalogue, overlay, kb, model)
        return linker

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reopen, ()

    @property
    def size(self) -> dict[str, Any]:
        """How many `entities` and `articles` the wiki has, whether it is `partial`, and the `own` entities, if any."""
        entities, articles = (len(self._wiki), self._wiki.articles) if self._wiki else (0, 0)
        size = {"entities": entities, "articles": articles, "partial": entities > articles}
        own = sum(each.about["entities"] for each in self.directory.catalogues)
        return size | {"own": own} if own else size

    @taking(LinkOptions)
    def link(self, text: str, spans: Iterable[Span] | None = None, **options: Any) -> LinkedDocument:
        """Link the given `(start, end)` spans of a text, in the order given, or else find its mentions.

        The options are those of `LinkOptions`.
        """
        return next(self.link_many([{"text": text, "spans": spans}], **options))

    @taking(LinkOptions)
    def link_many(
        self, documents: Iterable[str | Mapping[str, Any] | Document], **options: Any
    ) -> Iterator[LinkedDocument]:
        """`link` for many texts or documents, lazily and in order. On short texts it is several times as fast."""
        if isinstance(documents, str | Mapping | Document):
            raise LielError("link_many takes a list of texts or documents. For one text, call link.")
        checked = LinkOptions(**options) if options else _DEFAULT_OPTIONS
        sized = ((each, len(each.text), len(each.spans or ())) for each in map(as_document, documents))
        return (linked for batch in batched(sized) for linked in self._link(batch, checked))

    @taking(LinkOptions)
    def link_frame(
        self,
        frame: Frame,
        column: str = "text",
        id_column: str | None = None,
        keep: Sequence[str] = (),
        **options: Any,
    ) -> Frame:
        """Link a column of a Polars or pandas frame, with the options of `link`.

        Returns a frame of the same kind with one row for each link, beside its text's id and the columns to `keep`.
        """
        from liel_assets.tables.frames import link_frame

        return link_frame(self.link_many, frame, column, id_column, keep, options, self.fields)

    @taking(LinkOptions, without=ONLY_FOR_TEXTS)
    def match(
        self, names: Iterable[str | None], context: Iterable[str | None] | None = None, **options: Any
    ) -> list[Link]:
        """One link for each name, in order, where each is a whole cell of a table. An empty one is unmatched.

        `context` has, for each, some text that tells namesakes apart.
        """
        return [link for (link,) in self.match_cells(names, context, **options)]

    @taking(LinkOptions, without=ONLY_FOR_TEXTS)
    def match_frame(self, frame: Frame, column: str, context: Sequence[str] = (), **options: Any) -> Frame:
        """`match` for a column of a Polars or pandas frame, with some others as `context`.

        Returns a frame of the same kind with the same rows and columns, and then the columns of each match.
        """
        from liel_assets.tables.frames import match_frame

        return match_frame(self, frame, column, context, options, with_kb=self.kb == AUTO)

    def match_cells(
        self,
        names: Iterable[str | None],
        context: Iterable[str | None] | None = None,
        langs: Sequence[str | None] | None = None,
        **options: Any,
    ) -> list[LinkedDocument]:
        """`match`, with each link in a document that says which `kb` answered. `langs` is for `auto`."""
        checked, cells = match_options(options), cells_of(names, context, langs)
        matched: dict[Document, LinkedDocument] = {}
        for batch in batched((each, len(each.text), 1) for each in dict.fromkeys(cells) if each.spans):
            for cell, linked in zip(batch, self._link(batch, checked, are_cells=True), strict=True):
                linked[:] = map(as_match, linked)
                matched[cell] = linked
        return [matched.get(each) or self._empty_cell(each.text) for each in cells]

    def _empty_cell(self, text: str) -> LinkedDocument:
        link = Link(0, len(text), text, None, None, None, score=1.0, fields=self._no_facts())
        return LinkedDocument([link], None, text, None)

    def entity(self, title: str) -> Entity | None:
        """The entity with this title, as written in a link or a URL, or else this own name. Redirects are followed."""
        return next(self.entities([title]))

    def entities(self, titles: Iterable[str]) -> Iterator[Entity | None]:
        """`entity` for each title, lazily and several times as fast."""
        remaining = iter(titles)
        while batch := list(islice(remaining, 4096)):
            for title, number in zip(batch, self.directory.by_title(batch), strict=True):
                yield self.directory.entity(self.directory.by_name(title) if number is None else number)

    def entity_by_qid(self, qid: str) -> Entity | None:
        """The entity with this Wikidata id, such as "Q42"."""
        return self.directory.entity(self.directory.by_qid(qid))

    @property
    def other_languages(self) -> list[str]:
        """The languages in which the knowledge base knows titles, for `titles_in`."""
        return list(self._wiki.language_links.languages) if self._wiki else []

    def language_links(self, lang: str) -> Iterator[tuple[str, str]]:
        """The title of each article that has one in that language, and its title there."""
        if self._wiki:
            yield from (
                (self._wiki.titles.string(row), title) for row, title in self._wiki.language_links.every(lang)
            )

    def own_entity(self, id: str) -> Entity | None:
        """The entity with this id in the user's catalogue."""
        return self.directory.entity(self.directory.by_id([id])[0])

    def merged(self) -> list[MergedEntry]:
        """The user's entries that are the same as an article of the wiki, the least sure first."""
        return sorted(self.directory.merged(), key=lambda each: each.score)

    def candidates(self, name: str, top: int = 10) -> list[Candidate]:
        """The entities that a name may stand for without any context, likeliest first."""
        return list(self.link(name, [(0, len(name))], top=top)[0].candidates) if name else []

    @property
    def corrections(self) -> list[Correction]:
        """The corrections in force: the release's, and then those of the files."""
        return self._pipeline.corrections.in_force

    def with_corrections(self, rows: Sequence[Correction]) -> "Linker":
        """A linker that shares this one's data, and has these corrections in place of the files'."""
        other = object.__new__(Linker)  # `copy` would open it again, as pickling does
        vars(other).update(vars(self), _pipeline=self._pipeline.with_corrections(rows))
        other._reopen = partial(Linker.with_corrections, self, rows)
        return other

    def corrected_spans(self, text: str, **options: Any) -> dict[Span, Correction]:
        """The spans that corrections decide when `link` is given these options, also those left unlinked."""
        return self._pipeline.corrected_spans(as_document(text), LinkOptions(**options))

    def restore_case(self, text: str) -> str:
        """The text with the capitals of its names, where a headline, shouting or casual typing hides them."""
        return self._pipeline.wiki.restore_case(text) if self._pipeline.wiki else text

    def _no_facts(self) -> dict[str, FieldValue] | None:
        return dict.fromkeys(self.fields) or None

    def _link(
        self, documents: Sequence[Document], options: LinkOptions, are_cells: bool = False
    ) -> Iterator[LinkedDocument]:
        try:
            with without_collecting():
                links = self._pipeline.link(documents, options, are_cells)
                linked = [
                    LinkedDocument(its, document.id, document.text, self.release, self.kb, document.extra)
                    for document, its in zip(documents, links, strict=True)
                ]
            if options.about:
                self._salience.set_about(linked)
            yield from linked
        except (IndexError, ValueError, ArithmeticError, MemoryError) as error:
            if self._published and not isinstance(error, LielError):
                self._published.check(verify=True)  # opening only samples large files
                self._published = None  # intact, and too large to read at every failure
            raise


@lru_cache(maxsize=1)
def unpickled(linker: bytes) -> Linker:
    """For a worker process, which gets the same linker with each batch and should open it once."""
    return pickle.loads(linker)


class AutoLinker(Linker):
    """Hands each document to the Wikipedia of its language. `linkers` has them by name."""

    def __init__(self, linkers: Sequence[Linker]) -> None:
        self.linkers = {each.kb: each for each in linkers}
        self.lang = self.kb = AUTO
        self.model = linkers[0].model
        self.release = ", ".join(f"{each.kb} {each.release}" for each in linkers)
        self.fields = merged_fields([each.fields for each in linkers])
        self._languages = Languages({each.kb: each._wiki for each in linkers if each._wiki})
        self._reopen = partial(AutoLinker, linkers)

    def __getattr__(self, name: str) -> Any:
        if name in ("_wiki", "_pipeline", "directory"):
            raise LielError(
                f"This needs one knowledge base. Name one of {', '.join(self.linkers)}, not `auto`."
            )
        raise AttributeError(name)

    def _link(
        self, documents: Sequence[Document], options: LinkOptions, are_cells: bool = False
    ) -> Iterator[LinkedDocument]:
        names = self._languages.of_documents(documents)
        linked = {
            name: linker._link(
                [each for each, its in zip(documents, names, strict=True) if its == name], options, are_cells
            )
            for name, linker in self.linkers.items()
            if name in names
        }
        unlinked = replace(options, types=()) if are_cells else options
        answers = (
            next(linked[name]) if name else self._unlinked(document, unlinked)
            for document, name in zip(documents, names, strict=True)
        )
        return iter(self._tried_elsewhere(documents, list(answers), options)) if are_cells else answers

    def _tried_elsewhere(
        self, cells: Sequence[Document], answers: list[LinkedDocument], options: LinkOptions
    ) -> list[LinkedDocument]:
        """A name shows little of its language. So one that is unmatched there takes a sure match in another."""
        for name, linker in self.linkers.items():
            left = [
                at
                for at, (cell, answer) in enumerate(zip(cells, answers, strict=True))
                if not (cell.lang or answer[0].title or answer.kb == name)
            ]
            others = linker._link([cells[at] for at in left], options, are_cells=True) if left else ()
            for at, other in zip(left, others, strict=True):
                if other[0].title and other[0].score > _SURE_IN_ANOTHER_LANGUAGE:
                    answers[at] = other
        return answers

    def _unlinked(self, document: Document, options: LinkOptions) -> LinkedDocument:
        spans = () if options.types else document.spans or ()
        links = (
            Link(start, end, document.text[start:end], None, None, None, 0.0, fields=self._no_facts())
            for start, end in spans
        )
        warning = f"Not linked: the text is in none of the built languages ({', '.join(self.linkers)})."
        about: list[SalientEntity] | None = [] if options.about else None
        return LinkedDocument(links, document.id, document.text, None, None, document.extra, warning, about)
