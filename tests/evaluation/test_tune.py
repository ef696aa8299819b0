import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from sklearn.metrics import precision_recall_curve

import baobian
from baobian import CommentClassifier, InputError, persistence
from baobian.evaluation import UnreachableGoalError
from baobian.evaluation.goal import Goal
from baobian.evaluation.thresholds import choose
from benchmarks.evaluation import simulate
from tests.evaluation.made_up import comments, echo_model, spelled

LABELS = np.array(["negative", "positive"])


def rows(count=3000, shares=(0.5, 0.5), seed=0, labels=LABELS):
    truth, probabilities = simulate(np.random.default_rng(seed), count, np.array(shares), 1.5)
    return spelled(probabilities), np.array(labels)[truth]


@pytest.fixture(scope="module")
def model():
    return echo_model()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.tuples(st.integers(0, 10), st.integers(0, 1)), max_size=40),
    st.floats(0.01, 1),
    st.integers(0, 1),
)
def test_a_recall_is_met_with_the_fewest_false_alarms(cases, recall, wanted):
    tenths, truth = map(np.array, zip((5, 0), (5, 1), *cases, strict=True))
    probabilities = np.column_stack([tenths, 10 - tenths]) / 10
    point, shortfall = choose(Goal([0, 1], 0, min_recall={wanted: recall}), probabilities, truth)
    named, belongs = point.decide(probabilities)[0] == wanted, truth == wanted
    cuts = (probabilities[:, wanted] >= cut for cut in np.arange(11) / 10)
    fewest = min(cut[~belongs].sum() for cut in cuts if cut[belongs].mean() >= recall - 1e-9)
    assert shortfall is None
    assert named[belongs].mean() >= recall - 1e-9
    assert named[~belongs].sum() == fewest


@pytest.mark.parametrize("score", ["recall", "precision"])
def test_a_goal_holds_on_new_rows(model, score):
    tuned = baobian.tune(model, *rows(), **{f"min_{score}": {"差评": 0.95}})
    reached = baobian.evaluate(tuned, *rows(seed=1)).per_class["negative"][score]
    assert reached == pytest.approx(0.95, abs=0.02)
    assert tuned.card_["tuning"]["expected"]["per_class"]["negative"][score] == pytest.approx(
        0.95, abs=0.01
    )


def test_the_best_f_beta_is_that_of_scikit_learns_curve(model):
    texts, labels = rows(500)
    precision, recall, _ = precision_recall_curve(
        labels == "negative", model.predict_proba(texts)[:, 0]
    )
    result = baobian.evaluate(baobian.tune(model, texts, labels, f_beta=2), texts, labels, beta=2)
    best = (5 * precision * recall / (4 * precision + recall)).max()
    assert result.per_class["negative"]["f_beta"] == pytest.approx(best)


def test_the_forecast_is_not_the_score_on_the_rows_tuned_on(model):
    gaps = []
    for seed in range(8):
        texts, labels = rows(60, seed=seed)
        tuned = baobian.tune(model, texts, labels, f_beta=1)
        gaps.append(tuned.score(texts, labels) - tuned.card_["tuning"]["expected"]["accuracy"])
    assert np.mean(gaps) > 0.01


def test_a_goal_met_by_luck_is_warned_of(model):
    tuning = baobian.tune(model, *rows(80), min_recall=1.0).card_["tuning"]
    assert tuning["expected"]["per_class"]["negative"]["recall"] < 0.99
    assert [warning["code"] for warning in tuning["warnings"]] == ["short_on_new_rows"]


def test_costs_give_the_textbook_threshold_to_a_calibrated_model(model):
    tuned = baobian.tune(model, *rows(), costs={"negative": 10})
    assert tuned.predict(spelled([1 / 11 + 0.001, 1 / 11 - 0.001])).tolist() == LABELS.tolist()


def test_costs_follow_the_rows_where_the_model_is_miscalibrated(model):
    texts, labels = spelled([0.05] * 50 + [0.01] * 50), np.repeat(LABELS, 50)
    assert baobian.tune(model, texts, labels, costs={"negative": 10}).score(texts, labels) == 1


