"""Every way of classifying reads the customer's own words, as the command does."""

import pandas as pd
import pytest

import baobian
from baobian import CommentClassifier, CommentTagger
from tests.samples import reviews
from tests.shared import shared

OWN, THANKS = "送得太慢了", "很好吃，服务很好，非常满意，" * 4
CELLS = [f"{OWN}\n商家回复：{THANKS}", f"{OWN}//@小王:{THANKS}", f"回复@小王:{OWN}", "(跳过)"]


@pytest.fixture(scope="module", params=[CommentClassifier, CommentTagger])
def model(request):
    rows = reviews()
    return request.param().fit(rows.text, rows.label)


def test_classify_gives_what_the_command_does(model, run):
    model.save("model")
    pd.DataFrame({"评论": CELLS}).to_csv("cells.csv", index=False)
    run("classify cells.csv --text 评论 -m model -o out.csv")
    written, found = pd.read_csv("out.csv"), model.classify(CELLS)
    assert found.equals(model.classify([OWN] * 3 + [""]))
    assert found.status.tolist() == written.status.tolist()
    assert found.confidence[:3].tolist() == pytest.approx(written.confidence[:3], abs=1e-4)


def test_an_explanation_agrees_and_points_into_the_cell(model):
    (plain,) = model.explain([OWN])
    for cell, found in zip(CELLS, model.explain(iter(CELLS[:3])), strict=False):
        assert (found.text, found.probabilities) == (cell, pytest.approx(plain.probabilities))
        assert found.phrases
        for phrase in found.phrases:
            assert phrase.text == cell[phrase.start : phrase.end] and phrase.text.strip() in OWN


def test_a_reply_does_not_take_the_next_column_with_it():
    model = baobian.load().set_params(text=["评论", "追评"])
    cells = pd.DataFrame({"评论": [CELLS[0]], "追评": ["又坏了"]})
    assert model.classify(cells).equals(model.classify([f"{OWN}\n又坏了"]))


def test_predict_takes_a_string_as_it_is():
    cells, model = pd.read_csv(shared("cases/defaults/reply_in_the_cell.csv")), baobian.load()
    assert model.classify(cells).predicted.tolist() == ["negative"]
    assert model.predict_proba(cells)[0, 0] < model.classify(cells).confidence[0]
