import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

from baobian.analysis.statistics.alerts import Partition, find_alerts
from baobian.analysis.statistics.bursts import find_bursts
from baobian.analysis.statistics.periods import natural_unit
from tests.stand_ins import CRASHES, FAST, LOGIN, SLOW, analyze

MONDAY = np.datetime64("2026-01-05", "s")


def quiet_year(seed):
    random = np.random.default_rng(seed)
    days = random.integers(364, size=8000)
    complaints = random.random(8000) < 0.2
    issues = {name: complaints & (random.random(8000) < 0.1) for name in "abcdefgh"}
    return days, complaints, issues


def test_random_dates_seldom_have_an_incident():
    assert sum(bool(find_bursts(*quiet_year(seed))) for seed in range(30)) <= 3


def test_one_event_is_told_once_with_its_days_and_fishers_p_value():
    days, complaints, issues = quiet_year(0)
    days[np.flatnonzero(issues["c"])[:60]] = 70 + np.arange(60) % 3
    (burst,) = find_bursts(days, complaints, issues)
    assert (burst.first, burst.last, burst.issue) == (70, 72, "c")
    parts = issues["c"][(days >= 70) & (days <= 72)], issues["c"][days < 70]
    table = [[part.sum(), (~part).sum()] for part in parts]
    assert np.log(burst.p_value) == pytest.approx(np.log(fisher_exact(table, "greater").pvalue))


def test_a_files_first_days_are_no_rise():
    days, complaints, issues = quiet_year(0)
    days[np.flatnonzero(issues["c"])[:60]] = np.arange(60) % 3
    assert find_bursts(days, complaints, issues) == []


@pytest.mark.parametrize(("share", "is_found"), [(0.5, False), (0.7, True)])
def test_a_surge_of_comments_is_an_incident_only_if_more_of_them_complain(share, is_found):
    days = np.append(np.arange(600) // 2, [200] * 60)
    complaints = np.append(np.arange(600) % 2 == 0, np.arange(60) < share * 60)
    assert bool(find_bursts(days, complaints, {})) == is_found


def test_a_planted_problem_is_found_and_named_among_other_comments():
    random = np.random.default_rng(0)
    texts = [*random.choice(FAST * 3 + SLOW + LOGIN, 600), *CRASHES * 3]
    days = np.append(random.integers(90, size=600), 60 + np.arange(15) % 3)
    summary = analyze(pd.DataFrame({"评论": texts, "日期": MONDAY + days.astype("m8[D]")})).summary
    (incident,) = summary.incidents
    assert (incident.first, incident.last) == ("2026-03-06", "2026-03-08")
    assert incident.issues[0] == "闪退" and all("闪退" in quote for quote in incident.quotes)
    assert summary.alerts == []  # it is told once


def test_a_bad_shop_is_flagged_by_fishers_test_and_a_tiny_one_is_not():
    shops = Partition("店", ["好", "差", "小"], np.repeat([0, 1, 2], [300, 100, 2]))
    complaints = np.concatenate([np.arange(300) < 60, np.arange(100) < 50, [True, True]])
    (alert,) = find_alerts("group", [shops], complaints, {}, {})
    assert alert.name == "差"
    assert alert.p_value == pytest.approx(fisher_exact([[50, 50], [62, 240]], "greater").pvalue)


@pytest.mark.parametrize(
    ("days", "files", "unit"), [(7, 1, "day"), (60, 1, "week"), (60, 2, "month"), (300, 1, "month")]
)
def test_the_period_suits_the_span(days, files, unit):
    assert natural_unit(MONDAY + np.arange(days).astype("m8[D]"), files) == unit


@pytest.mark.parametrize(("last_day", "is_a_rise"), [(5, False), (28, True)])
def test_a_partial_period_is_no_rise(last_day, is_a_rise):
    dates = [f"2026-03-{day:02}" for day in range(1, 31)] + [f"2026-04-{last_day:02}"] * 9
    export = pd.DataFrame({"评论": ["很好吃"] * 30 + ["太难吃了"] * 9, "日期": dates})
    change = analyze(export, period="month").summary.trend.change
    assert (change.significant, change.partial) == (is_a_rise, not is_a_rise)
