"""Imported once by the process that faults.py forks from, so that its hundreds of builds start at once."""

import gc
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from tempfile import TemporaryDirectory

from liel_assets.defs import build_definitions
from liel_assets.store.home import Home

for package in map(import_module, ("liel_assets.build", "liel_assets.training", "liel_assets.linking")):
    for module in walk_packages(package.__path__, f"{package.__name__}."):
        import_module(module.name)
for name in ("faults", "liel_assets.cli.build", "liel_assets.defs.running", "liel_assets.evaluation.report"):
    import_module(name)
with TemporaryDirectory() as folder:  # works out the assets' code versions, which are then cached
    Home(Path(folder)).config_file.write_text("[languages.en]\n")
    build_definitions(Path(folder))
gc.freeze()
