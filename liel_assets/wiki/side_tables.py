"""A dump's SQL side files, as Parquet."""

from pathlib import Path

from liel_assets.compute.progress import Facts
from liel_assets.wiki.dump_files import DumpFiles
from liel_assets.wiki.geo_tags import write_geo_tags
from liel_assets.wiki.langlinks import write_langlinks
from liel_assets.wiki.page_props import write_page_props


def write_side_tables(files: DumpFiles, out: Path) -> Facts:
    """`page_props` is written even if it is empty, and the others only if the dump has them."""
    facts = write_page_props(files.page_props, out)
    for source, write in ((files.langlinks, write_langlinks), (files.geo_tags, write_geo_tags)):
        if source:
            facts |= write(source, out)
    return facts
