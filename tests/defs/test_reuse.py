"""Only the affected assets do work."""

import ast
import json
import re
import shutil

import pytest

from liel_assets import sample
from liel_assets.build import code_version
from liel_assets.build.outputs import Outputs
from liel_assets.defs import running
from liel_assets.defs.models import MODELS
from liel_assets.store.home import Home
from liel_assets.store.release import current_release
from tests.building import STEPS
from tests.defs.support import CHECKOUT, answers, build, configure, has_article, liel, replace_dump, tables

TABLES = {"pages", *STEPS}
AFTER_TRAINING = {"weights", "evaluation", "publish"}


def of(lang, keys):
    return {key.partition("/")[2] for key in keys if key.startswith(f"{lang}/")}


@pytest.fixture
def edit_package(tmp_path, monkeypatch):
    """Adds a line to a file in a copy of the package, which code versions are then read from."""
    package = shutil.copytree(CHECKOUT / "liel_assets", tmp_path / "source/liel_assets")

    def forget():
        for value in [*vars(code_version).values(), running._definitions]:
            getattr(value, "cache_clear", lambda: None)()

    def edit(pattern, line=b"\nEDITED = True\n"):
        path = next(package.glob(pattern))
        path.write_bytes(path.read_bytes() + line)
        monkeypatch.setattr(code_version, "_SOURCE_ROOT", package.parent)
        forget()

    yield edit
    forget()


def test_nothing_changed(home):
    (home / "dumps/en.xml").touch()
    configure(home, "es", memory_limit="1GB", threads=1)
    assert build(home) == set()
    assert build(home, "--kb-only") == set()


def test_a_new_spanish_dump(home):
    replace_dump(home, "es", extra="Nuevo")
    built = build(home)
    assert of("es", built) >= TABLES | AFTER_TRAINING
    assert {key for key in built if not key.startswith("es/")} == {"liel/report"}
    assert has_article(home, "es", "Nuevo")


def test_a_new_english_dump_is_never_built_for_spanish_and_the_others_follow_it(home):
    replace_dump(home, "en", extra="New")
    assert build(home, "es") == set()
    built = build(home, "en")
    assert of("en", built) >= TABLES | AFTER_TRAINING | {"examples", *MODELS}
    for lang in ("es", "zh"):
        assert {"weights"} <= of(lang, built) <= AFTER_TRAINING


def test_one_changed_setting(home):
    configure(home, "es", pmi_min_support=1)
    built = build(home)
    assert {"es/category_pmi", "es/index", "es/publish"} <= built
    assert of("es", built) <= {"category_pmi", "database", "index", "held_out"} | AFTER_TRAINING
    assert not of("en", built)


def test_changed_code(spanish, edit_package):
    edit_package("build/category_pmi.py")
    built = build(spanish, "--kb-only")
    assert {"es/category_pmi", "es/index", "es/publish"} <= built
    assert not built & {"es/pages", "es/entities", "es/anchors"}


def test_a_comment_or_a_docstring_is_no_change_but_code_in_an_asset_is(edit_package, tmp_path):
    def versions():
        return [code_version.code_version("liel_assets.defs.kb", name) for name in ("anchors", "index")]

    before = versions()
    edit_package("build/task.py", b'\n# "Why"\n"""What it is."""\n')
    edit_package("defs/kb.py", b"# Why\n")
    assert versions() == before
    file = tmp_path / "source/liel_assets/defs/kb.py"
    file.write_text(file.read_text().replace("build_anchors", "build_links"))
    edit_package("defs/kb.py", b"")
    assert [now == then for now, then in zip(versions(), before, strict=True)] == [False, True]
    edit_package("build/task.py", b'COLOUR = "#fff"\n')
    first = versions()
    file = tmp_path / "source/liel_assets/build/task.py"
    file.write_text(file.read_text().replace("#fff", "#000"))
    edit_package("build/task.py", b"")
    assert versions() != first


