"""What sets ID3, C5.0, CART and NBTree apart from C4.5."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier

from baobian._estimators.estimator import Dataset
from baobian.bayes import NaiveBayesClassifier
from baobian.trees import C50Classifier, CARTClassifier, ID3Classifier, NBTreeClassifier
from baobian.trees.nbtree import _LeaveOneOut
from baobian.trees.sample import Cases
from benchmarks.reference import load_table, reference_accuracy, ten_fold_accuracy
from tests.shared import shared
from tests.trees.tables import for_seeds, random_table


@pytest.mark.parametrize("name", ["weather.nominal", "contact-lenses"])
def test_id3_is_as_accurate_as_wekas(name):
    data = shared("reference").parent
    expected = reference_accuracy(data).loc[name, "Id3"]
    accuracy = ten_fold_accuracy(ID3Classifier(), load_table(data, name))
    assert accuracy == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("kind", [C50Classifier, CARTClassifier])
@pytest.mark.parametrize("n_shops", [6, 200])
def test_alike_values_share_a_branch(kind, n_shops):
    shops = np.arange(20 * n_shops) % n_shops
    X, y = pd.DataFrame({"shop": pd.Categorical(shops)}), shops % 3 == 0
    model = kind().fit(X, y)
    assert (model.n_leaves_, model.score(X, y)) == (2, 1)


def test_boosting_follows_a_slanting_boundary_better_than_one_tree():
    X = np.random.default_rng(0).normal(size=(1500, 5))
    y = X.sum(axis=1) > 0
    single, boosted = (
        C50Classifier(trials=trials).fit(X[:400], y[:400]).score(X[400:], y[400:])
        for trials in (1, 10)
    )
    assert boosted > single + 0.04


def test_a_rule_set_drops_the_conditions_that_only_the_tree_needed():
    X = np.random.default_rng(0).integers(0, 2, (600, 4))
    y = (X[:, 0] & X[:, 1]) | (X[:, 2] & X[:, 3])
    model = C50Classifier(rule_set=True).fit(X, y)
    found = {frozenset(rule.conditions) for rule in model.rules(list("abcd")) if rule.label}
    assert found == {frozenset({"a > 0", "b > 0"}), frozenset({"c > 0", "d > 0"})}
    assert model.score(X, y) == 1


def test_winnowing_sets_noise_aside():
    X = np.random.default_rng(0).normal(size=(400, 10))
    model = C50Classifier(winnow=True).fit(X, (X[:, 0] > 0) & (X[:, 1] > 0))
    assert model.winnowed_.tolist() == list(range(2, 10))


@pytest.mark.parametrize("rule_set", [False, True])
def test_costs_move_the_decision_but_not_the_probabilities(rule_set):
    X = np.repeat([[0], [1]], 500, axis=0)
    y = np.repeat(["bad", "good", "bad", "good"], [150, 350, 10, 490])
    assert C50Classifier(rule_set=rule_set).fit(X, y).predict([[0]]) == "good"
    wary = C50Classifier(rule_set=rule_set, costs=[[0, 5], [1, 0]]).fit(X, y)
    assert wary.predict([[0], [1]]).tolist() == ["bad", "good"]
    assert wary.predict_proba([[0]])[0] == pytest.approx([0.3, 0.7], abs=0.005)
    assert wary.rules()[wary.match_rules([[0]])[0]].label == "bad"


@for_seeds(10)
def test_unpruned_cart_is_scikit_learns_tree_gaps_included(seed):
    X, y = random_table(seed)
    X = X[["a", "b", "c"]]
    ours = CARTClassifier(prune=False).fit(X, y)
    theirs = DecisionTreeClassifier(min_weight_fraction_leaf=1.999 / len(y), random_state=0)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.fit(X, y).predict_proba(X))


def test_cart_prunes_what_it_grew_on_noise():
    random = np.random.default_rng(0)
    X = random.normal(size=(600, 4))
    y = (X[:, 0] > 0) ^ (random.random(600) < 0.15)
    assert CARTClassifier(prune=False).fit(X, y).n_leaves_ > 30
    assert CARTClassifier().fit(X, y).n_leaves_ <= 4


def test_cart_parts_numbers_of_any_scale_and_takes_a_sparse_gap_for_zero():
    X, y = np.repeat([[0], [np.nan], [9e-7]], 10, axis=0), np.repeat([0, 0, 1], 10)
    assert CARTClassifier().fit(sparse.csr_array(X), y).score(X, y) == 1


def test_nbtree_splits_on_the_column_that_reverses_the_others():
    random = np.random.default_rng(0)
    y, sarcastic = random.integers(0, 2, (2, 600))
    praise = (y ^ sarcastic)[:, None] ^ (random.random((600, 5)) < 0.2)
    X = np.column_stack([sarcastic, praise]).astype(str)
    model = NBTreeClassifier().fit(X, y)
    assert model.premises()[0][0].column == 0
    assert model.score(X, y) > 0.9 > 0.6 > NaiveBayesClassifier().fit(X, y).score(X, y)


def test_an_nbtree_too_small_to_split_is_naive_bayes():
    X, y = random_table(1)
    X, y = X[:29], y[:29]
    expected = NaiveBayesClassifier(discretise=True).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(NBTreeClassifier().fit(X, y).predict_proba(X), expected)


def test_leaving_one_out_in_one_pass_equals_training_without_each_row():
    X, y = random_table(1)
    data = Dataset.of(X[["d", "e"]], y)
    rows = np.arange(len(y))
    errors = 0
    for row in rows:
        model = NaiveBayesClassifier().fit_coded(data.take(rows[rows != row]))
        errors += model.predict_proba_coded(data.cells[[row]]).round(9).argmax() != y[row]
    assert _LeaveOneOut(data, alpha=1.0).errors(Cases(rows, data.weights)) == errors


@for_seeds(10)
def test_folds_hold_every_row_out_once_and_share_each_class_evenly(seed):
    data = Dataset.of(*random_table(seed))
    held_out = data.held_out_weights(5)
    np.testing.assert_allclose(held_out.sum(axis=0), data.weights)
    assert np.ptp(held_out @ np.eye(data.n_classes)[data.classes], axis=0).max() <= 1
