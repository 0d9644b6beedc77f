import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

from liel_assets import Linker
from liel_assets.cli.streaming import WORKERS_AFTER_BYTES
from liel_assets.sample import EXAMPLES
from tests.liel_process import COLOUR, LIEL, as_lines, json_lines, on_terminal, republish, run

PRESIDENT, CITY = EXAMPLES["en"]
SPAN = {"start": CITY.text.index(CITY.name), "end": CITY.text.index(CITY.name) + len(CITY.name)}
# Enough input to start the workers, at little cost in linking.
PADDING = {"text": "", "ignored": "x" * WORKERS_AFTER_BYTES}


@pytest.fixture
def link(sample_home):
    return lambda *arguments, **options: run(
        "link", "--home", sample_home, "--lang", "en", *arguments, **options
    )


@pytest.fixture
def linker(sample_home):
    return Linker.open("en", home=sample_home)


@contextmanager
def conversation(home, *arguments):
    """A run on open pipes, and a function that sends it one document and waits for the answer."""
    command = [*LIEL, "link", "--home", str(home), "--lang", "en", "--jsonl", *arguments]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with (
        ThreadPoolExecutor(1) as reader,
        subprocess.Popen(command, start_new_session=True, **pipes) as process,
    ):

        def ask(document):
            process.stdin.write(as_lines([document]))
            process.stdin.flush()
            return json.loads(reader.submit(process.stdout.readline).result(timeout=120))

        try:
            yield process, ask
        finally:
            process.kill()


def test_piped_text_gives_what_python_gives(link, linker):
    done = link(input=CITY.text.encode())
    assert (done.returncode, done.stderr) == (0, b"")
    [document] = json_lines(done.stdout)
    assert document == linker.link(CITY.text).to_dict()
    assert CITY.title in [mention["title"] for mention in document["mentions"]]


def test_options_reach_the_linker(link, sample_home):
    options = ["--model", "prior", "--top", "2", "--explain", "--concepts", "--threshold", "0.01"]
    expected = Linker.open("en", home=sample_home, model="prior").link(
        CITY.text, top=2, explain=True, concepts=True, threshold=0.01
    )
    assert json_lines(link(*options, input=CITY.text.encode()).stdout) == [expected.to_dict()]


def test_each_file_is_a_document_whose_offsets_index_its_text(link, tmp_path):
    text = f"👩‍👩‍👧 e\u0301\r\n\r\n{CITY.text}\r\n"
    (tmp_path / "a.txt").write_bytes(text.encode("utf-8-sig"))
    (tmp_path / "empty.txt").touch()
    document, empty = json_lines(link(tmp_path / "a.txt", tmp_path / "empty.txt").stdout)
    assert (document["id"], document["text"]) == (str(tmp_path / "a.txt"), text)
    assert CITY.name in [text[each["start"] : each["end"]] for each in document["mentions"]]
    assert all(text[each["start"] : each["end"]] == each["text"] for each in document["mentions"])
    assert empty["mentions"] == []


def test_a_file_in_another_encoding_is_named_and_the_rest_are_linked(link, tmp_path):
    (tmp_path / "old.txt").write_bytes("Café".encode("cp1252"))
    done = link(tmp_path / "old.txt", "-", input=CITY.text.encode())
    assert done.returncode == 1
    assert b"old.txt: Byte 4 is not UTF-8" in done.stderr
    assert json_lines(done.stdout)[1]["mentions"]


def test_bad_lines_become_numbered_errors_and_the_run_goes_on(link):
    good = as_lines([{"id": "good", "text": CITY.text, "mentions": [SPAN | {"title": "Ignored"}]}])
    outside = as_lines([{"id": 7, "text": "a", "mentions": [{"start": 0, "end": 2}]}])
    lines = [
        b"\xef\xbb\xbf" + good,
        b"\r\n",
        b"{oops\n",
        outside,
        b"[" * 100_000 + b"\n",
        b"null\n",
        good[:-1],
    ]
    done = link("--jsonl", input=b"".join(lines))
    first, *errors, last = json_lines(done.stdout)
    assert first == last
    assert [mention["title"] for mention in first["mentions"]] == [CITY.title]
    assert [(error["line"], error["id"]) for error in errors] == [(3, None), (4, 7), (5, None), (6, None)]
    assert "outside its text" in errors[1]["error"]
    assert done.returncode == 1
    assert b"standard input, line 3: Not valid JSON" in done.stderr
    assert done.stderr.endswith(b"4 documents could not be linked.\n")


