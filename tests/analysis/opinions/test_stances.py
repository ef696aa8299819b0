from types import SimpleNamespace

import numpy as np
import pytest

import baobian
from baobian.analysis.opinions.stances import complaint_probability
from tests.stand_ins import analyze

STANCES = {
    "太难吃了，再也不点了": "complaint",
    "味道不错，分量也足，就是有点贵": "mixed",
    "质量很好，非常满意": "praise",
    "什么时候发货？": "neutral",
}


def test_each_comment_has_one_stance():
    result = analyze([*STANCES, ""])
    assert result.comments["stance"].tolist() == [*STANCES.values(), None]
    assert result.summary.stances == dict.fromkeys(STANCES.values(), 1)
    assert (result.summary.complaints, result.summary.mixed) == (1, 1)


def test_the_four_label_model_gives_them_too_and_needs_no_complaint_label_named():
    model = baobian.load("builtin-stance")
    assert model.predict(list(STANCES)).tolist() == list(STANCES.values())
    assert analyze(["太难吃了，差评", "很好吃"], model).summary.complaints == 1


def test_a_users_model_decides_the_complaints_and_its_neutral_class_shows():
    labels = {"包装很精美，很喜欢": "差评", "非常满意，质量很好": "中评", "太好吃了，推荐": "好评"}
    model = baobian.CommentClassifier("nb").fit(list(labels) * 5, list(labels.values()) * 5)
    stances = analyze(list(labels), model).comments["stance"]
    assert stances.tolist() == ["complaint", "neutral", "praise"]


def test_the_analysts_label_overrules_both_models():
    result = analyze(
        ["垃圾", "非常满意", "什么时候发货？"], labels={0: "好评", 1: "差评", 2: "好评"}
    )
    assert result.comments["stance"].tolist() == ["mixed", "complaint", "praise"]


@pytest.mark.parametrize("is_builtin", [True, False])
def test_the_clause_model_has_a_say_only_beside_the_builtin_model_and_in_what_it_read(is_builtin):
    verdicts = SimpleNamespace(is_builtin=is_builtin, probability=np.array([0.2, 0.2]))
    read, unread = complaint_probability(verdicts, np.array([[1.0, 0, 0, 0], [0, 0, 0, 0]]))
    assert (read > 0.2, unread) == (is_builtin, 0.2)
