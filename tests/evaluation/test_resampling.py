import numpy as np
import pytest
from scipy import stats

from liel_assets.evaluation.resampling import compare, intervals, too_few


def tally(right, total):
    return {"accuracy": np.stack([right, total], axis=1).astype(float)}


@pytest.mark.parametrize("documents", [60, 1500])
def test_intervals_agree_with_scipy_and_repeat(documents):
    random = np.random.default_rng(1)
    total = random.integers(1, 20, documents)
    right = random.binomial(total, random.random(documents))
    reference = stats.bootstrap(
        (right, total),
        lambda right, total, axis: right.sum(axis) / total.sum(axis),
        paired=True,
        method="percentile",
        n_resamples=4000,
        rng=2,
    ).confidence_interval
    found = intervals(tally(right, total))
    assert found["accuracy"] == pytest.approx(reference, abs=0.05 * (reference.high - reference.low))
    assert found == intervals(tally(right, total))


@pytest.mark.parametrize("total", [[1, 1, 1], [1] * 19, [500, 500, 0, 0, 0, 0]])
def test_too_few_mentions_or_documents_are_marked(total):
    assert too_few(tally(total, total)) == ["accuracy"]
    assert too_few(tally([4] * 5, [4] * 5)) == []


@pytest.mark.parametrize("seed", range(5))
def test_the_p_value_agrees_with_an_exact_permutation_test(seed):
    random = np.random.default_rng(seed)
    total = random.integers(3, 12, 11)
    ours, theirs = random.binomial(total, 0.65), random.binomial(total, 0.5)
    exact = stats.permutation_test(
        (ours, theirs), lambda a, b, axis: (a - b).sum(axis), permutation_type="samples", n_resamples=np.inf
    )
    found = compare(tally(ours, total), tally(theirs, total))["accuracy"]
    assert found["p_value"] == pytest.approx(exact.pvalue, abs=0.03)
    assert found["difference"] == pytest.approx(exact.statistic / total.sum())


def test_pairing_finds_a_small_steady_gain_that_overlapping_intervals_hide():
    theirs, total = np.arange(40), np.full(40, 50)
    ours, baseline = tally(theirs + 1, total), tally(theirs, total)
    assert intervals(ours)["accuracy"][0] < intervals(baseline)["accuracy"][1]
    found = compare(ours, baseline)["accuracy"]
    assert found["p_value"] < 0.001
    assert found["interval"] == pytest.approx([0.02, 0.02])
    assert compare(ours, ours)["accuracy"]["p_value"] == 1
