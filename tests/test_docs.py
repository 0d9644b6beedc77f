"""The manual's links lead somewhere, and its examples run and print what it shows.

Examples run in a folder where data/demo holds the sample. In a `console` block, the lines under a `$ command` are
its output; in a `python` block, so is each `# -> ` comment. Output is compared without spacing and decimals,
and `...` stands for anything.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from liel_assets import sample
from tests.liel_process import COLOUR, on_terminal, serving

ROOT = Path(__file__).parents[1]
README = "README.md"
PAGES = [
    README,
    "docs/tutorial.md",
    "docs/linking.md",
    "docs/own-entities.md",
    "docs/types.md",
    "docs/about.md",
    "docs/tables.md",
    "docs/matching.md",
    "docs/shipping.md",
    "docs/http.md",
    "docs/evaluation.md",
]
ADDRESS = "http://127.0.0.1:8000"


@pytest.fixture(scope="module")
def address(sample_home):
    with serving(sample_home) as client:
        yield client.address


@pytest.fixture
def shell(sample_home, tmp_path):
    """The options of a process that runs an example."""
    shutil.copy(sample.COMPANIES, shutil.copytree(sample_home, tmp_path / "data" / "demo"))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {name: value for name, value in os.environ.items() if name != "LIEL_HOME"}
    return {"cwd": tmp_path, "env": environment | {"PATH": path, "no_proxy": "127.0.0.1"}}


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.MULTILINE | re.DOTALL
    )


def commands(page):
    """Each command with its output. The README's are left out unless they link with the sample."""
    found = [
        pair
        for block in blocks(page, "console")
        for pair in re.findall(r"^\$ ((?:.*[\\|]\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
    ]
    if page != README:
        return found
    lines = [line for block in blocks(page, "sh") for line in block.replace("\\\n", "").splitlines()]
    found += [(line, "") for line in lines if "liel link" in line]
    return [
        (command, output)
        for command, output in found
        if ("data/demo" in command or ADDRESS in command)
        and not re.search(r"liel (build|demo|serve|ui)", command)
    ]


def shows(output, expected):
    def plain(text):
        return re.sub(r"\s", "", re.sub(r"[-+]?\d+\.\d+(e-?\d+)?", "#", COLOUR.sub("", text)))

    pieces = [re.escape(plain(piece)) for line in expected.splitlines() for piece in line.split("...")]
    return re.search(".*?".join(filter(None, pieces)), plain(output)) is not None


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """The file and the section of each link within the project."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [
        ((page.parent / path).resolve() if path else page.resolve(), section) for path, section in targets
    ]


def sections(page):
    """The anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_section():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("benchmarks/*.md")]
    broken = [
        f"{page.name}: {file.name}#{section}"
        for page in pages
        for file, section in links(page)
        if not file.exists() or (section and section not in sections(file))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    assert set(ROOT.resolve().glob("docs/*.md")) <= {file for file, _ in links(ROOT / README)}


def test_output_is_compared_loosely_but_not_blindly():
    assert shows('{"title": "Paris", "score": 0.912, "qid": null}', '{"title": "Paris",\n "score": 0.9, ...}')
    assert not shows("0-5 Paris 0.91 Paris, Texas", "0-5 Paris 0.91 Paris (France)")
    assert not shows("second\nfirst", "first\nsecond")


@pytest.mark.parametrize("page", PAGES)
def test_commands(page, shell, address):
    assert commands(page)
    for command, expected in commands(page):
        bash = ["bash", "-o", "pipefail", "-c", command.replace(ADDRESS, address)]
        status, output = on_terminal(bash, **shell)
        assert status == 0, f"$ {command}\n{output}"
        assert shows(output, expected), f"$ {command}\n{output}"


@pytest.mark.parametrize("page", [page for page in [*PAGES, "docs/mcp.md"] if blocks(page, "python")])
def test_python(page, shell, address):
    program = "\n".join(block for block in blocks(page, "python") if page != README or "data/demo" in block)
    assert program
    for extra in re.findall(r"^(?:import|from) (spacy|distributed|mcp)\b", program, re.MULTILINE):
        pytest.importorskip(extra)
    python = [sys.executable, "-c", program.replace(ADDRESS, address)]
    done = subprocess.run(python, capture_output=True, text=True, timeout=300, **shell)
    assert done.returncode == 0, done.stderr
    assert shows(done.stdout, "\n".join(re.findall(r"# -> (.*)", program))), done.stdout
