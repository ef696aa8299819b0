import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import ComplementNB, GaussianNB, MultinomialNB

from baobian import bayes, linear
from baobian._estimators.estimator import Dataset
from baobian.bayes.discretiser import Discretiser, find_cuts
from baobian.errors import InputError
from benchmarks.reference import LARGE_TABLES, load_table, reference_accuracy
from tests.shared import shared


def counts(rows=300, classes=3):
    random = np.random.default_rng(0)
    y = random.integers(classes, size=rows)
    return random.poisson(random.random((classes, 12))[y]), y


@pytest.mark.parametrize(
    "name", ["weather.nominal", "contact-lenses", "vote", "breast-cancer", "soybean"]
)
def test_gives_the_probabilities_of_weka(name):
    X, y, _ = load_table(shared("reference").parent, name)
    expected = pd.read_csv(shared(f"reference/nb/{name}.proba.csv"))
    assert_allclose(bayes.NaiveBayesClassifier().fit(X, y).predict_proba(X), expected, atol=1e-12)


@pytest.fixture(scope="module")
def folds():
    """Each table's folds, discretised once for all models: training rows, test cells, classes."""
    tables = []
    for name in LARGE_TABLES:
        table = load_table(shared("reference").parent, name)
        data = Dataset.of(table.X, table.y)
        tables.append([])
        for train, test in table.splits():
            cut = Discretiser.of(data.take(train)).apply(data)
            tables[-1].append((cut.take(train), cut.cells[test], cut.classes[test]))
    return tables


@pytest.mark.parametrize(
    ("model", "counterpart"),
    [
        (bayes.BoostedBayesClassifier(), "AdaBoost-NB"),
        (bayes.TANClassifier(), "TAN"),
        (bayes.BANClassifier(), "K2-P3"),
    ],
)
def test_is_within_a_point_of_its_counterpart(folds, model, counterpart):
    def right(training, cells, classes):
        return model.fit_coded(training).predict_proba_coded(cells).argmax(axis=1) == classes

    scores = [100 * np.concatenate([right(*fold) for fold in table]).mean() for table in folds]
    reference = reference_accuracy(shared("reference").parent).loc[list(LARGE_TABLES), counterpart]
    assert np.mean(scores) >= reference.mean() - 1


def test_numeric_columns_are_normal_within_each_class():
    _, y = counts()
    X = np.random.default_rng(1).normal(y[:, None], [1, 2], size=(len(y), 2))
    peer = GaussianNB(priors=(np.bincount(y) + 1) / (len(y) + 3), var_smoothing=0).fit(X, y)
    assert_allclose(bayes.NaiveBayesClassifier().fit(X, y).predict_proba(X), peer.predict_proba(X))


def test_a_row_of_gaps_falls_back_to_the_smoothed_prior():
    model = bayes.NaiveBayesClassifier().fit([["a", 1], ["a", 2], ["b", 9]], [0, 0, 1])
    assert_allclose(model.predict_proba([[None, None]]), [[3 / 5, 2 / 5]])


def test_multinomial_smooths_the_prior_too():
    X, y = counts()
    peer = MultinomialNB(class_prior=(np.bincount(y) + 1) / (len(y) + 3)).fit(X, y)
    model = bayes.MultinomialBayesClassifier().fit(X, y)
    assert_allclose(model.predict_proba(X), peer.predict_proba(X))


def test_multinomial_learns_the_same_from_summed_counts():
    X, y = counts()
    totals = [X[y == label].sum(axis=0) for label in range(3)]
    summed = bayes.MultinomialBayesClassifier().fit_counts(totals, np.bincount(y), [0, 1, 2])
    assert_allclose(summed.predict_proba(X), summed.fit(X, y).predict_proba(X))
    with pytest.raises(InputError, match="2 classes"):
        summed.fit_counts(totals, np.bincount(y), [0, 1])


def test_complement_weights_are_those_of_scikit_learn_up_to_calibration():
    X, y = counts()
    model = bayes.ComplementBayesClassifier(weigh_terms=False).fit(X, y)
    expected = ComplementNB(norm=True).fit(X, y).feature_log_prob_
    assert_allclose(model.coef_ / model.coef_[0].sum(), expected)


def test_complement_worked_by_hand():
    # Both terms have the same idf, so the rows become (1, 0) and (0, 1). Each complement then has
    # shares of 1/3 and 2/3, whose negative logs are divided by their sum.
    model = bayes.ComplementBayesClassifier().fit([[5, 0], [0, 1]], ["a", "b"])
    assert_allclose(model.coef_, np.log([[3, 1.5], [1.5, 3]]) / np.log(4.5))


def test_complement_finds_a_rare_class_that_multinomial_neglects():
    random = np.random.default_rng(0)
    y = np.tile(np.repeat([0, 1], [950, 50]), 2)
    X = random.poisson(np.repeat([[0.12, 0.06], [0.06, 0.12]], 30, axis=1)[y])
    found = [
        model.fit(X[:1000], y[:1000]).predict(X[-50:]).mean()
        for model in (bayes.ComplementBayesClassifier(), bayes.MultinomialBayesClassifier())
    ]
    assert found[0] > 0.5 > 0.2 > found[1]


@pytest.mark.parametrize("model", [linear.SVMClassifier(C=0.001), linear.LogisticClassifier()])
def test_confidence_matches_accuracy(model):
    X, y = counts(rows=6000)
    probabilities = model.fit(X[:3000], y[:3000]).predict_proba(X[3000:])
    assert probabilities.max(axis=1).mean() == pytest.approx(
        model.score(X[3000:], y[3000:]), abs=0.03
    )


def test_a_linear_model_does_not_depend_on_the_unit_of_a_column():
    X, y = counts()
    plain, scaled = (
        linear.LogisticClassifier().fit(cells, y).predict_proba(cells)
        for cells in (X + 1, X * 1000 + 20_000)
    )
    assert_allclose(plain, scaled, atol=1e-6)


def test_term_weights_are_taken_as_they_are_even_for_a_term_in_every_row():
    X, y = counts()
    X[:, 0] = 1
    weights = TfidfTransformer().fit_transform(X)
    peer = LogisticRegression(solver="newton-cg").fit(weights, y)
    assert_allclose(linear.LogisticClassifier().fit(weights, y).coef_, peer.coef_, atol=1e-6)


def test_numbers_are_cut_only_where_the_class_changes():
    numbers, weights = np.arange(90.0), np.ones(90)
    assert find_cuts(numbers, np.repeat([0, 1, 2], 30), weights).tolist() == [29.5, 59.5]
    assert find_cuts(numbers, np.arange(90) % 2, weights).tolist() == []
