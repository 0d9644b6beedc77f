"""The home that the bundled sample is built in."""

from pathlib import Path
from tempfile import TemporaryDirectory

from liel_assets import sample
from liel_assets.config.editing import record
from liel_assets.store.home import Home


def prepare_demo(home: Home) -> Home:
    """Write the sample's dumps and liel.toml into `<home>/demo`, leaving alone what is already right."""
    demo = home.demo
    dumps = demo.root / "dumps"
    dumps.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=demo.root) as temporary:
        for lang in sample.LANGUAGES:
            fresh = sample.write_dump(lang, Path(temporary, f"{lang}.xml"))
            dump = dumps / fresh.name
            if not dump.exists() or dump.read_bytes() != fresh.read_bytes():
                fresh.replace(dump)
    settings = {"held_out_share": sample.HELD_OUT_SHARE}
    record(demo, {lang: {"dump": f"dumps/{lang}.xml", **settings} for lang in sample.LANGUAGES})
    return demo
