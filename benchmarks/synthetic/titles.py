"""Who is in the wiki: its entities, redirects, disambiguation pages and categories.

Names come from laws that ignore the wiki's size, so they collide more often as it grows. An entity's number is
its rank by popularity, and that number modulo the count of topics is its topic.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.random import Generator

from synthetic.words import Ints, capitalised, spell, zipf

REDIRECTS_OF_AN_ARTICLE = 11 / 7
CATEGORIES_OF_AN_ARTICLE = 0.3
ARTICLES_OF_A_TOPIC = 300
NAMESAKES_TO_DISAMBIGUATE = 3
_KINDS = {"person": 0.3, "place": 0.2, "body": 0.25, "work": 0.15, "concept": 0.1}
_FIRST_NAME_RANK = 8000  # the commonest names are also ordinary words, like Apple and Smith


@dataclass(frozen=True)
class Titles:
    entities: pl.DataFrame
    """`title`, `name` (no qualifier), `short` (such as a surname), `alias` (a redirect, else the title)."""
    redirects: pl.DataFrame
    disambiguations: pl.DataFrame
    categories: pl.Series
    topics: int


def draw_titles(rng: Generator, articles: int) -> Titles:
    entities = _qualified(draw_names(rng, articles))
    disambiguations = _disambiguations(entities)
    redirects = _redirects(rng, entities, pl.concat([entities["title"], disambiguations["title"]]))
    aliases = redirects.unique("entity", keep="first").select("entity", alias="title")
    entities = entities.join(aliases, on="entity", how="left", maintain_order="left")
    numbers = np.arange(max(1, int(articles * CATEGORIES_OF_AN_ARTICLE)))
    return Titles(
        entities.select("title", "name", "short", alias=pl.coalesce("alias", "title")).rechunk(),
        redirects[rng.permutation(len(redirects))],
        disambiguations[rng.permutation(len(disambiguations))],
        _name(numbers // 40)
        + " "
        + spell(300 + numbers % 40)
        + " of "
        + _name(zipf(rng, len(numbers), 5000)),
        max(1, articles // ARTICLES_OF_A_TOPIC),
    )


def draw_names(rng: Generator, count: int) -> pl.DataFrame:
    """Each new entity's `name`, and the `short` name that others share."""
    parts = pl.DataFrame(
        {
            "kind": pl.Series(list(_KINDS)).gather(rng.choice(len(_KINDS), count, p=list(_KINDS.values()))),
            "given": _name(50_000 + zipf(rng, count, 200_000, shift=5)),
            "family": _name(zipf(rng, count, 3_000_000, shift=20)),
            "place": _name(zipf(rng, count, 20_000_000, shift=100)),
            "noun": spell(300 + zipf(rng, count, 30_000, shift=10)),
            "other": spell(300 + zipf(rng, count, 100_000, shift=30)),
        }
    )
    kind, noun, other = pl.col("kind"), pl.col("noun").str.to_titlecase(), pl.col("other").str.to_titlecase()
    forms = {
        "person": (pl.format("{} {}", "given", "family"), pl.col("family")),
        "place": (pl.col("place"), pl.col("place")),
        "body": (pl.format("{} {} {}", "place", other, noun), pl.col("place")),
        "work": (pl.format("The {} of {}", noun, other), pl.format("The {}", noun)),
        "concept": (pl.format("{} {}", "other", "noun"), pl.col("noun")),
    }
    return parts.select(
        name=pl.coalesce(pl.when(kind == each).then(name) for each, (name, _) in forms.items()),
        short=pl.coalesce(pl.when(kind == each).then(short) for each, (_, short) in forms.items()),
    )


def _name(ranks: Ints) -> pl.Series:
    return capitalised(spell(_FIRST_NAME_RANK + ranks))


def _qualified(names: pl.DataFrame) -> pl.DataFrame:
    """The most popular bearer of a name has it for a title, and the others add a qualifier."""
    table = names.with_row_index("entity").with_columns(base=capitalised(names["name"]))
    place = table.select(pl.int_range(pl.len()).over("base")).to_series()
    qualified = table["base"] + " (" + spell(300 + place.to_numpy()) + ")"
    return table.with_columns(title=pl.when(place == 0).then("base").otherwise(qualified))


def _disambiguations(entities: pl.DataFrame) -> pl.DataFrame:
    namesakes = entities.group_by(name=capitalised(entities["short"]), maintain_order=True).agg(
        listed="title"
    )
    return namesakes.filter(pl.col("listed").list.len() >= NAMESAKES_TO_DISAMBIGUATE).select(
        "name", pl.col("listed").list.head(500), title=pl.col("name") + " (disambiguation)"
    )


def _redirects(rng: Generator, entities: pl.DataFrame, taken: pl.Series) -> pl.DataFrame:
    count = int(len(entities) * REDIRECTS_OF_AN_ARTICLE)
    drawn = entities[zipf(rng, count, len(entities), exponent=0.5, shift=10)]
    word, style = _name(zipf(rng, count, 1_000_000, shift=50)), pl.Series(rng.random(count))
    title = (
        pl.when(style < 0.1)
        .then(capitalised(drawn["title"].str.to_lowercase()))
        .when(style < 0.5)
        .then(word + " " + drawn["short"])
        .otherwise(drawn["base"] + " " + word)
    )
    redirects = drawn.select("entity", target="title", title=title)
    return redirects.filter(~pl.col("title").is_in(taken.implode())).unique(
        "title", keep="first", maintain_order=True
    )