def test_dropping_comments_and_finding_imports_agree_with_pythons_parser():
    def without_docstrings(tree):
        return [
            ast.dump(node) if not hasattr(node, "body") else type(node)
            for node in code_version._statements(tree)
            if not code_version._is_docstring(node) and not isinstance(node, ast.Pass)
        ]

    for source in (CHECKOUT / "liel_assets").rglob("*.py"):
        tree = ast.parse(text := source.read_text(encoding="utf-8"))
        found, parsed = code_version._read(source)[1], code_version._imported_by(tree, source)
        assert list(filter(None, found)) == list(filter(None, parsed)), source
        # A body that was only a docstring needs a statement in its place.
        code = re.sub(
            r"(?m)^( *)(class |def |\) ->).*:$(?!\n\1 )", r"\g<0> pass", code_version._bare_code(text)
        )
        assert without_docstrings(ast.parse(code)) == without_docstrings(tree), source


def test_a_change_to_imported_code(spanish, edit_package):
    edit_package("wiki/titles.py")
    assert "es/pages" in build(spanish, "--kb-only")


def test_changed_shipped_weights_rebuild_no_table(home, edit_package):
    edit_package("linking/**/joint.json", b"\n")
    assert {"weights", "evaluation"} <= of("es", build(home, "es")) <= AFTER_TRAINING


def test_deleted_outputs(home):
    build(home, "en")  # so that nothing else calls for a run
    for keys in ({"en/pages", "en/index"}, {"en/model_liel"}):
        for key in keys:
            shutil.rmtree(Outputs(Home(home)).folder(key))
        assert build(home, "en") == keys


def test_force_rebuilds_everything_with_the_same_results(spanish):
    before = tables(spanish, "es"), answers(spanish, "es")
    assert of("es", build(spanish, "--kb-only", "--force")) >= TABLES - {"held_out"} | {"publish"}
    assert (tables(spanish, "es"), answers(spanish, "es")) == before


def test_kb_only_publishes_with_the_weights_in_use(home):
    def weights():
        return {path.name: path.read_bytes() for path in current_release(home, "es").models.iterdir()}

    before = weights()
    replace_dump(home, "es", extra="Nuevo")
    assert not of("es", build(home, "es", "--kb-only")) & {"held_out", "weights", "evaluation"}
    assert has_article(home, "es", "Nuevo")
    assert weights() == before
    assert not current_release(home, "es").held_out.exists()


def write_dataset(home, lang, examples):
    documents = []
    for example in examples:
        start = example.text.index(example.name)
        mention = {"start": start, "end": start + len(example.name), "title": example.title}
        documents.append({"id": example.title, "text": example.text, "mentions": [mention]})
    (home / "gold.jsonl").write_text("".join(json.dumps(document) + "\n" for document in documents))
    configure(home, lang, datasets={"my-gold": "gold.jsonl"})


def test_an_edited_dataset_reruns_its_evaluation_and_the_report(home):
    for count in (1, 2):
        write_dataset(home, "es", sample.EXAMPLES["es"][:count])
        assert build(home, "es") == {"es/datasets/my-gold", "liel/report"}
        assert Outputs(Home(home)).manifest("es/datasets/my-gold").facts["rows"] == count
    assert "my-gold" in Home(home).report.read_text()


def test_a_missing_dataset_does_not_stop_publishing(home):
    configure(home, "es", datasets={"gone": "gone.jsonl"})
    replace_dump(home, "es", extra="Nuevo")
    assert "gone.jsonl" in liel(home, "build", "es", fails=True).stderr
    assert has_article(home, "es", "Nuevo")


def test_bayes_weights_are_searched_on_the_named_dataset(home):
    write_dataset(home, "en", sample.EXAMPLES["en"])
    configure(home, "en", bayes_dataset="my-gold")
    built = of("en", build(home, "en"))
    assert built - AFTER_TRAINING == {"model_bayes_weighted"}
    assert Outputs(Home(home)).manifest("en/model_bayes_weighted").facts["dataset"] == "my-gold"


def test_the_study_runs_only_when_asked_for(home):
    text = Home(home).config_file.read_text()
    Home(home).config_file.write_text(text[: text.index("[languages.es]")])
    assert build(home) == {"liel/report"}
    without_study = Home(home).report.read_text()
    assert build(home, "--study") == {"liel/study", "liel/report"}
    assert Home(home).report.read_text() != without_study
    assert build(home) == set()
