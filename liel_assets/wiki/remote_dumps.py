"""Find a complete dump of a Wikipedia on Wikimedia's dump site or a mirror."""

import datetime
import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Self

from liel_assets.compute.progress import Progress
from liel_assets.errors import LielError
from liel_assets.wiki.dump_names import SIDE_FILES, Role, database_name, parse_name, part_order
from liel_assets.wiki.mirror import WIKIMEDIA, Mirror, NotFound

FORMAT = 1
OLD_DAYS = 62
"""Dumps are monthly, so a server whose newest is older has missed one."""

_JOBS: dict[Role, str] = {
    "pages": "articlesmultistreamdump",
    "page_props": "pagepropstable",
    "siteinfo": "namespacesv2",
    "langlinks": "langlinkstable",
    "geo_tags": "geotagstable",
}
_SAFE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,199}")
_CHECKSUM = re.compile(r"sha1:[0-9a-f]{40}|sha256:[0-9a-f]{64}")
_DATED_LINK = re.compile(r"""(?i)href=["'](?:[^"'<>]*/)?([0-9]{4}-?[0-9]{2}-?[0-9]{2})/?["']""")
_SUMS_LINE = re.compile(r"([0-9a-fA-F]{64})\s+\*?(?:\./)?(.+)")


@dataclass(frozen=True)
class RemoteFile:
    """A file at `<mirror>/<folder>/<name>`. `checksum` is `sha1:<hex>` or `sha256:<hex>`."""

    role: Role
    folder: str
    name: str
    size: int
    checksum: str

    def __post_init__(self) -> None:
        _check_name(self.name)
        if not isinstance(self.size, int) or self.size < 0 or not _CHECKSUM.fullmatch(self.checksum):
            raise ValueError(f"{self.name} lacks a valid size or checksum")

    @property
    def path(self) -> str:
        return f"{self.folder}/{self.name}"


@dataclass(frozen=True)
class RemoteDump:
    """The files of one dump, parts first and in page order. `date` is YYYYMMDD for either source."""

    lang: str
    source: str
    mirror: str
    date: str
    files: tuple[RemoteFile, ...]

    @property
    def size(self) -> int:
        """The bytes in all files."""
        return sum(file.size for file in self.files)

    @property
    def fingerprint(self) -> str:
        """Changes when the files do, and is the same on every mirror."""
        return hashlib.sha256(" ".join(file.checksum for file in self.files).encode()).hexdigest()

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=1)

    @classmethod
    def from_json(cls, text: str) -> Self:
        try:
            fields = json.loads(text)
            if fields.pop("format") > FORMAT:
                raise LielError("This dump was recorded by a newer version of liel. Upgrade liel.")
            return cls(**{**fields, "files": tuple(RemoteFile(**file) for file in fields["files"])})
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise LielError(f"The record of a dump is damaged ({error!r}). Run liel build.") from error


def find_remote_dump(
    lang: str,
    *,
    source: str = "dumps",
    mirror: str | None = None,
    date: str | datetime.date | None = None,
    language_links: bool = True,
    contact: str | None = None,
    downloaded: RemoteDump | None = None,
    progress: Progress = lambda message: None,
    retry: bool = True,
) -> RemoteDump:
    """The newest complete dump, or the one of `date`, from the monthly "dumps" or "content" exports.

    A mirror may list a file before it has it, so it is asked for each, unless the dump is already `downloaded`.
    """
    if source not in ("dumps", "content"):
        raise LielError(f'The source {source!r} is unknown. Use "dumps" or "content".')
    if not re.fullmatch(r"[a-z]{2,12}(-[a-z]{1,12}){0,3}", lang):
        raise LielError(f"{lang!r} is not a Wikipedia language code such as es or zh-min-nan.")
    pinned = None if date is None else _compact_date(date)
    wiki = database_name(lang)
    folder = wiki if source == "dumps" else _content_folder(wiki)
    sides = [role for role in SIDE_FILES if language_links or role != "langlinks"]
    passed_over = []
    with Mirror(mirror, progress, contact, retry=retry) as site:
        for day in [pinned] if pinned else _dates(site, folder):
            files = (
                _monthly(site, wiki, day, ["pages", *sides])
                if source == "dumps"
                else _content(site, wiki, day, sides)
            )
            if not files:
                continue
            if site.base != WIKIMEDIA:  # without this file the articles' templates serve
                had = downloaded.files if downloaded else ()
                files = [f for f in files if f.role != "geo_tags" or f in had or not site.lacks(f.path)]
            dump = RemoteDump(lang, source, site.base, day, tuple(files))
            is_trusted = site.base == WIKIMEDIA or (downloaded and downloaded.fingerprint == dump.fingerprint)
            if not is_trusted and (lacking := next((f for f in files if site.lacks(f.path)), None)):
                progress(f"{site.base} lacks {lacking.name}, which its dump of {day} lists")
                passed_over.append(dump)
                continue
            if not pinned and (months := _months_behind(day)):
                progress(f"The newest complete dump at {site.base}, of {day}, is {months} months old")
            return dump
        if passed_over:  # its download will name the missing file
            return passed_over[0]
        raise LielError(_why_none(lang, f"{site.base}/{folder}/", pinned, _dates(site, folder)))


