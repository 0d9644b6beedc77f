"""A release travels as one file, and a file that is not whole changes nothing."""

import hashlib
import io
import json
import tarfile

import pytest
from click.testing import CliRunner

from liel_assets import Linker
from liel_assets.cli import main
from liel_assets.sample import EXAMPLES
from liel_assets.store.release import built_languages, current_release
from tests.liel_process import serving

TEXT = EXAMPLES["es"][0].text


def liel(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def exported(sample_home, tmp_path_factory):
    file = tmp_path_factory.mktemp("exported") / "es.liel"
    assert liel("export", "es", file, "--home", sample_home).exit_code == 0
    return file


def rewritten(file, change):
    """The file with its members changed, under a checksum that fits."""
    with tarfile.open(file) as archive:
        members = {member.name: archive.extractfile(member).read() for member in archive}
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, content in change(members).items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, str):
                entry.type, entry.linkname, content = tarfile.SYMTYPE, content, b""
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return stream.getvalue() + b"\nliel sha256 " + hashlib.sha256(stream.getvalue()).hexdigest().encode()


def labelled(**fields):
    changes = {"liel-export.json": fields, "release.json": {"id": "newer"} if "release" in fields else {}}
    return lambda members: (
        members
        | {name: json.dumps(json.loads(members[name]) | new).encode() for name, new in changes.items()}
    )


def test_an_imported_release_gives_the_same_links_and_the_same_file(exported, sample_home, tmp_path):
    assert liel("import", exported, "--home", tmp_path / "home").exit_code == 0
    assert (
        Linker.open("es", tmp_path / "home").link(TEXT).to_dict()
        == Linker.open("es", sample_home).link(TEXT).to_dict()
    )
    assert not current_release(tmp_path / "home", "es").database.exists()
    liel("export", "es", tmp_path / "again.liel", "--home", tmp_path / "home")
    assert (tmp_path / "again.liel").read_bytes() == exported.read_bytes()


def test_the_database_travels_on_request(sample_home, tmp_path):
    liel("export", "es", tmp_path / "es.liel", "--with-database", "--home", sample_home)
    liel("import", tmp_path / "es.liel", "--home", tmp_path)
    assert (
        current_release(tmp_path, "es").database.read_bytes()
        == current_release(sample_home, "es").database.read_bytes()
    )


def test_a_running_server_follows_an_import_and_its_rollback(exported, tmp_path):
    liel("import", exported, "--home", tmp_path)
    (tmp_path / "newer.liel").write_bytes(rewritten(exported, labelled(release="newer")))
    with serving(tmp_path) as server:

        def answering():
            return server.post("/link", json={"lang": "es", "text": TEXT}).json()["release"]

        first = answering()
        liel("import", tmp_path / "newer.liel", "--home", tmp_path)
        assert answering() == "newer"
        assert liel("rollback", "es", "--home", tmp_path).exit_code == 0
        assert answering() == first


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.read_bytes()[:-1], "cut off or altered"),
        (lambda file: file.read_bytes()[:5000], "cut off or altered"),
        (lambda file: file.read_bytes().replace(b"NUMPY", b"NUMPX", 1), "cut off or altered"),
        (lambda file: b"", "not written by"),
        (lambda file: rewritten(file, lambda each: each | {"../../../outside": b"x"}), "not a plain file"),
        (lambda file: rewritten(file, lambda each: each | {"own": "../.."}), "not a plain file"),
        (lambda file: rewritten(file, labelled(name="../outside")), "not valid"),
        (lambda file: rewritten(file, labelled(format=99)), "Upgrade liel"),
        (lambda file: rewritten(file, lambda each: each | {"index/index.json": b"{"}), "cannot be opened"),
    ],
)
def test_a_spoilt_file_is_refused_and_leaves_nothing(exported, tmp_path, spoil, cause):
    (tmp_path / "es.liel").write_bytes(spoil(exported))
    result = liel("import", tmp_path / "es.liel", "--home", tmp_path / "home")
    assert result.exit_code == 1 and cause in result.stderr and "es.liel" in result.stderr
    assert not built_languages(tmp_path / "home")
    assert {path.name for path in tmp_path.rglob("*") if path.is_file()} <= {"es.liel", ".lock"}


def test_a_damaged_release_is_not_exported(exported, tmp_path):
    liel("import", exported, "--home", tmp_path)
    (current_release(tmp_path, "es").index / "index.json").write_text("{}")
    assert "index.json is damaged" in liel("export", "es", tmp_path / "out", "--home", tmp_path).stderr
    assert not (tmp_path / "out").exists()
