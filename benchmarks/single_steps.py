"""Every step after parsing, run without Dagster on folders that are named after the steps."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name

from liel_assets.build.index import PARTS
from liel_assets.build.shards import SITE_FILE
from liel_assets.build.task import Settings, Task
from liel_assets.compute.progress import Facts

MODELS = {
    "model_liel": "training.liel:build_model",
    "model_bayes_weighted": "training.bayes:build_model",
    "model_joint": "training.joint:build_model",
    "model_detector": "training.detector:build_model",
    "model_catalogue": "training.catalogues.model:build_model",
    "model_salience": "training.salience:build_model",
}


def _prose_links(task: Task) -> Facts:
    from liel_assets.build.prose_links import build_prose_links

    # A build makes them as part of `occurrences`, where later steps look for them.
    (link := task.inputs["occurrences"] / "prose").unlink(missing_ok=True)
    link.symlink_to(task.out / "prose")
    return build_prose_links(task)


def _language_links(task: Task) -> Facts:
    from liel_assets.build.language_links import build_language_links
    from liel_assets.wiki.langlinks import write_langlinks

    write_langlinks(task.out.parent / "langlinks.sql.gz", task.inputs["page_props"])
    return build_language_links(task)


def _gather_index(task: Task) -> Facts:
    from liel_assets.build.index import build_index

    PARTS.clear()  # each was a step of its own
    return build_index(task)


def _choose_weights(task: Task) -> Facts:
    from liel_assets.training.selection import choose_weights

    index, held_out, *trained = (task.inputs[name] for name in ("index", "held_out", *MODELS))
    return choose_weights(task.out, index=index, held_out=held_out, trained=trained, incumbent=None)


def _evaluate(task: Task) -> Facts:
    from liel_assets.evaluation.run import evaluate_held_out

    return evaluate_held_out(task.out, **_linker_parts(task))


def _publish(task: Task) -> Facts:
    from liel_assets.store.publishing import publish

    database = task.inputs["database"] / "kb.duckdb"
    return {"release": publish(task.out, task.lang, database=database, **_linker_parts(task)).id}


def _linker_parts(task: Task) -> dict[str, Path]:
    return {
        "index": task.inputs["index"],
        "models": task.inputs["weights"],
        "held_out": task.inputs["held_out"],
    }


STEPS: dict[str, str | Callable[[Task], Facts]] = {
    "entities": "build.entities:build_entities",
    "redirects": "build.tables:build_redirects",
    "occurrences": "build.tables:build_occurrences",
    "prose_links": _prose_links,
    "anchors": "build.tables:build_anchors",
    "links": "build.tables:build_links",
    "categories": "build.tables:build_categories",
    "priors": "build.tables:build_priors",
    "category_pmi": "build.category_pmi:build_category_pmi",
    "types": "build.types.step:build_types",
    "language_links": _language_links,
    "database": "build.database:build_database",
    **PARTS,
    "index": _gather_index,
    "held_out": "training.held_out:build_held_out",
    "examples": "training.examples:build_examples",
    **MODELS,
    "weights": _choose_weights,
    "evaluation": _evaluate,
    "publish": _publish,
}
"""In order. Each is imported only when it runs, as in a build."""


def run_step(work: Path, step: str, settings: Settings) -> None:
    earlier = list(STEPS)[: list(STEPS).index(step)]
    inputs = {name: work / name for name in ("pages", "page_props", *earlier)}
    site = {"name": "en", "lang": "en", "article_url": "https://wiki.example/"}
    (work / "pages" / SITE_FILE).write_text(json.dumps(site))
    build = resolve_name(f"liel_assets.{how}") if isinstance(how := STEPS[step], str) else how
    print(step, build(Task("en", work / step, inputs, settings)), file=sys.stderr)
