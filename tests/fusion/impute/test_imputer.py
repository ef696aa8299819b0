import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.utils.estimator_checks import check_estimator

from baobian import persistence
from baobian.bayes import NaiveBayesClassifier
from baobian.errors import ModelFileError
from baobian.fusion import ImputedTreeClassifier, NaiveBayesImputer
from baobian.trees import C45Classifier
from benchmarks.missing_values import experiment
from tests.shared import shared

nan = np.nan


def letters(*rows):
    """Make a table with a letter for each cell, and "?" for a gap."""
    return pd.DataFrame([[None if cell == "?" else cell for cell in row] for row in rows])


@pytest.mark.parametrize("counts", ["observed", "complete"])
def test_passes_the_checks_of_scikit_learn(counts):
    check_estimator(NaiveBayesImputer(counts=counts), on_skip=None)


def test_fills_what_naive_bayes_would_predict():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.choice(list("abc"), (200, 4))).mask(random.random((200, 4)) < 0.3)
    filled = NaiveBayesImputer().fit_transform(X)
    for column in X:
        rest, gaps = X.drop(columns=column), X[column].isna()
        model = NaiveBayesClassifier().fit(rest[~gaps], X[column][~gaps])
        chosen = model.classes_.searchsorted(filled[column][gaps])
        probabilities = model.predict_proba(rest[gaps])
        assert_allclose(probabilities[np.arange(gaps.sum()), chosen], probabilities.max(axis=1))


def test_rows_with_fewer_gaps_are_filled_first_and_then_teach_the_rest():
    # No complete row holds "n". The two rows with one gap are filled first, and tie it to "y".
    X = letters("n??", "axp", "axp", "axp", "byq", "ny?", "ny?")
    imputer = NaiveBayesImputer(counts="complete")
    assert imputer.fit_transform(X).iloc[0, 1] == "y"
    assert imputer.fit(X).transform(X[:1]).iloc[0, 1] == "y"


def test_only_the_default_learns_from_incomplete_rows_at_the_start():
    X = letters("axp", "axp", "b?p", *["by?"] * 4)
    assert NaiveBayesImputer().fit_transform(X).iloc[2, 1] == "y"
    assert NaiveBayesImputer(counts="complete").fit_transform(X).iloc[2, 1] == "x"


def test_the_label_is_evidence_only_in_fit_transform():
    X, y = letters(*"aaaabbb?"), [0, 0, 0, 0, 1, 1, 1, 1]
    imputer = NaiveBayesImputer()
    assert imputer.fit_transform(X, y).iloc[-1, 0] == "b"
    assert imputer.transform(X).iloc[-1, 0] == "a"
    assert imputer.fit_transform(X, np.linspace(0, 1, 8)).iloc[-1, 0] == "a"  # not classes


def test_a_number_is_filled_with_its_expected_value():
    # The priors are even, and P(a | 0) = 3/4 against P(a | 8) = 1/4.
    X = [["a", 0], ["a", 0], ["b", 8], ["b", 8], ["a", None]]
    assert NaiveBayesImputer().fit_transform(X)[-1].tolist() == ["a", 2]


def test_a_frame_keeps_its_index_types_and_values():
    X = pd.DataFrame(
        {
            "shop": pd.Categorical(["甲", "甲", None], ["乙", "甲"]),
            "items": pd.array([2, None, 3], dtype="Int64"),
            "city": [None, "杭州", "杭州"],
            "empty": nan,
        },
        index=[7, 7, 1],
    )
    before = X.copy()
    filled = NaiveBayesImputer().fit_transform(X)
    assert X.equals(before)
    assert filled.dtypes.equals(X.dtypes)
    assert filled.index.equals(X.index)
    assert filled.isna().sum().tolist() == [0, 0, 0, 3]


