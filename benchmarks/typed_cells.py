"""How well an English wiki matches names as people type them: `python benchmarks/typed_cells.py HOME`.

typed_cells.csv is model-written and model-labelled, and guided the design. A row without a title must stay unmatched.
"""

import csv
from collections import Counter
from pathlib import Path

import click

from liel_assets import Linker
from liel_assets.text.grids import aligned_grid


@click.command(help=__doc__)
@click.argument("home")
def main(home: str) -> None:
    linker = Linker.open("en", home)
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    matches = linker.match([row["name"] for row in rows], [row["context"] for row in rows])
    spans = linker.link_many(
        {"text": f"{row['name']}\n\n{row['context']}".rstrip("\n"), "spans": [(0, len(row["name"]))]}
        for row in rows
    )
    counts: Counter[tuple[str, str]] = Counter()
    for row, match, (span,) in zip(rows, matches, spans, strict=True):
        titles = row["title"].split("|")
        right = {each.casefold() for each in titles} | {
            each.title.casefold() for each in linker.entities(filter(None, titles)) if each
        }
        for kind in (row["kind"], "all"):
            counts[kind, "cells"] += 1
            for way, link in (("match", match), ("given span", span)):
                is_right = (link.title or "").casefold() in right
                counts[kind, f"{way}: right"] += is_right
                counts[kind, f"{way}: false"] += not is_right and link.title is not None
    columns = list(dict.fromkeys(column for _, column in counts))
    kinds = [*dict.fromkeys(row["kind"] for row in rows), "all"]
    rows = [[kind, *(str(counts[kind, each]) for each in columns)] for kind in kinds]
    print("\n".join(aligned_grid([["", *columns], *rows])))


if __name__ == "__main__":
    main()
