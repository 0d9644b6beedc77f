"""The parsed dump on disk: for each shard of about 64 MB of XML, five tables and an array of tokens."""

from pathlib import Path

from liel_assets.build.sql import Sql

SITE_FILE = "site.json"
"""The knowledge base's `name`, its `lang` and its `article_url`, beside the parts and in each."""
TABLES = ("pages", "links", "categories", "category_pages", "language_links")


def shard_folders(pages: Path) -> list[Path]:
    """The shards of the `pages` step, in dump order."""
    return sorted(folder for folder in pages.glob("parts/*/*") if folder.is_dir())


def view_shards(sql: Sql, pages: Path) -> None:
    """Define the view `parsed_<table>` for each table. A page is known by `(shard, page)`."""
    for table in TABLES:
        sql.view(
            f"parsed_{table}", [folder / f"{table}.parquet" for folder in shard_folders(pages)], sharded=True
        )
