import logging

import numpy as np
import pandas as pd
import pytest

import baobian
from baobian import CommentClassifier, InputError
from baobian.classifier.side_columns import SideColumns
from baobian.tables import read_comments


@pytest.fixture(scope="module")
def orders():
    """The text says nothing. The shop gives the label, and each city has one shop."""
    random = np.random.default_rng(0)
    north = random.random(300) < 0.5
    frame = pd.DataFrame(
        {
            "评论": [f"收到第{number}单" for number in range(300)],
            "店铺": np.where(north, "北店", "南店"),
            "城市": np.where(north, "北京", "广州"),
            "价格": random.integers(10, 99, 300).astype(str),
        }
    )
    return frame, np.where(north, "差评", "好评")


@pytest.fixture(scope="module")
def model(orders):
    return CommentClassifier(text="评论", side_columns=["店铺", "城市", "价格"]).fit(*orders)


def test_side_columns_decide_where_the_text_cannot(model, orders):
    assert model.score(*orders) == 1
    assert model.rules()[0].conditions[0].startswith(("店铺 = ", "城市 = "))


def test_bayes_fills_a_gap_and_the_explanation_says_so(model, tmp_path):
    model.save(tmp_path / "shop.baobian")
    row = pd.DataFrame([{"评论": "收到", "店铺": None, "城市": "北京", "价格": "¥30"}])
    (explanation,) = baobian.load(tmp_path / "shop.baobian").explain(row)
    assert (explanation.filled, explanation.predicted) == ({"店铺": "北店"}, "差评")
    assert min(explanation.side_weights["店铺"], explanation.side_weights["城市"]) > 1


def test_unseen_values_and_bare_texts_are_no_evidence(model):
    row = pd.DataFrame([{"评论": "收到", "店铺": "西店", "城市": "成都", "价格": 30}])
    assert model.classify(row).status[0] == model.classify(["收到"]).status[0] == "unsure"


def test_a_frame_without_a_side_column_is_refused(model, orders):
    with pytest.raises(InputError, match="no column '城市'"):
        model.predict(orders[0].drop(columns="城市"))


@pytest.mark.parametrize("cells", [[None] * 300, ["甲"] * 300, [f"00{n}" for n in range(300)]])
def test_a_useless_column_does_no_harm(orders, cells):
    frame = orders[0].assign(备注=cells)
    model = CommentClassifier(text="评论", side_columns=["店铺", "备注"]).fit(frame, orders[1])
    assert model.score(frame, orders[1]) == 1


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        (["1,200", " ¥3.5", "1.2万", "３０元", "NA"], "number", [1200, 3.5, 12000, 30, np.nan]),
        (["2026/1/3", "2026年1月2日", None], "date", [20456, 20455, np.nan]),
        (["007", "010"], "name", ["007", "010"]),
        ([" iPhone", "IPHONE", 3.0], "name", ["iphone", "iphone", "3"]),
    ],
)
def test_cells_are_read_as_people_type_them(cells, kind, values):
    frame = pd.DataFrame({"列": cells})
    columns = SideColumns.of(frame, ["列"])
    assert columns.kinds == {"列": kind}
    assert columns.read(frame, len(frame))["列"].tolist() == pytest.approx(values, nan_ok=True)


def test_an_unreadable_number_is_reported(caplog):
    with caplog.at_level(logging.WARNING):
        read = SideColumns({"价格": "number"}).read({"价格": ["面议"]}, 1)
    assert read["价格"].isna().all()
    assert "面议" in caplog.text


def test_a_frame_joins_its_text_columns_as_a_file_does(tmp_path):
    frame = pd.DataFrame(
        {
            "评论": ["系统默认好评", "很好", " ", "系统默认好评"],
            "追评": ["用两天就坏了", "又买了", "太慢", None],
        }
    )
    frame.to_csv(tmp_path / "reviews.csv", index=False)
    texts = read_comments(tmp_path / "reviews.csv", text=["评论", "追评"]).texts
    model = baobian.load().set_params(text=["评论", "追评"])
    assert texts[0] == "用两天就坏了"
    assert model.classify(frame).equals(model.classify(texts))
