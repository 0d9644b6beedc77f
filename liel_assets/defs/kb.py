"""A knowledge base's tables, and the database and the index that are made of them."""

import dagster as dg

from liel_assets.build.task import Task
from liel_assets.compute.progress import Facts
from liel_assets.defs.groups import Group
from liel_assets.defs.guard import Guard

_PUBLISHED_TABLES = [
    "entities",
    "redirects",
    "anchors",
    "links",
    "categories",
    "priors",
    "category_pmi",
    "types",
]


def define_for_kb(kb: Group) -> list[dg.AssetsDefinition]:
    @kb.step(["pages", "page_props"], settings=["partial", "held_out_share"])
    def entities(task: Task) -> Facts:
        """Every article, and with `partial` every link target. Marks the pages held out from statistics.

        Beside them is the table of their titles in other languages.
        """
        from liel_assets.build.language_links import build_entities_and_their_titles

        return build_entities_and_their_titles(task)

    @kb.step(["entities"])
    def redirects(task: Task) -> Facts:
        """Each redirect's title and the entity at the end of its chain."""
        from liel_assets.build.tables import build_redirects

        return build_redirects(task)

    @kb.step(["pages", "entities"])
    def occurrences(task: Task) -> Facts:
        """Every link in the dump: its page, its text, its place and the entity it leads to."""
        from liel_assets.build.prose_links import build_occurrences_and_prose_links

        return build_occurrences_and_prose_links(task)

    @kb.step(["occurrences"])
    def anchors(task: Task) -> Facts:
        """How often each link text leads to each entity."""
        from liel_assets.build.tables import build_anchors

        return build_anchors(task)

    @kb.step(["occurrences"])
    def links(task: Task) -> Facts:
        """How often each page links to each entity."""
        from liel_assets.build.tables import build_links

        return build_links(task)

    @kb.step(["pages", "page_props", "entities"])
    def categories(task: Task) -> Facts:
        """The categories of each article, without hidden ones."""
        from liel_assets.build.tables import build_categories

        return build_categories(task)

    @kb.step(["anchors", "entities"])
    def priors(task: Task) -> Facts:
        """P(entity | link text), from the pages that are not held out."""
        from liel_assets.build.tables import build_priors

        return build_priors(task)

    @kb.step(["categories", "entities", "occurrences"], settings=["pmi_pages", "pmi_min_support"])
    def category_pmi(task: Task) -> Facts:
        """How much more often than chance two categories belong to consecutive links."""
        from liel_assets.build.category_pmi import build_category_pmi

        return build_category_pmi(task)

    @kb.asset(["pages", "entities", "redirects", "occurrences", "categories", "priors"])
    def types(guard: Guard) -> dg.MaterializeResult:
        """Whether each entity is a person, an organization, a place or other, and a tagger for mentions."""
        settings = guard.settings("seeds")

        def learn(task: Task) -> Facts:
            from liel_assets.build.types.step import build_types

            return build_types(task, settings["seeds"])

        return guard.build(learn, settings)

    @kb.step(_PUBLISHED_TABLES)
    def database(task: Task) -> Facts:
        """The DuckDB file that users open."""
        from liel_assets.build.database import build_database

        return build_database(task)

    @kb.step(["pages", "occurrences", *_PUBLISHED_TABLES], settings=["context_links", "context_terms"])
    def index(task: Task) -> Facts:
        """The memory-mapped arrays that the linker reads: names, words, the link graph and topics."""
        from liel_assets.build.index import build_index

        return build_index(task)

    return [
        entities,
        redirects,
        occurrences,
        anchors,
        links,
        categories,
        priors,
        category_pmi,
        types,
        database,
        index,
    ]
