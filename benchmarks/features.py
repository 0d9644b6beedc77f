"""Time each feature on some documents, and on ten times as many.

    python benchmarks/features.py --home data --lang en --documents news.jsonl --entities catalogue.csv

Each row is a whole process, start-up included. The documents have gold mentions, and are linked as raw text.
`serving.py` times HTTP, `tables.py` frames and collections, and `peers.py` builds.
"""

import csv
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import click
from commands import Command, installed
from markdown_table import Table

from liel_assets.cli.options import home_option

_PYTHON = """
import json, sys
from liel_assets import Linker
linker = Linker.open(sys.argv[1], sys.argv[2])
texts = [document["text"] for document in map(json.loads, open(sys.argv[3]))]
"""
_SPACY = """
import spacy
nlp = spacy.blank(sys.argv[1])
nlp.add_pipe("liel", config={"home": sys.argv[2]})
for _ in nlp.pipe(texts): pass
"""
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def cost(command: Command) -> tuple[float, float]:
    """CPU seconds, and the peak of resident memory in MB, mapped files included."""
    with (
        TemporaryFile() as errors,
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors) as process,
    ):
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            raise click.ClickException(
                f"{' '.join(map(str, command))} failed:\n{errors.read()[-2000:].decode()}"
            )
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def write_inputs(folder: Path, documents: list[dict]) -> Path:
    folder.mkdir()
    gold = [each | {"id": number} for number, each in enumerate(documents)]
    for name, records in (
        ("gold", gold),
        ("raw", [{"id": each["id"], "text": each["text"]} for each in gold]),
    ):
        (folder / f"{name}.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in records))
    (folder / "book.txt").write_text("\n\n".join(each["text"] for each in documents), "utf-8")
    with (folder / "table.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *((each["id"], each["text"]) for each in gold)])
    return folder


def on_documents(home: Path, lang: str, entities: Path, folder: Path) -> dict[str, Command]:
    liel, raw, gold, linked = (
        installed("liel"),
        *(folder / f"{name}.jsonl" for name in ("raw", "gold", "linked")),
    )
    link = [liel, "link", "--home", home, "--jobs=1"]

    def python(code: str) -> Command:
        return [sys.executable, "-c", _PYTHON + code, lang, home, raw]

    return {
        "Python, `link_many`": python("for _ in linker.link_many(texts): pass"),
        "Python, `link` in a loop": python("for text in texts: linker.link(text)"),
        "spaCy": python(_SPACY),
        "`liel link`": [*link, "--lang", lang, raw, "--output", linked],
        "As one long text": [*link, "--lang", lang, folder / "book.txt"],
        "CSV to Parquet": [*link, "--lang", lang, folder / "table.csv", "--output", folder / "links.parquet"],
        "`--lang auto`": [*link, "--lang=auto", raw],
        "`--types`, `--top`, `--explain`": [
            *link,
            "--lang",
            lang,
            "--types=person",
            "--top=5",
            "--explain",
            raw,
        ],
        "`--entities`": [*link, "--lang", lang, "--entities", entities, raw],
        "`liel cluster`": [liel, "cluster", linked],
        "`liel score`": [liel, "score", gold, linked],
        "`liel evaluate --detect`": [liel, "evaluate", "--home", home, "--lang", lang, "--detect", gold],
        "`liel report`": [liel, "report", "--home", home, "--out", folder / "report.html", f"{lang}={gold}"],
    }


def on_the_release(home: Path, lang: str, folder: Path) -> dict[str, Command]:
    liel, file = installed("liel"), folder / "release.tar"
    return {
        "`liel status --verify`": [liel, "status", "--home", home, "--verify"],
        "`liel export`": [liel, "export", "--home", home, lang, file],
        "`liel import`": [liel, "import", "--home", folder / "imported", file],
    }


@click.command(help=__doc__)
@home_option
@click.option("--lang", default="en", show_default=True)
@click.option("--documents", type=_FILE, required=True, help="JSON Lines with gold mentions.")
@click.option("--entities", type=_FILE, required=True, help="A catalogue.")
@click.option("--only", multiple=True, help="Only the rows whose name holds this.")
def main(home: Path, lang: str, documents: Path, entities: Path, only: Sequence[str]) -> None:
    def is_wanted(name: str) -> bool:
        return not only or any(each in name for each in only)

    given = [json.loads(line) for line in documents.read_text("utf-8").splitlines() if line.strip()]
    words = sum(len(each["text"].split()) for each in given)
    with TemporaryDirectory() as scratch:
        small, large = (
            on_documents(home, lang, entities, write_inputs(Path(scratch, str(times)), given * times))
            for times in (1, 10)
        )
        cost(small["`liel link`"])  # compiles, if need be
        table = Table(f"{len(given):,} documents, {words:,} words", "", "CPU s", "MB", "Tenfold: CPU s", "MB")
        for name in filter(is_wanted, small):
            table.add(name, *cost(small[name]), *cost(large[name]))
        table = Table("The release", "", "CPU s", "MB")
        for name, command in on_the_release(home, lang, Path(scratch)).items():
            if is_wanted(name):
                table.add(name, *cost(command))


if __name__ == "__main__":
    main()
