import numpy as np
import pandas as pd
import pytest

import baobian
from baobian import CommentClassifier, InputError
from baobian._utils import folds
from baobian.evaluation import evaluate_predictions
from tests.evaluation.made_up import comments, echo_model, spelled


def codes(result):
    return {warning["code"] for warning in result.warnings}


@pytest.fixture(scope="module")
def model():
    return CommentClassifier().fit(*comments())


def test_keys_are_attributes_too(model):
    result = baobian.evaluate(model, *comments(seed=1))
    assert result.accuracy == result["accuracy"] == result.to_dict()["accuracy"]
    assert result.accuracy == model.score(*comments(seed=1))


def test_every_labelled_row_with_text_is_scored_even_if_the_model_abstains(model):
    texts = ["很好吃", "", None, "此用户未填写评价内容", "zzz", "太难吃了"]
    result = baobian.evaluate(model, texts, ["positive"] * 5 + [np.nan])
    assert result.rows == 3
    assert {"placeholder", "unknown"} <= result.by_status.keys()


def test_labels_are_matched_to_the_models_or_refused(model):
    texts = ["很好吃", "太难吃了"]
    assert baobian.evaluate(model, texts, ["好评", " 差评"]).accuracy == 1
    assert baobian.evaluate(model, texts, [1, 0], label_map={1: "好评", 0: "差评"}).accuracy == 1
    with pytest.raises(InputError, match="Rename them"):
        baobian.evaluate(model, texts, [1, 0])


def test_a_99_percent_model_that_finds_nothing_is_called_out():
    result = baobian.evaluate(echo_model(), spelled([0.1] * 200), ["差评"] * 2 + ["好评"] * 198)
    assert result.accuracy == 0.99
    assert codes(result) >= {"no_better_than_majority", "never_predicted", "small_class"}


def test_a_sound_result_has_no_warnings():
    texts, labels = spelled([0.9] * 50 + [0.1] * 50), ["差评"] * 50 + ["好评"] * 50
    assert baobian.evaluate(echo_model(), texts, labels).warnings == []


def test_one_class_alone_leaves_the_area_undefined():
    result = baobian.evaluate(echo_model(), spelled([0.9, 0.2]), ["negative"] * 2)
    assert result.roc_auc is None
    assert codes(result) >= {"one_class", "absent_class"}


def test_training_rows_are_recognised_despite_punctuation(model):
    texts, labels = comments()
    result = baobian.evaluate(model, [f"{text}！！" for text in texts], labels)
    assert result.seen_in_training == len(texts)
    assert "seen_in_training" in codes(result)


def test_a_class_the_model_never_learned_counts_against_it():
    result = baobian.evaluate(echo_model(), spelled([0.9] * 40), ["negative"] * 39 + ["广告"])
    assert (result.labels[-1], result.accuracy) == ("广告", 39 / 40)
    assert "unknown_class" in codes(result)


def test_groups_and_mistakes_keep_their_rows_when_others_are_left_out():
    texts, labels = ["", *spelled([0.9, 0.6, 0.2, 0.99])], ["好评", "差评", "好评", "好评", "好评"]
    result = baobian.evaluate(echo_model(), texts, labels, by=["丙", "甲", "甲", "甲", None])
    assert {name: each["accuracy"] for name, each in result.by.items()} == {"": 0, "甲": 2 / 3}
    assert [mistake["row"] for mistake in result.mistakes] == [4, 2]


def test_folds_hold_each_row_once_keep_duplicates_together_and_spread_classes():
    groups = np.concatenate([np.arange(100), np.arange(30)])
    classes = (groups >= 90).astype(int)
    splits = list(folds.split(classes, groups, 5, random_state=0))
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(130))
    for training, test in splits:
        assert set(groups[training]).isdisjoint(groups[test])
        assert classes[test].sum() == 2


def test_cross_validation_cannot_learn_random_labels_from_duplicates():
    random = np.random.default_rng(0)
    texts = ["".join(map(chr, random.integers(0x4E00, 0x5E00, 8))) for _ in range(150)]
    labels = random.integers(2, size=150).tolist()
    repeated = texts + [f"{text}。" for text in texts]
    result = baobian.evaluate(CommentClassifier(), repeated, labels * 2, cv=3)
    assert result.accuracy < 0.62
    assert (result.labels, result.seen_in_training) == ([0, 1], 0)


def test_cross_validation_takes_frames_and_a_class_of_one_row():
    texts, labels = comments()
    frame = pd.DataFrame({"评论": texts, "店铺": ["甲", "乙"] * 60}, index=range(500, 620))
    model = CommentClassifier(text="评论", side_columns=["店铺"])
    result = baobian.evaluate(model, frame, ["ad", *labels[1:]], cv=3, by=frame["店铺"])
    assert result.accuracy > 0.75
    assert not hasattr(model, "classes_")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"texts": "很好吃"}, "list"),
        ({"labels": ["positive"]}, "2 rows but 1 labels"),
        ({"labels": [None, ""]}, "No row has both"),
        ({"by": ["甲"]}, "1 groups"),
        ({"cv": 5}, "5 folds from 2"),
        ({"cv": 2}, "two classes"),
        ({"focus": "angry"}, "no class 'angry'"),
        ({"beta": 0}, "Beta"),
        ({"model": CommentClassifier()}, "not trained"),
        ({"model": "shop.baobian"}, "baobian.load"),
    ],
)
def test_bad_input_names_its_cause(model, arguments, message):
    good = {"model": model, "texts": ["很好吃", "太难吃了"], "labels": ["positive", "negative"]}
    with pytest.raises(InputError, match=message):
        baobian.evaluate(**good | arguments)


TRUTH = ["negative", "negative", "positive", "positive", "negative"]
ANSWERS = ["差评", "差评", "差评", "好评", "好评"]


@pytest.mark.parametrize(
    "scores",
    [
        {"scores": [0.9, 0.6, 0.7, 0.8, 0.55]},
        {"scores": ["90%", "60%", "70%", "80%", "55%"]},
        {"scores": [0.9, 0.6, 0.7, 0.2, 0.45]},
        {"scores": [0.1, 0.4, 0.3, 0.8, 0.55]},
        {"scores": [-9, -1, -4, 6, 1], "score_for": "好评"},
    ],
)
def test_another_systems_scores_may_be_confidences_or_those_of_a_class(scores):
    result = evaluate_predictions(ANSWERS, TRUTH, **scores)
    assert (result.accuracy, result.roc_auc) == pytest.approx((0.6, 4 / 6))


def test_another_system_gains_nothing_by_leaving_rows_blank():
    result = evaluate_predictions([*ANSWERS[:4], ""], TRUTH, scores=[0.9, 0.6, 0.7, 0.8, None])
    assert (result.rows, result.accuracy) == (5, 0.6)
    assert "unanswered" in codes(result)


def test_predictions_that_match_no_label_are_refused():
    with pytest.raises(InputError, match="Rename them"):
        evaluate_predictions([0, 0, 0, 1, 1], TRUTH)
    renames = {0: "negative", 1: "positive"}
    assert evaluate_predictions([0, 0, 0, 1, 1], TRUTH, label_map=renames).accuracy == 0.6
