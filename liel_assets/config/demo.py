"""The home that the bundled sample is built in."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from liel_assets import sample
from liel_assets.config.editing import record
from liel_assets.config.reading import load_config
from liel_assets.store.changes import fingerprint
from liel_assets.store.folders import write_atomically
from liel_assets.store.home import Home


def prepare_demo(home: Home) -> Home:
    """Write the sample's dumps, catalogues and liel.toml into `<home>/demo`. What a user has edited there stays."""
    demo = home.demo
    (demo.root / "dumps").mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=demo.root) as temporary:
        for lang in sample.LANGUAGES:
            fresh = sample.write_dump(lang, Path(temporary, f"{lang}.xml"))
            _install(fresh, demo.root / "dumps" / fresh.name)
        for catalogue in (sample.CATALOGUE, sample.COMPANIES):
            _install(Path(shutil.copy(catalogue, temporary)), demo.root / catalogue.name)
    listed = load_config(demo).languages if demo.config_file.exists() else {}
    settings = {"held_out_share": sample.HELD_OUT_SHARE}
    missing = [lang for lang in sample.LANGUAGES if lang not in listed]
    record(demo, {lang: {"dump": f"dumps/{lang}.xml", **settings} for lang in missing})
    return demo


def _install(fresh: Path, target: Path) -> None:
    """A newer sample replaces an older one only if the file is still as liel wrote it."""
    note = target.with_name(f".{target.name}.written")
    version, present = fingerprint(fresh), fingerprint(target) if target.exists() else None
    if present in (None, version) or (note.exists() and note.read_text() == present):
        if present != version:
            fresh.replace(target)
        write_atomically(note, version)
