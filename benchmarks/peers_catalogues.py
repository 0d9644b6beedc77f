"""Time catalogues side by side with spaCy's `PhraseMatcher` and scikit-learn's trigrams, in CPU time on one core.

    python benchmarks/peers_catalogues.py --entities geonames.csv --documents articles.jsonl
    python benchmarks/peers_catalogues.py --entities ror.csv --cells affiliations.csv

`--entities` has the columns `id`, `name` and `aliases`. Documents and cells have a `text`. Both sides start from the
file, with their libraries imported and liel's kernels compiled.
"""

import csv
import json
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import click
import spacy
from markdown_table import Table
from one_core import one_core
from sklearn.feature_extraction.text import TfidfVectorizer
from spacy.language import Language
from spacy.matcher import PhraseMatcher
from sparse_dot_topn import sp_matmul_topn

from liel_assets import Linker

WARM_UP_ROWS = 200
Result = TypeVar("Result")

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.option("--entities", type=_FILE, required=True, help="The catalogue, as CSV.")
@click.option("--documents", type=_FILE, help="Texts in JSON Lines, to link against the matcher.")
@click.option("--cells", type=_FILE, multiple=True, help="Names in CSV, to match against the trigrams.")
def main(entities: Path, documents: Path | None, cells: Sequence[Path]) -> None:
    if not documents and not cells:
        raise click.UsageError("Give --documents or --cells.")
    with one_core():
        if documents:
            compare_texts(
                entities, [json.loads(line)["text"] for line in documents.read_bytes().splitlines()]
            )
        if cells:
            compare_cells(entities, [row["text"] for file in cells for row in _rows(file)])


def compare_texts(entities: Path, texts: Sequence[str]) -> None:
    """Each side sees the texts once, since spaCy's tokeniser remembers the words that it has met."""
    list(_warm_linker(entities).link_many(texts))
    nlp = spacy.blank("en")
    table = Table(f"{entities.name} in {len(texts):,} texts", "Work", "spaCy, s", "liel, s", "× spaCy")

    def first_link() -> Linker:
        linker = Linker.open(entities=entities, wiki=False)
        linker.link(texts[0])
        return linker

    linker, ours = _timed(first_link)
    matcher, theirs = _timed(lambda: _phrase_matcher(nlp, entities))
    table.add("From the CSV to a first link", theirs, ours, theirs / ours)
    _, theirs = _timed(lambda: [matcher(doc) for doc in nlp.tokenizer.pipe(texts)])
    _, ours = _timed(lambda: list(linker.link_many(texts)))
    table.add("Raw text, tokenising included", theirs, ours, theirs / ours)


def compare_cells(entities: Path, cells: Sequence[str]) -> None:
    list(_warm_linker(entities).match(cells))
    table = Table(f"{entities.name} for {len(cells):,} cells", "Work", "Trigrams, s", "liel, s", "× trigrams")
    _, ours = _timed(lambda: list(Linker.open(entities=entities, wiki=False).match(cells)))
    _, theirs = _timed(lambda: _nearest_by_trigrams(entities, cells))
    table.add("Matching, indexing included", theirs, ours, theirs / ours)


def _phrase_matcher(nlp: Language, entities: Path) -> PhraseMatcher:
    matcher = PhraseMatcher(nlp.vocab)
    for row in _rows(entities):
        matcher.add(row["id"], list(nlp.tokenizer.pipe(_names(row))))
    return matcher


def _nearest_by_trigrams(entities: Path, cells: Sequence[str]) -> list[str]:
    ids, names = zip(*((row["id"], name) for row in _rows(entities) for name in _names(row)), strict=True)
    trigrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3))
    listed = trigrams.fit_transform(names)
    nearest = sp_matmul_topn(trigrams.transform(cells), listed.T.tocsr(), top_n=1)
    return [ids[place] for place in nearest.indices]


def _warm_linker(entities: Path) -> Linker:
    """Of the first rows alone, which loads the kernels and the language's lists of words."""
    with TemporaryDirectory() as folder:
        few = Path(folder, "few.jsonl")
        few.write_text("\n".join(map(json.dumps, islice(_rows(entities), WARM_UP_ROWS))))
        return Linker.open(entities=few, wiki=False)


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def _rows(path: Path) -> Iterator[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)


def _names(row: dict[str, str]) -> list[str]:
    return [row["name"], *filter(None, row["aliases"].split("|"))]


if __name__ == "__main__":
    main()
