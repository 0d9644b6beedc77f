"""Format 1 to format 2, from a release alone: the new parts of the index are learnt from its tables."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from liel_assets.build.name_tagger import write_name_tagger
from liel_assets.build.prose_links import IS_NAME
from liel_assets.build.sql import Sql, connect, texts_of
from liel_assets.build.task import Task
from liel_assets.build.types.stored import build_types_of_release
from liel_assets.build.usage import count_places
from liel_assets.build.variants import write_variants
from liel_assets.compute.arrays import Array, ranges
from liel_assets.migration.arrays import carry_arrays_over
from liel_assets.store import usage
from liel_assets.store.language_links import write_language_links
from liel_assets.store.rows import Rows, load
from liel_assets.store.vocabulary import Vocabulary
from liel_assets.text.texts import Texts
from liel_assets.training.held_out import read_held_out
from liel_assets.training.selection import choose_weights

_SHIPPED_ORIGIN = "trained on 417 held-out pages of a wiki in 'en' with 13,965 articles"
_SHARE_IN_PROSE = 0.55  # of a wiki's links; the tables do not say which those are
_PAGES_READ = 1000
_NEW_TO_BOTH_PASSES = (
    "mention: link texts vary",
    "mention: spelt otherwise",
    "mention: inflected",
    "name: weight of name not in title",
    "type: person",
    "type: place",
    "type: other",
    "type: suits the name",
    "type: suits the context",
)
_NEW_FEATURES = {
    "first": _NEW_TO_BOTH_PASSES,
    "second": (*_NEW_TO_BOTH_PASSES, "coherence: linked with another", "coherence: same type"),
}

_TABLES = """
CREATE VIEW entities AS SELECT row, title FROM kb.entities JOIN indexed USING (id);
CREATE VIEW anchors AS SELECT text, row AS entity, count AS counted FROM kb.anchors JOIN indexed ON entity_id = id
"""
_NAMES = f"SELECT text, sum(counted)::BIGINT AS links FROM anchors WHERE {IS_NAME} GROUP BY text"


def to_format_2(old: Path, new: Path) -> None:
    """Write `new/index` and `new/models`, but for what `finish` adds."""
    index, about = new / "index", json.loads((old / "index" / "index.json").read_bytes())
    task, pages = Task(about["lang"], index, {}), _training_pages(old)
    index.mkdir(parents=True)
    carry_arrays_over(task, old / "index")
    build_types_of_release(task, old / "kb.duckdb", old / "index", pages=pages)
    (index / "types.parquet").unlink()
    write_language_links(index, {}, ())
    _learn_from_links(task, old, _linked_prose(pages))
    (index / "index.json").write_text(json.dumps(about | {"format": 2}))
    _carry_weights_over(old / "models", new / "models")


def finish(old: Path, new: Path) -> None:
    """What takes an open index, and so must wait until `new` is in the current format.

    The user's own weights stay unless the shipped ones score better.
    """
    index, models, held_out = new / "index", new / "models", old / "held_out"
    write_name_tagger(index, _linked_prose(_training_pages(old)))
    choose_weights(
        models, index=index, held_out=held_out if held_out.exists() else None, trained=(), incumbent=models
    )


def _training_pages(release: Path) -> list[dict[str, Any]]:
    folder = release / "held_out"
    return read_held_out(folder, "train")[:_PAGES_READ] if folder.exists() else []


def _linked_prose(pages: list[dict[str, Any]]) -> pl.DataFrame:
    """The training pages are the only prose that a release has."""
    fields = {"starts": "start", "ends": "end", "targets": "entity"}
    return pl.DataFrame(
        [
            (page["text"], *([each.get(field) for each in page["mentions"]] for field in fields.values()))
            for page in pages
        ],
        schema={"prose": pl.String, **dict.fromkeys(fields, pl.List(pl.Int64))},
        orient="row",
    )


def _learn_from_links(task: Task, old: Path, prose: pl.DataFrame) -> None:
    vocabulary, ids = Vocabulary.open(task.out), load(old / "index" / "entities.id.npy")
    with connect(task) as sql:
        sql.attach(old / "kb.duckdb", "READ_ONLY")
        sql.load("indexed", "row INT, id BIGINT", [{"row": np.arange(len(ids)), "id": ids}])
        sql.run(_TABLES)
        counts = _places_in_prose(vocabulary, prose)
        counts[:, : usage.BEFORE] = _places_in_names(sql, vocabulary)[:, : usage.BEFORE]
        usage.save_places(task.out, counts)
        names = Rows.open(old / "index", "names", "keys", "entity")
        write_variants(sql, task.out, names, vocabulary, prose)


def _places_in_names(sql: Sql, vocabulary: Vocabulary) -> Array:
    counts = np.zeros((len(vocabulary), usage.PLACES), np.float32)
    for frame in sql.frames(_NAMES):
        texts = texts_of(frame["text"])
        sizes, name = np.diff(texts.words.offsets), texts.words.text
        position = ranges(0, sizes)
        is_first, is_last = position == 0, position == sizes[name] - 1
        place = np.select(
            [is_first & is_last, is_first, is_last], [usage.ALONE, usage.FIRST, usage.LAST], usage.INSIDE
        )
        np.add.at(
            counts, (vocabulary.ids(texts.tokens), place), frame["links"].to_numpy()[name] * _SHARE_IN_PROSE
        )
    return counts


def _places_in_prose(vocabulary: Vocabulary, prose: pl.DataFrame) -> Array:
    """Each word's rates in this prose stand for the wiki's."""
    counts = np.zeros((len(vocabulary), usage.PLACES), np.float32)
    seen = np.zeros(len(counts), np.float32)
    for text, starts, ends, _ in prose.iter_rows():
        page = Texts.of([text])
        first, end = page.words.ends.searchsorted(starts, side="right"), page.words.starts.searchsorted(ends)
        is_name = np.array(
            [not (text[start].islower() or text[start].isdigit()) for start in starts], np.bool_
        )
        has_words = end > first
        whole = page.words.offsets[:-1], page.words.offsets[1:]
        count_places(
            counts, vocabulary, page.tokens, whole, first[has_words], end[has_words], is_name[has_words]
        )
        np.add.at(seen, vocabulary.ids(page.tokens), 1)
    words = np.flatnonzero(seen)
    counts[words] *= (vocabulary.frequencies(words) / (seen[words] + 3))[:, None]
    return counts


def _carry_weights_over(old: Path, new: Path) -> None:
    """`joint` gives format 2's new features no weight. A copy of the shipped one is not worth keeping."""
    new.mkdir()
    for path in old.glob("*.json"):
        stored = json.loads(path.read_bytes())
        if path.stem == "joint":
            if stored["origin"] == _SHIPPED_ORIGIN:
                continue
            for name, features in _NEW_FEATURES.items():
                _add_unused_features(stored["weights"][name], features)
        (new / path.name).write_text(json.dumps(stored | {"format": 2}))


def _add_unused_features(network: dict[str, Any], features: Sequence[str]) -> None:
    network["features"] += features
    network["mean"] += [0.0] * len(features)
    network["linear"] += [0.0] * len(features)
    network["hidden"] += [[0.0] * len(network["bias"])] * len(features)
