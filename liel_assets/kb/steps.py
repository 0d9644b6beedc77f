"""The steps from a parsed dump to a language's tables and index, in an order that they can run in."""

from liel_assets.steps import Step

KB_STEPS = (
    Step(
        "entities",
        "Every article, and with `partial` every link target; marks the pages held out from the statistics.",
        "liel_assets.kb.entities:build_entities",
        ("pages", "page_props"),
        ("partial", "held_out_share"),
    ),
    Step(
        "redirects",
        "Each redirect's title and the entity at the end of its chain.",
        "liel_assets.kb.tables:build_redirects",
        ("entities",),
    ),
)
