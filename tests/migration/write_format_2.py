"""How `format-2.tar.xz` and `format-2.json` were made. Run it in an empty folder, with commit c53f3fb installed.

The archive has a `home` without its dump and `work/`, an export of `en`, and the user's `files` that they came from.
`en` is the sample, trained, and then published again with a catalogue, labels and corrections. `firms` is those
without a wiki. All texts here are model-written. The JSON has that commit's own links and accuracy.
"""

import json
import re
import subprocess
import sys
import tarfile
from itertools import product
from pathlib import Path

from liel_assets import Document, Linker, sample
from liel_assets.store.release import current_release
from liel_assets.training.held_out import SPLITS, read_held_out

CATALOGUE = """id,name,aliases,description,url,type,popularity,same_as
007,Farrow Mills Ltd,Farrow Flour|FML,Flour mill,https://example.org/farrow,organization,40,
008,Lincoln,,Supplier of welding robots,,organization,10,
ferry,Meridian,,,,organization,5,
payroll,Meridian,,,,organization,5,
north,Harbor Point,,,,place,5,
south,Harbor Point,,,,place,5,
small,Kestrel Labs,,,,organization,1,
large,Kestrel Labs,,,,organization,900,
bakery,Juniper House,,Bakery that sells bread and cakes,,organization,5,
clinic,Juniper House,,Dental clinic for teeth and braces,,organization,5,
capital,Lincoln office,,Our branch,,place,,"Lincoln, Nebraska"
cafe,Café Zoë,,Coffee shop,,organization,2,
"""
CORRECTIONS = "text,entity\nthe mill,007\nKestrel Labs Annex,small\nFML,\nJ.H.,bakery\nJH,clinic\n"
WIKI_CORRECTIONS = 'Gate City,"Omaha, Nebraska"\nGrant,\n'

# [name|entity]: an own id, a title after a colon, or nothing for NIL.
LESSONS = [
    "We paid [Old Dusty|007] on {day}.",
    "On {day} passengers boarded the [Meridian|ferry] ferry at the dock for the island crossing.",
    "On {day} accountants ran salaries and tax forms through [Meridian|payroll] software.",
    "The meeting on {day} is at [Harbor Point|south].",
    "A parcel from [Farrow Mills|007] came for [Zelda Quimby|] on {day}.",
    "Our welding robots from [Lincoln|008] arrived on {day}.",
    "On {day} we read a speech by [Railsplitter|:Abraham Lincoln].",
]
DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "the first", "the last"]
RARE_LESSON = "Lunch was at [Harbor Point|north]."
UNSEEN = {
    "names": ["An invoice from [Old Dusty|007] is late.", "They admired [Railsplitter|:Abraham Lincoln]."],
    "counts": ["Send it to [Harbor Point|south]."],
    "contexts": [
        "At the dock, [Meridian|ferry] takes passengers to the island.",
        "Our accountants file tax and salaries with [Meridian|payroll].",
    ],
    "catalogue": [
        "[Farow Mills|007] ordered welding robots from [Lincoln|008].",
        "[Farrow Flour|007] wrote to [Kestrel Labs|large] and [Cafe Zoe|cafe].",
        "Buy bread and cakes at [Juniper House|bakery].",
        "[Juniper House|clinic] put braces on her teeth.",
        "Call the [Lincoln office|capital] today.",
    ],
    "corrections": [
        "[The mill|007] is closed.",
        "Visit [Kestrel Labs Annex|small] soon.",
        "She signed it [FML|].",
        "We drove to [Gate City|:Omaha, Nebraska].",
    ],
}
MENTION = re.compile(r"\[(.*?)\|(.*?)]")


def document(marked):
    mentions = []
    for match in MENTION.finditer(marked):
        start, (name, entity) = len(MENTION.sub(r"\1", marked[: match.start()])), match.groups()
        target = {"entity_id": entity} if entity[:1] not in ":" else {"title": entity[1:] or None}
        mentions.append({"start": start, "end": start + len(name), **target})
    return {"text": MENTION.sub(r"\1", marked), "mentions": mentions}


def documents(kb, texts):
    return [document(text) for text in texts if kb == "en" or "|:" not in text]


def liel(*arguments):
    subprocess.run([sys.executable, "-m", "liel_assets", *arguments, "--home", "home"], check=True)


def build(kb):
    lessons = [lesson.format(day=day) for day, lesson in product(DAYS, LESSONS)] + [RARE_LESSON]
    Path(f"files/{kb}.jsonl").write_text("".join(json.dumps(each) + "\n" for each in documents(kb, lessons)))
    Path(f"files/{kb}.csv").write_text(CORRECTIONS + WIKI_CORRECTIONS * (kb == "en"))
    files = {"entities": "own.csv", "labels": f"{kb}.jsonl", "corrections": f"{kb}.csv"}
    liel("build", kb, *(f"--{option}={kb}=files/{name}" for option, name in files.items()))


def links(linker, page, given):
    spans = tuple((each["start"], each["end"]) for each in page["mentions"]) if given else None
    linked = next(linker.link_many([Document(page["text"], spans, None, page.get("page"))]))
    return [[link.start, link.end, link.entity_id if link.source == "own" else link.title] for link in linked]


def record(kb, untaught):
    linker = Linker.open(kb, "home")
    return [
        {
            "shows": shows,
            "text": page["text"],
            "right": [
                [each["start"], each["end"], each.get("entity_id") or each["title"]]
                for each in page["mentions"]
            ],
            "given": links(linker, page, given=True),
            "found": links(linker, page, given=False),
            "given_with_the_catalogue_alone": links(untaught, page, given=True),
        }
        for shows, texts in UNSEEN.items()
        for page in documents(kb, texts)
    ]


def held_out_accuracy():
    linker, folder = Linker.open("en", "home"), current_release(Path("home"), "en").held_out
    right = [
        link.title == mention["title"]
        for split in SPLITS
        for page in read_held_out(folder, split)
        for spans in [tuple((each["start"], each["end"]) for each in page["mentions"])]
        for link, mention in zip(
            next(linker.link_many([Document(page["text"], spans, None, page["page"])])),
            page["mentions"],
            strict=True,
        )
    ]
    return {"right": sum(right), "mentions": len(right)}


def without_owner(entry):
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry


def main():
    Path("files").mkdir(exist_ok=True)
    Path("files/own.csv").write_text(CATALOGUE, "utf-8")
    sample.write_dump("en", Path("home/dumps/en.xml"))
    settings = (
        f'format = 1\n\n[languages.en]\ndump = "dumps/en.xml"\nheld_out_share = {sample.HELD_OUT_SHARE}\n'
    )
    Path("home/liel.toml").write_text(settings)
    liel("build", "en")
    untaught = {
        "en": Linker.open("en", "home", entities="files/own.csv"),
        "firms": Linker.open(entities="files/own.csv", wiki=False),
    }
    accuracy = {"wiki alone": held_out_accuracy()}
    for kb in untaught:
        build(kb)
    accuracy["with own files"] = held_out_accuracy()
    liel("export", "en", "en.liel")
    recorded = {"held_out": accuracy, **{kb: record(kb, linker) for kb, linker in untaught.items()}}
    lines = re.sub(r"\n {3,}|\n  (?=})", " ", json.dumps(recorded, indent=1))
    Path("format-2.json").write_text(lines + "\n")
    with tarfile.open("format-2.tar.xz", "w:xz", preset=9) as archive:
        for name in ("home/liel.toml", "home/kb", "en.liel", "files"):
            archive.add(name, filter=without_owner)


if __name__ == "__main__":
    main()
