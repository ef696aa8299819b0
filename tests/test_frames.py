"""polars and Arrow data give what the same rows give in pandas."""

import datetime as dt

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

import baobian
from baobian import CommentClassifier, InputError
from baobian._utils.frames import as_pandas
from baobian.bayes import NaiveBayesClassifier
from baobian.evaluation import evaluate_predictions
from baobian.evaluation.goal import read_costs
from baobian.fusion import ImputedTreeClassifier, NaiveBayesImputer
from baobian.review import pick_rows, suspect_labels
from baobian.trees import C45Classifier

SIZES = ["小", "中", "大"]
WORDS = {"好评": ["很好吃", "送得很快", "服务很好"], "差评": ["太难吃", "送得太慢", "服务很差"]}
LABELS = [label for _ in range(12) for label in WORDS for _ in range(3)]
ROWS = {
    "评论": [
        dish + word
        for dish in "饭菜汤面粥饼鱼虾肉蛋茶奶"
        for each in WORDS.values()
        for word in each
    ],
    "星级": [None if row % 7 == 0 else 1 + 4 * (y == "好评") for row, y in enumerate(LABELS)],
    "店铺": ["乙", "甲", None, "甲"] * 18,
    "份量": ["大", None, "小"] * 24,
    "会员": [True, False, None, True] * 18,
    "日期": [dt.date(2024, 3, 1 + row // 3) if row % 9 else None for row in range(72)],
    "标签": LABELS,
}
ROWS["评论"][5] = None
PANDAS = pd.DataFrame(ROWS).astype(
    {"店铺": "category", "份量": pd.CategoricalDtype(SIZES), "日期": "datetime64[s]"}
)
POLARS = pl.DataFrame(ROWS, schema_overrides={"店铺": pl.Categorical, "份量": pl.Enum(SIZES)})
ARROW = pa.table(ROWS | {name: pa.array(PANDAS[name]) for name in ("店铺", "份量")})
FEATURES = ["星级", "店铺", "份量", "会员"]

both_kinds = pytest.mark.parametrize("frame", [POLARS, ARROW], ids=["polars", "arrow"])
every_kind = pytest.mark.parametrize(
    "frame", [POLARS, ARROW, ARROW.to_batches()[0]], ids=["polars", "table", "batch"]
)


def trained(frame):
    model = CommentClassifier(text="评论", side_columns=[*FEATURES, "日期"])
    return model.fit(frame, frame["标签"])


@pytest.fixture(scope="module")
def model():
    return trained(PANDAS)


@both_kinds
def test_the_classifier_learns_and_answers_the_same(frame, model):
    ours = trained(frame)
    assert ours.side_ == model.side_
    assert_array_equal(ours.predict_proba(frame), model.predict_proba(PANDAS))
    assert ours.explain(frame[:3]) == model.explain(PANDAS[:3])
    assert ours.classify(frame["评论"]).equals(model.classify(PANDAS["评论"]))
    assert ours.score(frame, frame["标签"]) == model.score(PANDAS, LABELS)


@both_kinds
def test_measuring_and_reviewing_give_the_same(frame, model):
    def results(rows):
        labels = rows["标签"]
        return [
            baobian.evaluate(model, rows, labels, by=rows["店铺"]),
            evaluate_predictions(rows["店铺"], rows["店铺"], texts=rows["评论"]),
            baobian.tune(model, rows, labels, min_recall=0.9).card_["tuning"],
            baobian.compare([model], rows, labels, test=(rows, labels)).evaluations,
            baobian.drift(model, rows),
            pick_rows(model, rows, 5).tolist(),
        ]

    assert results(frame) == results(PANDAS)


def test_suspect_labels_are_the_same():
    found, expected = (suspect_labels(rows["评论"], rows["标签"]) for rows in (ARROW, PANDAS))
    assert_array_equal(found.rows, expected.rows)


@both_kinds
def test_an_analysis_is_the_same(frame, stand_ins):
    options = {"text": "评论", "date": "日期", "rating": "星级", "by": "店铺"}
    assert baobian.analyze(frame, **options).summary == baobian.analyze(PANDAS, **options).summary
    assert baobian.analyze(frame["评论"]).summary == baobian.analyze(PANDAS["评论"]).summary


@every_kind
@pytest.mark.parametrize("kind", [C45Classifier, NaiveBayesClassifier, ImputedTreeClassifier])
def test_table_models_are_the_same(frame, kind):
    X = frame.select(FEATURES)
    ours, theirs = kind().fit(X, frame["标签"]), kind().fit(PANDAS[FEATURES], LABELS)
    assert ours.schema_ == theirs.schema_ and ours.schema_.values[2] == SIZES
    assert ours.feature_names_in_.tolist() == FEATURES
    assert_array_equal(ours.predict_proba(X), theirs.predict_proba(PANDAS[FEATURES]))
    assert ours.score(X, frame["标签"]) == theirs.score(PANDAS[FEATURES], LABELS)
    assert baobian.evaluate(kind(), X, frame["标签"], cv=2) == baobian.evaluate(
        kind(), PANDAS[FEATURES], LABELS, cv=2
    )


@both_kinds
def test_the_imputer_returns_the_kind_it_was_given(frame):
    X = frame.select(FEATURES)
    filled = NaiveBayesImputer().fit_transform(X, frame["标签"])
    expected = NaiveBayesImputer().fit_transform(PANDAS[FEATURES].astype({"星级": "Int64"}), LABELS)
    assert type(filled) is type(X) and pl.DataFrame(filled).schema == pl.DataFrame(X).schema
    assert as_pandas(filled).to_dict() == expected.to_dict()


@both_kinds
def test_the_imputer_obeys_set_output(frame):
    imputer = NaiveBayesImputer().set_output(transform="pandas")
    for each in (imputer, clone(imputer)):
        assert each.fit_transform(frame.select(FEATURES))["份量"].cat.categories.tolist() == SIZES


@both_kinds
def test_table_models_refuse_dates(frame):
    with pytest.raises(InputError, match="'日期' is of type datetime"):
        C45Classifier().fit(frame.select(["日期"]), LABELS)


def test_table_models_refuse_lists():
    with pytest.raises(InputError, match="'图片' holds lists"):
        C45Classifier().fit(pl.DataFrame({"图片": [[1], [2, 3]]}), [0, 1])


def test_the_rows_of_a_frame_of_costs_follow_its_columns():
    costs = pl.DataFrame({"差评": [0, 1], "好评": [10, 0]})
    assert read_costs(costs, ["好评", "差评"]).tolist() == [[0, 1], [10, 0]]


def test_a_narwhals_frame_is_read_as_what_it_wraps():
    assert as_pandas(nw.from_native(POLARS)).equals(as_pandas(POLARS))


def test_a_long_id_beside_a_null_keeps_its_digits():
    assert as_pandas(pl.Series([2**60 + 1, None]))[0] == 2**60 + 1


def test_a_stored_index_is_no_column():
    table = pa.Table.from_pandas(pd.DataFrame({"a": [1, 2, 3]}, index=[7, 3, 4]))
    assert list(as_pandas(table)) == ["a"]


@pytest.mark.parametrize("labels", [pl.Series([1, None]), pa.array(["好", None])])
def test_a_null_label_is_refused(labels):
    with pytest.raises(InputError, match="Row 1"):
        CommentClassifier().fit(["好吃", "难吃"], labels)
    with pytest.raises(InputError, match="row 1"):
        C45Classifier().fit(np.eye(2), labels)


@pytest.mark.parametrize("rows", [POLARS.lazy(), ARROW.to_reader()])
def test_rows_that_are_not_in_memory_are_refused(rows, model):
    for call in (model.predict, baobian.analyze, NaiveBayesImputer().fit):
        with pytest.raises(InputError, match="collect"):
            call(rows)


def test_a_repeated_column_is_refused(model):
    with pytest.raises(InputError, match="repeats"):
        model.predict(pa.table([["好"], ["差"]], names=["评论", "评论"]))
