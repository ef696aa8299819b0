"""What holds for all the algorithms, through the class that users meet."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import baobian
from baobian.classifier.catalog import ALGORITHMS
from tests.classifier.bag_of_words.made_up import LABELS, TEXTS, orders, trained, trained_on_orders

pytestmark = pytest.mark.parametrize("algorithm", ALGORITHMS)


def test_ten_rows_are_enough(algorithm):
    model = trained(algorithm)
    assert model.predict(["汉堡好吃", "汉堡难吃"]).tolist() == ["好评", "差评"]
    assert model.classify(["", "hello"]).status.tolist() == ["empty", "unknown"]


def test_the_strongest_phrase_is_the_verdict_as_it_was_typed(algorithm):
    texts = ["<b>這個</b>餃子，難吃！", "<b>這個</b>餃子，好吃！"]
    found = []
    for text, explanation in zip(texts, trained(algorithm).explain(texts), strict=True):
        assert all(text[p.start : p.end] == p.text for p in explanation.phrases)
        found += explanation.phrases[:1]
    # A tree needs only one of the two verdicts: the other is told by its absence.
    assert found
    assert all(phrase.weight > 0 and set(phrase.text) & set("難好") for phrase in found)


def test_a_class_may_have_one_row(algorithm):
    model = baobian.CommentClassifier(algorithm).fit([*TEXTS, "发票在哪"], [*LABELS, "咨询"])
    probabilities = model.predict_proba([*TEXTS, "发票在哪"])
    assert probabilities.shape == (11, 3)
    assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-5)
    assert model.predict(TEXTS).tolist() == LABELS


def test_side_columns_decide_when_the_text_says_nothing(algorithm):
    frame, labels = orders()
    model = trained_on_orders(algorithm)
    assert model.predict(frame[2:-2]).tolist() == labels[2:-2]
    strange = frame.assign(店铺="丙", 差价=None)
    assert np.isfinite(model.predict_proba(strange)).all()
    assert [found.predicted for found in model.explain(frame[:3])] == list(model.predict(frame[:3]))


@pytest.mark.parametrize("with_side", [False, True])
def test_a_saved_or_pickled_model_is_the_same_model(algorithm, with_side, tmp_path):
    model = trained_on_orders(algorithm) if with_side else trained(algorithm)
    X = orders()[0][:3] if with_side else TEXTS[4:6]
    expected = model.explain(X)
    model.save(tmp_path / "model.baobian")
    for copy in baobian.load(tmp_path / "model.baobian"), pickle.loads(pickle.dumps(model)):
        assert_array_equal(copy.predict_proba(X), model.predict_proba(X))
        assert copy.explain(X) == expected
        assert copy.rules(X, "zh") == model.rules(X, "zh")
