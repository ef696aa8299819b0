import numpy as np
import pytest

from baobian.analysis.statistics.rates import audited_rate, unaudited_rate
from baobian.evaluation.intervals import wilson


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


def rate_of(count, rows, doubt, is_measured=True):
    flagged = np.arange(rows) < count
    return unaudited_rate(flagged, np.where(flagged, 1 - doubt, doubt), is_measured)


def width(rate):
    return rate.high - rate.low


@pytest.mark.parametrize("is_measured", [True, False])
def test_a_few_sure_complaints_keep_the_low_end_well_above_zero(is_measured):
    rate = rate_of(224, 2556, 0.03, is_measured)
    assert 0.06 < rate.low < rate.raw == 224 / 2556 < rate.high < 0.25


def test_a_doubtful_file_gets_a_wider_range():
    assert width(rate_of(900, 3000, 0.3)) > 2 * width(rate_of(900, 3000, 0.03))


def test_a_small_file_with_no_doubt_keeps_its_sampling_error():
    rate = rate_of(6, 20, 0)
    assert (rate.low, rate.high) == pytest.approx(wilson(6, 20), abs=0.005)


def test_an_unmeasured_model_cannot_narrow_its_range_by_being_sure():
    certain, sure = (rate_of(900, 3000, doubt, is_measured=False) for doubt in (0, 0.01))
    measured = rate_of(900, 3000, 0)
    assert certain == sure and width(sure) > 2 * width(measured)
    assert (sure.method, measured.method) == ("assumed", "unseen_domains")


@pytest.mark.parametrize("is_measured", [True, False])
def test_any_range_holds_the_counted_share(is_measured):
    random = np.random.default_rng(0)
    for rows in random.choice([1, 2, 5, 99, 9999], 200):
        count = random.choice([0, rows, random.integers(rows)])
        rate = rate_of(count, rows, random.choice([0, 1, random.random()]), is_measured)
        assert rate.estimate == rate.raw == count / rows
        assert 0 <= rate.low <= rate.raw <= rate.high <= 1
        assert rate.low < rate.high
