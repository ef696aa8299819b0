from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from baobian.parsing.dates import read_dates

NOW = datetime(2026, 3, 7, 12)


def read(*cells, now=NOW):
    return read_dates(cells, now).tolist()


@pytest.mark.parametrize(
    "cell",
    [
        *("2026/3/5", "2026-03-05", "2026.3.5", "2026年3月5日", "２０２６年３月５号", "20260305"),
        *("3月5日", "03-05", "26-3-5", "46086", 46086.0, "Mar 5, 2026", "前天", "\t2026-03-05 "),
        *("发布于 2026-03-05 广东", "2026年3月5日 星期四", date(2026, 3, 5), 20260305),
    ],
)
def test_a_day_is_read_however_it_is_written(cell):
    assert read(cell) == [datetime(2026, 3, 5)]


@pytest.mark.parametrize(
    "cell",
    [
        *("2026/3/5 15:30", "2026年3月5日 下午3:30", "2026年03月05日15时30分", "2026/3/5 3:30 PM"),
        *("2026-03-05T07:30:00Z", "Thu Mar 05 15:30:00 +0800 2026", "20260305153000"),
        *("1772695800", 1772695800000, "46086.6458333333", "03月05日 15:30 来自 iPhone"),
        *("前天 15:30", pd.Timestamp("2026-03-05 15:30"), np.datetime64("2026-03-05T15:30")),
    ],
)
def test_a_time_is_read_in_chinas_zone(cell):
    assert read(cell) == [datetime(2026, 3, 5, 15, 30)]


@pytest.mark.parametrize(
    "cell",
    ["", None, np.nan, pd.NaT, "未知", "5", "4.5", "2026-02-30", "1970-01-01", "2026122500001234"],
)
def test_what_is_not_a_date_is_left_unread(cell):
    assert read(cell) == [None]


def test_a_missing_year_is_never_in_the_future():
    assert read("12月30日", "1月2日") == [datetime(2025, 12, 30), datetime(2026, 1, 2)]


def test_a_missing_year_comes_from_the_rest_of_the_column():
    assert read("2023/5/1", "5月2日")[1] == datetime(2023, 5, 2)
    assert read("2023-12-30", "01-02")[1] == datetime(2024, 1, 2)


def test_the_column_settles_whether_the_day_comes_first(caplog):
    assert read("5/3/2026", "25/2/2026")[0] == datetime(2026, 3, 5)
    assert read("3/5/2026", "2/25/2026")[0] == datetime(2026, 3, 5)
    assert not caplog.text
    assert read("3/5/2026") == [datetime(2026, 3, 5)]
    assert "month first" in caplog.text


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("0123456789-/.:年月日 T+前天")))
def test_any_column_gives_one_answer_for_each_cell(cells):
    assert len(read(*cells)) == len(cells)