def test_one_new_row_keeps_an_unseen_value_and_fills_an_untyped_gap():
    imputer = NaiveBayesImputer().fit(
        pd.DataFrame({"shop": ["甲"], "city": ["杭州"], "fee": [3.0]})
    )
    filled = imputer.transform(pd.DataFrame({"shop": ["新"], "city": [nan], "fee": [None]}))
    assert filled.iloc[0].tolist() == ["新", "杭州", 3.0]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    arrays(float, (14, 3), elements=st.just(nan) | st.floats(-1e6, 1e6)),
    st.sampled_from(["observed", "complete"]),
)
def test_known_cells_stay_and_fills_lie_among_them(X, counts):
    imputer = NaiveBayesImputer(counts=counts)
    for before, after in zip(X.T, imputer.fit_transform(X).T, strict=True):
        known = ~np.isnan(before)
        assert_array_equal(after[known], before[known])
        if known.any():
            assert np.all(
                (after >= before[known].min() - 1e-6) & (after <= before[known].max() + 1e-6)
            )
    assert_array_equal(imputer.transform(X[-1:]), imputer.transform(X)[-1:])


def test_thousands_of_values_fit_in_bounded_memory():
    shops = np.concatenate([np.arange(9000), np.zeros(50, int)]).astype(str)
    X = pd.DataFrame({"shop": shops, "owner": shops, "phone": shops})
    imputer = NaiveBayesImputer().fit(X)
    assert imputer.counts_.pairs.nbytes < 53e6
    assert imputer.transform(X[:1].assign(shop=None))["shop"].tolist() == ["0"]


def test_a_wide_sparse_matrix_is_filled_and_stays_sparse():
    X = sparse.lil_matrix((3, 400))
    X[:, 399] = [[4], [4], [nan]]
    filled = NaiveBayesImputer().fit_transform(X)
    assert (filled.nnz, filled[2, 399]) == (3, 4)


def test_counts_that_do_not_fit_are_refused_on_loading(tmp_path):
    imputer = NaiveBayesImputer().fit(letters("ax", "by"))
    imputer.counts_.pairs = imputer.counts_.pairs[:1]
    persistence.save(imputer, tmp_path / "model")
    with pytest.raises(ModelFileError, match="counts"):
        persistence.load(tmp_path / "model")


GAPPY, LABELS = letters(*["ax"] * 5, *["by"] * 4, "?y", "?y"), [0] * 5 + [1] * 6


@pytest.mark.parametrize(
    ("fill", "seen"),
    [
        ("bayes", letters(*["ax"] * 5, *["by"] * 6)),
        ("most_common", letters(*["ax"] * 5, *["by"] * 4, "ay", "ay")),
        ("fractional", GAPPY),
        ("drop", GAPPY[:9]),
    ],
)
def test_each_fill_gives_the_tree_its_own_table(fill, seen):
    model = ImputedTreeClassifier(fill=fill).fit(GAPPY, LABELS)
    assert model.rules() == C45Classifier().fit(seen, LABELS[: len(seen)]).rules()


def test_the_vote_is_the_mean_of_tree_and_bayes():
    tree, bayes, both = (
        model.fit(GAPPY, LABELS).predict_proba(GAPPY)
        for model in (
            ImputedTreeClassifier(vote=False),
            NaiveBayesClassifier(),
            ImputedTreeClassifier(),
        )
    )
    assert_allclose(both, (tree + bayes) / 2)


def test_dropping_every_row_leaves_the_class_shares():
    X = letters("a?", "a?", "a?", "?y")
    model = ImputedTreeClassifier(fill="drop", vote=False).fit(X, [0, 0, 0, 1])
    assert_allclose(model.predict_proba(X), [[0.75, 0.25]] * 4)


def test_bayes_filling_beats_the_other_handlings():
    results = experiment(shared("reference").parent, percents=[40], seeds=1)
    accuracy = results.groupby("handling")["accuracy"].mean()
    assert accuracy["bayes"] >= max(accuracy["fractional"] + 2.5, accuracy["most_common"] + 1)
