"""A language's held-out test pages, as a dataset."""

from pathlib import Path

from liel_assets.evaluation.gold import Dataset, GoldDocument, GoldMention
from liel_assets.training.held_out import read_held_out

HELD_OUT = "held-out"
TOO_SMALL = "This wiki is too small to hold out test pages."

# Every rebuild scores every model on these pages, so their number must not grow with the wiki.
MAX_MENTIONS = 5_000


def held_out_dataset(folder: Path | None) -> Dataset | None:
    """The first test pages, up to the one that reaches `MAX_MENTIONS`. None where there are none."""
    documents: list[GoldDocument] = []
    total = 0
    for page in read_held_out(folder, "test") if folder and folder.is_dir() else ():
        mentions = tuple(
            GoldMention(each["start"], each["end"], each["title"], each.get("cluster"))
            for each in page["mentions"]
        )
        documents.append(GoldDocument(str(page["id"]), page["text"], mentions, page["page"]))
        total += len(mentions)
        if total >= MAX_MENTIONS:
            break
    return Dataset(HELD_OUT, documents) if total else None