@pytest.mark.parametrize(
    "costs",
    [
        [[0, 1, 1], [1, 0, 1], [20, 1, 0]],
        {("c", "a"): 20},
        pd.DataFrame({"a": {"c": 20, "b": 1}}),
    ],
)
def test_a_cost_matrix_picks_the_cheapest_of_many_classes(costs):
    sample = rows(300, (0.3, 0.3, 0.4), labels=list("abc"))
    tuned = baobian.tune(echo_model(list("abc")), *sample, costs=costs)
    assert tuned.predict(spelled([[0.7, 0.2, 0.1], [0.79, 0.2, 0.01]])).tolist() == ["b", "a"]
    assert tuned.card_["tuning"]["focus"] == "c"


def test_one_of_many_classes_can_have_a_threshold():
    texts, labels = rows(600, (0.3, 0.3, 0.4), labels=list("abc"))
    tuned = baobian.tune(echo_model(list("abc")), texts, labels, min_recall={"b": 0.95})
    assert 0.95 <= (tuned.predict(texts)[labels == "b"] == "b").mean() < 0.97


def test_no_more_rows_are_flagged_than_can_be_read(model):
    texts, labels = rows(1000)
    tuned = baobian.tune(model, texts, labels, max_flagged=0.1)
    assert 97 <= (tuned.predict(texts) == "negative").sum() <= 100


def test_the_unsure_band_leaves_the_rest_accurate_enough(model):
    tuned = baobian.tune(model, *rows(), min_accuracy=0.97)
    sure = baobian.evaluate(tuned, *rows(seed=1)).by_status["ok"]
    assert sure["accuracy"] == pytest.approx(0.97, abs=0.015)


def test_precision_and_confidence_hold_at_the_prevalence_tuned_for(model):
    tuned = baobian.tune(model, *rows(40_000), min_precision=0.7, prevalence={"negative": 0.05})
    texts, labels = map(np.array, rows(30_000, seed=1))
    kept = (labels == "positive") | (np.arange(len(labels)) % 19 == 0)
    in_use = baobian.evaluate(tuned, texts[kept], labels[kept])
    assert in_use.per_class["negative"]["precision"] == pytest.approx(0.7, abs=0.06)
    assert in_use.calibration["ece"] < 0.01
    assert in_use.warnings == []
    assert baobian.evaluate(tuned, *rows()).warnings[0]["code"] == "other_prevalence"


@pytest.mark.parametrize(
    ("goal", "score"),
    [({"min_recall": 0.99}, "precision"), ({"max_flagged": 0.1}, "recall")],
)
def test_an_unreachable_goal_comes_with_the_nearest_that_works(model, goal, score):
    with pytest.raises(UnreachableGoalError, match="nearest reachable") as raised:
        baobian.tune(model, *rows(500), **goal, **{f"min_{score}": 0.99})
    nearest = raised.value.nearest[score]
    baobian.tune(model, *rows(500), **goal, **{f"min_{score}": nearest})
    with pytest.raises(UnreachableGoalError):
        baobian.tune(model, *rows(500), **goal, **{f"min_{score}": nearest + 0.001})


def test_the_tuned_copy_is_obeyed_everywhere_and_survives_saving(tmp_path):
    model = CommentClassifier().fit(*comments())
    texts, labels = comments(seed=1)
    before = model.predict(texts).tolist()
    baobian.tune(model, texts, labels, min_recall=1.0, prevalence=0.1).save(tmp_path / "model")
    tuned = baobian.load(tmp_path / "model")
    after = tuned.predict(texts).tolist()
    assert after.count("negative") > before.count("negative")
    assert after == tuned.classify(texts).predicted.tolist()
    assert after == [explanation.predicted for explanation in tuned.explain(texts)]
    assert tuned.card_["tuning"]["goal"]["min_recall"] == {"negative": 1.0}
    assert (model.predict(texts).tolist(), "tuning" in model.card_) == (before, False)


def test_tuning_again_starts_afresh(model):
    once = baobian.tune(model, *rows(300), min_recall=0.9)
    twice = baobian.tune(
        baobian.tune(model, *rows(300), prevalence=0.05), *rows(300), min_recall=0.9
    )
    assert once.operating_point_ == twice.operating_point_


