"""Accuracy on real catalogues, in text and in cells, with the shipped weights.

python benchmarks/catalogues.py DATA                  each catalogue alone
python benchmarks/catalogues.py DATA --home data      also beside its English

DATA has the folders `catalogue`, `about` and `benchmarks` that README.md describes.
"""

import csv
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import click
from markdown_table import Table, note
from trigrams import TrigramLinker

from liel_assets import Link, Linker
from liel_assets.catalogue.entries import read_entries
from liel_assets.evaluation.calibration import calibration_error, reliability

EVERYDAY_GENRES = ("fiction", "conversation", "whow", "court")
ENGLISH_SETS = ("kore50", "reddit", "reuters-128", "rss-500", "semeval13", "wned-wiki")
LISTING_COLUMNS = {"id": "Symbol", "name": "Security Name"}
SURE = 0.9
Documents = list[dict[str, Any]]
Opener = Callable[..., Linker]


class Scored(NamedTuple):
    score: float
    is_right: bool


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--home", type=click.Path(exists=True, path_type=Path), help="With English built.")
def main(data: Path, home: Path | None) -> None:
    openers: dict[str, Opener] = {"alone": lambda **files: Linker.open(wiki=False, **files)}
    if home:
        openers["beside the wiki"] = lambda **files: Linker.open("en", home, **files)
    in_text(data, openers)
    in_cells(data / "catalogue")
    if home:
        the_wikis_own(data, openers["beside the wiki"])


def in_text(data: Path, openers: dict[str, Opener]) -> None:
    folder = data / "catalogue"
    table = Table(
        "In text, %",
        "Catalogue",
        "Given names right",
        "Calibration error",
        "Raw: precision",
        "Recall",
        "F1",
        "Calibration error",
    )
    for name, entities, labelled in (
        ("GeoNames", "places/geonames.csv", "places/lgl.jsonl"),
        ("MEDIC", "medic.csv", "ncbi-dev.jsonl"),
    ):
        for way, opened in openers.items():
            table.add(
                f"{name}, {way}",
                *text_scores(opened(entities=folder / entities), read_lines(folder / labelled)),
            )
    texts = [
        each["text"]
        for each in read_lines(data / "about/en-gum.jsonl")
        if each["id"].startswith(EVERYDAY_GENRES)
    ]
    words = sum(len(text.split()) for text in texts)
    for way, opened in openers.items():
        linker = opened(entities=folder / "companies/nasdaq.csv", entity_columns=LISTING_COLUMNS)
        links = [link.text for each in linker.link_many(texts) for link in each if link.source == "own"]
        note(f"NASDAQ, {way}: {len(links)} links in {words:,} everyday words: {', '.join(links[:40])}")


def text_scores(linker: Linker, documents: Documents) -> list[float]:
    """A link that overlaps one of a document's `others`, which the catalogue lacks, is not counted."""
    given, found = [], []
    raw = linker.link_many(each["text"] for each in documents)
    for document, marked, links in zip(documents, linker.link_many(documents), raw, strict=True):
        gold = {(each["start"], each["end"]): each["entity_id"] for each in document["mentions"]}
        given += [Scored(link.score, _own_id(link) == gold[link.start, link.end]) for link in marked]
        found += [
            Scored(link.score * (link.confidence or 0), link.entity_id == gold.get((link.start, link.end)))
            for link in links
            if link.source == "own"
            and not any(start < link.end and link.start < end for start, end in document.get("others", ()))
        ]
    right = sum(each.is_right for each in found)
    precision, recall = 100 * right / max(len(found), 1), 100 * right / len(given)
    accuracy = 100 * fmean(each.is_right for each in given)
    return [
        accuracy,
        _calibration(given),
        precision,
        recall,
        200 * right / (len(found) + len(given)),
        _calibration(found),
    ]


def in_cells(folder: Path) -> None:
    table = Table(
        "In cells, %",
        "Table",
        "Trigrams",
        "The best candidate is right",
        f"With a third missing: right at {SURE} or more",
        "Precision there",
    )
    ror, affiliations = (
        folder / "affiliations/ror.csv",
        [folder / "affiliations/s2aff.csv", folder / "affiliations/logs.csv"],
    )
    table.add("Affiliations", *cell_scores(ror, affiliations))
    table.add("... `logs.csv`", *cell_scores(ror, affiliations[1:]))
    table.add("Products", *cell_scores(folder / "products/abt.csv", [folder / "products/buy.csv"]))
    renamed = [
        cell_scores(each / "entities.csv", [each / "names.csv"])
        for each in sorted((folder / "renamed").iterdir())
    ]
    table.add("Renamed", *map(fmean, zip(*renamed, strict=True)))


def cell_scores(entities: Path, tables: Sequence[Path]) -> list[float]:
    names, ids = zip(
        *((row["text"], row["entity_id"]) for table in tables for row in read_rows(table)), strict=True
    )
    nearest = TrigramLinker(read_entries([entities])).best_ids(names)
    best = (
        link.candidates and link.candidates[0].entity_id
        for link in Linker.open(entities=entities, wiki=False).match(names, top=1)
    )
    missing = set(sorted(set(ids))[::3])
    with TemporaryDirectory() as folder:
        (fewer := Path(folder, "fewer.jsonl")).write_text(
            "\n".join(json.dumps(row) for row in read_rows(entities) if row["id"] not in missing)
        )
        links = Linker.open(entities=fewer, wiki=False).match(names)
    sure = [
        link.entity_id == id
        for link, id in zip(links, ids, strict=True)
        if link.entity_id and link.score >= SURE
    ]
    matchable = sum(id not in missing for id in ids)
    return [_share(nearest, ids), _share(best, ids), 100 * sum(sure) / matchable, 100 * fmean(sure or [True])]


def the_wikis_own(data: Path, opened: Opener) -> None:
    """A merged entry counts as its article."""
    folder, wiki = data / "catalogue", opened()
    sets = [
        [each for each in read_lines(data / f"benchmarks/en-{name}.jsonl") if each["mentions"]]
        for name in ENGLISH_SETS
    ]
    table = Table("The wiki's own sets, in-KB accuracy, %", "Beside", *ENGLISH_SETS, "Mean")
    catalogues = {
        "Nothing": {},
        "MEDIC": {"entities": folder / "medic.csv"},
        "GeoNames": {"entities": folder / "places/geonames.csv"},
        "NASDAQ": {"entities": folder / "companies/nasdaq.csv", "entity_columns": LISTING_COLUMNS},
    }
    for name, files in catalogues.items():
        linker, scores = opened(**files), []
        for documents in sets:
            titles = [mention["title"] for each in documents for mention in each["mentions"]]
            links = (link for each in linker.link_many(documents) for link in each)
            known = [
                (link.url, wiki.entity(title)) for link, title in zip(links, titles, strict=True) if title
            ]
            scores.append(100 * fmean(bool(entity and entity.url == url) for url, entity in known))
        table.add(name, *scores, f"{fmean(scores):.2f}")


def read_lines(path: Path) -> Documents:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _own_id(link: Link) -> str | None:
    return link.entity_id if link.source == "own" else None


def _share(found: Iterable[Any], ids: Sequence[str]) -> float:
    return 100 * fmean(each == id for each, id in zip(found, ids, strict=True))


def _calibration(answers: Sequence[Any]) -> float:
    return 100 * calibration_error(reliability(answers)) if answers else 0


if __name__ == "__main__":
    main()
