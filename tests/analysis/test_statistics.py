import numpy as np
import pytest
from scipy.stats import fisher_exact

from baobian.analysis.alerts import Partition, find_bad_groups, find_spikes
from baobian.analysis.periods import Periods, natural_unit
from baobian.analysis.rates import audited_rate, unaudited_rate
from baobian.evaluation.intervals import wilson

MONDAY = np.datetime64("2026-01-05", "s")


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


def test_a_model_right_nine_times_in_ten_reports_fourteen_for_five():
    domains = {name: {"negative": 0.9, "positive": 0.9} for name in "abc"}
    rate = unaudited_rate(np.arange(100_000) < 14_000, domains)
    assert rate.estimate == pytest.approx(0.05, abs=0.001)


@pytest.mark.parametrize(("count", "rows"), [(0, 1), (1, 1), (0, 5), (2, 5), (0, 9999), (99, 99)])
def test_an_interval_holds_its_estimate_and_the_raw_rate(count, rows):
    rate = unaudited_rate(np.arange(rows) < count)
    assert 0 <= rate.low <= min(rate.raw, rate.estimate)
    assert max(rate.raw, rate.estimate) <= rate.high <= 1
    assert (rate.estimate == 0) == (count == 0)


def quiet_year(seed):
    random = np.random.default_rng(seed)
    days = random.integers(364, size=8000)
    complaints = random.random(8000) < 0.2
    topics = {name: complaints & (random.random(8000) < 0.15) for name in "abcdefgh"}
    return days, complaints, topics


def spikes(days, complaints, topics):
    dates = MONDAY + days.astype("m8[D]")
    return find_spikes(dates, Periods.of(dates, "month"), complaints, topics)


def test_random_dates_seldom_raise_an_alert():
    assert sum(bool(spikes(*quiet_year(seed))) for seed in range(30)) <= 3


def test_a_bad_week_is_told_once_with_its_cause_even_in_a_monthly_report():
    days, complaints, topics = quiet_year(0)
    moved = np.flatnonzero(topics["c"])[:90]
    days[moved] = 70 + days[moved] % 7
    (alert,) = spikes(days, complaints, topics)
    assert (alert.within, alert.name, alert.drivers) == ("week", "2026-03-16", ["c"])


def test_a_bad_shop_is_flagged_by_fishers_test_and_a_tiny_one_is_not():
    shops = np.repeat([0, 1, 2], [300, 100, 2])
    complaints = np.concatenate([np.arange(300) < 60, np.arange(100) < 50, [True, True]])
    (alert,) = find_bad_groups([Partition("店", ["好", "差", "小"], shops)], complaints, {}, {})
    assert alert.name == "差"
    assert alert.p_value == pytest.approx(fisher_exact([[50, 50], [62, 240]], "greater").pvalue)


@pytest.mark.parametrize(
    ("days", "files", "unit"), [(7, 1, "day"), (60, 1, "week"), (60, 2, "month"), (300, 1, "month")]
)
def test_the_period_suits_the_span(days, files, unit):
    assert natural_unit(MONDAY + np.arange(days).astype("m8[D]"), files) == unit
