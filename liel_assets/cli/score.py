"""`liel score`"""

import json
from pathlib import Path

import click

from liel_assets.cli.options import home_option, json_option

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("score")
@click.argument("gold", type=_FILE)
@click.argument("predicted", type=_FILE)
@click.option("--against", type=_FILE, help="Another system's output, to compare with in a paired test.")
@json_option
@home_option
def command(gold: Path, predicted: Path, against: Path | None, as_json: bool, home: Path) -> None:
    """Score a system's output against gold links, with no KB.

    Both files are documents in JSON Lines, or both are TAC link files.
    """
    from liel_assets.evaluation.scoring import score_files
    from liel_assets.evaluation.summary import as_table, summarise

    scored = score_files(gold, predicted)
    scores = summarise(
        scored.tallies, (str(against), score_files(gold, against).tallies) if against else None
    )
    if scored.unanswered:
        click.echo(f"{scored.unanswered} gold mentions have no answer, and count as wrong.", err=True)
    if scored.unscored:
        click.echo(f"{scored.unscored} answers are for mentions that the gold file lacks.", err=True)
    counts = {"mentions": scored.mentions, "unanswered": scored.unanswered, "unscored": scored.unscored}
    click.echo(json.dumps(counts | scores) if as_json else as_table({predicted.name: scores}))
