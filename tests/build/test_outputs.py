import json
import shutil

import pytest

from liel_assets.build.outputs import FORMAT, Outputs, Recipe
from liel_assets.errors import LielError
from liel_assets.store.changes import digest
from liel_assets.store.home import Home


@pytest.fixture
def outputs(tmp_path):
    return Outputs(Home(tmp_path / "home"))


def update(outputs, key, code="code", inputs=(), during=lambda: None):
    def build(out):
        (out / "table").write_text(code)
        during()
        return {"rows": 1}

    recipe = Recipe(code, inputs={name: outputs.version(name) for name in inputs})
    return outputs.update(key, recipe, build, print)[1]


def test_a_copied_home_is_still_up_to_date(outputs, tmp_path):
    assert update(outputs, "es/a")
    shutil.copytree(tmp_path / "home", tmp_path / "copy", copy_function=shutil.copy)
    assert not update(Outputs(Home(tmp_path / "copy")), "es/a")


@pytest.mark.parametrize("name", ["table", "manifest.json", "inventory.json"])
@pytest.mark.parametrize("content", ["", "[]", "junk!"])
def test_a_damaged_output_is_rebuilt_with_the_same_version(outputs, name, content):
    update(outputs, "es/a")
    version = outputs.version("es/a")
    (outputs.folder("es/a") / name).write_text(content)
    assert update(outputs, "es/a")
    assert outputs.version("es/a") == version


def test_a_failed_build_leaves_the_old_output_and_nothing_else(outputs):
    update(outputs, "es/a", "old")
    with pytest.raises(ZeroDivisionError):
        update(outputs, "es/a", "new", during=lambda: 1 / 0)
    assert not update(outputs, "es/a", "old")
    assert [path.name for path in outputs.folder("es").iterdir()] == ["a"]


def test_inputs_from_different_dumps_are_never_mixed(outputs):
    update(outputs, "es/a", "old")
    update(outputs, "es/b", inputs=["es/a"])
    update(outputs, "es/c", inputs=["es/b"])
    update(outputs, "es/a", "new")
    with pytest.raises(LielError, match="es/b is out of date"):
        update(outputs, "es/d", inputs=["es/a", "es/c"])


def test_an_output_is_dropped_if_its_input_changes_meanwhile(outputs):
    update(outputs, "es/a", "old")
    with pytest.raises(LielError, match="changed the inputs"):
        update(outputs, "es/b", inputs=["es/a"], during=lambda: update(outputs, "es/a", "new"))
    assert outputs.manifest("es/b") is None


def test_a_newer_manifest_is_refused(outputs):
    update(outputs, "es/a")
    (outputs.folder("es/a") / "manifest.json").write_text(json.dumps({"format": FORMAT + 1}))
    with pytest.raises(LielError, match="newer liel"):
        update(outputs, "es/a")


def test_an_output_of_format_1_can_be_read_but_is_made_again_under_a_new_version(outputs):
    update(outputs, "es/a")
    recipe = {"code": "code", "settings": {}, "inputs": {}, "optional_inputs": {}}
    old = {
        "format": 1,
        "version": digest("es/a", recipe),
        "recipe": recipe,
        "facts": {"rows": 7},
        "seconds": 0,
    }
    (outputs.folder("es/a") / "manifest.json").write_text(json.dumps(old))
    assert outputs.facts("es/a") == {"rows": 7}
    assert update(outputs, "es/a")
    assert outputs.version("es/a") != old["version"]
