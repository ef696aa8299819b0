"""What `analyze` takes, and how its rows line up with it."""

import re
from pathlib import Path

import pandas as pd
import pytest

from baobian.analysis.ingest.export import Export
from baobian.classifier.model import model_file
from baobian.errors import InputError
from baobian.report.analysis import write_analysis
from tests.stand_ins import analyze

TEXTS = ["很好吃，下次还点", "快递太慢了，差评", "充电的时候起火了，太差了", "非常满意"]
DAYS = pd.date_range("2026-03-01", periods=4)
FRAME = pd.DataFrame({"评论": TEXTS, "评分": [1, 5, 1, 5]})


def written(analysis, folder):
    page, workbook, summary = write_analysis(analysis, folder)
    sheets = pd.read_excel(workbook, sheet_name=None, engine="calamine")
    return page.read_text("utf-8"), summary.read_text("utf-8"), list(map(str, sheets.values()))


@pytest.mark.parametrize(
    "index",
    [[9, 2, 0, 1], [1, 1, 0, 0], list("dcba"), pd.MultiIndex.from_product([[3, 1], [0, 1]])],
)
def test_the_index_is_kept_and_changes_nothing_else(index, tmp_path):
    frame = FRAME.set_axis(index)
    plain, indexed = analyze(FRAME), analyze(frame)
    pd.testing.assert_frame_equal(indexed.comments, plain.comments.set_axis(frame.index))
    pd.testing.assert_frame_equal(indexed.opinions, plain.opinions)
    assert written(indexed, tmp_path / "a") == written(plain, tmp_path / "b")


def test_a_filtered_frame_joins_its_own_results():
    low = FRAME[FRAME["评分"] == 1]
    for source in (low, low["评论"]):
        joined = low.join(analyze(source).comments)
        assert joined["text"].tolist() == joined["评论"].tolist()


def test_comments_side_by_side_share_their_rows_label():
    frame = pd.DataFrame({"评论1": TEXTS[:2], "评论2": [TEXTS[2], ""]}, ["甲", "乙"])
    assert Export(frame).index.tolist() == ["甲", "甲", "乙"]


@pytest.mark.parametrize(
    "index",
    [
        DAYS,
        DAYS.rename("下单"),
        DAYS.tz_localize("Asia/Shanghai"),
        DAYS.to_period("D"),
        DAYS.strftime("%Y/%m/%d"),
        pd.MultiIndex.from_arrays([list("abcd"), DAYS]),
    ],
)
def test_an_index_of_dates_gives_the_dates(index):
    frame = FRAME.set_axis(index)
    for source in (frame, frame[["评论"]], frame["评论"]):
        assert Export(source).dates.tolist() == DAYS.tolist()


def test_a_column_of_the_comments_dates_wins_over_the_index():
    frame = FRAME.assign(评论时间=DAYS).set_axis(DAYS.shift(-30))
    assert Export(frame).dates.tolist() == DAYS.tolist()


def test_a_list_of_file_names_is_read_as_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME[:2].to_csv("a.csv", index=False)
    FRAME[2:].to_csv("b.CSV", index=False)
    assert Export(["a.csv", "b.CSV"]).texts == Export((Path("a.csv"), "b.CSV")).texts == TEXTS
    assert Export(["a.csv", "打不开"]).texts == ["a.csv", "打不开"]
    with pytest.raises(InputError, match=re.escape("no file c.csv")):
        Export(["a.csv", "c.csv"])


@pytest.mark.parametrize("model", ["builtin", model_file(None), str(model_file(None))])
def test_a_model_may_be_named(model):
    assert analyze(TEXTS, model).comments.equals(analyze(TEXTS).comments)
