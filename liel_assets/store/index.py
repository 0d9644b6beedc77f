"""The index: everything that linking reads, as memory-mapped arrays in one folder."""

import json
from pathlib import Path

import numpy as np

from liel_assets.compute.arrays import Ints
from liel_assets.compute.lazy import lazy
from liel_assets.compute.packed import Coded, Sparse
from liel_assets.errors import LielError, check_format
from liel_assets.store import marks
from liel_assets.store.coordinates import Coordinates
from liel_assets.store.everyday import EverydayWords
from liel_assets.store.index_tables import Dictionary, IndexTables, Profiles, by_reference
from liel_assets.store.language_links import LanguageLinks
from liel_assets.store.rows import Rows, load, load_column
from liel_assets.store.title_keys import TitleKeys
from liel_assets.store.types import Types
from liel_assets.store.usage import Usage
from liel_assets.store.vocabulary import Vocabulary
from liel_assets.text.titles import wikipedia_url

INDEX_FORMAT = 3
NAME_TAGGER_FILE = "name_tagger.npy"  # empty, unless the wiki is in a script without case
PAPER_TABLES = (
    *("category_words", "redirect_words", "top_terms", "openings", "context_totals"),
    *("outlinks", "categories", "pmi"),
)
"""What only the papers' models read, and an export may leave out. Each starts the names of its files."""


class Index:
    """An open index. Opening reads next to nothing, and processes share the pages that they touch.

    Entities go by row. Tables named for words hold word ids of `vocabulary`, or tokens that it turns into ids.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            about = json.loads((folder / "index.json").read_bytes())
            check_format(folder, about["format"], INDEX_FORMAT)
            self.lang: str = about["lang"]
            self.name: str = about.get("name", self.lang)
            self.article_url: str = about.get("article_url", wikipedia_url(self.lang))
            self.total_links: int = about["links"]
            self.articles: int = about["articles"]
            self._map(folder)
            self.has_paper_tables = any(path.name.startswith(PAPER_TABLES) for path in folder.iterdir())
            if self.has_paper_tables:
                self._map_paper_tables(folder)
        except (OSError, ValueError, EOFError, KeyError) as error:
            raise LielError(
                f"The index in {folder} is damaged ({error}). Run `liel build` to mend it."
            ) from error

    def _map(self, folder: Path) -> None:
        self._ids, self._qids, self.flags = (
            load(folder / f"entities.{name}.npy") for name in ("id", "qid", "flags")
        )
        self.link_counts: Coded = load_column(folder, "entities.links")
        self.linking_pages: Coded = load_column(folder, "entities.pages")
        self.types = Types.open(folder)
        self.titles = Rows.open(folder, "titles", "bytes")
        self.language_links = LanguageLinks(folder)
        self.descriptions = Rows.open(folder, "descriptions", "bytes")
        self.coordinates = Coordinates(folder)
        self.names = Rows.open(folder, "names", "keys", "entity", "form", "count", "source")
        self.by_title = TitleKeys.open(folder, self.names)
        self.by_page = Rows.open(folder, "by_page", "keys", "entity")
        self.by_qid = Rows.open(folder, "by_qid", "keys", "entity")

        offsets, entity, links, source, form = self.names.arrays("entity", "count", "source", "form")
        self.dictionary = Dictionary(offsets, entity, links.table, source.table, form)
        self.parts = Rows.open(folder, "parts", "keys", "entity")
        self.phrase_counts: Sparse = load_column(folder, "phrases.counts")
        self.phrase_scale = float(load(folder / "phrases.scale.npy")[0])

        self.vocabulary = Vocabulary.open(folder)
        self.everyday = EverydayWords.open(folder)
        self.usage = Usage.open(folder)
        self.variants = Rows.open(folder, "variants", "keys", "raw", "length", "probability", "is_outside")
        self.name_tagger = load(folder / NAME_TAGGER_FILE)
        self.title_units = Rows.open(folder, "title_units", "unit")
        self.title_words = Rows.open(folder, "title_words", "token", "stem")
        self.page_terms = Rows.open(folder, "page_terms", "word", "count", "norms")
        self.link_contexts = Rows.open(folder, "link_contexts", "word", "count", "norms")
        self.inlinks = Rows.open(folder, "inlinks", "entity")

        self.word_topics = Coded(load(folder / "topics.columns.npy"), load(folder / "topics.words.npy"))
        self.entity_topics = Coded(load(folder / "topics.rows.npy"), load(folder / "topics.entities.npy"))

    def _map_paper_tables(self, folder: Path) -> None:
        self.category_words = Rows.open(folder, "category_words", "token", "stem")
        self.redirect_words = Rows.open(folder, "redirect_words", "token")
        self.top_terms = Rows.open(folder, "top_terms", "word", "count", "norms")
        self.openings = Rows.open(folder, "openings", "word")
        # For each entity: how many words were read around its links, and the share of them that its bag covers.
        self.context_totals: Coded = load_column(folder, "context_totals")
        self.outlinks = Rows.open(folder, "outlinks", "entity", "count")
        self.categories = Rows.open(folder, "categories", "category")
        self.pmi = Rows.open(folder, "pmi", "category", "pmi")

    @lazy
    def tables(self) -> IndexTables:
        """For kernels only."""
        page_terms, link_contexts = (
            Profiles(each.ragged("word"), each["count"].table, each["norms"])
            for each in (self.page_terms, self.link_contexts)
        )
        tables = IndexTables(
            name_keys=self.names["keys"],
            dictionary=self.dictionary,
            part_keys=self.parts["keys"],
            parts=self.parts.ragged("entity"),
            phrase_counts=self.phrase_counts.table,
            phrase_scale=self.phrase_scale,
            vocabulary=self.vocabulary.tables,
            unknown_share=self.vocabulary.unknown_share,
            usage=self.usage,
            articles=self.articles,
            flags=self.flags,
            link_counts=self.link_counts.table,
            linking_pages=self.linking_pages.table,
            types=self.types,
            title_units=self.title_units.ragged("unit"),
            title_words=self.title_words.ragged("token"),
            title_stems=self.title_words.ragged("stem"),
            page_terms=page_terms,
            link_contexts=link_contexts,
            inlinks=self.inlinks.ragged("entity"),
            word_topics=self.word_topics.table,
            entity_topics=self.entity_topics.table,
        )
        return by_reference(tables)

    @lazy
    def share_linked_by_title(self) -> float:
        """Of a sample of links. Names are in the order of their hashes, so the first ones are a fair sample."""
        sample = np.arange(min(len(self.dictionary.entity), 50_000))
        counts, sources = self.names["count"].take(sample), self.names["source"].take(sample)
        counts = np.minimum(counts, 20)  # so that no one name decides
        return float((counts * (sources & marks.OWN_NAME != 0)).sum() / max(counts.sum(), 1))

    def ids_of(self, rows: Ints) -> Ints:
        """Public ids. Those of entities without a page count up, so only the first of them is stored."""
        return self._ids.take(rows, mode="clip") + np.maximum(rows - (len(self._ids) - 1), 0)

    def qids_of(self, rows: Ints) -> Ints:
        """Wikidata numbers, or 0, which is stored once for all entities without a page."""
        return self._qids.take(rows, mode="clip")

    def __len__(self) -> int:
        return len(self.flags)
