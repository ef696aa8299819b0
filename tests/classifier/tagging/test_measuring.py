import numpy as np
import pytest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

import baobian
from baobian import CommentTagger, InputError
from baobian.evaluation import UnreachableGoalError
from tests.classifier.tagging.made_up import noisy, tagged


@pytest.fixture(scope="module")
def doubtful():
    return CommentTagger().fit(*noisy(300, 0))


def test_the_scores_are_scikit_learns(doubtful):
    texts, labels = noisy(300, 1)
    result = baobian.evaluate(doubtful, texts, labels, beta=2, by=["甲", "乙"] * 150)
    truth, given = map(
        MultiLabelBinarizer().fit(labels).transform, (labels, doubtful.predict(texts))
    )
    for mean in ("micro", "macro"):
        expected = metrics.precision_recall_fscore_support(truth, given, average=mean, beta=2)
        ours = [result[f"{mean}_{name}"] for name in ("precision", "recall", "f_beta")]
        assert ours == pytest.approx(expected[:3])
        assert result[f"{mean}_f1"] == pytest.approx(metrics.f1_score(truth, given, average=mean))
    assert result.micro_f1 == pytest.approx(doubtful.score(texts, labels))
    assert result.exact_match == pytest.approx(metrics.accuracy_score(truth, given))
    assert result.hamming_loss == pytest.approx(metrics.hamming_loss(truth, given))
    half = metrics.f1_score(truth[::2], given[::2], average="micro")
    assert result.by["甲"]["micro_f1"] == pytest.approx(half)
    mistake = result.mistakes[0]
    assert set(labels[mistake["row"]]) == set(mistake["label"]) != set(mistake["predicted"])
    assert "Micro F1" in result._repr_html_()

    draws = np.random.default_rng(0).integers(300, size=(2000, 300))
    hits, sizes = 2 * (truth & given).sum(axis=1), (truth + given).sum(axis=1)
    bootstrap = np.quantile(hits[draws].sum(axis=1) / sizes[draws].sum(axis=1), [0.025, 0.975])
    assert result.intervals["micro_f1"] == pytest.approx(bootstrap, abs=0.008)


def test_folds_cope_with_a_label_of_one_row():
    texts, labels = tagged(120)
    result = baobian.evaluate(CommentTagger(), [*texts, "电池鼓包"], [*labels, ["电池"]], cv=3)
    assert result.per_class["电池"]["fn"] == 1 and result.micro_f1 > 0.95
    assert (result.folds, result.seen_in_training) == (3, 0)


def test_each_label_is_tuned_by_itself(doubtful):
    rows, before = noisy(400, 2), doubtful.thresholds_
    tuned = baobian.tune(doubtful, *rows, min_recall={"退货": 0.95}, threshold={"发票": 0.9})
    assert baobian.evaluate(doubtful, *rows).per_class["退货"]["recall"] < 0.95
    assert baobian.evaluate(tuned, *rows).per_class["退货"]["recall"] >= 0.95
    assert tuned.thresholds_["发票"] == 0.9 and doubtful.thresholds_ == before
    assert tuned.thresholds_["物流/配送"] == before["物流/配送"]
    assert tuned.card_["tuning"]["goal"] == {
        "threshold": {"发票": 0.9},
        "min_recall": {"退货": 0.95},
    }


def test_a_bare_goal_is_for_every_label_that_has_rows(doubtful):
    texts, labels = noisy(300, 2)
    labels = [[label for label in own if label != "发票"] for own in labels]
    tuned = baobian.tune(doubtful, texts, labels, min_recall=0.9)
    scores, tuning = baobian.evaluate(tuned, texts, labels).per_class, tuned.card_["tuning"]
    assert list(tuning["thresholds"]) == ["物流/配送", "退货"]
    assert min(scores[label]["recall"] for label in tuning["thresholds"]) >= 0.9
    assert "threshold_kept" in [each["code"] for each in tuning["warnings"]]
    with pytest.raises(InputError, match="发票"):
        baobian.tune(doubtful, texts, labels, min_recall={"发票": 0.9})


def test_goals_that_cannot_be_met_are_refused(doubtful):
    rows = noisy(300, 2)
    with pytest.raises(UnreachableGoalError, match="退货"):
        baobian.tune(doubtful, *rows, min_recall=0.99, min_precision=0.99, focus="退货")
    for goal, code in [
        ({}, "no_goal_for_tagger"),
        ({"costs": {"退货": 3}}, "not_for_tagger"),
        ({"threshold": {"无": 0.3}}, "no_such_class"),
        ({"threshold": 2}, "not_a_threshold"),
        ({"f_beta": 2}, "goal_without_rows"),
    ]:
        with pytest.raises(InputError) as caught:
            baobian.tune(doubtful, **goal)
        assert caught.value.code == code
