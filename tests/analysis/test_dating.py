import io

import pandas as pd
import pytest

from baobian.analysis.ingest.export import Export
from baobian.tables import read_comments
from tests.stand_ins import analyze


def comments(dates, **columns):
    texts = [f"第{row}次买，送得太慢了" for row in range(len(dates))]
    return pd.DataFrame({"评论": texts, "评论时间": dates, **columns})


def days(export):
    return export.dates.astype("M8[D]").astype(str).tolist()


def test_full_dates_need_no_warning():
    assert Export(comments(["2022-12-30", "March 5, 2023"])).warnings == []


@pytest.mark.parametrize(
    ("cell", "said"),
    [("01.04", "inferred"), ("昨天", "counted back from 2022-12-30"), ("2022年3月", "approximate")],
)
def test_what_was_assumed_of_a_date_is_said(cell, said):
    [warning] = Export(comments(["2022-12-30", cell]), lang="en").warnings
    assert said in warning


def test_yesterday_counts_from_the_time_of_crawling():
    export = Export(comments(["2022-12-30", "昨天"], 抓取时间="2023-02-01 08:00"))
    assert (days(export), export.warnings) == (["2022-12-30", "2023-01-31"], [])


def test_each_file_has_its_own_yesterday_and_lends_its_year():
    frames = map(comments, (["2022-11-10", "昨天"], ["2022-12-20", "昨天"], ["01-05"]))
    files = [read_comments(io.BytesIO(frame.to_csv().encode())) for frame in frames]
    assert days(Export(files))[1:] == ["2022-11-09", "2022-12-20", "2022-12-19", "2023-01-05"]


@pytest.mark.parametrize("lost", ["########", "1.67E+12", ""])
def test_with_many_dates_lost_there_is_no_range_or_trend(lost):
    dates = [f"2022-{month}-01" for month in range(1, 11)] + [lost] * 30
    summary = analyze(comments(dates), lang="en").summary
    assert (summary.dates.first, summary.trend) == (None, None)
    assert summary.dates.blank + summary.dates.unreadable == 30
    assert "cannot say what changed" in summary.warnings[0]


def test_a_few_lost_dates_are_only_left_out():
    export = Export(comments(["2022-05-01"] * 9 + ["未知"]), lang="en")
    assert days(export) == ["2022-05-01"] * 9 + ["NaT"]
    assert "leaves them out" in export.warnings[0]
