"""The asset graph that a liel.toml asks for. Build functions import what they call only when they run."""

from collections.abc import Iterable, Iterator
from pkgutil import resolve_name

from liel_assets.build.steps import KB_STEPS
from liel_assets.build.task import Step, Task
from liel_assets.config.reading import Config, Language
from liel_assets.defs.evaluations import (
    bayes_search_node,
    dataset_node,
    evaluation_node,
    report_node,
    study_node,
)
from liel_assets.defs.guard import content_version
from liel_assets.defs.nodes import SHARED, Guarded, Node, Work, occasionally
from liel_assets.defs.pages import Pages, page_props_node
from liel_assets.defs.releases import Publisher, publish_node
from liel_assets.defs.sources import dump_node, release_node
from liel_assets.progress import Facts
from liel_assets.training.steps import HELD_OUT_STEP, MODEL_STEPS, TRAINING_STEPS

_KB_STEPS = [step for step in KB_STEPS if step != HELD_OUT_STEP]
_KB_ONLY = {"release", "dump", "pages", "page_props", *(step.name for step in _KB_STEPS), "publish"}


def asset_graph(config: Config) -> dict[str, Node]:
    nodes = [node for language in config.languages.values() for node in _language_nodes(config, language)]
    if nodes:
        nodes += [study_node(config), report_node(config)]
    return {node.key: node for node in nodes}


def select(config: Config, langs: Iterable[str], *, kb_only: bool = False, study: bool = False) -> list[str]:
    """The keys of the assets that a build of these languages runs."""
    chosen = set(langs)
    nodes = [node for node in asset_graph(config).values() if node.lang in chosen]
    if kb_only:
        return [node.key for node in nodes if node.name in _KB_ONLY]
    return [*(node.key for node in nodes), *([f"{SHARED}/study"] if study else []), f"{SHARED}/report"]


def _language_nodes(config: Config, language: Language) -> Iterator[Node]:
    yield release_node(language)
    yield dump_node(language)
    yield Pages(language).node()
    yield page_props_node(language)
    for step in (*_KB_STEPS, HELD_OUT_STEP):
        yield _step_node(language, step)
    if language.code == config.train_on:
        for step in TRAINING_STEPS:
            if step.name == "model_bayes_weighted" and language.bayes_dataset:
                yield bayes_search_node(language, step.name, language.bayes_dataset)
            elif step != HELD_OUT_STEP:
                yield _step_node(language, step)
    yield _weights_node(config, language)
    yield evaluation_node(language)
    yield publish_node(language)
    for name in language.datasets:
        yield dataset_node(config, language, name)


def _step_node(language: Language, step: Step) -> Node:
    lang = language.code
    keys = {name: f"{lang}/{name}" for name in step.inputs}

    def build(work: Work) -> Facts:
        inputs = {name: work.inputs[key] for name, key in keys.items()}
        task = Task(lang, work.out, inputs, language.settings, occasionally(work.run.progress))
        return resolve_name(step.run)(task)

    def settings() -> dict[str, object]:
        return {"run": step.run} | {name: getattr(language.settings, name) for name in step.settings}

    modules = (step.run.partition(":")[0],)
    guarded = Guarded(f"{lang}/{step.name}", build, modules, tuple(keys.values()), settings=settings)
    return guarded.node(step.description)


def _weights_node(config: Config, language: Language) -> Node:
    index, held_out = f"{language.code}/index", f"{language.code}/held_out"
    models = [f"{config.train_on}/{name}" for name in MODEL_STEPS if config.train_on in config.languages]

    def build(work: Work) -> Facts:
        from liel_assets.training.selection import choose_weights

        return choose_weights(
            work.out,
            index=work.inputs[index],
            held_out=work.inputs[held_out],
            trained=[work.inputs[key] for key in models if key in work.inputs],
            incumbent=Publisher(work.run, language).weights_in_use(),
        )

    # The weights in use are no input, or each release would call for the next. So the recipe cannot name the
    # result, and its content does; that also spares a new release when the choice is the same.
    return Guarded(
        f"{language.code}/weights",
        build,
        ("liel_assets.training.selection",),
        (index, held_out),
        optional=tuple(models),
        version=content_version,
    ).node("Each model's weights: newly trained ones where they score no worse here than those in use.")
