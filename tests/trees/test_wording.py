import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

from baobian.errors import InputError
from baobian.trees import C45Classifier, Condition


@pytest.fixture(scope="module")
def model():
    minutes = pd.DataFrame({"分钟": np.repeat([10, 30, 90], [5, 8, 6])})
    return C45Classifier().fit(minutes, np.repeat([0, 1, 0], [5, 8, 6]))


def test_two_tests_of_a_column_read_as_one_range(model):
    assert [str(rule) for rule in model.rules()] == [
        "IF 分钟 <= 10 THEN 0 (5 rows, 100.0% right)",
        "IF 10 < 分钟 <= 30 THEN 1 (8 rows, 100.0% right)",
        "IF 分钟 > 30 THEN 0 (6 rows, 100.0% right)",
    ]


def test_the_indented_tree_has_a_line_for_each_branch(model):
    assert model.to_text(labels=["差评", "好评"], lang="zh").splitlines() == [
        "分钟 <= 30",
        "|   分钟 <= 10: 差评 (5.0)",
        "|   分钟 > 10: 好评 (8.0)",
        "分钟 > 30: 差评 (6.0)",
        *["", "叶子数：3", "", "节点数：5"],
    ]
    assert C45Classifier().fit([[0]] * 3, list("aab")).to_text().startswith(": a (3.0/1.0)\n")


def test_rules_take_other_names_labels_and_language(model):
    rule = model.rules(["用时"], ["差评", "好评"], "zh")[2]
    assert str(rule) == "如果用时 > 30，则判为 差评（6 条，准确率 100.0%）"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"feature_names": []}, "0 feature names"),
        ({"labels": "a"}, "1 labels"),
        ({"lang": "fr"}, "fr"),
    ],
)
def test_names_that_do_not_fit_are_refused(model, arguments, message):
    with pytest.raises(InputError, match=message):
        model.rules(**arguments)


@pytest.mark.parametrize("method", ["rules", "premises", "to_graphviz", "to_text"])
def test_an_unfitted_model_says_so(method):
    with pytest.raises(NotFittedError):
        getattr(C45Classifier(), method)()


@pytest.mark.parametrize(
    ("condition", "english", "chinese"),
    [
        (Condition(0, values=(0, 2)), "x in {甲, 丙}", "x 属于 {甲、丙}"),
        (Condition(0, high=3, or_missing=True), "(x <= 3 or missing)", "（x <= 3 或缺失）"),
        (Condition(0, low=np.inf, or_missing=True), "x is missing", "x 缺失"),
        (Condition(0), "x is known", "x 有值"),
    ],
)
def test_conditions_read_in_both_languages(condition, english, chinese):
    assert [condition.describe("x", "甲乙丙", lang) for lang in ("en", "zh")] == [english, chinese]


def test_graphviz_keeps_a_users_text_as_text():
    model = C45Classifier().fit([['"]; a\\'], ["b&c"]] * 3, ["好", "差"] * 3)
    assert model.to_graphviz(["店"]).splitlines() == [
        "digraph tree {",
        '  0 [label="店"];',
        r'  1 [label="好\n(3/0)", shape=box];',
        r'  0 -> 1 [label="店 = \"]; a\\"];',
        r'  2 [label="差\n(3/0)", shape=box];',
        '  0 -> 2 [label="店 = b&amp;c"];',
        "}",
    ]


def test_apply_takes_the_heavier_branch_at_a_gap(model):
    tree = model.tree_
    leaves = tree.apply(np.array([[10], [30], [31], [np.nan]]))
    assert leaves.tolist() == tree.leaves[[0, 1, 2, 1]].tolist()
    with pytest.raises(InputError, match="takes 1 columns"):
        tree.apply(np.zeros((2, 3)))
