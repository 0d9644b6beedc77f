import pytest

from tests.liel_process import as_lines, json_lines, run


def linked(id, name, title=None):
    cluster = None if title else f"NIL-{id}"
    mention = {"start": 0, "end": len(name), "title": title, "cluster": cluster, "note": "kept"}
    return {"id": id, "text": f"{name} spoke today.", "mentions": [mention], "source": "kept"}


def test_only_clusters_change():
    names = ["Zorblat Quux", "Farrow Mills", "Zorblat Quux"]
    documents = [*(linked(id, name) for id, name in enumerate(names)), linked(3, "Omaha", "Omaha")]
    error = {"id": None, "error": "Not valid JSON", "file": "-", "line": 1}
    done = run("cluster", input=as_lines([error, *documents]))
    assert done.returncode == 0, done.stderr
    kept_error, *output = json_lines(done.stdout)
    first, other, again, known = (document["mentions"][0].pop("cluster") for document in output)
    assert first == again != other
    assert first and other and known is None
    for document in documents:
        del document["mentions"][0]["cluster"]
    assert (kept_error, output) == (error, documents)


@pytest.mark.parametrize("line", [{"text": "a"}, {"text": "a", "mentions": [{"start": 0, "end": 1}]}, "a"])
def test_unlinked_input_is_refused_before_anything_is_written(line):
    done = run("cluster", input=as_lines([linked(0, "Quux"), line]))
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"line 2" in done.stderr
    assert b"Run `liel link` first" in done.stderr
