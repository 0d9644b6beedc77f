import pytest

from liel_assets.defs.checks import judge

GOOD = {
    "entities": {"rows": 1000, "articles": 100, "wikidata_ids": 90},
    "pages": {"rows": 120, "words": 50_000},
    "dump": {"rows": 2, "files": "a.xml, b.xml, page_props.sql"},
    "anchors": {"rows": 5000},
    "links": {"rows": 9000, "resolved_share": 0.39},
    "priors": {
        "rows": 4000,
        "largest_sum_error": 1e-9,
        "probed_links": 90_000,
        "probe_accuracy": 0.8,
        "title_share": 0.7,
    },
    "evaluation": {"rows": 500, "joint/in_kb_accuracy": 0.8},
}


def failures(asset, facts, published=GOOD):
    verdicts = judge(GOOD | {asset: GOOD[asset] | facts}, [published])
    return [name for name, (passed, _) in verdicts.items() if not passed]


@pytest.mark.parametrize(
    ("asset", "facts", "check"),
    [
        ("entities", {"articles": 74}, "articles_have_not_collapsed"),
        ("entities", {"rows": 100}, "entities_have_not_collapsed"),
        ("entities", {"wikidata_ids": 0}, "wikidata_ids_have_not_collapsed"),
        ("pages", {"words": 9000}, "words_have_not_collapsed"),
        ("dump", {"files": "b.xml, page_props.sql"}, "no_part_is_lost"),
        ("links", {"rows": 900}, "links_have_not_collapsed"),
        ("priors", {"probe_accuracy": 0.74}, "probe_accuracy_has_not_fallen"),
        ("priors", {"title_share": 0.1}, "links_still_name_their_targets"),
        ("anchors", {"rows": 100}, "anchors_have_not_collapsed"),
        ("links", {"resolved_share": 0.1}, "resolved_links_have_not_collapsed"),
        ("evaluation", {"joint/in_kb_accuracy": 0.4}, "accuracy_has_not_collapsed"),
    ],
)
def test_a_collapse_fails_only_against_a_published_release(asset, facts, check):
    assert failures(asset, facts) == [check]
    assert failures(asset, facts, published={}) == []


@pytest.mark.parametrize(
    ("asset", "facts", "check"),
    [
        ("entities", {"rows": 0}, "there_are_entities"),
        ("anchors", {"rows": 0}, "there_are_anchors"),
        ("priors", {"largest_sum_error": 0.01}, "priors_sum_to_one"),
        ("priors", {"largest_sum_error": float("nan")}, "priors_sum_to_one"),
    ],
)
def test_a_broken_table_fails_even_in_a_first_release(asset, facts, check):
    assert failures(asset, facts, published={}) == [check]


def test_a_modest_drop_and_a_noisy_score_pass():
    assert failures("entities", {"articles": 76}) == []
    assert failures("evaluation", {"rows": 20, "joint/in_kb_accuracy": 0.4}) == []
    assert failures("priors", {"probe_accuracy": 0.78, "title_share": 0.66}) == []
    assert failures("priors", {"probe_accuracy": 0.7, "probed_links": 9_000_000}) == []
