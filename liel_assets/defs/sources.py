"""Which dump a KB is built from, getting its files, and deleting old downloads."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from liel_assets.build.outputs import Outputs, Recipe
from liel_assets.build.room import require_room, xml_bytes
from liel_assets.compute.progress import Facts, Progress
from liel_assets.config.reading import Config
from liel_assets.defs.guard import Guard
from liel_assets.errors import LielError
from liel_assets.store.changes import FileChangedError, digest, fingerprint, lasting_part
from liel_assets.store.folders import write_atomically
from liel_assets.wiki.dump_files import DumpFiles, find_dump_files
from liel_assets.wiki.dump_names import SIDE_FILES
from liel_assets.wiki.parts import first_gap

if TYPE_CHECKING:  # a local build does without the HTTP library
    from liel_assets.wiki.remote_dumps import RemoteDump

_DOWNLOAD_RECORD = "liel-download.json"


@dataclass(frozen=True)
class DumpSource:
    """One dump. `version` changes whenever its content may have; `remote` is a `RemoteDump` as JSON."""

    version: str
    label: str
    parts: int
    size: int
    mirror: str | None = None
    remote: str | None = None
    language_links: bool | None = None
    lasting_version: str | None = None
    """Of a local dump: a version that a change of owner or mode leaves alone, for rollbacks to go by."""

    def remote_dump(self) -> "RemoteDump | None":
        if self.remote is None:
            return None
        from liel_assets.wiki.remote_dumps import RemoteDump

        return RemoteDump.from_json(self.remote)


def recorded_source(outputs: Outputs, kb: str) -> DumpSource | None:
    manifest = outputs.manifest(f"{kb}/release")
    return DumpSource(**manifest.recipe.settings) if manifest else None


def every_file(files: DumpFiles) -> list[Path]:
    return [path for path in (*files.parts, *(getattr(files, role) for role in SIDE_FILES)) if path]


def local_source(dump: Path) -> DumpSource:
    files = find_dump_files(dump)
    paths = every_file(files)
    fingerprints = [fingerprint(path) for path in paths]
    size, lasting = sum(path.stat().st_size for path in paths), digest(list(map(lasting_part, fingerprints)))
    return DumpSource(digest(fingerprints), str(dump), len(files.parts), size, lasting_version=lasting)


def _refuse_gap(folder: Path) -> None:
    if gap := first_gap([part.name for part in find_dump_files(folder).parts]):
        raise LielError(
            f"The dump in {folder} is missing {gap}. Add the missing file, or build with --partial if this is "
            "meant to be an excerpt."
        )


def find_source(
    config: Config, kb: str, progress: Progress = lambda message: None, *, retry: bool = True
) -> DumpSource:
    """The local dump as it is now, or the newest complete one on the server."""
    language = config.languages[kb]
    if language.dump:
        if language.dump.is_dir() and not language.partial:
            _refuse_gap(language.dump)
        return local_source(language.dump)
    from liel_assets.wiki.remote_dumps import find_remote_dump

    # A pinned dump never changes, and must keep building after the server has dropped it.
    last, wanted = (
        recorded_source(Outputs(config.home), kb),
        (language.mirror, language.source, language.date),
    )
    known = last.remote_dump() if last else None
    pinned = last if last and known and (last.mirror, known.source, known.date) == wanted else None
    if pinned and pinned.language_links == language.language_links:
        return pinned
    try:
        found = find_remote_dump(
            kb,
            source=language.source,
            mirror=language.mirror,
            date=language.date,
            language_links=language.language_links,
            contact=config.contact,
            downloaded=known if Outputs(config.home).matches_inputs(f"{kb}/dump") else None,
            progress=progress,
            retry=retry,
        )
    except LielError:
        if not pinned:
            raise
        return replace(pinned, language_links=language.language_links)
    parts = sum(file.role == "pages" for file in found.files)
    label = f"the dump of {found.date} from {found.mirror}"
    return DumpSource(
        found.fingerprint[:16],
        label,
        parts,
        found.size,
        language.mirror,
        found.to_json(),
        language.language_links,
    )


def record_source(guard: Guard) -> tuple[str, Facts, bool]:
    """Make the source that of the assets to come. Returns its version, its facts and whether it is new."""
    source, path = find_source(guard.config, guard.kb, guard.progress), f"{guard.kb}/release"
    facts: Facts = {"rows": source.parts, "source": source.label, "bytes": source.size}
    # The same dump at another path or mirror is recorded, but is no news.
    is_new = guard.force or guard.outputs.version(path) != source.version
    recipe = Recipe("", asdict(source))
    guard.outputs.update(path, recipe, lambda _: facts, guard.progress, version=lambda _: source.version)
    return source.version, facts, is_new


def dump_files(guard: Guard, *, recheck: bool = False) -> DumpFiles:
    """The files of the recorded dump. Any that were deleted since their download are fetched again."""
    source = recorded_source(guard.outputs, guard.kb)
    if source and (dump := source.remote_dump()):
        from liel_assets.wiki.download import download_dump

        folder = download_folder(guard.config, dump)
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / _DOWNLOAD_RECORD, dump.to_json())
        return download_dump(dump, folder, guard.progress, recheck=recheck, contact=guard.config.contact)
    if not (source and guard.language.dump and local_source(guard.language.dump).version == source.version):
        raise FileChangedError(
            f"The dump has changed since {guard.kb}/release was materialised. Build again."
        )
    return find_dump_files(guard.language.dump)


def check_disk(guard: Guard) -> None:
    """Refuse the recorded dump if the disk cannot hold it and all that is built from it."""
    source, home = recorded_source(guard.outputs, guard.kb), guard.config.home
    if source and (dump := source.remote_dump()):
        xml = xml_bytes((file.name, file.size) for file in dump.files if file.role == "pages")
        require_room(home, guard.kb, xml, (download_folder(guard.config, dump), dump.size))
    else:
        require_room(
            home, guard.kb, xml_bytes((part.name, part.stat().st_size) for part in dump_files(guard).parts)
        )


def download_folder(config: Config, dump: "RemoteDump") -> Path:
    return config.home.downloads / dump.lang / f"{dump.date}-{dump.source}"


def prune_downloads(config: Config, lang: str, in_use: set[str]) -> None:
    """Delete the files that liel downloaded for older dumps, except in the folders named `in_use`.

    The newest download stays, and so does one that liel.toml names as a local dump.
    """
    older = sorted((config.home.downloads / lang).glob(f"*/{_DOWNLOAD_RECORD}"))[:-1]
    dumps = [language.dump.resolve() for language in config.languages.values() if language.dump]
    for record in older:
        folder = record.parent.resolve()
        if folder.name not in in_use and not any(dump.is_relative_to(folder) for dump in dumps):
            _delete_download(record)


def _delete_download(record: Path) -> None:
    from liel_assets.wiki.remote_dumps import RemoteDump

    with suppress(LielError, OSError):  # what cannot be accounted for stays
        names = [file.name for file in RemoteDump.from_json(record.read_text()).files]
        made = [form.format(name) for name in names for form in ("{}", "{}.part", ".{}.verified")]
        for name in (*made, ".lock", record.name):
            (record.parent / name).unlink(missing_ok=True)
        record.parent.rmdir()
