"""The figures that a release of format 1 did not record, so that the next build is judged against them too."""

from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from liel_assets.build.probe import probe
from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.compute.progress import Facts

_TABLES = """
CREATE VIEW entities AS SELECT id AS row, title, qid FROM kb.entities;
CREATE VIEW priors AS SELECT text AS surface, entity_id AS entity, count FROM kb.anchors
WHERE entity_id IN (SELECT id FROM kb.entities WHERE NOT is_disambiguation)
"""


@lru_cache(maxsize=8)
def unrecorded_figures(database: Path, lang: str) -> dict[str, Facts]:
    with TemporaryDirectory() as scratch, connect(Task(lang, Path(scratch), {})) as sql:
        sql.attach(database, "READ_ONLY")
        sql.run(_TABLES)
        return {
            "priors": probe(sql),
            "entities": {"wikidata_ids": sql.one("SELECT count(qid) FROM entities")[0]},
        }
