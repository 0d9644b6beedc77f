import bz2
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from liel_assets.wiki.dump_files import find_dump_files
from tests.building import Built

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "generate_dump.py"


def generate(folder, megabytes, *options):
    subprocess.run([sys.executable, SCRIPT, folder, f"--megabytes={megabytes}", *options], check=True)
    return folder


def xml_of(folder):
    files = (part.read_bytes() for part in find_dump_files(folder).parts)
    return b"".join(bz2.decompress(data) if data.startswith(b"BZh9") else data for data in files).decode()


def statistics_of(folder):
    return json.loads((folder / "statistics.json").read_text())


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("small"), 3)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return generate(tmp_path_factory.mktemp("large"), 45, "--plain", "--parts=2")


def test_pages_depend_on_the_seed_and_not_on_the_packing(small, tmp_path):
    assert xml_of(generate(tmp_path / "single", 3, "--single-stream")) == xml_of(small)
    assert xml_of(generate(tmp_path / "other", 3, "--plain", "--seed=1")) != xml_of(small)


def test_a_build_finds_what_the_generator_reports(small, tmp_path):
    built, reported = Built(tmp_path, "en", small), statistics_of(small)
    assert reported["XML bytes"] == len(xml_of(small))
    assert built.facts["pages"]["skipped_pages"] == 0
    assert built.query(
        "SELECT count_if(NOT is_disambiguation), count_if(is_disambiguation) FROM entities"
    ) == [(reported["Articles"], reported["Disambiguation pages"])]
    assert built.query("SELECT count(*) FROM redirects") == [(reported["Redirects"],)]
    from_articles = "FROM links JOIN entities ON id = source_id WHERE NOT is_disambiguation"
    assert built.query(f"SELECT sum(count) {from_articles}") == [
        (reported["Links in articles"] - reported["Red links"],)
    ]


def test_no_title_id_or_article_repeats_across_parts(large):
    xml = xml_of(large)
    assert len(find_dump_files(large).parts) == 2
    assert len(xml) == pytest.approx(45e6, rel=0.15)
    for field in (r"<title>(.*)</title>", r"</ns>\s*<id>(\d+)", r"''' is a (.{60})"):
        assert set(Counter(re.findall(field, xml)).values()) == {1}


def test_vocabulary_ambiguity_and_hubs_grow_with_size(small, large):
    def measure(folder):
        xml = xml_of(folder)
        sentences = " ".join(re.findall(r"''' is a ([a-zA-Z ]+)", xml))
        links = re.findall(r"\[\[([^]|:]+)(?:\|([^]]+))?\]\]", xml)
        candidates = Counter(text or target for target, text in set(links))
        hub = max(Counter(target for target, _ in links).values())
        return len(set(sentences.split())), sum(count > 2 for count in candidates.values()), hub

    vocabulary, ambiguous, hub = (
        more / max(fewer, 1) for fewer, more in zip(measure(small), measure(large), strict=True)
    )
    growth = 45 / 3
    assert growth**0.5 < vocabulary < growth**0.9
    assert ambiguous > growth
    assert growth**0.5 < hub < growth