def test_tuning_on_training_rows_warns_unless_cross_validated():
    model = CommentClassifier().fit(*comments())
    plain, folded = (baobian.tune(model, *comments(), f_beta=1, cv=cv) for cv in (None, 3))
    assert plain.card_["tuning"]["warnings"][0]["code"] == "seen_in_training"
    assert folded.card_["tuning"]["warnings"] == []


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ({}, "no goal"),
        ({"min_recall": 97}, "at most 1"),
        ({"min_recall": {"angry": 0.9}}, "no class 'angry'"),
        ({"costs": {"negative": -1}}, "0 or above"),
        ({"costs": [1, 2, 3]}, "shape"),
        ({"costs": {"negative": 2}, "f_beta": 2}, "different goals"),
        ({"prevalence": {"negative": 0.6, "positive": 0.6}}, "add up to 1.2"),
    ],
)
def test_a_bad_goal_names_its_cause(model, goal, message):
    with pytest.raises(InputError, match=message):
        baobian.tune(model, *rows(50), **goal)


def test_a_class_with_no_rows_cannot_be_tuned_for(model):
    with pytest.raises(InputError, match="rows labelled 'negative'"):
        baobian.tune(model, spelled([0.1, 0.2, 0.3]), ["positive"] * 3, min_recall=0.9)


@pytest.mark.parametrize(
    "goal", [{"min_recall": 0.97}, {"costs": {"negative": 10}}, {"prevalence": 0.05}]
)
def test_a_point_decides_as_before_among_added_classes(model, goal):
    texts, labels = rows(300)
    point = baobian.tune(model, texts, labels, **goal).operating_point_
    wider = point.for_classes(LABELS, ["a", "negative", "neutral", "positive"])
    probabilities = model.predict_proba(texts)
    among_four = wider.decide(np.insert(probabilities, [0, 1], 1e-9, axis=1))[0]
    assert among_four.tolist() == (2 * point.decide(probabilities)[0] + 1).tolist()
    assert wider.decide(np.array([[0.997, 0.001, 0.001, 0.001]]))[0] == 0


FOUR = list("abcd")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "goal",
    [
        {"min_recall": {"a": 0.85, "b": 0.8}},
        {"min_precision": {"a": 0.9, "b": 0.85, "c": 0.8}},
        {"min_recall": {"a": 0.9}, "min_precision": {"b": 0.9}},
        {"min_recall": {"a": 0.8, "b": 0.7, "c": 0.55, "d": 0.55}},
    ],
)
def test_each_of_several_classes_meets_its_goal(goal, seed, tmp_path):
    sample = rows(800, [0.25] * 4, seed, FOUR)
    tuned = baobian.tune(echo_model(FOUR), *sample, **goal)
    persistence.save(tuned.operating_point_, tmp_path / "point")
    assert persistence.load(tmp_path / "point") == tuned.operating_point_
    answers, truth = tuned.classify(sample[0]), sample[1]
    expected = tuned.card_["tuning"]["expected"]["per_class"]
    for name, shares in goal.items():
        for label, least in shares.items():
            named = answers.predicted == label
            among = truth == label if name == "min_recall" else named & (answers.status == "ok")
            assert (answers.predicted == truth)[among].mean() >= least - 1e-9
            assert expected[label][name[4:]] > least - 0.06


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("others", [{}, {"min_accuracy": 0.9}, {"min_recall": {"a": 0.04}}])
def test_a_precision_among_many_classes_marks_rows_unsure_and_moves_none(others, seed):
    texts, truth = rows(800, [0.25] * 4, seed, FOUR)
    model, goal = echo_model(FOUR), {"a": 0.95, "b": 0.6}
    tuned = baobian.tune(model, texts, truth, min_precision=goal, **others)
    answers = tuned.classify(texts)
    assert answers.predicted.tolist() == model.predict(texts).tolist()
    right, sure = answers.predicted == truth, answers.status == "ok"
    assert right[sure].mean() >= others.get("min_accuracy", 0)
    for label, least in goal.items():
        assert right[sure & (answers.predicted == label)].mean() >= least
    wider = tuned.operating_point_.for_classes(FOUR, ["x", *FOUR])
    unsure = wider.decide(np.insert(model.predict_proba(texts), 0, 0, axis=1))[2]
    assert unsure.tolist() == (~sure).tolist()


