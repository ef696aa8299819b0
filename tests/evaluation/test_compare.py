from itertools import product

import numpy as np
import pytest
from sklearn.metrics import f1_score

import baobian
from baobian import CommentClassifier, InputError
from baobian.evaluation.outcomes import Outcomes
from baobian.evaluation.significance import corrected, paired_test
from tests.evaluation.made_up import comments


def test_mcnemars_test_matches_a_case_worked_by_hand():
    truth = np.zeros(20, dtype=int)
    first, second = (
        Outcomes([0, 1], truth, np.isin(np.arange(20), wrong).astype(int))
        for wrong in ([0, 19], range(1, 9))
    )
    assert paired_test(first, second, "accuracy") == pytest.approx(2 * (1 + 10 + 45) / 2**10)


def test_the_randomisation_test_agrees_with_trying_every_swap():
    truth, one, other = np.array(
        [[0, 0, 1, 1, 2, 2, 2], [0, 0, 1, 1, 2, 2, 0], [1, 2, 1, 0, 1, 2, 2]]
    )

    def gap(swap):
        a, b = np.where(swap, other, one), np.where(swap, one, other)
        return abs(f1_score(truth, a, average="macro") - f1_score(truth, b, average="macro"))

    gaps = np.array([gap(swap) for swap in product([False, True], repeat=7)])
    first, second = (Outcomes([0, 1, 2], truth, each) for each in (one, other))
    exact = (gaps >= gaps[0] - 1e-12).mean()
    assert paired_test(first, second, "macro_f1") == pytest.approx(exact, abs=0.01)


def test_equally_good_models_are_rarely_told_apart():
    random, truth, false_alarms = np.random.default_rng(0), np.zeros(300, dtype=int), 0
    for _ in range(100):
        systems = [Outcomes([0, 1], truth, random.binomial(1, 0.2, 300)) for _ in range(6)]
        best, *others = sorted(systems, key=lambda system: -system.right.sum())
        false_alarms += (
            min(corrected([paired_test(best, each, "accuracy") for each in others])) < 0.05
        )
    assert false_alarms <= 7


def test_twins_show_no_clear_difference_and_share_the_folds_of_evaluate():
    comparison = baobian.compare(["nb", "nb"], *comments(), cv=3)
    alone = baobian.evaluate(CommentClassifier("nb"), *comments(), cv=3)
    assert [each["accuracy"] for each in comparison.results] == [alone.accuracy] * 2
    assert "no clear difference" in comparison.conclusion
    assert not comparison.clear_winner


@pytest.mark.parametrize("metric", ["accuracy", "macro_f1"])
def test_a_saved_model_is_scored_as_it_stands(metric):
    misled = CommentClassifier().fit(*comments(noise=1))
    models = {"misled": misled, "fresh": "fusion"}
    comparison = baobian.compare(models, *comments(), test=comments(seed=1), metric=metric)
    fresh, saved = comparison.results
    assert (comparison.best, comparison.clear_winner, saved["verdict"]) == ("fresh", True, "worse")
    assert saved["accuracy"] == misled.score(*comments(seed=1))
    assert saved["train_seconds"] is None
    assert fresh["model_bytes"] > 0


def test_saved_models_are_compared_on_rows_that_none_was_trained_on():
    texts, labels = comments(noise=0.5)
    old = CommentClassifier("nb").fit(["好吃", "难吃"] * 2, ["positive", "negative"] * 2)
    new = CommentClassifier("nb").fit(texts[:60], labels[:60])
    unseen = [row for row, text in enumerate(texts) if text not in texts[:60]]
    comparison = baobian.compare({"old": old, "new": new}, texts, labels)
    expected = new.score([texts[row] for row in unseen], [labels[row] for row in unseen])
    assert (comparison.rows, comparison.evaluations["new"].accuracy) == (len(unseen), expected)


def test_neutral_rows_do_not_count_against_a_model_of_two_sides():
    two = CommentClassifier("nb").fit(["好吃", "难吃"] * 2, ["positive", "negative"] * 2)
    labels = ["positive", "negative", "neutral"] * 20
    three = CommentClassifier("nb").fit(["好吃", "难吃", "收到"] * 20, labels)
    comparison = baobian.compare([two, three], ["真好吃", "真难吃", "已收到"] * 20, labels)
    assert [each["accuracy"] for each in comparison.results] == [1, 1]
    assert comparison.rows == 40


@pytest.mark.parametrize(
    ("models", "message"), [("nb", "list of models"), ([], "list of models"), (["bn"], "'bn'")]
)
def test_bad_candidates_name_their_cause(models, message):
    with pytest.raises(InputError, match=message):
        baobian.compare(models, *comments())
