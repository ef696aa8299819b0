from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from baobian.tables.parsing.dates import parse_dates
from baobian.tables.parsing.written_date import is_date

NOW = datetime(2026, 3, 7, 12)


def days(*cells, **options):
    return parse_dates(cells, **options).values.astype("M8[D]").astype(str).tolist()


def read(*cells, now=NOW):
    return parse_dates(cells, now=now).values.tolist()


@pytest.mark.parametrize(
    "cell",
    [
        *("2026/3/5", "2026-03-05", "2026.3.5", "2026年3月5日", "２０２６年３月５号", "20260305"),
        *("3月5日", "03-05", "26-3-5", "46086", 46086.0, "Mar 5, 2026", "前天", "\t2026-03-05 "),
        *("发布于 2026-03-05 广东", "2026年3月5日 星期四", date(2026, 3, 5), 20260305),
        *("March 5, 2026", "5 March 2026", "5-Mar-26", "Thursday, March 5th, 2026", "5-Mar"),
        *("26年3月5日", "03.05", "2天前", "两天前", "2 days ago", "Reviewed on March 5, 2026"),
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
        *("2026-03-05 07:30:00 UTC", "2026/3/5 7:30 GMT", "2026/3/5 16:30 UTC+9", "03.05 15:30"),
        *("Thu, 05 Mar 2026 02:00:00 -0530", "March 5, 2026 at 3:30 PM", "1772695800000000"),
        *("Thu Mar 05 2026 15:30:00 GMT+0800 (中国标准时间)", "2026-03-05 15:30:00 CST"),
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


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2022.12.19", "02.03"], "2023-02-03"),
        (["2022-06-10", "06-11", "03-04"], "2023-03-04"),  # the last twelve months have no year
        (["2022-03-01", "2022-03-30", "3月9日"], "2022-03-09"),
        (["21-07", "22-12", "12-02"], "2023-12-02"),
        (["22-12", "11-25", "21-07"], "2021-07-01"),
        (["2022-12-19", 1.08, 1.15, 1.2], "2023-01-20"),  # Excel took them for numbers
        (["2022-12-19", 1.8, 1.15, 1.2], "2023-01-02"),
        (["2022-12-19", "14/02", "03/02"], "2023-02-03"),
        (["25/2/2022", "5/3/2022"], "2022-03-05"),
        (["2/25/2022", "3/5/2022"], "2022-03-05"),
        (["1/3/2022", "2/3/2022", "5/3/2022"], "2022-03-05"),
        (["17/04/22", "09/06/22", "21/08/22"], "2022-08-21"),
        (["22/04/17", "22/06/09", "22/08/21"], "2022-08-21"),
        (["9/30/22", "10/11/22"], "2022-10-11"),
    ],
)
def test_the_column_settles_a_short_date(cells, expected):
    assert days(*cells)[-1] == expected


def test_days_around_a_new_year_stay_together():
    december, january = parse_dates(["12-01", "01-20"]).values
    assert january - december == np.timedelta64(50, "D")
    weeks = pd.date_range("2021-11-01", "2022-08-31", freq="7D")
    assert (np.diff(parse_dates(weeks.strftime("%m-%d")).values) > np.timedelta64(0)).all()


def test_an_order_that_was_guessed_is_owned_up_to():
    assert parse_dates(["3/5/2022"]).ambiguous == ("3/5/2022", datetime(2022, 3, 5))
    assert parse_dates(["17/04/22", "09/06/22", "21/08/22"]).ambiguous
    assert not parse_dates(["5/3/2022", "25/2/2022"]).ambiguous
    assert not parse_dates(["22/04/17", "22/06/09", "22/08/21"]).ambiguous


def test_yesterday_counts_from_the_crawl_or_else_from_the_latest_date():
    cells = ["2022-05-01", "昨天", "04-30"]
    saved_at = np.array(["NaT", "2023-01-10T09:00", "2023-06-01"], "M8[s]")
    assert days(*cells, saved_at=saved_at) == ["2022-05-01", "2023-01-09", "2023-04-30"]
    assert parse_dates(cells, saved_at=saved_at).counted_from is None
    assert days(*cells[:2]) == ["2022-05-01", "2022-04-30"]
    assert parse_dates(cells[:2]).counted_from == datetime(2022, 5, 1)


def test_a_date_without_a_day_is_marked_rough():
    cells = ["2022年5月", "3个月前", "3天前", "2022-05-01"]
    assert parse_dates(cells).rough.tolist() == [True, True, False, False]


@pytest.mark.parametrize(
    "cell", ["3月5日买的就坏了", "今天 太慢了", "4/5", "9.9", "1-3", "10.2.3", "007", "may 发货"]
)
def test_a_remark_or_a_figure_does_not_look_like_a_date(cell):
    assert not is_date(cell)


PIECES = [
    *"0123456789-/.:年月日 T+,",
    "12",
    "03",
    "2024",
    "前天",
    "天前",
    "March",
    "UTC",
    "pm",
    "ſ",
]
CELLS = st.lists(st.sampled_from(PIECES), max_size=9).map("".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(CELLS))
def test_any_column_gives_one_answer_for_each_cell(cells):
    assert len(days(*cells)) == len(cells)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.dates(date(2013, 1, 1), date(2024, 12, 31)), min_size=1, max_size=8),
    st.sampled_from(["%Y/%m/%d", "%Y年%m月%d日", "%B %d, %Y", "%d %b %Y", "%d-%b-%y", "%Y.%m.%d"]),
)
def test_what_looks_like_a_date_is_read_as_that_date(dates, layout):
    cells = [day.strftime(layout) for day in dates]
    assert all(map(is_date, cells))
    assert days(*cells) == list(map(str, dates))
