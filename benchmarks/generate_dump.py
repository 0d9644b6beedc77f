"""Write a complete dump of an invented wiki whose statistics grow as English Wikipedia's do.

    python benchmarks/generate_dump.py dumps/5gb --megabytes 5100 --parts 10

The same size and seed give the same pages. The text means nothing: it measures cost, never accuracy.
"""

import bz2
import json
import time
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import click
import numpy as np
import polars as pl
from markdown_table import Table
from synthetic.articles import Tally
from synthetic.export import FOOTER, HEADER, Wiki

from liel_assets.compute.parallel import available_cores, ordered_map

XML_BYTES_OF_AN_ARTICLE = 100e9 / 7e6  # with its share of redirects and other pages
MANY_CANDIDATES = 40
STATISTICS_FILE = "statistics.json"


class Statistics:
    """What was written, added up batch by batch."""

    def __init__(self, wiki: Wiki) -> None:
        self._wiki = wiki
        self._inlinks = np.zeros(len(wiki.titles.entities), np.int64)
        self._is_called_short = np.zeros(len(self._inlinks), bool)
        self._vocabulary = pl.Series(dtype=pl.Int64)
        self.xml_bytes = self._prose_bytes = self._words = self._red_links = 0

    def add(self, xml_bytes: int, tally: Tally) -> None:
        words = np.concatenate(tally.words)
        self._vocabulary.append(pl.Series(words).unique())
        if self._vocabulary.n_chunks() > 100:
            self._vocabulary = self._vocabulary.unique().rechunk()
        np.add.at(self._inlinks, np.concatenate(tally.targets), 1)
        self._is_called_short[np.concatenate(tally.called_short)] = True
        self.xml_bytes += xml_bytes
        self._prose_bytes += tally.prose_bytes
        self._words += len(words)
        self._red_links += tally.red_links

    def rows(self) -> dict[str, int | str]:
        titles = self._wiki.titles
        short = titles.entities.filter(pl.Series(self._is_called_short), pl.col("short") != pl.col("name"))
        bearers = pl.concat([titles.entities["name"], short["short"]]).unique_counts().to_numpy()
        return {
            "XML bytes": self.xml_bytes,
            "Share that is prose": f"{self._prose_bytes / self.xml_bytes:.0%}",
            "Articles": len(titles.entities),
            "Redirects": len(titles.redirects),
            "Disambiguation pages": len(titles.disambiguations),
            "Categories": len(titles.categories),
            "Words of prose, names aside": self._words,
            "Distinct words among them": self._vocabulary.n_unique(),
            "Links in articles": int(self._inlinks.sum()) + self._red_links,
            "Red links": self._red_links,
            "Links to the median article": int(np.median(self._inlinks)),
            "Links to the largest hub": int(self._inlinks.max()),
            "Ambiguous names": int((bearers > 1).sum()),
            f"Names with {MANY_CANDIDATES} or more candidates": int((bearers >= MANY_CANDIDATES).sum()),
            "Most candidates of a name": int(bearers.max()),
        }


def export(wiki: Wiki, batches: Iterable[int], statistics: Statistics, multistream: bool) -> Iterator[bytes]:
    """One XML document, made on all cores. With `multistream`, each piece comes as a bz2 stream of its own."""

    def pack(xml: bytes) -> bytes:
        return bz2.compress(xml, 9) if multistream else xml

    def write(batch: int) -> tuple[bytes, int, Tally]:
        runs, tally = wiki.write(batch)
        return b"".join(map(pack, runs)), sum(map(len, runs)), tally

    yield pack(HEADER)
    for data, xml_bytes, tally in ordered_map(write, batches, available_cores()):
        statistics.add(xml_bytes, tally)
        yield data
    yield pack(FOOTER)
    statistics.xml_bytes += len(HEADER) + len(FOOTER)


def files_of(wiki: Wiki, parts: int, single_stream: bool) -> dict[str, range]:
    """Each file's name, as Wikimedia would give it, and its batches."""
    if single_stream:
        return {"enwiki-generated-pages-articles.xml": range(wiki.batches)}
    bounds = pairwise(wiki.batches * part // parts for part in range(parts + 1))
    return {
        f"enwiki-generated-pages-articles-multistream{number}.xml"
        f"-p{wiki.first_id(start)}p{wiki.first_id(end) - 1}": range(start, end)
        for number, (start, end) in enumerate(bounds, 1)
    }


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--megabytes", type=click.IntRange(1), required=True, help="About this much XML.")
@click.option("--parts", type=click.IntRange(1), default=1, help="How many multistream files.")
@click.option("--single-stream", is_flag=True, help="One file of one bz2 stream, which one core must pack.")
@click.option("--plain", is_flag=True, help="Do not compress.")
@click.option("--seed", type=click.IntRange(0), default=0)
def main(folder: Path, megabytes: int, parts: int, single_stream: bool, plain: bool, seed: int) -> None:
    if single_stream and parts > 1:
        raise click.UsageError("--single-stream writes one file. Leave out --parts.")
    if folder.exists() and any(folder.iterdir()):
        raise click.UsageError(f"{folder} is not empty. Give a new folder.")
    started = time.perf_counter()
    wiki = Wiki(round(megabytes * 1e6 / XML_BYTES_OF_AN_ARTICLE), seed)
    if parts > wiki.batches:
        raise click.UsageError(f"A dump of {megabytes} MB can have at most {wiki.batches} part(s).")
    folder.mkdir(parents=True, exist_ok=True)
    statistics = Statistics(wiki)
    for name, batches in files_of(wiki, parts, single_stream).items():
        path = folder / (name if plain else f"{name}.bz2")
        with bz2.open(path, "wb", 9) if single_stream and not plain else path.open("wb") as file:
            file.writelines(export(wiki, batches, statistics, multistream=not (plain or single_stream)))
        click.echo(f"Wrote {path}", err=True)

    rows = statistics.rows()
    (folder / STATISTICS_FILE).write_text(json.dumps(rows, indent=1))
    table = Table(f"Generated {folder}", "Statistic", "Value")
    for row in rows.items():
        table.add(*row)
    table.add("Bytes on disk", sum(path.stat().st_size for path in folder.iterdir()))
    table.add("MB of XML a second", statistics.xml_bytes / 1e6 / (time.perf_counter() - started))


if __name__ == "__main__":
    main()
