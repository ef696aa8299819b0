import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from baobian._estimators.columns import Schema
from baobian._estimators.estimator import Dataset
from baobian.trees import C45Classifier
from baobian.trees.growing import grow
from baobian.trees.pruning import Confidence, Pruner, _last_heaviest, expected_errors
from baobian.trees.sample import Training
from baobian.trees.splits import GainChooser, GainRatioChooser
from benchmarks.reference import TABLES, load_table
from tests.shared import shared
from tests.trees.tables import for_seeds, random_table

VARIANTS = {"pruned": {}, "unpruned": {"prune": False}, "no-raising": {"subtree_raising": False}}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("name", TABLES)
def test_gives_the_size_and_probabilities_of_j48(name, variant):
    folder = shared("reference/j48")
    X, y, _ = load_table(folder.parent.parent, name)
    model = C45Classifier(**VARIANTS[variant]).fit(X, y)

    sizes = pd.read_csv(folder / "summary.csv", index_col=["table", "variant"]).loc[name, variant]
    stem = name if variant == "pruned" else f"{name}.{variant}"
    assert (model.n_nodes_, model.n_leaves_) == (sizes["size"], sizes["leaves"])
    expected = pd.read_csv(folder / f"{stem}.proba.csv")
    np.testing.assert_allclose(model.predict_proba(X), expected, rtol=0, atol=1e-12)
    _title, printed = (folder / f"{stem}.txt").read_text("utf-8").split("-\n", 1)
    # J48 takes 0.833335 and 0.833336 for one number, and may print either.
    assert model.to_text().strip().replace("0.833336", "0.833335") == printed.strip()


def plain_gain(values, y, weights, is_nominal):
    """The best information gain on one column, straight from its definition."""
    known = ~np.isnan(values)

    def entropy(rows):
        counts = np.bincount(y[rows], weights[rows])
        return counts.sum() * stats.entropy(counts, base=2)

    levels = np.unique(values[known])
    tests = [[values <= level, values > level] for level in levels[:-1]]
    if is_nominal:
        tests = [[values == level for level in levels]]
    gains = [entropy(known) - sum(map(entropy, branches)) for branches in tests]
    return max(gains, default=0) / weights.sum()


@for_seeds(8)
def test_compiled_gains_equal_plain_ones(seed):
    X, y = random_table(seed)
    data = Dataset.of(X, y, np.random.default_rng(seed).uniform(1, 3, len(y)))
    training = Training(data)
    chooser = GainChooser(training, training.root(data.weights), min_leaf_weight=1)
    expected = [
        plain_gain(data.cells[:, column], data.classes, data.weights, data.schema.sizes[column])
        for column in chooser.root.sorted.columns
    ]
    assert np.nan_to_num(chooser.score(chooser.root).gains) == pytest.approx(expected, abs=2e-6)


@for_seeds(40)
def test_sending_only_the_other_branches_prunes_as_sending_every_row_does(seed):
    data = Dataset.of(*random_table(seed, gaps=0))
    training = Training(data)
    root = training.root(data.weights)
    grown = grow(GainChooser(training, root, min_leaf_weight=1))
    quick = Pruner(training, 0.25, subtree_raising=True).prune(grown, root.cases)
    training.has_gaps = True
    thorough = Pruner(training, 0.25, subtree_raising=True).prune(grown, root.cases)
    assert quick.paths() == thorough.paths()
    np.testing.assert_array_equal(quick.class_counts, thorough.class_counts)


def test_a_pure_leaf_expects_the_errors_in_quinlans_worked_example():
    # C4.5: Programs for Machine Learning, chapter 4: U(0, 6), U(0, 9) and U(0, 1).
    rates = [expected_errors(np.array([n, 0.0]), Confidence.of(0.25)) / n for n in (6, 9, 1)]
    assert rates == pytest.approx([0.206, 0.143, 0.750], abs=5e-4)


def test_the_last_of_equally_heavy_branches_is_the_one_raised():
    assert _last_heaviest(np.array([[3.0, 2], [1, 4], [1, 1]])) == 1


