"""The steps from a parsed dump to a language's tables and index, in an order that they can run in."""

from liel_assets.build.task import Step

KB_STEPS = (
    Step(
        "entities",
        "Every article, and with `partial` every link target. Marks the pages held out from the statistics.",
        "liel_assets.build.entities:build_entities",
        ("pages", "page_props"),
        ("partial", "held_out_share"),
    ),
    Step(
        "redirects",
        "Each redirect's title and the entity at the end of its chain.",
        "liel_assets.build.tables:build_redirects",
        ("entities",),
    ),
    Step(
        "occurrences",
        "Every link in the dump: its page, its text, its place and the entity it leads to.",
        "liel_assets.build.tables:build_occurrences",
        ("pages", "entities"),
    ),
    Step(
        "anchors",
        "How often each link text leads to each entity.",
        "liel_assets.build.tables:build_anchors",
        ("occurrences",),
    ),
    Step(
        "links",
        "How often each page links to each entity.",
        "liel_assets.build.tables:build_links",
        ("occurrences",),
    ),
    Step(
        "categories",
        "The categories of each article, without hidden ones.",
        "liel_assets.build.tables:build_categories",
        ("pages", "page_props", "entities"),
    ),
    Step(
        "priors",
        "P(entity | link text), from the pages that are not held out.",
        "liel_assets.build.tables:build_priors",
        ("anchors", "entities"),
    ),
    Step(
        "category_pmi",
        "How much more often than chance two categories belong to consecutive links.",
        "liel_assets.build.category_pmi:build_category_pmi",
        ("categories", "entities", "occurrences"),
        ("pmi_pages", "pmi_min_support"),
    ),
    Step(
        "database",
        "The DuckDB file that users open.",
        "liel_assets.build.database:build_database",
        ("entities", "redirects", "anchors", "links", "categories", "priors", "category_pmi"),
    ),
    Step(
        "words",
        "How often each word occurs, and in which case.",
        "liel_assets.build.words:build_words",
        ("pages", "entities"),
    ),
    Step(
        "page_terms",
        "The weightiest words, the most frequent words and the opening of each article.",
        "liel_assets.build.terms:build_page_terms",
        ("pages", "entities", "words"),
    ),
    Step(
        "link_contexts",
        "The words around the links to each entity.",
        "liel_assets.build.terms:build_link_contexts",
        ("pages", "entities", "occurrences", "words"),
        ("context_links", "context_terms"),
    ),
    Step("graph", "Each entity's inlinks and outlinks.", "liel_assets.build.graph:build_graph", ("links",)),
    Step(
        "topics",
        "A topic vector for each word and each entity.",
        "liel_assets.build.topics:build_topics",
        ("entities", "words", "page_terms", "graph"),
    ),
    Step(
        "names",
        "The dictionary: link texts, titles, redirects, bold names and disambiguation lists, with their entities.",
        "liel_assets.build.dictionary:build_names",
        ("pages", "entities", "redirects", "occurrences", "anchors", "links", "priors"),
    ),
    Step(
        "name_parts",
        "The entities that each surname, acronym, abbreviation or stem may stand for.",
        "liel_assets.build.dictionary:build_name_parts",
        ("entities", "redirects", "links"),
    ),
    Step(
        "phrases",
        "How often each name occurs in running text, linked or not.",
        "liel_assets.build.phrases:build_phrases",
        ("pages", "entities", "names"),
    ),
    Step(
        "catalogue",
        "Each entity's title, description and ids, and the words of its names.",
        "liel_assets.build.records:build_catalogue",
        ("pages", "entities", "redirects", "links", "categories"),
    ),
    Step(
        "index",
        "The memory-mapped arrays that the linker reads.",
        "liel_assets.build.gathering:build_index",
        (
            "catalogue",
            "names",
            "name_parts",
            "phrases",
            "words",
            "page_terms",
            "link_contexts",
            "graph",
            "topics",
            "category_pmi",
        ),
    ),
)
