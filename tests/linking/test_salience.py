import json
from collections import Counter

import duckdb
import polars as pl
import pytest
from click.testing import CliRunner

from liel_assets import LielError, Linker, cluster_nils, to_frame
from liel_assets.cli import main
from liel_assets.sample import EXAMPLES

TEXT = (
    "Henry Ford built cars in Detroit. Ford was a farmer's son. He once met Zorblat Quux, who came by train. "
    "Ford paid his workers well, and Quux told the papers so. Some of the cars were sold in Omaha, it is said."
)


@pytest.fixture(scope="module")
def linker(sample_home):
    return Linker.open("en", sample_home)


def about(linker, text=TEXT, spans=None, **options):
    return linker.link(text, spans, about=True, **options).about


def saliences(entities):
    return {each.title or each.text: each.salience for each in entities}


def link_command(home, *arguments, given=None):
    done = CliRunner().invoke(
        main, ["link", "--home", str(home), "--lang", "en", "--about", *arguments], given
    )
    assert done.exit_code == 0, done.output
    return done.stdout


def test_each_entity_and_unknown_name_stands_once_and_the_most_salient_first(linker):
    linked = linker.link(TEXT, about=True)
    assert linked == linker.link(TEXT) and linker.link(TEXT).about is None
    assert {(each.entity_id, each.cluster): each.mentions for each in linked.about} == Counter(
        (link.entity_id, link.cluster) for link in linked
    )
    found = saliences(linked.about)
    assert set(found) == {"Henry Ford", "Detroit", "Zorblat Quux", "Omaha, Nebraska"}
    assert list(found.values()) == sorted(found.values(), reverse=True)
    assert 1 >= found["Henry Ford"] > found["Detroit"] > found["Omaha, Nebraska"] > 0


def test_filters_markup_and_other_documents_change_no_salience(linker):
    whole = saliences(about(linker))
    places = saliences(about(linker, types="place"))
    assert len(places) == 2 and places.items() < whole.items()
    assert saliences(about(linker, f"<style>{'a { top: 0 } ' * 500}</style><p>{TEXT}</p>")) == whole
    many = linker.link_many(["", "Omaha", TEXT, "!!!", TEXT], about=True)
    assert [saliences(each.about) for each in many][2:] == [whole, {}, whole]


def test_given_spans_count_once_in_any_order_and_may_hold_no_word(linker):
    spans = [(link.start, link.end) for link in linker.link(TEXT)]
    assert about(linker, spans=spans[::-1] + spans[:1])[0].mentions == about(linker)[0].mentions
    for text in ("!!!", "Omaha !!!", "<b></b>"):
        [entity] = about(linker, text, [(len(text) - 3, len(text))])
        assert entity.mentions == 1 and 0 <= entity.salience <= 1


def test_own_entities_need_no_wiki(tmp_path):
    (tmp_path / "firms.csv").write_text("id,name\n1,Farrow Mills\n2,Norvale Bakers\n")
    text = "Farrow Mills grew last year. Farrow Mills now sells more flour than ever, even to Norvale Bakers."
    found = about(Linker.open(entities=tmp_path / "firms.csv", wiki=False), text)
    assert [(each.entity_id, each.source, each.mentions) for each in found] == [
        ("1", "own", 2),
        ("2", "own", 1),
    ]


def test_auto_answers_each_language_and_lists_nothing_for_the_rest(sample_home):
    texts = [EXAMPLES["zh"][0].text, "Αυτό το κείμενο είναι στα ελληνικά."]
    chinese, greek = Linker.open("auto", sample_home).link_many(texts, about=True)
    assert sum(each.mentions for each in chinese.about) == len(chinese) > 0 and greek.about == []


def test_json_lines_keep_a_documents_own_about(linker, sample_home):
    line = json.loads(link_command(sample_home, "--jsonl", given=json.dumps({"text": TEXT, "about": "cars"})))
    assert (line["about"], line["input_about"]) == ([each.to_dict() for each in about(linker)], "cars")


def test_clusters_across_documents_are_those_of_the_links(linker, sample_home):
    lines = link_command(sample_home, "--jsonl", given=f"{json.dumps({'text': TEXT})}\n" * 2)
    by_command = list(map(json.loads, CliRunner().invoke(main, ["cluster"], lines).stdout.splitlines()))
    assert by_command == [
        each.to_dict() for each in cluster_nils(list(linker.link_many([TEXT] * 2, about=True)))
    ]
    assert [{each["cluster"] for each in line["about"]} for line in by_command] == [{None, "NIL1"}] * 2


@pytest.mark.parametrize("suffix", [".parquet", ".csv", ".jsonl"])
def test_a_table_has_a_row_for_each_entity(linker, sample_home, tmp_path, suffix):
    frame = pl.DataFrame({"id": ["a", "b"], "text": ["", TEXT], "mentions": ["ann", "bob"]})
    frame.write_csv(tmp_path / "in.csv")
    link_command(sample_home, str(tmp_path / "in.csv"), "--keep=mentions", f"--output={tmp_path}/out{suffix}")
    columns = ["id", "input_mentions", "title", "mentions", "salience"]
    expected = [("b", "bob", each.title, each.mentions, each.salience) for each in about(linker)]
    assert duckdb.sql(f"SELECT {', '.join(columns)} FROM '{tmp_path}/out{suffix}'").fetchall() == expected


def test_frames_have_the_same_rows_and_types_with_or_without_entities(linker):
    frame = pl.DataFrame({"text": [TEXT], "salience": ["high"]})
    rows = linker.link_frame(frame, keep="salience", about=True)
    assert rows.drop("document", "input_salience", "kb").to_dicts() == [
        each.to_dict() for each in about(linker)
    ]
    assert rows.drop("input_salience").equals(to_frame(linker.link_many([TEXT], about=True), about=True))
    assert linker.link_frame(frame[:0], keep="salience", about=True).schema == rows.schema
    assert pl.from_pandas(linker.link_frame(frame.to_pandas(), keep="salience", about=True)).equals(rows)
    assert set(linker.link_frame(frame, keep="salience")["salience"]) == {"high"}
    with pytest.raises(LielError, match="without `about=True`"):
        to_frame([linker.link(TEXT)], about=True)
