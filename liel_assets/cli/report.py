"""`liel report`"""

import re
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import click

from liel_assets.build.task import Settings
from liel_assets.cli.options import home_option
from liel_assets.config.reading import Config, load_config
from liel_assets.errors import LielError
from liel_assets.store.home import Home
from liel_assets.store.overwriting import refuse_overwriting
from liel_assets.store.release import built_languages, current_release


@click.command("report")
@click.argument("arguments", metavar="[LANG=DATASET | FOLDER]...", nargs=-1)
@click.option(
    "--study", is_flag=True, help="Add the transfer table and the ablation, which train models again."
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="liel-report.html",
    show_default=True,
    help="The file to write. Only an earlier report is replaced.",
)
@home_option
def command(arguments: tuple[str, ...], study: bool, out: Path, home: Path) -> None:
    """Score every model in every built language, and write one HTML report.

    It covers the held-out pages and the given datasets, by default those in liel.toml. A FOLDER holds
    datasets named LANG-NAME, such as en-kore50.jsonl.
    """
    from liel_assets.evaluation.datasets import read_datasets
    from liel_assets.evaluation.report import is_report, write_report
    from liel_assets.evaluation.run import evaluate_dataset, evaluate_held_out
    from liel_assets.evaluation.study import StudyInput, run_study

    releases = {lang: current_release(home, lang).check() for lang in built_languages(home)}
    if not releases:
        raise LielError(f"No language is built in {home}. Run `liel build LANG` first.")
    if not out.parent.is_dir():
        raise LielError(f"There is no folder {out.parent} to write the report in.")
    config = load_config(Home(home)) if Home(home).config_file.exists() else Config(home=Home(home))
    datasets = _datasets(arguments, list(releases), config)
    paths = [path for named in datasets.values() for path in named.values()]
    refuse_overwriting(out, paths)
    if out.is_file() and out.stat().st_size and not is_report(out):
        raise LielError(f"{out} is not an earlier report, so liel will not replace it. Choose another name.")
    for path in paths:
        read_datasets(path)  # a broken file should fail now, not minutes in
    english = (releases["en"].index, releases["en"].models) if "en" in releases else None

    with TemporaryDirectory() as work:
        evaluations: list[Path] = []

        def next_folder(subject: str) -> Path:
            _progress(f"Scoring {subject}")
            evaluations.append(Path(mkdtemp(dir=work)))
            return evaluations[-1]

        for lang, release in releases.items():
            index, models = release.index, release.models
            evaluate_held_out(
                next_folder(f"{lang}/held-out"), index=index, models=models, held_out=release.held_out
            )
            for name, path in datasets[lang].items():
                folder = next_folder(f"{lang}/{name}")
                evaluate_dataset(folder, index=index, models=models, dataset=path, name=name, english=english)
        if study:
            inputs = {
                lang: StudyInput(release.index, release.models, release.held_out, datasets[lang])
                for lang, release in releases.items()
            }
            trained = config.languages.get(config.train_on)
            settings = trained.settings if trained else Settings()
            run_study(
                Path(work), languages=inputs, train_on=config.train_on, settings=settings, progress=_progress
            )
        write_report(Path(work), evaluations=evaluations, study=Path(work) if study else None)
        shutil.copyfile(Path(work, "report.html"), out)
    click.echo(out)


def _progress(message: str) -> None:
    click.echo(message, err=True)


def _datasets(arguments: Sequence[str], built: Sequence[str], config: Config) -> dict[str, dict[str, Path]]:
    if not arguments:
        return {lang: config.languages[lang].benchmarks if lang in config.languages else {} for lang in built}
    datasets: dict[str, dict[str, Path]] = {lang: {} for lang in built}
    for argument in arguments:
        found = list(_named_datasets(argument, built))
        if not found:
            raise LielError(
                f"{argument} names no dataset of a built language ({', '.join(built)}). "
                "Give LANG=DATASET, or a folder of datasets named like en-kore50.jsonl."
            )
        for lang, name, path in found:
            # Two formats of one benchmark would share a name, so the later goes by its path.
            if datasets[lang].setdefault(name, path) != path:
                datasets[lang][str(path)] = path
    return datasets


def _named_datasets(argument: str, built: Sequence[str]) -> Iterator[tuple[str, str, Path]]:
    given = Path(argument).expanduser()
    if not given.exists():
        lang, _, name = argument.partition("=")
        if name and lang in built:
            path = Path(name).expanduser()
            yield lang, _stem(path).removeprefix(f"{lang}-"), path
        return
    for path in sorted(given.iterdir()) if given.is_dir() else [given]:
        # The longest code first, so that zh-yue-news is not taken for zh.
        codes = [lang for lang in sorted(built, key=len, reverse=True) if path.name.startswith(f"{lang}-")]
        if codes:
            yield codes[0], _stem(path).removeprefix(f"{codes[0]}-"), path
        elif re.match(r"[a-z]{2,3}-", path.name):
            _progress(f"Skipping {path}: its language is not built.")


def _stem(path: Path) -> str:
    return path.name if path.is_dir() else path.stem
