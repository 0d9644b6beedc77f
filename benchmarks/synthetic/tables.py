"""The wiki as the tables that parsing it would give, for sizes whose XML would not fit on the disk.

Every shard has its own titles, links and categories, but all share one text, which is stored once.
"""

import gzip
import os
from pathlib import Path

import numpy as np
import polars as pl
from numpy.random import Generator

from liel_assets.build.sql import texts_of
from synthetic.articles import POPULARITY_EXPONENT, RED_SHARE, TOPICAL_SHARE
from synthetic.titles import REDIRECTS_OF_AN_ARTICLE, draw_names, draw_titles
from synthetic.words import Ints, capitalised, draw_words, phrases, spell, zipf

ARTICLES_IN_SHARD = 4500  # as in 64 MB of XML
LINKS_OF_AN_ARTICLE = 250 / 7
LANGUAGES_OF_AN_ARTICLE = 5
IN_PROSE_SHARE = 0.75
PIPED_SHARE = 0.05  # of links, whose text is seldom seen twice
KEPT_PROSE_SHARE = 0.1
_NAMED_BY = {"name": 0.77, "short": 0.13, "alias": 0.1}


class ParsedWiki:
    def __init__(self, articles: int, words: int, seed: int = 0) -> None:
        """`words` is the mean length of an article."""
        self._rng = rng = np.random.default_rng(seed)
        self._titles, self._order = draw_titles(rng, articles), rng.permutation(articles)
        self._shards = max(1, articles // ARTICLES_IN_SHARD)
        entities = self._titles.entities
        lacking = max(0, round(articles * REDIRECTS_OF_AN_ARTICLE) - len(self._titles.redirects))
        extra = entities.head(lacking).select(title="Old " + pl.col("title") + " page", target="title")
        self._redirects = pl.concat([self._titles.redirects.select("title", "target"), extra]).rechunk()
        self._texts = pl.concat([entities[column] for column in _NAMED_BY]).rechunk()
        self._targets = pl.concat([entities["title"], entities["title"], entities["alias"]]).rechunk()

        size = np.minimum(rng.lognormal(-0.5, 1.0, -(-articles // self._shards)), 40)
        self._size = size / size.mean()
        lengths = 4 + (self._size * words).astype(np.int64)
        themes = np.arange(len(lengths)).repeat(lengths)
        self._prose = capitalised(phrases(draw_words(rng, themes), lengths)) + "."
        self._text = texts_of(self._prose)

    def write(self, root: Path) -> dict[str, int]:
        """Write the outputs of the steps `pages` and `page_props`, and a dump's `langlinks`. Returns counts."""
        (root / "pages").mkdir(parents=True)
        np.save(tokens := root / "pages/tokens.npy", self._text.tokens)
        first_id, links, words, articles = 1, 0, 0, []
        for shard in range(self._shards):
            (folder := root / f"pages/parts/00000/{shard:06}").mkdir(parents=True)
            os.link(tokens, folder / "tokens.npy")
            tables = self._tables(shard, first_id)
            for name, table in tables.items():
                table.write_parquet(folder / f"{name}.parquet", compression="lz4", statistics=False)
            articles.append(tables["pages"].filter(~pl.col("is_redirect"))["id", "is_disambiguation"])
            first_id += len(tables["pages"]) + len(tables["category_pages"])
            links, words = links + len(tables["links"]), words + int(tables["pages"]["words"].sum())
        pages = pl.concat(articles)
        _write_page_props(root / "page_props", pages)
        languages = self._write_langlinks(root / "langlinks.sql.gz", pages["id"].to_numpy())
        counts = {"articles": len(pages), "redirects": len(self._redirects), "links": links}
        return counts | {"language links": languages, "words": words}

    def _tables(self, shard: int, first_id: int) -> dict[str, pl.DataFrame]:
        rng, titles, offsets = self._rng, self._titles, self._text.words.offsets
        entities, redirects, lists, categories = (
            table[len(table) * shard // self._shards : len(table) * (shard + 1) // self._shards]
            for table in (self._order, self._redirects, titles.disambiguations, titles.categories)
        )
        count, name = len(entities), pl.col("name")
        articles = titles.entities[entities].select(
            "title",
            first_word=offsets[:count],
            words=np.diff(offsets)[:count],
            description=name + " is a " + self._prose.head(count).str.head(130),
            bold_names=pl.concat_list(name),
            has_coordinates=entities % 5 == 0,
            latitude=pl.Series(np.where(entities % 5 == 0, entities % 90, np.nan)).fill_nan(None),
            longitude=pl.Series(np.where(entities % 5 == 0, entities % 180, np.nan)).fill_nan(None),
            prose=self._prose.head(count),
            templates=pl.concat_list(
                pl.lit("reflist"), "infobox " + spell(300 + entities % 2000), spell(zipf(rng, count, 50_000))
            ),
        )
        kinds = [
            articles,
            lists.select("title", is_disambiguation=True),
            redirects.select("title", redirect="target"),
        ]
        pages = pl.concat(kinds, how="diagonal").with_row_index("page")
        pages = pages.with_columns(draw=rng.random(len(pages))).with_columns(
            pl.col("page", "first_word", "words").fill_null(0).cast(pl.Int32),
            pl.col("description").fill_null(""),
            pl.col("is_disambiguation", "has_coordinates").fill_null(False),
            id=first_id + pl.col("page").cast(pl.Int64),
            is_redirect=pl.col("redirect").is_not_null(),
            prose=pl.when(pl.col("draw") < KEPT_PROSE_SHARE).then(pl.col("prose").fill_null("")),
        )
        listed = lists.select(target="listed").with_row_index("page", count).explode("target")
        listed = listed.with_columns(pl.col("page").cast(pl.Int32), text="target", listed=True)
        links = pl.concat([self._links(entities), listed], how="diagonal").with_columns(
            pl.col("start", "first_word", "end_word", "position").fill_null(-1).cast(pl.Int32)
        )
        pages, links = _with_links_in_prose(pages, links)
        return {
            "pages": pages,
            "links": links,
            "categories": self._categories(entities),
            "category_pages": categories.to_frame("category").with_row_index("id", first_id + len(pages)),
            "language_links": pl.DataFrame(
                schema={"page": pl.Int32, "lang": pl.String, "title": pl.String, "position": pl.Int32}
            ),
        }

    def _links(self, entities: Ints) -> pl.DataFrame:
        rng, words, articles = self._rng, self._text.words, len(self._order)
        counts = rng.poisson(LINKS_OF_AN_ARTICLE * self._size[: len(entities)])
        page = np.arange(len(entities)).repeat(counts)
        position = np.arange(len(page)) - page.searchsorted(page)
        chosen = self._choose(entities[page], articles, TOPICAL_SHARE)
        chosen += articles * rng.choice(len(_NAMED_BY), len(page), p=list(_NAMED_BY.values()))
        target, text, style = self._targets.gather(chosen), self._texts.gather(chosen), rng.random(len(page))
        piped, red = np.flatnonzero(style > 1 - PIPED_SHARE), np.flatnonzero(style < RED_SHARE)
        text.scatter(piped, text.gather(piped) + " " + spell(300 + zipf(rng, len(piped), 30_000)))
        missing = capitalised(draw_names(rng, len(red))["name"]) + " Minor"

        first = position * (np.diff(words.offsets)[page] - 2) // counts[page]
        word, page_start = words.offsets[page] + first, self._text.starts[page]
        places = {"start": words.starts[word] - page_start, "first_word": first, "end_word": first + 2}
        in_prose = rng.random(len(page)) < IN_PROSE_SHARE
        return pl.DataFrame(
            {
                "page": page.astype(np.int32),
                "target": target.scatter(red, missing),
                "text": text.scatter(red, missing),
                "listed": np.zeros(len(page), np.bool_),
                "position": position,
                **{name: np.where(in_prose, values, -1) for name, values in places.items()},
            }
        )

    def _categories(self, entities: Ints) -> pl.DataFrame:
        names = self._titles.categories
        page = np.arange(len(entities), dtype=np.int32).repeat(1 + self._rng.poisson(4, len(entities)))
        chosen = self._choose(entities[page], len(names), 0.7)
        return pl.DataFrame({"page": page, "category": names.gather(chosen)})

    def _choose(self, entities: Ints, choices: int, topical_share: float) -> Ints:
        """For each entity one of `choices`: a popular one, of its own topic or of any."""
        topics, is_topical = self._titles.topics, self._rng.random(len(entities)) < topical_share
        own, chosen = entities[is_topical], np.empty(len(entities), np.int64)
        chosen[is_topical] = own % topics + topics * _popular(self._rng, len(own), choices // topics)
        chosen[~is_topical] = _popular(self._rng, len(entities) - len(own), choices)
        return chosen

    def _write_langlinks(self, path: Path, ids: Ints) -> int:
        with gzip.open(path, "wb", compresslevel=1) as file:
            file.write(b"-- Table structure for table `langlinks`\n")
            for first in range(0, len(ids), 20_000):
                pages = ids[first : first + 20_000]
                rows = pl.DataFrame({"id": pages, "title": self._texts.slice(first, len(pages))})
                for language in range(LANGUAGES_OF_AN_ARTICLE):
                    codes = spell(60 * language + zipf(self._rng, len(pages), 60))
                    values = rows.select(pl.format("({},'{}','{}')", "id", codes, "title").str.join(","))
                    file.write(f"INSERT INTO `langlinks` VALUES {values.item()};\n".encode())
        return len(ids) * LANGUAGES_OF_AN_ARTICLE


def _with_links_in_prose(pages: pl.DataFrame, links: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Put each link's text into the kept prose at its `start`, so that training meets names with all their meanings."""
    start, length, prose = pl.col("start"), pl.col("text").str.len_chars(), pl.col("prose")
    previous = start.shift(fill_value=0).over("page")
    written = (
        links.filter(start >= 0)
        .join(pages.select("page", "prose").drop_nulls(), on="page", maintain_order="left")
        .with_columns(piece=prose.str.slice(previous, start - previous) + pl.col("text") + " ")
        .group_by("page")
        .agg(written=pl.col("piece").str.join() + prose.last().str.slice(start.last()))
    )
    pages = pages.join(written, on="page", how="left", maintain_order="left")
    end = start + ((length + 1) * (start >= 0)).cum_sum().over("page") - 1
    places = {"start": end - length, "end": end}
    return (
        pages.with_columns(prose=pl.coalesce("written", prose)).drop("written"),
        links.with_columns(
            **{name: pl.when(start >= 0).then(at).otherwise(-1).cast(pl.Int32) for name, at in places.items()}
        ),
    )


def _popular(rng: Generator, count: int, choices: int) -> Ints:
    return zipf(rng, count, choices, POPULARITY_EXPONENT)


def _write_page_props(folder: Path, pages: pl.DataFrame) -> None:
    folder.mkdir()
    items = pages.select(page_id="id", name=pl.lit("wikibase_item"), value=pl.format("Q{}", "id"))
    flags = pages.filter("is_disambiguation").select(
        page_id="id", name=pl.lit("disambiguation"), value=pl.lit("")
    )
    pl.concat([items, flags]).write_parquet(folder / "page_props.parquet")
