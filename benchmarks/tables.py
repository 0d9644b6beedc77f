"""Linking through tables, frames and collections against `link_many`, and memory as a table grows."""

import json
import subprocess
import time
from collections import deque
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import polars as pl
from commands import Command, installed
from markdown_table import Table

from liel_assets import Linker


def in_process(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def in_command(command: Command) -> tuple[float, float]:
    """CPU seconds and peak megabytes. A fresh process runs it, since a child's peak starts at its parent's size."""
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    seconds, kilobytes = subprocess.check_output([installed("python"), "-c", measure, *command]).split()
    return float(seconds), int(kilobytes) / 1024


@click.command()
@click.option("--home", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--lang", default="en", show_default=True)
@click.option("--rows", default=100_000, show_default=True, help="For the rates.")
@click.option(
    "--large", default=1_000_000, show_default=True, help="Rows of the table that shows memory; 0 skips it."
)
@click.argument("documents", type=click.Path(exists=True, path_type=Path))
def main(home: Path, lang: str, rows: int, large: int, documents: Path) -> None:
    """Repeat the texts of DOCUMENTS, a JSON Lines file, as the rows of a table. Rates are in CPU time."""
    distinct = [json.loads(line)["text"] for line in documents.read_bytes().splitlines()]
    linker = Linker.open(lang, home)

    def frame_of(count: int) -> pl.DataFrame:
        return pl.DataFrame({"id": range(count), "text": list(islice(cycle(distinct), count))})

    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "kb").symlink_to(home.absolute() / "kb")
        (folder / "liel.toml").write_text(
            f'threads = 1\n[collections.all]\npath = "in.parquet"\nlang = "{lang}"\n'
        )
        link = [installed("liel"), "link", "--home", folder, "--lang", lang, "--jobs", "1"]
        commands = {
            "Parquet to Parquet": [*link, folder / "in.parquet", "--output", folder / "out.parquet"],
            "CSV to CSV": [*link, folder / "in.csv", "--output", folder / "out.csv"],
            "CSV to JSON Lines": [*link, folder / "in.csv", "--output", folder / "out.jsonl"],
            "A collection": [installed("liel"), "build", "--home", folder],
        }

        def run_commands(count: int) -> dict[str, tuple[float, float]]:
            frame_of(count).write_parquet(folder / "in.parquet")
            frame_of(count).write_csv(folder / "in.csv")
            return {label: in_command(command) for label, command in commands.items()}

        frame = frame_of(rows)
        texts, pandas = frame["text"].to_list(), frame.to_pandas()
        linker.link_frame(frame_of(len(distinct)))
        seconds = {
            "`link_many`": in_process(lambda: deque(linker.link_many(texts), maxlen=0)),
            "`link_frame`, Polars": in_process(lambda: linker.link_frame(frame)),
            "`link_frame`, pandas": in_process(lambda: linker.link_frame(pandas)),
        }
        start_up, measured = run_commands(10), run_commands(rows)
        seconds |= {label: measured[label][0] - start_up[label][0] for label in commands}
        table = Table(f"{rows:,} rows, start-up aside", "Through", "Rows/s", "% of `link_many`")
        for label, each in seconds.items():
            table.add(label, rows / each, 100 * seconds["`link_many`"] / each)
        if large:
            table = Table(
                "Peak memory in MB, with the mapped index", "Through", f"{rows:,} rows", f"{large:,} rows"
            )
            for label, (_, megabytes) in run_commands(large).items():
                table.add(label, measured[label][1], megabytes)


if __name__ == "__main__":
    main()
