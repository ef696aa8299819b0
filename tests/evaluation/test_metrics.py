import json

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.stats import binomtest
from sklearn import metrics

import baobian
from baobian.evaluation import evaluate_predictions
from baobian.evaluation.calibration import calibration
from baobian.evaluation.intervals import wilson
from baobian.evaluation.metrics import overall_intervals, scores_from_totals
from baobian.evaluation.ranking import Ranking
from benchmarks.evaluation import coverage, simulate
from tests.evaluation.made_up import echo_model, spelled

quick = settings(derandomize=True, deadline=None, max_examples=15)


@quick
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=30))
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_scores_agree_with_scikit_learn(pairs):
    truth, predicted = zip((0, 0), *pairs, strict=True)
    result = evaluate_predictions(predicted, truth, beta=2)

    json.dumps(result.to_dict(), allow_nan=False)
    confusion = metrics.confusion_matrix(truth, predicted, labels=result.labels)
    assert result.confusion == confusion.tolist()
    expected = {
        "accuracy": metrics.accuracy_score(truth, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
        "mcc": metrics.matthews_corrcoef(truth, predicted),
    }
    for mean in ("macro", "micro", "weighted"):
        scores = metrics.precision_recall_fscore_support(truth, predicted, average=mean)
        names = (f"{mean}_{name}" for name in ("precision", "recall", "f1"))
        expected |= dict(zip(names, scores[:3], strict=True))
        expected[f"{mean}_f_beta"] = metrics.fbeta_score(truth, predicted, beta=2, average=mean)
    assert {name: result[name] for name in expected} == pytest.approx(expected)

    resampled = scores_from_totals(confusion.diagonal(), confusion.sum(1), confusion.sum(0))
    assert resampled == pytest.approx({name: expected[name] for name in resampled})
    assert all(low <= result[name] + 1e-9 for name, (low, _) in result.intervals.items())
    assert all(high >= result[name] - 1e-9 for name, (_, high) in result.intervals.items())


def test_counts_for_each_class_match_a_case_worked_by_hand():
    result = evaluate_predictions(list("aabbbcca"), list("aaabbccc"))
    scores = result.per_class["b"]
    assert [scores[name] for name in ("tp", "fp", "fn", "tn", "support")] == [2, 1, 0, 5, 2]
    assert (scores["precision"], scores["recall"], scores["f1"]) == pytest.approx((2 / 3, 1, 0.8))
    assert result.majority_baseline == 3 / 8


@quick
@given(st.lists(st.tuples(st.integers(0, 8), st.booleans()), max_size=40))
def test_ranking_scores_agree_with_scikit_learn_despite_ties(rows):
    scores, belongs = map(np.array, zip((3, True), (4, False), *rows, strict=True))
    found = Ranking(scores / 8, belongs).summary()
    assert found["roc_auc"] == pytest.approx(metrics.roc_auc_score(belongs, scores))
    average_precision = metrics.average_precision_score(belongs, scores)
    assert found["average_precision"] == pytest.approx(average_precision)


def test_with_many_classes_ranking_scores_are_the_mean_of_one_against_the_rest():
    truth, probabilities = simulate(np.random.default_rng(0), 200, np.array([0.2, 0.3, 0.5]), 1)
    result = baobian.evaluate(echo_model([0, 1, 2]), spelled(probabilities), truth)
    area = metrics.roc_auc_score(truth, probabilities, multi_class="ovr")
    average_precision = metrics.average_precision_score(truth, probabilities)
    assert (result.roc_auc, result.average_precision) == pytest.approx((area, average_precision))


def test_calibration_matches_a_case_worked_by_hand():
    found = calibration(np.array([0.6, 0.6, 0.9, 1.0]), np.array([True, False, True, True]))
    assert found["ece"] == pytest.approx(0.5 * 0.1 + 0.5 * 0.05)
    assert found["brier"] == pytest.approx((0.16 + 0.36 + 0.01) / 4)


@pytest.mark.parametrize(("hits", "rows"), [(0, 7), (3, 10), (50, 50), (990, 1000)])
def test_wilson_intervals_agree_with_scipy(hits, rows):
    assert wilson(hits, rows) == pytest.approx(binomtest(hits, rows).proportion_ci(method="wilson"))


def test_a_flawless_sample_still_leaves_room_for_doubt():
    assert all(
        low < 0.95 and high == 1 for low, high in overall_intervals(np.diag([9, 9])).values()
    )


def test_intervals_cover_the_truth_about_as_often_as_they_claim():
    covered = coverage(300, np.array([0.3, 0.7]), separation=1.5, samples=150)
    assert min(covered.values()) >= 90
    assert 93 <= np.mean(list(covered.values())) <= 97
