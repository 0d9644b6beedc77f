"""The wikitext of a batch of articles, written a column at a time."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.random import Generator
from numpy.typing import NDArray

from synthetic.titles import Titles, draw_names
from synthetic.words import Ints, capitalised, draw_words, joined, phrases, spell, zipf

# Means for an article, set so that 7 million of them make 100 GB, 300 million links and 5 billion words.
SENTENCES = 38
TABLE_ROWS = 12
INFOBOX_ROWS = 16
REFERENCED_SHARE = 0.52
LINKED_SHARE = 0.43  # of clauses
LINKED_CELL_SHARE = 0.38
TOPICAL_SHARE = 0.5
RED_SHARE = 0.06
POPULARITY_EXPONENT = 0.8  # gives the largest hub about a million of 300 million links


@dataclass
class Tally:
    """What a batch's articles hold."""

    words: list[Ints] = field(default_factory=list)
    targets: list[Ints] = field(default_factory=list)
    called_short: list[Ints] = field(default_factory=list)
    red_links: int = 0
    prose_bytes: int = 0


class ArticleWriter:
    def __init__(self, titles: Titles, rng: Generator) -> None:
        self._titles, self._rng = titles, rng
        self.tally = Tally()

    def write(self, entities: Ints) -> pl.Series:
        """Most articles are short, and popular ones are longer."""
        fame = (len(self._titles.entities) / (entities + 1)) ** 0.2 * 0.8
        size = np.minimum(self._rng.lognormal(-0.5, 1.0, len(entities)) * fame, 40)
        opening = "'''" + self._titles.entities["name"].gather(entities) + "''' is a "
        return (
            self._infoboxes(entities)
            + opening
            + self._prose(entities, 1 + self._rng.poisson((SENTENCES - 1) * size))
            + self._tables(
                entities, self._rng.poisson(3 * TABLE_ROWS * size) * self._chance(len(size), 1 / 3)
            )
            + "\n\n== References ==\n{{Reflist}}\n\n{{Authority control}}\n"
            + self._categories(entities)
        )

    def _prose(self, entities: Ints, counts: Ints) -> pl.Series:
        page = entities.repeat(counts)
        count, topic = len(page), page % self._titles.topics
        # The first clause has words of the topic, and the second has words of the article itself.
        clauses = [
            self._phrases(theme, 3, 10, is_prose=True) for theme in (topic, page + self._titles.topics)
        ]
        ending = self._phrases(topic, 2, 10, is_prose=True)
        (first, first_text), (second, second_text) = (self._mentions(page, LINKED_SHARE) for _ in range(2))
        shown = (*clauses, ending, first_text, second_text)
        self.tally.prose_bytes += sum(int(each.str.len_bytes().sum()) + count for each in shown) + count
        sentences = capitalised(clauses[0]) + " " + first + ", " + clauses[1] + " " + second + " " + ending
        references = self._sometimes(self._references, page, REFERENCED_SHARE)
        headings = self._sometimes(self._headings, page, 0.1)
        breaks = pl.Series([" ", "\n\n"]).gather(self._chance(count, 0.2).astype(int))
        return joined(sentences + "." + references + breaks + headings, counts)

    def _mentions(self, page: Ints, linked_share: float) -> tuple[pl.Series, pl.Series]:
        """For each page a link, an unlinked name or a word: as wikitext, and as a reader sees it."""
        count, draws = len(page), self._rng.random(len(page))
        is_link, style = draws < linked_share, self._rng.random(count)
        is_red, is_own_name = is_link & (style < RED_SHARE), draws > 0.85
        targets = np.where(is_own_name, page, self._targets(page))
        is_short = is_own_name | (style > 0.88)
        self.tally.targets.append(targets[is_link & ~is_red])
        self.tally.called_short.append(targets[is_link & is_short])
        self.tally.red_links += int(is_red.sum())

        red = pl.repeat(None, count, dtype=pl.String, eager=True)
        red.scatter(np.flatnonzero(is_red), draw_names(self._rng, int(is_red.sum()))["name"] + " Minor")
        table = self._titles.entities[targets].with_columns(
            red=red, word=self._phrases(targets + self._titles.topics, 1, 2), style=style
        )
        is_redirected = pl.col("style").is_between(0.1, 0.2)
        text = (
            pl.when(pl.Series(~is_link & (draws < 0.75)))
            .then("word")
            .when(pl.Series(is_short))
            .then("short")
            .when(pl.col("style") > 0.8)
            .then(pl.format("{} {}", "short", "word"))
            .when(is_redirected)
            .then("alias")
            .otherwise(pl.coalesce("red", "name"))
        )
        target = pl.when(is_redirected).then("alias").otherwise(pl.coalesce("red", "title"))
        table = table.select(text=text, target=target)
        markup = (
            pl.when(pl.Series(~is_link))
            .then("text")
            .when(capitalised(table["text"]) == table["target"])
            .then(pl.format("[[{}]]", "text"))
            .otherwise(pl.format("[[{}|{}]]", "target", "text"))
        )
        return table.select(markup).to_series(), table["text"]

    def _targets(self, page: Ints) -> Ints:
        articles = len(self._titles.entities)
        anywhere = zipf(self._rng, len(page), articles, POPULARITY_EXPONENT)
        return np.where(self._chance(len(page), TOPICAL_SHARE), self._within_topic(page, articles), anywhere)

    def _within_topic(self, page: Ints, choices: int) -> Ints:
        topics = self._titles.topics
        return page % topics + topics * zipf(self._rng, len(page), choices // topics, POPULARITY_EXPONENT)

    def _references(self, page: Ints) -> pl.Series:
        count, topic = len(page), page % self._titles.topics
        site = spell(300 + zipf(self._rng, count, 200_000))
        columns = {
            "site": site,
            "number": self._rng.integers(10**6, size=count),
            "title": self._phrases(topic, 3, 10),
            "author": capitalised(spell(8000 + zipf(self._rng, count, 1_000_000, shift=20))),
            "year": 2025 - zipf(self._rng, count, 100, shift=5),
            "day": self._rng.integers(1, 29, count),
        }
        title, site_name = pl.col("title"), pl.col("site").str.to_titlecase()
        return pl.DataFrame(columns).select(
            pl.concat_str(
                *(pl.lit('<ref name="'), "author", "year", pl.lit('">{{cite web |last='), "author"),
                *(pl.lit(" |url=https://www."), "site", pl.lit(".example/news/"), "number", pl.lit("/")),
                *(title.str.replace_all(" ", "-", literal=True), pl.lit(" |title="), title),
                *(pl.lit(" |website="), site_name, pl.lit(" |date="), "day", pl.lit(" March "), "year"),
                pl.lit(" |access-date=1 June 2025 |url-status=live |language=en}}</ref>"),
            )
        )[:, 0]

    def _headings(self, page: Ints) -> pl.Series:
        return "\n\n== " + capitalised(self._phrases(page % self._titles.topics, 1, 4)) + " ==\n"

    def _infoboxes(self, entities: Ints) -> pl.Series:
        counts = self._rng.poisson(INFOBOX_ROWS, len(entities))
        page = entities.repeat(counts)
        keys = spell(300 + zipf(self._rng, len(page), 2000)).str.pad_end(16)
        rows = "| " + keys + " = " + self._mentions(page, LINKED_CELL_SHARE)[0] + "\n"
        return (
            "{{Infobox " + spell(300 + entities % self._titles.topics) + "\n" + joined(rows, counts) + "}}\n"
        )

    def _tables(self, entities: Ints, counts: Ints) -> pl.Series:
        page = entities.repeat(counts)
        numbers = pl.Series(self._rng.integers(2000, size=len(page))).cast(pl.String)
        cells = (
            self._mentions(page, LINKED_CELL_SHARE)[0]
            + " || "
            + self._phrases(page % self._titles.topics, 1, 5)
        )
        rows = joined('|-\n| style="text-align:center" | ' + numbers + " || " + cells + "\n", counts)
        return ('\n\n{| class="wikitable sortable"\n' + rows + "|}").zip_with(pl.Series(counts > 0), rows)

    def _categories(self, entities: Ints) -> pl.Series:
        counts = 1 + self._rng.poisson(4, len(entities))
        page, names = entities.repeat(counts), self._titles.categories
        broad = zipf(self._rng, len(page), len(names))
        chosen = np.where(self._chance(len(page), 0.3), broad, self._within_topic(page, len(names)))
        return joined("[[Category:" + names.gather(chosen) + "]]", counts, "\n")

    def _phrases(self, themes: Ints, fewest: int, bound: int, is_prose: bool = False) -> pl.Series:
        lengths = self._rng.integers(fewest, bound, len(themes))
        ranks = draw_words(self._rng, themes.repeat(lengths))
        if is_prose:
            self.tally.words.append(ranks)
        return phrases(ranks, lengths)

    def _sometimes(self, write: Callable[[Ints], pl.Series], page: Ints, share: float) -> pl.Series:
        chosen = self._chance(len(page), share)
        return joined(write(page[chosen]), chosen.astype(np.int64))

    def _chance(self, count: int, share: float) -> NDArray[np.bool_]:
        return self._rng.random(count) < share