def test_half_an_emoji_is_kept_and_counts_as_one_character(link):
    text = f"\ud83d {CITY.text}"
    [document] = json_lines(link("--jsonl", input=as_lines([{"id": "\udc00", "text": text}])).stdout)
    assert document["text"] == text
    assert SPAN["start"] + 2 in [mention["start"] for mention in document["mentions"]]


def test_a_terminal_gets_a_table(sample_home, tmp_path):
    path = tmp_path / "\x1b[2J.txt"
    path.write_text(CITY.text)
    command = [*LIEL, "link", "--home", sample_home, "--lang", "en", "--top", "2", "--explain", path]
    status, shown = on_terminal(command)
    rows = COLOUR.sub("", shown).splitlines()
    assert status == 0
    assert all(row.isprintable() for row in rows)
    assert any(f"{SPAN['start']}-{SPAN['end']}" in row and CITY.title in row for row in rows)
    assert "beats " in shown


def test_workers_give_the_same_output_in_the_same_order(link, tmp_path):
    texts = [CITY.text, PRESIDENT.text, "We met Zorblat Quux in Omaha.", None]
    documents = [{"id": number, "text": texts[number % 4], "ignored": "x" * 5000} for number in range(400)]
    (tmp_path / "large.jsonl").write_bytes(as_lines(documents))
    one, two = (link("--jsonl", "--jobs", jobs, tmp_path / "large.jsonl") for jobs in (1, 2))
    assert [document["id"] for document in json_lines(two.stdout)] == list(range(400))
    assert (one.returncode, one.stdout, one.stderr) == (two.returncode, two.stdout, two.stderr)


def test_a_slow_pipe_is_answered_at_once_and_from_one_release(sample_home, tmp_path):
    home = shutil.copytree(sample_home, tmp_path / "home")
    with conversation(home, "--jobs", "2") as (process, ask):
        before = ask({"text": CITY.text})
        assert not psutil.Process(process.pid).children()
        for number in range(3):  # enough to delete the files of the run's release
            republish(home, "en", f"newer-{number}")
        ask(PADDING)
        assert ask({"text": CITY.text}) == before
        assert psutil.Process(process.pid).children()
        assert process.communicate() == (b"", b"")
        assert process.returncode == 0


@pytest.mark.parametrize("stop", ["interrupt", "kill"])
def test_workers_end_with_the_run(sample_home, stop):
    with conversation(sample_home, "--jobs", "2") as (process, ask):
        ask(PADDING)
        ask({"text": CITY.text})
        if stop == "kill":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGINT)
        # The workers hold these pipes too, so this returns only when they have gone.
        assert b"Traceback" not in process.communicate(timeout=120)[1]
        assert process.returncode != 0


def test_a_reader_that_leaves_ends_the_run_quietly(sample_home):
    with conversation(sample_home) as (process, ask):
        ask({"text": CITY.text})
        process.stdout.close()
        assert process.communicate(as_lines([{"text": CITY.text}]), timeout=120)[1] == b""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--lang", "fr"], b"liel build fr"),
        (["missing.txt"], b"missing.txt"),
        (["--threshold=nan"], b"0 to 1"),
    ],
)
def test_mistakes_are_explained(link, arguments, cause):
    done = link(*arguments)
    assert done.returncode != 0
    assert cause in done.stderr
    assert b"Traceback" not in done.stderr


def test_linking_imports_nothing_heavy(sample_home):
    command = [sys.executable, "-X", "importtime", *LIEL[1:], "link", "--home", sample_home, "--lang", "en"]
    done = subprocess.run(command, input=CITY.text, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"dagster", "polars", "duckdb", "fastapi", "spacy", "multiprocessing"}
