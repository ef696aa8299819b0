"""Cases worked by hand, and data made to have the structure that each model should find."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics import mutual_info_score

from baobian import bayes
from baobian._estimators.columns import Schema
from baobian._estimators.estimator import Dataset
from baobian.bayes.information import Information
from baobian.errors import InputError


class Coins:
    def __init__(self, rows=3000):
        self.random, self.rows = np.random.default_rng(0), rows

    def toss(self):
        return self.random.random(self.rows) < 0.5

    def copy(self, source, noise):
        return source ^ (self.random.random(self.rows) < noise)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(arrays(float, (12, 3), elements=st.sampled_from([0, 1, 2, np.nan])), st.booleans())
def test_mutual_information_agrees_with_scikit_learn(cells, given_class):
    classes = np.arange(12) % 2
    schema = Schema(3, {column: list("abc") for column in range(3)})
    information = Information(Dataset(cells, classes, np.ones(12), schema, np.arange(2)))
    expected = np.zeros((3, 3))
    for a, b, group in np.ndindex(3, 3, 2):
        rows = ~np.isnan(cells[:, a] + cells[:, b]) & (classes * given_class == group)
        if rows.any():
            expected[a, b] += rows.mean() * mutual_info_score(cells[rows, a], cells[rows, b])
    assert_allclose(information.between_columns(given_class), expected, atol=1e-9)


def test_selective_worked_by_hand():
    # `a` and its copy tell 0.38 nats about the class, `b` 0.10. Once `a` is in, the copy repeats
    # 0.66 and `b` 0.06. Then P(yes, a, b) = 1/2 * 4/6 * 2/6 and P(no, a, b) = 1/2 * 1/6 * 1/6.
    a, b = list("11100000"), list("00010000")
    X = pd.DataFrame({"a": a, "copy": a, "b": b})
    model = bayes.SelectiveBayesClassifier(n_columns=2).fit(X, ["yes"] * 4 + ["no"] * 4)
    assert model.columns_.tolist() == [0, 2]
    assert_allclose(model.predict_proba(X[:1].assign(b="1")), [[1 / 9, 8 / 9]])


def test_selective_skips_copies_that_would_outvote_the_rest():
    coins = Coins()
    y = coins.toss()
    a, b, c = (coins.copy(y, noise) for noise in (0.15, 0.2, 0.2))
    X = np.column_stack([a, a, a, b, coins.toss(), c])
    assert sorted(bayes.SelectiveBayesClassifier().fit(X, y).columns_) == [0, 3, 5]


def test_decorrelated_counts_a_copy_once():
    X, y = [["a", "A"], ["a", "A"], ["b", "B"], ["b", "B"]], [0, 0, 1, 1]
    assert_allclose(bayes.NaiveBayesClassifier().fit(X, y).predict_proba(X[:1]), [[0.9, 0.1]])
    model = bayes.DecorrelatedBayesClassifier().fit(X, y)
    assert_allclose(model.predict_proba(X[:1]), [[0.75, 0.25]])


def test_decorrelated_removes_the_implied_and_the_nearly_equal():
    coins = Coins()
    y = coins.toss()
    province, other = coins.copy(y, 0.2), coins.copy(y, 0.3)
    city = np.char.add(province.astype(str), coins.toss().astype(str))
    X = pd.DataFrame({"province": province, "city": city, "a": other, "b": coins.copy(other, 0.03)})
    assert bayes.DecorrelatedBayesClassifier().fit(X, y).columns_.tolist() == [1, 2]
    assert bayes.DecorrelatedBayesClassifier(threshold=1).fit(X, y).columns_.tolist() == [1, 2, 3]


def test_boosting_worked_by_hand():
    # The first member is wrong on 2 rows of 8, so its odds are 3. Those rows then weigh half of
    # all, the column tells nothing, and boosting ends.
    X, y = [["a"]] * 4 + [["b"]] * 4, [0, 0, 0, 1, 1, 1, 1, 0]
    assert_allclose(bayes.BoostedBayesClassifier().fit(X, y).votes_, [np.log(3)])


def test_boosting_overcomes_repeated_evidence():
    coins = Coins()
    a, b, c = coins.toss(), coins.toss(), coins.toss()
    X, y = np.column_stack([a, a, a, b, c]), a.astype(int) + b + c >= 2
    assert bayes.NaiveBayesClassifier(discretise=True).fit(X, y).score(X, y) < 0.8
    model = bayes.BoostedBayesClassifier().fit(X, y)
    assert model.score(X, y) == 1
    assert ((model.contributions(X, towards=1)[:, 3] > 0) == b).all()


@pytest.mark.parametrize("kind", [bayes.TANClassifier, bayes.KDBClassifier, bayes.BANClassifier])
def test_networks_worked_by_hand(kind):
    # The second column equals the first in class 0, and differs in class 1. Alone, each is even.
    # So P(x1 = a | class, x0 = a) is (5 + 2 * 1/2) / (5 + 2) against (0 + 2 * 1/2) / (5 + 2).
    X, y = [["a", "a"], ["b", "b"], ["a", "b"], ["b", "a"]] * 5, [0, 0, 1, 1] * 5
    probabilities = (
        kind(smoothing=2).fit(X, y).predict_proba([["a", "a"], [None, "a"], ["a", None]])
    )
    assert_allclose(probabilities, [[6 / 7, 1 / 7], [0.5, 0.5], [0.5, 0.5]])


def chain():
    coins = Coins()
    y = coins.toss()
    a = coins.copy(y, 0.1)
    b = coins.copy(a, 0.1)
    return pd.DataFrame({"c": coins.copy(b, 0.1), "a": a, "b": b, "noise": coins.toss()}), y


def test_tan_finds_a_chain():
    X, y = chain()
    model = bayes.TANClassifier().fit(X[["c", "a", "b"]], y)
    assert model.structure() == "c <- class, b\na <- class\nb <- class, a"


def test_ban_adds_only_the_arcs_that_are_there():
    structure = bayes.BANClassifier().fit(*chain()).structure()
    assert structure == "c <- class, b\na <- class\nb <- class, a\nnoise <- class"


def test_the_general_network_joins_the_class_only_to_its_true_child():
    X, y = chain()
    model = bayes.BayesNetClassifier().fit(X, y)
    assert model.structure() == "c <- b\na <- class\nb <- a\nnoise <- nothing"
    share = (np.sum(y & X["a"]) + 5) / (np.sum(X["a"]) + 10)
    assert_allclose(model.predict_proba(X[X["a"]])[:, 1], share, atol=0.002)


def test_kdb_needs_two_parents_for_a_column_that_has_two():
    coins = Coins()
    y = coins.toss()
    a, b = coins.copy(y, 0.3), coins.copy(y, 0.35)
    X = np.column_stack([a, b, a ^ b ^ y])
    one, two = (bayes.KDBClassifier(k=k).fit(X, y).score(X, y) for k in (1, 2))
    assert one < 0.9 < 1 == two


def test_columns_of_thousands_of_values_are_not_joined():
    shops = np.arange(3000).astype(str)
    model = bayes.TANClassifier().fit(np.column_stack([shops, shops]), np.arange(3000) % 2)
    assert model.structure() == "x0 <- class\nx1 <- class"


def test_too_many_columns_to_pair_are_refused():
    with pytest.raises(InputError, match="up to 2,000"):
        bayes.TANClassifier().fit(sparse.eye_array(2, 2001), [0, 1])
