import logging
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from baobian import CommentClassifier, InputError
from tests.samples import COMPLAINTS, PRAISE, QUESTIONS, reviews, three_classes

ROWS = reviews()


@pytest.fixture(scope="module")
def model():
    return CommentClassifier().fit(ROWS.text, ROWS.label)


def test_each_kind_of_row_gets_its_status(model):
    texts = pd.Series(
        ["太难吃", "米饭", " ", None, "此用户未填写评价内容", "xyz！"], list("abcdef")
    )
    result = model.classify(texts)
    assert result.status.tolist() == ["ok", "unsure", "empty", "empty", "placeholder", "unknown"]
    assert result.predicted["a"] == "差评"
    assert result.confidence["a"] == model.predict_proba(texts)[0].max()
    assert result.loc["c":, ["predicted", "confidence"]].isna().all(axis=None)
    assert set(model.predict(texts)) <= {"好评", "差评"}


def test_numbers_are_comments_and_gaps_are_empty(model):
    odd = model.predict_proba([666, 666.0, None, float("nan"), pd.NA])
    assert np.array_equal(odd, model.predict_proba(["666", "666", "", "", ""]))


@pytest.mark.parametrize("form", [tuple, iter, np.array, pd.Series, pd.DataFrame])
def test_texts_come_in_any_container(model, form):
    assert model.predict(form(["很好吃", "太难吃"])).tolist() == ["好评", "差评"]


def test_no_comments_give_no_rows(model):
    assert model.predict_proba([]).shape == (0, 2)
    assert (len(model.classify([])), model.explain([]), len(model.has_seen([]))) == (0, [], 0)


@pytest.mark.parametrize(
    ("texts", "labels", "cause"),
    [
        ("很好吃", ["a"], "put it in a list"),
        (["好", "差"], ["a", "a"], "one class is not enough"),
        (["好", ""], ["a", "b"], "one class is not enough"),
        ([], [], "No row has a comment"),
        (["好", "差"], ["a"], "2 comments but 1 labels"),
        (["好", "差"], ["a", None], "Row 1 has no label"),
        (["好", "差"], [1, float("nan")], "Row 1 has no label"),
        (["好", "差"], ["a", 1], "mix text and numbers"),
        (["好", "差"], "ab", "a label for each"),
        ([["好"], ["差"]], ["a", "b"], "got a list"),
        (ROWS, ROWS.label, "name it with text="),
        ([f"第{n}条" for n in range(1001)], range(1001), "limit is 1,000"),
    ],
)
def test_bad_input_is_named(texts, labels, cause):
    with pytest.raises(InputError, match=cause):
        CommentClassifier().fit(texts, labels)


def test_a_missing_column_is_named_with_the_others():
    with pytest.raises(InputError, match=r"no column '评论'.*\['text', 'label'\]"):
        CommentClassifier(text="评论").fit(ROWS, ROWS.label)


@pytest.mark.parametrize("method", ["predict", "predict_proba", "classify", "explain", "save"])
def test_an_untrained_model_says_so(method):
    with pytest.raises(InputError, match="not trained"):
        getattr(CommentClassifier(), method)(["好"])


def test_ten_rows_are_enough():
    model = CommentClassifier().fit(PRAISE + COMPLAINTS, [1] * 5 + [0] * 5)
    assert model.predict(PRAISE + COMPLAINTS).tolist() == [1] * 5 + [0] * 5


@pytest.mark.parametrize("texts", [["好", "差"], ["好", "好"], ["!", "?"]])
def test_two_rows_train(texts):
    assert np.isfinite(CommentClassifier().fit(texts, [0, 1]).predict_proba(texts)).all()


@pytest.mark.parametrize("distinct", [1, 2, 3, 5])
@pytest.mark.parametrize("classes", [2, 3])
def test_a_few_texts_repeated_many_times_are_learned(distinct, classes):
    texts = [text for kind in (PRAISE, COMPLAINTS, QUESTIONS)[:classes] for text in kind[:distinct]]
    labels = np.repeat(range(classes), distinct).tolist()
    assert CommentClassifier().fit(texts * 100, labels * 100).predict(texts).tolist() == labels


def test_a_class_with_one_row_is_learned_with_a_warning(caplog):
    with caplog.at_level(logging.WARNING):
        model = CommentClassifier().fit([*ROWS.text, "几点开门"], [*ROWS.label, "咨询"])
    assert "咨询" in caplog.text
    assert model.predict(["很好吃"]).tolist() == ["好评"]
    assert model.predict_proba(["几点开门"])[0, 0] > model.predict_proba(["很好吃"])[0, 0]


def test_weights_tip_the_balance():
    texts, labels = [*ROWS.text, "还行吧", "还行吧"], [*ROWS.label, "好评", "差评"]
    for weights, expected in ([5, 0.1], "好评"), ([0.1, 5], "差评"):
        model = CommentClassifier().fit(texts, labels, [1] * len(ROWS) + weights)
        assert model.predict(["还行吧"])[0] == expected


def test_it_works_inside_scikit_learn():
    rows = three_classes()
    assert is_classifier(CommentClassifier())
    scores = cross_val_score(CommentClassifier(), rows.text, rows.label, cv=3, scoring="f1_macro")
    assert scores.min() > 0.9
    grid = {"commentclassifier__settings__max_leaves": [1, 4]}
    search = GridSearchCV(make_pipeline(CommentClassifier()), grid, cv=2, scoring="neg_log_loss")
    assert search.fit(rows.text, rows.label).predict(["多少钱"]).tolist() == ["咨询"]


def test_a_clone_is_untrained_but_keeps_its_starting_model(model):
    twin = clone(CommentClassifier(start_from=model).fit(ROWS.text, ROWS.label))
    assert not hasattr(twin, "classes_")
    assert twin.start_from is model


def test_an_unknown_parameter_is_refused():
    with pytest.raises(InputError, match="settings__C"):
        CommentClassifier().set_params(C=2)


def test_phrases_are_stretches_of_the_original_text(model):
    text = "<b>漢堡</b> 味道不錯，送得太慢！！！！！差評"
    (explanation,) = model.explain([text])
    sign = 1 if explanation.predicted == "差评" else -1
    assert all(text[phrase.start : phrase.end] == phrase.text for phrase in explanation.phrases)
    assert any("不錯" in p.text and sign * p.weight < 0 for p in explanation.phrases)
    assert any("太慢" in p.text and sign * p.weight > 0 for p in explanation.phrases)
    assert "不错" in str(model.explain(["味道不錯"])[0].rule)
    assert explanation.confidence == model.predict_proba([text]).max()


def test_it_recognises_its_training_rows_without_keeping_them(model):
    assert model.has_seen(["米飯很好吃！", "米饭很好看"]).tolist() == [True, False]
    assert "米饭很好吃".encode() not in pickle.dumps(model)


def test_threads_and_batches_change_nothing(model):
    texts = ROWS.text.tolist() * 300
    expected = np.tile(model.predict_proba(ROWS.text), (300, 1))
    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(p, expected) for p in pool.map(model.predict_proba, [texts] * 4))
    threaded = pickle.loads(pickle.dumps(model)).set_params(n_jobs=2)
    assert np.array_equal(threaded.predict_proba(texts), expected)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods()[:2])
def test_it_survives_new_processes(model, method):
    with multiprocessing.get_context(method).Pool(1) as pool:
        found = pool.apply_async(model.predict_proba, [PRAISE]).get(timeout=300)
    assert np.array_equal(found, model.predict_proba(PRAISE))
