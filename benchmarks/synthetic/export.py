"""The wiki as export XML, in batches that can be written in any order with the same result."""

from itertools import pairwise

import numpy as np
import polars as pl

from synthetic.articles import ArticleWriter, Tally
from synthetic.titles import draw_titles
from synthetic.words import joined, spell, zipf

ARTICLES_IN_BATCH = 1500
PAGES_IN_STREAM = 100

HEADER = b"""<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" xml:lang="en">
  <siteinfo>
    <sitename>Generated wiki</sitename>
    <dbname>enwiki</dbname>
    <base>https://en.wikipedia.org/wiki/Main_Page</base>
    <case>first-letter</case>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="6" case="first-letter">File</namespace>
      <namespace key="10" case="first-letter">Template</namespace>
      <namespace key="14" case="first-letter">Category</namespace>
    </namespaces>
  </siteinfo>
"""
FOOTER = b"</mediawiki>\n"
_PAGE = """  <page>
    <title>{title}</title>
    <ns>{namespace}</ns>
    <id>{id}</id>{redirect}
    <revision>
      <id>{revision}</id>
      <parentid>{parent}</parentid>
      <timestamp>{time}</timestamp>
      <contributor>
        <username>{user}</username>
        <id>{user_id}</id>
      </contributor>
      <comment>Edited by {user}</comment>
      <origin>{revision}</origin>
      <model>wikitext</model>
      <format>text/x-wiki</format>
      <text bytes="{bytes}" sha1="{sha1}" xml:space="preserve">{text}</text>
      <sha1>{sha1}</sha1>
    </revision>
  </page>
"""


class Wiki:
    def __init__(self, articles: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self._seed, self.titles, self._order = seed, draw_titles(rng, articles), rng.permutation(articles)
        self.batches = max(1, articles // ARTICLES_IN_BATCH)

    def first_id(self, batch: int) -> int:
        titles = self.titles
        kinds = (self._order, titles.redirects, titles.disambiguations, titles.categories)
        return 1 + sum(self._share(len(kind), batch).start for kind in kinds)

    def write(self, batch: int) -> tuple[list[bytes], Tally]:
        """A batch's pages of every kind, shuffled, in the runs that a multistream dump packs separately."""
        rng, titles = np.random.default_rng([self._seed, 1 + batch]), self.titles
        entities = self._order[self._share(len(self._order), batch)]
        writer = ArticleWriter(titles, rng)
        articles = {"title": titles.entities["title"].gather(entities), "text": writer.write(entities)}
        redirects, disambiguations, categories = (
            table[self._share(len(table), batch)]
            for table in (titles.redirects, titles.disambiguations, titles.categories.to_frame("name"))
        )
        name, target, listed = pl.col("name"), pl.col("target"), pl.col("listed").list.join("]]\n* [[")
        kinds = [
            pl.DataFrame(articles),
            redirects.select(
                "title",
                text="#REDIRECT [[" + target + "]]\n\n{{Redirect category shell|{{R from other name}}}}",
                redirect='\n    <redirect title="' + target + '" />',
            ),
            disambiguations.select(
                "title", text="'''" + name + "''' may refer to:\n* [[" + listed + "]]\n\n{{disambiguation}}"
            ),
            categories.select(
                title="Category:" + name, text="{{Commons category|" + name + "}}", namespace=14
            ),
        ]
        pages = pl.concat(kinds, how="diagonal")
        xml = _page_elements(rng, pages[rng.permutation(len(pages))], self.first_id(batch))
        bounds = [*range(0, len(xml), PAGES_IN_STREAM), len(xml)]
        counts = np.array([end - start for start, end in pairwise(bounds)])
        return joined(xml, counts).cast(pl.Binary).to_list(), writer.tally

    def _share(self, count: int, batch: int) -> slice:
        return slice(count * batch // self.batches, count * (batch + 1) // self.batches)


def _page_elements(rng: np.random.Generator, pages: pl.DataFrame, first_id: int) -> pl.Series:
    count = len(pages)
    users, digits = (
        zipf(rng, count, 1_000_000),
        np.frombuffer(b"0123456789abcdefghijklmnopqrstuvwxyz", np.uint8),
    )
    return pages.with_columns(
        pl.col("namespace").fill_null(0),
        pl.col("redirect").fill_null(""),
        pl.col("text").str.replace_many(["<", ">", '"'], ["&lt;", "&gt;", "&quot;"]),
        id=first_id + np.arange(count),
        bytes=pl.col("text").str.len_bytes(),
        revision=rng.integers(10**9, 13 * 10**8, count),
        parent=rng.integers(10**8, 10**9, count),
        time=pl.from_epoch(pl.Series(rng.integers(15 * 10**8, 175 * 10**7, count))).dt.strftime("%FT%TZ"),
        user=spell(8000 + users),
        user_id=users + 1,
        sha1=pl.Series(rng.choice(digits, (count, 31)).view("S31").ravel()).cast(pl.String),
    ).select(pl.format(_PAGE))[:, 0]
