"""A knowledge base's tables, and the database and the index that are made of them."""

import dagster as dg

from liel_assets.build.task import Task
from liel_assets.compute.progress import Facts
from liel_assets.defs.groups import Group
from liel_assets.store.changes import fingerprint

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
    @dg.asset(**kb.options("entities", ["pages", "page_props"]))
    def entities(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """Every article, and with `partial` every link target. Marks the pages held out from statistics.

        Beside them is the table of their titles in other languages.
        """
        with kb.guard(context) as guard:
            return guard.build(
                "liel_assets.build.language_links:build_entities_and_their_titles",
                guard.settings("partial", "held_out_share"),
            )

    @dg.asset(**kb.options("redirects", ["entities"]))
    def redirects(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """Each redirect's title and the entity at the end of its chain."""
        with kb.guard(context) as guard:
            return guard.build("liel_assets.build.tables:build_redirects")

    @dg.asset(**kb.options("occurrences", ["pages", "entities"]))
    def occurrences(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """Every link in the dump: its page, its text, its place and the entity it leads to."""
        with kb.guard(context) as guard:
            return guard.build("liel_assets.build.prose_links:build_occurrences_and_prose_links")

    @dg.asset(**kb.options("anchors", ["occurrences"]))
    def anchors(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """How often each link text leads to each entity."""
        with kb.guard(context) as guard:
            return guard.build("liel_assets.build.tables:build_anchors")

    @dg.asset(**kb.options("links", ["occurrences"]))
    def links(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """How often each page links to each entity."""
        with kb.guard(context) as guard:
            return guard.build("liel_assets.build.tables:build_links")

    @dg.asset(**kb.options("categories", ["pages", "page_props", "entities"]))
    def categories(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """The categories of each article, without hidden ones."""
        with kb.guard(context) as guard:
            return guard.build("liel_assets.build.tables:build_categories")

    @dg.asset(**kb.options("priors", ["anchors", "entities"]))
    def priors(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """P(entity | link text), from the pages that are not held out."""
        with kb.guard(context) as guard:
            return guard.build("liel_assets.build.tables:build_priors")

    @dg.asset(**kb.options("category_pmi", ["categories", "entities", "occurrences"]))
    def category_pmi(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """How much more often than chance two categories belong to consecutive links."""
        with kb.guard(context) as guard:
            return guard.build(
                "liel_assets.build.category_pmi:build_category_pmi",
                guard.settings("pmi_pages", "pmi_min_support"),
            )

    @dg.asset(
        **kb.options("types", ["pages", "entities", "redirects", "occurrences", "categories", "priors"])
    )
    def types(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """Whether each entity is a person, an organization, a place or other, and a tagger for mentions."""
        with kb.guard(context) as guard:
            seeds = guard.config.home.seeds(guard.kb)

            def learn(task: Task) -> Facts:
                from liel_assets.build.types.step import build_types

                return build_types(task, seeds)

            return guard.build(learn, {"seeds": fingerprint(seeds) if seeds.is_file() else None})

    @dg.asset(**kb.options("database", _PUBLISHED_TABLES))
    def database(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """The DuckDB file that users open."""
        with kb.guard(context) as guard:
            return guard.build("liel_assets.build.database:build_database")

    @dg.asset(**kb.options("index", ["pages", "occurrences", *_PUBLISHED_TABLES]))
    def index(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """The memory-mapped arrays that the linker reads: names, words, the link graph and topics."""
        with kb.guard(context) as guard:
            return guard.build(
                "liel_assets.build.index:build_index", guard.settings("context_links", "context_terms")
            )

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
