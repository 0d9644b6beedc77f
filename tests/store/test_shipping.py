"""A release travels as one file, and a file that is not whole changes nothing."""

import hashlib
import io
import json
import tarfile

import pytest
from click.testing import CliRunner

from liel_assets import Linker
from liel_assets.cli import main
from liel_assets.errors import LielError
from liel_assets.linking.models.loading import MODELS
from liel_assets.sample import EXAMPLES
from liel_assets.store import shipping
from liel_assets.store.overwriting import refuse_overwriting
from liel_assets.store.publishing import publish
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


def test_joint_links_the_same_without_the_papers_tables(exported, sample_home, tmp_path):
    liel("export", "es", file := tmp_path / "es.liel", "--joint-only", "--home", sample_home)
    assert liel("import", file, "--home", tmp_path).exit_code == 0
    assert file.stat().st_size < exported.stat().st_size
    for model in MODELS:
        if model in ("joint", "prior"):
            slim, whole = (Linker.open("es", home, model=model) for home in (tmp_path, sample_home))
            assert slim.link(TEXT).to_dict() == whole.link(TEXT).to_dict()
        else:
            with pytest.raises(LielError, match=f"exported with --joint-only.*'{model}'"):
                Linker.open("es", tmp_path, model=model)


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


@pytest.mark.parametrize("content", [b"text,entity\n", b"", b"liel-export.json is its first member"])
def test_no_other_file_is_replaced(sample_home, tmp_path, content):
    (file := tmp_path / "es.liel").write_bytes(content)
    result = liel("export", "es", file, "--home", sample_home)
    assert result.exit_code == 1 and "es.liel exists and is not an export" in result.stderr
    assert file.read_bytes() == content


def test_an_earlier_export_is_replaced_even_if_cut_off(exported, sample_home, tmp_path):
    (file := tmp_path / "es.liel").write_bytes(exported.read_bytes()[:5000])
    assert liel("export", "es", file, "--home", sample_home).exit_code == 0
    assert file.read_bytes() == exported.read_bytes()


@pytest.mark.parametrize("name", ["liel.toml", "kb/es/current.json", "kb/es/release-1/index/new.liel"])
def test_nothing_is_written_over_a_homes_own_files(exported, sample_home, tmp_path, name):
    liel("import", exported, "--home", tmp_path)
    before = sorted(tmp_path.rglob("*"))
    result = liel("export", "es", tmp_path / name, "--home", sample_home)
    assert result.exit_code == 1 and "will not write there" in result.stderr
    assert sorted(tmp_path.rglob("*")) == before


def test_an_input_is_no_output_under_any_name(tmp_path):
    (parts := tmp_path / "parts").mkdir()
    (rows := tmp_path / "rows.csv").touch()
    (tmp_path / "same.csv").hardlink_to(rows)
    refuse_overwriting(tmp_path / "links.csv", [rows, parts, "-"])
    for output in (rows, tmp_path / "same.csv", parts / "links.parquet"):
        with pytest.raises(LielError, match="among the inputs"):
            refuse_overwriting(output, [rows, parts])


def test_an_export_gives_a_downloads_date_but_not_its_mirror(sample_home, tmp_path):
    details = {"source": "the dump of 20260101 from http://mirror.internal/dumps"}
    publish(tmp_path, "es", same_wiki=current_release(sample_home, "es"), release_id="a", details=details)
    liel("export", "es", tmp_path / "es.liel", "--home", tmp_path)
    content = (tmp_path / "es.liel").read_bytes()
    assert b"the dump of 20260101" in content and b"mirror.internal" not in content


def test_a_file_that_changes_after_its_checksum_was_read_is_not_imported(exported, tmp_path, monkeypatch):
    (file := tmp_path / "es.liel").write_bytes(exported.read_bytes())
    check_seal = shipping._check_seal

    def check_then_change(stream, file):
        check_seal(stream, file)
        with file.open("ab") as rewriting:
            rewriting.write(b"more")

    monkeypatch.setattr(shipping, "_check_seal", check_then_change)
    assert "changed while it was read" in liel("import", file, "--home", tmp_path).stderr
    assert not built_languages(tmp_path)
