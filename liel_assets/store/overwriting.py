"""Where a command must not write, whatever the user names as its output."""

from collections.abc import Iterable
from pathlib import Path

from liel_assets.errors import LielError
from liel_assets.store.folders import INVENTORY_FILE, MANIFEST_FILE
from liel_assets.store.home import Home
from liel_assets.store.release import HISTORY_FILE


def refuse_overwriting(output: Path, inputs: Iterable[Path | str] = ()) -> None:
    """Refuse one of the command's inputs, and the configuration, releases and build outputs of any home.

    An input may be a folder of parts. Other names of a file, by a link or in another case, count as the file.
    """
    target = output.resolve()
    places = [place for place in (target, *target.parents) if place.exists()]
    if any(place.samefile(each) for each in map(Path, inputs) if each.exists() for place in places):
        cause = "is among the inputs"
    elif any(path.name.lower() == Home(path.parent).config_file.name for path in (output, target)):
        cause = "is the name of liel's configuration"
    elif any(map(_is_liels, target.parents)):
        cause = "is among a home's releases or build outputs"
    else:
        return
    raise LielError(f"{output} {cause}, so liel will not write there. Choose another name.")


def _is_liels(folder: Path) -> bool:
    is_published = folder.parent == Home(folder.parent.parent).published and (folder / HISTORY_FILE).exists()
    return is_published or all((folder / name).exists() for name in (MANIFEST_FILE, INVENTORY_FILE))
