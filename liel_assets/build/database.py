"""The DuckDB file that users open."""

from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.compute.progress import Facts

_TABLES = """
CREATE TABLE ids AS SELECT row, id FROM entities;
CREATE TABLE kb.entities AS SELECT id, title, has_page, is_disambiguation, qid, held_out, type, latitude, longitude
    FROM entities JOIN types ON row = entity;
CREATE TABLE kb.redirects AS SELECT title, id AS entity_id FROM redirects JOIN ids ON entity = row;
CREATE TABLE kb.anchors AS SELECT text, id AS entity_id, count FROM anchors JOIN ids ON entity = row;
CREATE TABLE kb.links AS SELECT a.id AS source_id, b.id AS target_id, count
    FROM links JOIN ids AS a ON source = a.row JOIN ids AS b ON target = b.row;
CREATE TABLE kb.categories AS SELECT id AS entity_id, category FROM categories JOIN ids ON entity = row;
CREATE TABLE kb.priors AS SELECT surface, id AS entity_id, probability FROM priors JOIN ids ON entity = row;
CREATE TABLE kb.language_links AS SELECT id AS entity_id, lang, title FROM language_links JOIN ids ON entity = row;
CREATE TABLE kb.category_pmi AS FROM category_pmi;
"""


def build_database(task: Task) -> Facts:
    with connect(task) as sql:
        # The old storage version lets every DuckDB since 1.0 read the file.
        sql.attach(task.out / "kb.duckdb", "STORAGE_VERSION 'v1.0.0', RECOVERY_MODE no_wal_writes")
        sql.run("SET preserve_insertion_order = false")
        sql.run(_TABLES)
        (rows,) = sql.one("SELECT sum(estimated_size) FROM duckdb_tables() WHERE database_name = 'kb'")
        sql.run("CHECKPOINT kb; DETACH kb")
    return {"rows": int(rows)}
