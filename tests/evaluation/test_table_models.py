import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn.pipeline import make_pipeline

from baobian import CommentClassifier, InputError, evaluate
from baobian.fusion import NaiveBayesImputer
from baobian.report.evaluation import evaluation_page
from baobian.trees import C45Classifier, C50Classifier, ID3Classifier
from tests.trees.tables import random_table

X, Y = random_table(1)


@pytest.mark.parametrize(
    "model",
    [
        C45Classifier(),
        C50Classifier(costs=[[0, 9, 9], [1, 0, 1], [1, 1, 0]]),
        make_pipeline(NaiveBayesImputer(), C45Classifier()),
    ],
)
def test_the_scores_are_those_of_scikit_learn(model):
    model.fit(X[:30], Y[:30])
    result = evaluate(model, X, Y, by=X["d"])
    assert result.confusion == metrics.confusion_matrix(Y, model.predict(X)).tolist()
    area = metrics.roc_auc_score(Y, model.predict_proba(X), multi_class="ovr")
    assert result.roc_auc == pytest.approx(area)
    assert result.by["x"]["rows"] == (X["d"] == "x").sum()
    assert "<table" in evaluation_page(result)


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_cross_validation_scores_rows_that_were_not_learned(kind):
    random = np.random.default_rng(0)
    noise, y = kind(random.normal(size=(100, 2))), random.integers(0, 2, 100)
    assert evaluate(ID3Classifier().fit(noise, y), noise, y).accuracy == 1
    assert evaluate(ID3Classifier(), noise, y, cv=4).accuracy < 0.7


def test_declared_classes_keep_their_order_and_unlabelled_rows_are_left_out():
    y = pd.Categorical.from_codes([-1, *Y[1:]], ["低", "中", "高"])
    result = evaluate(C45Classifier(), X, y, cv=3)
    assert (result.rows, result.labels) == (len(Y) - 1, ["低", "中", "高"])


def test_an_untrained_model_needs_folds():
    with pytest.raises(InputError, match="cv=5"):
        evaluate(C45Classifier(), X, Y)


def test_a_question_mark_is_a_gap_among_numbers():
    marked = pd.DataFrame({"分钟": ["?", *map(str, range(1, 40))]})
    y = np.arange(40) > 20
    numbers = marked.replace("?", None).astype(float)
    assert evaluate(C45Classifier(), marked, y, cv=4) == evaluate(C45Classifier(), numbers, y, cv=4)
    assert (
        NaiveBayesImputer().fit_transform(marked).equals(NaiveBayesImputer().fit_transform(numbers))
    )


@pytest.mark.parametrize("algorithm", ["fusion", "c45"])
def test_a_side_column_with_question_marks_is_numbers_unless_declared_names(algorithm):
    rows = pd.DataFrame({"评论": ["很好吃", "太难吃"] * 6, "分钟": ["20", "70", "?", None] * 3})
    rows["门店"] = rows["分钟"].astype("category")
    model = CommentClassifier(algorithm, text="评论", side_columns=["分钟", "门店"])
    model.fit(rows, ["好评", "差评"] * 6)
    assert model.side_.kinds == {"分钟": "number", "门店": "name"}
    assert model.predict(rows.assign(门店="新店"))[0] == "好评"
