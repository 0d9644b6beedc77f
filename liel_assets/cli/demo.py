"""`liel demo`"""

from pathlib import Path

import click

from liel_assets import sample
from liel_assets.build.outputs import Outputs
from liel_assets.cli.build import build, raise_failures
from liel_assets.cli.options import home_option
from liel_assets.config.demo import prepare_demo
from liel_assets.config.reading import load_config
from liel_assets.store.home import Home
from liel_assets.text.grids import aligned_grid


@click.command()
@home_option
def command(home: Path) -> None:
    """Build the bundled sample in English, Spanish and Chinese, offline, and try it."""
    demo = prepare_demo(Home(home.absolute()))
    raise_failures(build(load_config(demo), sample.LANGUAGES))
    _print_scores(demo)
    for lang in sample.LANGUAGES:
        _print_examples(demo, lang)
    catalogue = Home(home).demo.root / sample.CATALOGUE.name
    _print_own_example(demo, catalogue)
    option = f"--home {Home(home).demo.root}"
    click.echo(f"\nReport: {demo.report}\n\nNext:")
    click.echo(f'  echo "{sample.EXAMPLES["en"][0].text}" | liel link --lang en {option}')
    click.echo(f'  echo "{sample.CATALOGUE_EXAMPLE}" | liel link --lang en --entities {catalogue} {option}')
    click.echo(f"  liel serve {option}\n  liel ui {option}")
    click.echo("  liel build simple    # a real Wikipedia, in Simple English")


def _print_scores(demo: Home) -> None:
    from liel_assets.linking.linker import MODELS

    click.echo("\nIn-KB accuracy on held-out pages of the sample, which is tiny and model-written:\n")
    rows = [["", "mentions", *MODELS]]
    for lang in sample.LANGUAGES:
        facts = Outputs(demo).facts(f"{lang}/evaluation")
        scores = [facts.get(f"{model}/in_kb_accuracy") for model in MODELS]
        rows.append(
            [lang, str(facts.get("rows", 0)), *("-" if each is None else f"{each:.1%}" for each in scores)]
        )
    click.echo("\n".join(aligned_grid(rows, right=range(1, len(rows[0])))))


def _print_examples(demo: Home, lang: str) -> None:
    from liel_assets import Linker

    linker = Linker.open(lang, home=demo.root)
    click.echo()
    for example in sample.EXAMPLES[lang]:
        start = example.text.index(example.name)
        (link,) = linker.link(example.text, spans=[(start, start + len(example.name))])
        click.echo(f"{lang}  {example.text}")
        click.echo(f"      {example.name} → {click.style(link.title or 'NIL', bold=True)} ({link.score:.2f})")


def _print_own_example(demo: Home, catalogue: Path) -> None:
    from liel_assets import Linker

    click.echo(f"\nWith your own entities, from {catalogue}:\n\nen  {sample.CATALOGUE_EXAMPLE}")
    for link in Linker.open("en", home=demo.root, entities=catalogue).link(sample.CATALOGUE_EXAMPLE):
        title = click.style(link.title or "NIL", bold=True)
        click.echo(f"      {link.text} → {title} ({link.source or 'unknown'}, {link.score:.2f})")
