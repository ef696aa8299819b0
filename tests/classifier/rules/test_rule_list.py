"""Rules in words are read here as a person would: from their text alone, top to bottom."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import baobian
from baobian import CommentClassifier
from baobian.base.decision import OperatingPoint
from baobian.classifier.rules import summarising
from tests.shared import ROOT

SIDE = ["店铺", "分钟", "时间"]


def orders(seed=0, n_rows=600):
    """Complaints have a cause in the text or in one of the columns. A tenth are mislabelled."""
    random = np.random.default_rng(seed)
    said = random.choice(["好吃", "不好吃", "难吃", "新鲜", "收到"], n_rows)
    rows = pd.DataFrame(
        {
            "text": np.char.add(random.choice(["米饭，", "面条，", "饺子，"], n_rows), said),
            "店铺": random.choice(["东门", "西门", "南门", "北门", None], n_rows),
            "分钟": np.where(random.random(n_rows) < 0.1, np.nan, random.integers(0, 60, n_rows)),
            "时间": pd.Timestamp("2025-03-01")
            + pd.to_timedelta(random.integers(0, 240, n_rows), "h"),
        }
    )
    bad = np.isin(said, ["不好吃", "难吃"]) | (rows["店铺"] == "西门") | (rows["分钟"] > 48)
    bad |= rows["时间"] > "2025-03-09 12:00"
    return rows.assign(label=np.where(bad ^ (random.random(n_rows) < 0.1), "差评", "好评"))


def reads_true(condition, rows):
    if found := re.fullmatch("contains (.+)", condition):
        return rows.text.str.contains(found[1], regex=False)
    if found := re.fullmatch(r"(\S+) is missing", condition):
        return rows[found[1]].isna()
    if found := re.fullmatch("店铺 = (.+)", condition):
        return rows["店铺"] == found[1]
    if found := re.fullmatch(
        "时间 is (?:after ([\\d-]+))?(?:(?:, up to|on or before) (.+))?", condition
    ):
        days = rows["时间"].dt.normalize()
        return (days > (found[1] or "2000-01-01")) & (days <= (found[2] or "2100-01-01"))
    return rows.eval(condition)


def first_to_fit(rules, rows):
    fits = [
        np.all([np.ones(len(rows)), *(reads_true(each, rows) for each in rule.conditions)], axis=0)
        for rule in rules
    ]
    return np.argmax(fits, axis=0)


@pytest.fixture(scope="module")
def model():
    return CommentClassifier(text="text", side_columns=SIDE).fit(orders(), orders().label)


@pytest.mark.parametrize(("algorithm", "seed"), [("fusion", 1), ("fusion", 2), ("nb", 3)])
def test_every_figure_is_what_a_reader_would_count(algorithm, seed):
    rows = orders(seed)
    model = CommentClassifier(algorithm, text="text", side_columns=SIDE).fit(rows, rows.label)
    rules, predicted = model.rules(), model.predict(rows)
    first = first_to_fit(rules, rows)
    for number, rule in enumerate(rules):
        covered = first == number
        assert rule.support == covered.sum() and isinstance(rule.support, int)
        assert rule.coverage == pytest.approx(covered.mean())
        assert rule.accuracy == pytest.approx((rows.label[covered] == rule.label).mean())
        assert rule.agreement == pytest.approx((predicted[covered] == rule.label).mean())


def test_no_rule_rests_on_one_row_or_on_a_phrase_of_the_other_side(model):
    for rule in model.rules()[:-1]:
        assert rule.support > 1
        assert "contains 难吃" not in rule.conditions or rule.label == "差评"


def test_a_link_is_called_a_link_and_matches_any_address():
    texts = [f"请看 https://example.com/{n}" for n in range(20)] + ["请看这里"] * 20
    model = CommentClassifier().fit(texts, ["广告"] * 20 + ["正常"] * 20)
    assert model.explain(["www.example.org/a"])[0].rule.conditions == ("contains a link",)


def test_the_rules_find_each_cause_and_hold_on_new_rows(model):
    rules, rows = model.rules(), orders(9)
    said = " ".join(map(str, rules))
    assert all(cause in said for cause in ("难吃", "店铺 = 西门", "分钟 ", "时间 is"))
    labels = np.array([rule.label for rule in rules])
    assert (labels[first_to_fit(rules, rows)] == model.predict(rows)).mean() > 0.85


def test_agreement_is_given_only_while_the_model_answers_as_it_did(model):
    rows = orders()
    assert baobian.tune(model, rows, rows.label, min_accuracy=0.5).rules() == model.rules()
    for changed in (baobian.tune(model, threshold=0.95), model.update(rows[:9], rows.label[:9])):
        assert changed.rules() == [replace(rule, agreement=None) for rule in model.rules()]
        assert not any("agrees" in str(rule) for rule in changed.rules())


def test_explain_shows_the_first_rule_to_fit_unless_it_gives_another_label(model):
    rules, rows = model.rules(), orders(9)[:60]
    for found, number in zip(model.explain(rows), first_to_fit(rules, rows), strict=True):
        assert found.rule == (rules[number] if rules[number].label == found.predicted else None)


@pytest.mark.parametrize("algorithm", ["fusion", "nb", "c45", "imputed-c45"])
def test_no_algorithm_explains_a_tuned_label_with_a_rule_for_another(algorithm):
    rows = orders()
    model = CommentClassifier(algorithm).fit(rows.text, rows.label)
    model.operating_point_ = OperatingPoint(thresholds={0: 0})
    shown = {found.rule and found.rule.label for found in model.explain(rows.text[:30])}
    assert shown == {model.classes_[0], None}


def test_an_adapted_model_has_rules_in_words_and_its_own_labels():
    rows = orders()[:100]
    model = CommentClassifier(start_from="builtin").fit(rows.text, rows.label)
    assert {rule.label for rule in model.rules()} == {"好评", "差评"}
    assert all(each.startswith("contains") for rule in model.rules() for each in rule.conditions)


def test_a_tree_keeps_its_own_rules_and_lists_phrases_too():
    model = CommentClassifier("c45").fit(orders().text, orders().label)
    assert {rule.agreement for rule in model.rules()} == {None}
    assert "难吃" in model.strongest_phrases()["差评"]


def test_with_nothing_to_go_by_there_is_one_rule():
    (rule,) = CommentClassifier().fit(["甲", "乙"], ["好评", "差评"]).rules()
    assert str(rule).startswith("ALWAYS") and rule.support == 2


def test_many_rows_are_counted_by_a_sample(monkeypatch):
    monkeypatch.setattr(summarising, "MOST_COUNTED_ROWS", 200)
    rules = CommentClassifier().fit(orders().text, orders().label).rules()
    assert sum(rule.support for rule in rules) == 200


def test_a_released_model_keeps_its_rules_in_whole_rows():
    model = baobian.load(ROOT / "tests/released/format-1/fusion.baobian")
    assert any("the wording" in str(rule) for rule in model.rules())
    assert all(isinstance(rule.support, int) and rule.agreement is None for rule in model.rules())
    assert model.strongest_phrases() == {}
