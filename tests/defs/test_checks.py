import pytest

from liel_assets.defs.checks import judge

GOOD = {
    "entities": {"rows": 1000, "articles": 100},
    "anchors": {"rows": 5000},
    "links": {"rows": 9000, "resolved_share": 0.39},
    "priors": {"rows": 4000, "largest_sum_error": 1e-9},
    "evaluation": {"rows": 500, "joint/in_kb_accuracy": 0.8},
}


def failures(asset, facts, published=GOOD):
    verdicts = judge(GOOD | {asset: GOOD[asset] | facts}, published)
    return [name for name, (passed, _) in verdicts.items() if not passed]


@pytest.mark.parametrize(
    ("asset", "facts", "check"),
    [
        ("entities", {"articles": 74}, "articles_have_not_collapsed"),
        ("entities", {"rows": 100}, "entities_have_not_collapsed"),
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
