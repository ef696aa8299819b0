"""What every tree classifier promises."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from baobian import persistence
from baobian._estimators.estimator import Dataset
from baobian.errors import InputError, ModelFileError
from baobian.trees import (
    C45Classifier,
    C50Classifier,
    CARTClassifier,
    ID3Classifier,
    NBTreeClassifier,
)
from tests.trees.tables import for_seeds, random_table

SINGLE = [C45Classifier(), ID3Classifier(), C50Classifier(), CARTClassifier()]
MODELS = [*SINGLE, NBTreeClassifier(), C50Classifier(trials=2, rule_set=True, winnow=True)]
every_model = pytest.mark.parametrize("model", MODELS, ids=repr)


@parametrize_with_checks(MODELS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@every_model
@for_seeds(4)
def test_sparse_cells_give_the_same_model_as_dense(model, seed):
    # CART alone takes a gap in a sparse matrix for a zero.
    data = Dataset.of(*random_table(seed, gaps=0 if isinstance(model, CARTClassifier) else 0.1))
    stored = replace(data, cells=sparse.csr_array(data.cells))
    np.testing.assert_allclose(
        clone(model).fit_coded(stored).predict_proba_coded(stored.cells),
        clone(model).fit_coded(data).predict_proba_coded(data.cells),
    )


@pytest.mark.parametrize("model", SINGLE, ids=repr)
@for_seeds(4)
def test_a_weight_counts_as_that_many_rows(model, seed):
    X, y = random_table(seed)
    weights = np.random.default_rng(seed).integers(0, 4, len(y))
    rows = np.repeat(np.arange(len(y)), weights)
    y = pd.Categorical(y)
    np.testing.assert_allclose(
        clone(model).fit(X, y, weights).predict_proba(X),
        clone(model).fit(X.iloc[rows], y[rows]).predict_proba(X),
        atol=1e-9,
    )


@every_model
@for_seeds(4)
def test_the_rule_that_fires_fits_the_row_and_gives_its_label(model, seed):
    X, y = random_table(seed)
    model = clone(model).fit(X, y)
    rules, premises, matches = model.rules(), model.premises(), model.match_rules(X)
    assert (matches >= 0).any()
    for cells, number, label in zip(model.encode(X), matches, model.predict(X), strict=True):
        if number >= 0:
            assert rules[number].label == label
            assert all(part.holds(cells[part.column], 1e-6) for part in premises[number])


@pytest.mark.parametrize("model", SINGLE, ids=repr)
def test_support_and_accuracy_are_those_of_the_training_rows(model):
    X, y = random_table(1, gaps=0)
    model = clone(model).fit(X, y)
    matches = model.match_rules(X)
    for number, rule in enumerate(model.rules()):
        assert rule.support == np.sum(matches == number)
        assert rule.accuracy == pytest.approx(np.mean(y[matches == number] == rule.label))


@every_model
def test_adaboost_boosts_whole_trees(model):
    X, y = random_table(1, gaps=0)
    X = Dataset.of(X, y).cells
    first = AdaBoostClassifier(model, n_estimators=2, random_state=0).fit(X, y).estimators_[0]
    assert first.n_leaves_ == clone(first).fit(X, y).n_leaves_
    assert first.score(X, y) > np.bincount(y).max() / len(y) + 0.1


@every_model
def test_importances_are_shares_of_the_columns_tested(model):
    X = pd.DataFrame({"still": 0, "x": [0, 0, 1, 1] * 20, "y": list("abbbabab") * 10})
    y = (X["x"] == 1) ^ (X["y"] == "a")
    shares = clone(model).fit(X, y).feature_importances_
    assert shares[0] == 0 and shares.min() >= 0 and shares.sum() == pytest.approx(1)
    assert not clone(model).fit(X[["still"]], y).feature_importances_.any()
    assert not hasattr(model, "feature_importances_")


@pytest.mark.parametrize(
    ("model", "criterion"), [(ID3Classifier(), "entropy"), (CARTClassifier(1, prune=False), "gini")]
)
def test_importances_are_those_of_scikit_learn(model, criterion):
    X = np.random.default_rng(0).integers(0, 2, (200, 3))
    y = X[:, 0] & (X[:, 1] | X[:, 2])
    theirs = DecisionTreeClassifier(criterion=criterion).fit(X, y).feature_importances_
    np.testing.assert_allclose(clone(model).fit(X, y).feature_importances_, theirs)


@every_model
def test_a_saved_model_predicts_and_reads_the_same(model, tmp_path):
    X, y = random_table(1)
    model = clone(model).fit(X, y)
    persistence.save(model, tmp_path / "tree.baobian")
    loaded = persistence.load(tmp_path / "tree.baobian")
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert loaded.rules() == model.rules()


@every_model
def test_empty_columns_and_unused_classes_are_harmless(model):
    X = pd.DataFrame({"gaps": np.nan, "blank": None, "zeros": 0.0, "x": np.arange(60.0)})
    y = pd.Categorical.from_codes(np.repeat([0, 2], 30), ["bad", "unused", "good"])
    assert clone(model).fit(X, y).score(X, y) > 0.95
    assert clone(model).fit(X.iloc[:, :3], y).n_nodes_ == 1


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[("column", 5), ("column", -1), ("first_child", 0), ("n_children", 99)],
        *[("gap_branch", 9), ("n_values", 10**6), ("first_value", -1)],
    ],
)
def test_a_file_whose_nodes_point_astray_is_refused(field, value, tmp_path):
    tree = C45Classifier().fit(*random_table(1)).tree_
    tree.nodes[field][0] = value
    persistence.save(tree, tmp_path / "tree.baobian")
    with pytest.raises(ModelFileError, match="do not fit together"):
        persistence.load(tmp_path / "tree.baobian")


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (C45Classifier, "confidence_factor", 0.6),
        (C45Classifier, "max_leaves", 0),
        (C45Classifier, "prune", "no"),
        (ID3Classifier, "min_leaf_weight", 0),
        (C50Classifier, "trials", 2.5),
        (C50Classifier, "costs", [[0, 1], [1, 0]]),
        (C50Classifier, "costs", "high"),
        (CARTClassifier, "min_leaf_weight", -1),
        (NBTreeClassifier, "alpha", 0),
    ],
)
def test_a_bad_setting_is_named(kind, name, value):
    with pytest.raises(InputError, match=name):
        kind(**{name: value}).fit(*random_table(1))
