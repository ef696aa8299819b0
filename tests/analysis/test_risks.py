import pandas as pd
import pytest

from baobian.analysis.opinions.classes import REASONS
from baobian.analysis.risks.finding import find_risks, most_urgent_first
from tests.stand_ins import analyze


def risks(*clauses):
    table = pd.DataFrame(clauses, columns=["row", "risk", "risk_probability"])
    return find_risks(table.assign(start=table.index, end=table.index + 1))


def test_a_comment_has_one_line_for_its_gravest_clause_and_an_unlikely_risk_has_none():
    found = risks((0, "charges", 0.9), (0, "health", 0.9), (1, "safety", 0.05), (2, "legal", 0.9))
    assert found[["risk", "risk_start"]].to_dict("index") == {
        0: {"risk": "health", "risk_start": 1},
        2: {"risk": "legal", "risk_start": 3},
    }


def test_danger_to_life_comes_before_a_surer_risk_unless_it_is_doubtful():
    found = risks((0, "charges", 1), (1, "health", 1), (2, "safety", 0.7), (3, "safety", 0.4))
    assert most_urgent_first(found).index.tolist() == [2, 1, 0, 3]


@pytest.mark.parametrize("reason", REASONS)
def test_every_reason_has_a_severity(reason):
    assert 0 < risks((0, reason, 1.0))["severity"].item() <= 1


def test_a_long_and_happy_comment_does_not_dilute_a_risk():
    text = "很好吃，非常满意，" * 20 + "就是汤里有头发，下次还来"
    long, short, none = analyze([text, "汤里有头发", "很好吃"]).comments.itertuples()
    assert (long.risk, long.severity) == ("contamination", short.severity)
    assert text[long.risk_start : long.risk_end] == "就是汤里有头发"
    assert pd.isna(none.risk)


def test_a_risk_in_the_same_words_is_listed_once_and_counted_each_time():
    urgent = analyze(["吃完拉肚子了", "充电时突然起火了", "吃完拉肚子了"]).summary.urgent
    assert urgent.count == 3
    assert [(x.reason, x.repeats) for x in urgent.examples] == [("safety", 1), ("health", 2)]
