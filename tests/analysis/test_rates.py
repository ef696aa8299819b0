import numpy as np
import pytest

from baobian.analysis.statistics.rates import audited_rate, unaudited_rate
from baobian.evaluation.intervals import wilson

DOMAINS = {"a": {"negative": 0.95, "positive": 0.7}, "b": {"negative": 0.85, "positive": 0.9}}


@pytest.mark.parametrize("share", [0.05, 0.15, 0.4])
def test_an_audit_covers_the_truth_and_beats_the_sample_alone(share):
    random = np.random.default_rng(0)
    covered, widths = [], []
    for _ in range(40):
        truth = random.permutation(3000) < share * 3000
        scores = 1 / (1 + np.exp(-2.6 * random.normal(np.where(truth, 1.3, -1.3))))
        rate = audited_rate(scores > 0.5, scores, np.where(np.arange(3000) < 200, truth, np.nan))
        covered.append(rate.low <= share <= rate.high)
        widths.append((rate.high - rate.low) / np.ptp(wilson(truth[:200].sum(), 200)))
    assert np.mean(covered) >= 0.9
    assert np.mean(widths) < 0.95


def test_a_fully_labelled_file_leaves_no_doubt():
    rate = audited_rate(np.ones(4, bool), np.ones(4), np.array([1.0, 0, 0, 0]))
    assert (rate.raw, rate.estimate, rate.low, rate.high) == (1, 0.25, 0.25, 0.25)


def rate_of(count, rows, doubt=0.11, domains=DOMAINS):
    flagged = np.arange(rows) < count
    return unaudited_rate(flagged, np.where(flagged, 1 - doubt, doubt), domains)


def width(rate):
    return rate.high - rate.low


def test_the_range_runs_from_only_false_alarms_to_only_misses():
    # 36 in 100 are flagged if 20 complain and a fifth of the other 80 are false alarms,
    # or if 40 complain and a tenth of those are missed.
    rate = rate_of(360_000, 1_000_000)
    assert (rate.low, rate.high) == pytest.approx((0.2, 0.4), abs=1e-4)
    assert (rate.raw, rate.estimate, rate.method) == (0.36, 0.36, "unseen_domains")


def test_a_doubtful_file_gets_a_wider_range():
    assert width(rate_of(900, 3000, doubt=0.16)) > 2 * width(rate_of(900, 3000, doubt=0.06))


def test_a_file_with_no_doubt_keeps_its_sampling_error():
    rate = rate_of(6, 20, doubt=0)
    assert (rate.low, rate.high) == pytest.approx(wilson(6, 20))


def test_an_unmeasured_model_cannot_narrow_its_range_by_being_sure():
    sure, usual, doubtful = (rate_of(900, 3000, doubt, None) for doubt in (0, 0.1, 0.2))
    assert sure == usual
    assert width(doubtful) > width(sure) > 0.15
    assert sure.method == "assumed"


@pytest.mark.parametrize("domains", [DOMAINS, None])
def test_any_range_holds_the_counted_share(domains):
    random = np.random.default_rng(0)
    for rows in random.choice([1, 2, 5, 99, 9999], 200):
        count = random.choice([0, rows, random.integers(rows)])
        rate = rate_of(count, rows, random.choice([0, 1, random.random()]), domains)
        assert rate.estimate == rate.raw == count / rows
        assert 0 <= rate.low <= rate.raw <= rate.high <= 1
        assert rate.low < rate.high
