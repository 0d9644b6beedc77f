"""How often `auto` tells the language of one sentence, and notices that a language is not built."""

import json
import re
from pathlib import Path

import click
from markdown_table import Table

from liel_assets.evaluation.held_out import held_out_dataset
from liel_assets.linking.reading.languages import Languages
from liel_assets.store.index import Index
from liel_assets.store.release import wikipedia_releases

SENTENCE = re.compile(r"[^\n。]{15,}?(?:\w\w\w[.!?](?= |$)|。)", re.MULTILINE)
MAX_SENTENCES = 2000


@click.command()
@click.option("--home", type=click.Path(exists=True, path_type=Path), required=True)
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
def main(home: Path, files: tuple[Path, ...]) -> None:
    """Score sentences of each wiki's held-out test pages, and the documents of FILES named LANG-NAME.jsonl."""
    releases = wikipedia_releases(home)
    indexes = {each.lang: Index(each.index) for each in releases}
    sets = {}
    for release in releases:
        if dataset := held_out_dataset(release.held_out):
            sentences = [found for page in dataset.documents for found in SENTENCE.findall(page.text)]
            sets[release.lang, "held-out"] = sentences[:MAX_SENTENCES]
    for file in files:
        lang, _, name = file.stem.partition("-")
        sets[lang, name] = [json.loads(line)["text"] for line in file.read_bytes().splitlines()]

    table = Table("Percent of texts", "Texts", "Count", "Right", "Taken for none", "Left alone if not built")
    everything = Languages(indexes)
    for (lang, name), texts in sets.items():
        found = everything.of(texts)
        without = Languages({other: each for other, each in indexes.items() if other != lang}).of(texts)
        counts = found.count(lang), found.count(None), without.count(None)
        table.add(f"{lang} {name}", len(texts), *(100 * count / len(texts) for count in counts))


if __name__ == "__main__":
    main()
