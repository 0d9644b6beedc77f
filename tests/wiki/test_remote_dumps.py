import datetime
import gzip
import json

import pytest

from liel_assets.errors import LielError
from liel_assets.wiki.remote_dumps import RemoteDump, find_remote_dump
from tests.wikimedia_server import JOBS, Fault, WikimediaServer

STATUS = "/eswiki/20260101/dumpstatus.json"
SHARDS = "/other/mediawiki_content_current/eswiki/2026-02-01/xml/bzip2"


@pytest.fixture
def server():
    with WikimediaServer() as server:
        server.add_dump("es", "20251201", [b"december"], siteinfo=b"{}")
        server.add_dump("es", "20260101", [b"one", b"two"], siteinfo=b"{}")
        yield server


def find(server, lang="es", **options):
    return find_remote_dump(lang, mirror=server.url, **options)


def test_the_real_english_status_file(server, test_data):
    status = gzip.decompress((test_data / "wikimedia/enwiki-dumpstatus.json.gz").read_bytes())
    server.files["/enwiki/20240801/dumpstatus.json"] = status
    server.files["/enwiki/20240801/enwiki-20240801-geo_tags.sql.gz"] = b""
    dump = find(server, "en")
    listed = [file for job in JOBS for file in json.loads(status)["jobs"][job]["files"].values()]
    wanted = [(f["url"], f["size"], f"sha1:{f['sha1']}") for f in listed if "-index" not in f["url"]]
    assert [(f"/{file.path}", file.size, file.checksum) for file in dump.files] == wanted
    assert [file.role for file in dump.files] == ["pages"] * 67 + [
        "page_props",
        "siteinfo",
        "langlinks",
        "geo_tags",
    ]
    assert dump.date == "20240801" and 24e9 < dump.size < 26e9


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("status", ["waiting", "in-progress", "failed", "skipped"])
def test_the_newest_dump_with_every_needed_job_done_is_chosen(server, job, status):
    server.add_dump("es", "20260101", [b"one"], siteinfo=b"{}", langlinks=b"rows", geo_tags=b"rows")
    server.files["/eswiki/20260120/index.html"] = b"A run that has no status file yet"
    assert find(server).date == "20260101"
    server.set_status("es", "20260101", status, job)
    is_needed = job != "geotagstable" or status in ("waiting", "in-progress")
    assert find(server).date == ("20251201" if is_needed else "20260101")


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("entry", [{}, {"size": 1}, {"size": 1, "sha1": None}])
def test_a_job_that_is_done_without_checksums_is_not_complete(server, job, entry):
    server.add_dump("es", "20260101", [b"one", b"two"], siteinfo=b"{}", langlinks=b"rows", geo_tags=b"rows")
    status = json.loads(server.files[STATUS])
    files = status["jobs"][job]["files"]
    files[next(iter(files))] = entry
    server.files[STATUS] = json.dumps(status).encode()
    assert find(server).date == "20251201"
    with pytest.raises(LielError, match="20260101 of 'es' is not complete"):
        find(server, date="20260101")


@pytest.mark.parametrize("date", ["20251201", "2025-12-01", datetime.date(2025, 12, 1), 20251201])
def test_a_pinned_date(server, date):
    assert find(server, date=date).date == "20251201"


def test_a_language_code_with_hyphens(server):
    server.add_dump("zh-min-nan", "20260101", [b"pages"])
    assert find(server, "zh-min-nan").files[0].folder == "zh_min_nanwiki/20260101"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lang": "xx"}, "no dumps for the language 'xx'"),
        ({"lang": "xx", "date": "20260101"}, "no dumps for the language 'xx'"),
        ({"lang": "../es"}, "not a Wikipedia language code"),
        ({"date": "20240101"}, "has expired.*20260101, 20251201"),
        ({"date": "20260101"}, "20260101 of 'es' is not complete"),
        ({"date": "2026-13-01"}, "not a date"),
        ({"source": "torrent"}, '"dumps" or "content"'),
        ({}, "No dump of 'es' is complete yet"),
    ],
)
def test_no_such_dump(server, options, message):
    server.set_status("es", "20251201", "failed")
    server.set_status("es", "20260101", "in-progress")
    with pytest.raises(LielError, match=message):
        find(server, **options)


