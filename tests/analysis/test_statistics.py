import numpy as np
import pytest
from scipy.stats import fisher_exact

from baobian.analysis.alerts import Partition, find_bad_groups, find_spikes
from baobian.analysis.periods import Periods, natural_unit

MONDAY = np.datetime64("2026-01-05", "s")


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
