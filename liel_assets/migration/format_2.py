"""Format 2 to format 3. It needs no database, which an imported release lacks, and runs in the small install."""

import json
from pathlib import Path
from typing import Any

from liel_assets.catalogue.rules import Correction, save_corrections
from liel_assets.migration.catalogue_2 import write_catalogue
from liel_assets.migration.weights import carry_weights_over
from liel_assets.store.everyday import write_everyday_words
from liel_assets.store.folders import link_file, link_folder
from liel_assets.store.index import INDEX_FORMAT, Index
from liel_assets.store.packing import pack_index
from liel_assets.store.rows import load, save_array


def to_format_3(old: Path, new: Path) -> None:
    for part, write in (("index", _write_index), ("models", carry_weights_over), ("own", _write_own)):
        if (old / part).exists() and any((old / part).iterdir()):
            (new / part).mkdir()
            write(old / part, new / part)


def _write_index(old: Path, new: Path) -> None:
    about = _read(old / "index.json")
    (new / "index.json").write_text(json.dumps(about | {"format": INDEX_FORMAT}))
    write_everyday_words(new, about["lang"])
    for table in ("page_terms", "top_terms", "link_contexts"):
        save_array(new / f"{table}.norms.npy", load(old / f"{table}.sizes.npy")[:, 1].copy())
    save_array(new / "context_totals.npy", load(old / "link_contexts.sizes.npy")[:, ::2].copy())
    link_folder(old, new)
    for path in new.glob("*.sizes.npy"):
        path.unlink()
    pack_index(new)


def _write_own(old: Path, new: Path) -> None:
    if (old / "catalogue.json").exists():
        index, models = new.with_name("index"), new.with_name("models")
        write_catalogue(old, new, Index(index) if index.exists() else None, models)
    if (old / "corrections.json").exists():
        _write_corrections(old, new)
    if (known := old / "labelled_entities.json").exists():
        link_file(known, new / known.name)


def _write_corrections(old: Path, new: Path) -> None:
    pairs = _read(old / "corrections.json")["corrections"]
    save_corrections(new, [Correction(text, entity) for text, entity in pairs])


def _read(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))