def test_a_column_of_many_values_does_not_raise_the_average_gain():
    y = np.repeat([0, 1], 20)
    X = pd.DataFrame({"order": (np.arange(40) // 2).astype(str), "late": y.astype(str)})
    X.loc[[0, 1, 20, 21], "late"] = ["1", "1", "0", "0"]
    assert C45Classifier(prune=False).fit(X, y).premises()[0][0].column == 1


def test_columns_of_many_values_are_averaged_when_there_are_no_others():
    X = pd.DataFrame({"order": (np.arange(40) // 2).astype(str)})
    assert C45Classifier(prune=False).fit(X, np.repeat([0, 1], 20)).n_leaves_ == 20


def test_values_closer_than_the_tolerance_are_never_parted():
    X, y = np.arange(20.0)[:, None], np.repeat([0, 1], 10)
    assert C45Classifier().fit(X * 1e-7, y).n_nodes_ == 1


@pytest.mark.parametrize("low", [1e16, 1.7e308, -1.7e308])
def test_neighbouring_huge_numbers_are_parted(low):
    X, y = np.repeat([[low], [np.nextafter(low, np.inf)]], 5, axis=0), np.repeat([0, 1], 5)
    with np.errstate(over="ignore"):
        assert C45Classifier().fit(X, y).score(X, y) == 1


def test_an_unseen_value_goes_down_every_branch():
    model = C45Classifier().fit([["快"]] * 6 + [["慢"]] * 2, [0] * 6 + [1] * 2)
    assert model.predict_proba([["还行"]]).tolist() == [[0.75, 0.25]]
    assert model.match_rules([["还行"], ["慢"]]).tolist() == [-1, 1]


def test_a_sparse_matrix_too_large_to_densify_is_learned():
    rows = np.arange(100_000)
    X = sparse.csr_array((np.ones(len(rows)), (rows, rows % 2 * 999_999)))  # 800 GB if dense
    assert C45Classifier().fit(X, rows % 2).score(X, rows % 2) == 1


def test_a_tree_deeper_than_the_recursion_limit_is_pruned_and_read():
    n_words = sys.getrecursionlimit() + 50
    words = sparse.kron(sparse.eye_array(n_words), np.ones((3, 1)))
    X = sparse.vstack([words, sparse.csr_array((6000, n_words))], format="csr")
    y = np.arange(X.shape[0]) < words.shape[0]
    presence = Schema(n_words, {word: ["no", "yes"] for word in range(n_words)})
    model = C45Classifier().fit_coded(replace(Dataset.of(X, y), schema=presence))
    assert max(map(len, model.premises())) == n_words
    assert (model.predict_proba_coded(X).argmax(axis=1) == y).all()
    assert model.to_graphviz().count("->") == 2 * n_words


def test_without_collapse_a_split_that_changes_only_confidence_stays():
    X, y = np.repeat([[0], [1]], 100, axis=0), np.arange(200) < 40
    assert C45Classifier(prune=False).fit(X, y).n_leaves_ == 1
    assert C45Classifier(prune=False, collapse=False).fit(X, y).n_leaves_ == 2


def test_max_leaves_goes_to_the_split_that_gains_most():
    X = np.repeat([[0, 0], [0, 1], [1, 0], [1, 2]], [50, 5, 50, 30], axis=0)
    y = np.repeat([0, 1, 2, 3], [50, 5, 50, 30])
    for flipped in X, X * [-1, 1]:
        assert set(C45Classifier(max_leaves=3).fit(flipped, y).predict(flipped)) == {0, 2, 3}


@for_seeds(15)
def test_max_leaves_is_never_passed_and_a_loose_one_changes_nothing(seed):
    X, y = random_table(seed)
    for limit in 1, 3, 7:
        assert C45Classifier(prune=False, max_leaves=limit).fit(X, y).n_leaves_ <= limit
    assert C45Classifier(max_leaves=10**6).fit(X, y).rules() == C45Classifier().fit(X, y).rules()


def test_a_test_with_too_many_branches_gives_way_to_one_that_fits():
    y = np.arange(120) % 6
    X = pd.DataFrame({"shop": y.astype(str), "price": y})
    training = Training(data := Dataset.of(X, y))
    chooser = GainRatioChooser(training, training.root(data.weights), 2)
    assert [chooser.choose(chooser.root, room).column for room in (6, 5)] == [0, 1]


def test_using_a_tree_imports_no_heavy_library():
    code = "import sys; from baobian.trees import Tree; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    assert not {"sklearn", "pandas", "scipy.sparse"} & set(modules)