def test_a_precision_marks_no_more_rows_unsure_than_it_must():
    texts = spelled([[share, 1 - share, 0] for share in np.linspace(0.99, 0.6, 40)])
    tuned = baobian.tune(
        echo_model(list("abc")), texts, ["a"] * 18 + ["b"] * 22, min_precision={"a": 0.9}
    )
    assert tuned.classify(texts).status.tolist() == ["ok"] * 20 + ["unsure"] * 20


def test_goals_that_cannot_hold_together_are_refused():
    sample = rows(300, [0.25] * 4, 0, FOUR)
    with pytest.raises(UnreachableGoalError, match="together") as raised:
        baobian.tune(echo_model(FOUR), *sample, min_recall={"a": 0.99, "b": 0.99})
    nearest = raised.value.nearest["recall"]
    assert 0.8 < nearest == pytest.approx(0.99 - raised.value.values["gap"])
    baobian.tune(echo_model(FOUR), *sample, min_recall={"a": nearest, "b": nearest})
    assert "召回率" in raised.value.worded("zh")


def test_of_several_thresholds_the_one_most_exceeded_wins():
    tuned = baobian.tune(echo_model(list("abc")), threshold={"a": 0.4, "b": 0.1})
    texts = spelled([[0.5, 0.2, 0.3], [0.8, 0.15, 0.05], [0.39, 0.09, 0.52], [0.4, 0.0, 0.6]])
    assert tuned.predict(texts).tolist() == list("baca")
    wider = tuned.operating_point_.for_classes(list("abc"), list("xabc"))
    assert wider.thresholds == {1: 0.4, 2: 0.1}


def test_a_threshold_is_on_the_probabilities_that_the_model_gave(model):
    texts, labels = rows(300)
    before = baobian.tune(model, texts, labels, prevalence=0.05, min_recall=0.9)
    for sample in ((), rows(100, seed=1)):
        after = baobian.tune(before, *sample, threshold=0.3)
        named = after.predict(texts) == "negative"
        assert named.tolist() == (before.predict_proba(texts)[:, 0] >= 0.3).tolist()
        assert after.card_["tuning"]["goal"]["prevalence"] == {"negative": 0.05}
        assert (after.card_["tuning"]["expected"] is None) == (not sample)


@pytest.mark.parametrize("score", ["recall", "precision"])
def test_a_goal_can_be_on_the_lower_end_of_its_interval(model, score):
    sample = rows(400)
    tuned = baobian.tune(model, *sample, lower_bound=True, **{f"min_{score}": 0.9})
    low, _ = baobian.evaluate(tuned, *sample).per_class["negative"]["intervals"][score]
    assert 0.9 <= low < 0.91


def test_too_few_rows_for_a_lower_end_are_told_how_many_it_needs(model):
    def tune(pairs):
        sample = spelled([0.9, 0.1] * pairs), np.tile(LABELS, pairs)
        return baobian.tune(model, *sample, min_recall=0.97, lower_bound=True)

    with pytest.raises(UnreachableGoalError, match="about 249") as raised:
        tune(124)
    assert raised.value.values["needed"] == 249
    tune(125)


@pytest.mark.parametrize(
    ("goal", "code"),
    [
        ({"threshold": 0.5}, "no_focus"),
        ({"threshold": {"a": 1.5}}, "not_a_threshold"),
        ({"threshold": {"a": 0.5}, "f_beta": 1}, "threshold_and_goal"),
        ({"threshold": {"a": 0.5}, "lower_bound": True}, "lower_bound_of_nothing"),
        ({"min_recall": {"a": 0.5}}, "goal_without_rows"),
    ],
)
def test_what_cannot_be_set_without_rows_is_refused(goal, code):
    with pytest.raises(InputError) as raised:
        baobian.tune(echo_model(FOUR), **goal)
    assert raised.value.code == code