def _months_behind(day: str) -> int:
    with suppress(ValueError):
        if (days := (datetime.date.today() - datetime.date.fromisoformat(day)).days) > OLD_DAYS:
            return int(days / 30.4)
    return 0


def _why_none(lang: str, url: str, pinned: str | None, dates: Sequence[str]) -> str:
    if not dates:
        return (
            f"{url} lists no dumps for the language {lang!r}. Check the code, which starts the wiki's "
            "address (es for es.wikipedia.org), and that the mirror, if you use one, carries this wiki."
        )
    listed = f"The dumps at {url} are {', '.join(dates)}."
    if pinned is None:
        return f"No dump of {lang!r} is complete yet. {listed} Try again later, or use another source."
    state = "is not complete" if pinned in dates else "does not exist or has expired"
    return f"The dump {pinned} of {lang!r} {state}. {listed} Pin another date, or none for the newest."


def _compact_date(date: str | datetime.date) -> str:
    with suppress(ValueError):
        return datetime.date.fromisoformat(str(date).strip()).strftime("%Y%m%d")
    raise LielError(f"The dump date {str(date)!r} is not a date such as 20260101 or 2026-01-01.")


def _dates(site: Mirror, folder: str) -> list[str]:
    """The dated folders in a listing, newest first."""
    links = _DATED_LINK.findall(site.text(f"{folder}/") or "")
    return sorted({link.replace("-", "") for link in links}, reverse=True)


def _monthly(site: Mirror, wiki: str, date: str, roles: Sequence[Role]) -> list[RemoteFile]:
    """A monthly dump's files in these roles, or none unless all their jobs are finished."""
    folder = f"{wiki}/{date}"
    status = site.text(f"{folder}/dumpstatus.json")
    if status is None:
        return []
    try:
        listed = json.loads(status)["jobs"]
        # A side job that the run does not even plan is not worth waiting for, nor are coordinates that failed.
        planned = set(listed)
        if listed.get(_JOBS["geo_tags"], {}).get("status") in ("skipped", "failed"):
            planned.remove(_JOBS["geo_tags"])
        jobs = {
            role: listed.get(_JOBS[role], {}) for role in roles if role == "pages" or _JOBS[role] in planned
        }
        if not all(map(_is_finished, jobs.values())):
            return []
        return [file for role, job in jobs.items() for file in _job_files(role, folder, job["files"])]
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise _malformed(site, f"{folder}/dumpstatus.json", error) from error


def _is_finished(job: dict) -> bool:
    """A job is `done` for hours before its files have their checksums."""
    return job.get("status") == "done" and all(file.get("sha1") for file in job["files"].values())


def _job_files(role: Role, folder: str, listed: dict[str, dict]) -> Iterator[RemoteFile]:
    # The listed URLs are not used: they are wrong on a mirror with a path, and could lead anywhere.
    for name in _in_order(role, list(listed)):
        yield RemoteFile(role, folder, name, listed[name]["size"], f"sha1:{listed[name]['sha1']}".lower())


def _content_folder(wiki: str) -> str:
    return f"other/mediawiki_content_current/{wiki}"


def _content(site: Mirror, wiki: str, date: str, sides: Sequence[Role]) -> list[RemoteFile]:
    """A content export's files, or none while it lacks one, or the checksums that are written last."""
    folder = f"{_content_folder(wiki)}/{date[:4]}-{date[4:6]}-{date[6:]}/xml/bzip2"
    lines = (site.text(f"{folder}/SHA256SUMS") or "").strip().splitlines()
    if not lines:
        return []
    try:
        sums = dict(_parse_sum(line) for line in lines if line.strip())
        names = _in_order("pages", list(sums))
    except ValueError as error:
        raise _malformed(site, f"{folder}/SHA256SUMS", error) from error
    try:
        parts = [
            RemoteFile("pages", folder, name, site.size(f"{folder}/{name}"), sums[name]) for name in names
        ]
    except NotFound:
        return []
    return parts + _nearest_side_files(site, wiki, date, sides)


def _parse_sum(line: str) -> tuple[str, str]:
    match = _SUMS_LINE.fullmatch(line.strip())
    if not match:
        raise ValueError(f"the line {line[:80]!r} is not a checksum and a name")
    return match[2], f"sha256:{match[1].lower()}"


def _nearest_side_files(site: Mirror, wiki: str, date: str, sides: Sequence[Role]) -> list[RemoteFile]:
    """Earlier dumps come first, so that a later one does not make an unchanged export look new."""
    dates = _dates(site, wiki)
    for day in [day for day in dates if day <= date] + [day for day in reversed(dates) if day > date]:
        if files := _monthly(site, wiki, day, sides):
            return files
    return []


def _in_order(role: Role, names: Sequence[str]) -> list[str]:
    """The names that have this role, which leaves out multistream indexes."""
    for name in names:
        _check_name(name)
    wanted = sorted((name for name in names if parse_name(name).role == role), key=part_order)
    if not wanted:
        raise ValueError(f"it lists no {role} file")
    return wanted


def _check_name(name: str) -> None:
    if not _SAFE_NAME.fullmatch(name):
        raise ValueError(f"{name[:80]!r} is not a plain file name")


def _malformed(site: Mirror, path: str, error: Exception) -> LielError:
    cause = f"{error} is missing" if isinstance(error, KeyError) else error
    return LielError(f"{site.base}/{path} is malformed: {cause}. Try again later, or use another mirror.")