@pytest.mark.parametrize(
    "files",
    [
        {},
        [],
        {"a.xml.bz2": {"sha1": "0" * 40}},
        {"a.xml.bz2": {"size": "1", "sha1": "0" * 40}},
        {"a.xml.bz2": {"size": 1, "sha1": "none"}},
        *(
            {name: {"size": 1, "sha1": "0" * 40}}
            for name in ("../a.xml", "/tmp/a.xml", "..\\a.xml", "C:a.xml", "a.xml\n", "%2e%2e%2fa.xml")
        ),
    ],
)
def test_a_malformed_list_of_files_or_an_unsafe_name_is_refused(server, files):
    server.files[STATUS] = json.dumps({"jobs": {JOBS[0]: {"status": "done", "files": files}}}).encode()
    with pytest.raises(LielError, match=r"dumpstatus\.json is malformed"):
        find(server)


@pytest.mark.parametrize(
    "body", [b"", b"<html>Sign in</html>", b"[]", b'{"jobs": 1}', b"[" * 10**5], ids=range(5)
)
def test_an_unreadable_status_does_not_fall_back_on_an_older_dump(server, body):
    server.files[STATUS] = body
    with pytest.raises(LielError, match="malformed"):
        find(server)


def test_a_content_export_counts_once_it_has_checksums(server):
    server.add_content_export("es", "2026-02-01", [b"x" * i for i in range(12)])
    server.add_content_export("es", "2026-03-01", [b"unfinished"], complete=False)
    dump = find(server, source="content")
    assert dump.date == "20260201"
    assert [file.size for file in dump.files] == [len(server.files[f"/{f.path}"]) for f in dump.files]
    assert [f"/{file.path}" for file in dump.files[:12]] == [p for p in server.files if "02-01-p" in p]
    assert [file.folder for file in dump.files[12:]] == ["eswiki/20260101"] * 2

    server.add_dump("es", "20260220", [b"later"], siteinfo=b"{}")
    assert find(server, source="content") == dump


@pytest.mark.parametrize("line", ["<html>", "0" * 64 + "  ../a.xml.bz2"])
def test_malformed_checksums_are_refused_before_any_file_is_asked_for(server, line):
    server.files[f"{SHARDS}/SHA256SUMS"] = line.encode()
    with pytest.raises(LielError, match="SHA256SUMS is malformed"):
        find(server, source="content")
    assert not [request for request in server.requests if "a.xml" in request.path]


def test_a_dump_survives_json_and_a_newer_format_is_refused(server):
    dump = find(server)
    text = dump.to_json()
    assert RemoteDump.from_json(text) == dump
    with pytest.raises(LielError, match="newer version"):
        RemoteDump.from_json(text.replace('"format": 1', '"format": 2'))
    for damaged in (text[:50], text.replace('"name": "', '"name": "../')):
        with pytest.raises(LielError, match="damaged"):
            RemoteDump.from_json(damaged)


def test_the_fingerprint_follows_the_files_and_not_the_mirror(server):
    with WikimediaServer(prefix="") as other:
        other.files.update(server.files)
        assert find(other).fingerprint == find(server).fingerprint
        other.add_dump("es", "20260101", [b"one", b"two, run again"], siteinfo=b"{}")
        assert find(other).fingerprint != find(server).fingerprint


def test_a_mirror_that_lacks_a_listed_file_gives_its_earlier_dump(server):
    whole, said = find(server), []
    del server.files[f"/{whole.files[1].path}"]
    assert find(server, progress=said.append).date == "20251201"
    assert f"lacks {whole.files[1].name}" in said[0]
    assert find(server, downloaded=whole) == whole
    assert find(server, date="20260101") == whole


@pytest.mark.parametrize(("days", "notes"), [(45, []), (125, ["4 months old"])])
def test_an_old_newest_dump_is_pointed_out(server, days, notes):
    server.add_dump("fr", f"{datetime.date.today() - datetime.timedelta(days):%Y%m%d}", [b"pages"])
    said = []
    find(server, "fr", progress=said.append)
    assert [line.rpartition(" is ")[2] for line in said] == notes


def test_the_database_of_be_tarask_has_its_old_name(server):
    server.add_dump("be-x-old", "20260101", [b"pages"])
    assert find(server, "be-tarask").files[0].folder == "be_x_oldwiki/20260101"


@pytest.mark.parametrize("fault", [{"status": 503}, {"status": 429}, {"cut_after": 3}])
def test_without_retries_one_failure_ends_the_search(server, fault):
    server.inject("dumpstatus.json", Fault(**fault))
    with pytest.raises(LielError, match=r"dumpstatus\.json could not be read"):
        find(server, retry=False)
    assert server.count("dumpstatus.json") == 1
