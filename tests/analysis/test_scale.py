"""What keeps a large export within memory, tried with small limits."""

import io
import logging
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from baobian._utils import progress
from baobian.analysis.ingest.sources import check_size
from baobian.analysis.opinions import spooling
from baobian.errors import InputError
from baobian.report.sheets import write_sheets
from baobian.tables import read_comments
from baobian.tables.batch import BATCH_ROWS
from tests.stand_ins import CRASHES, FAST, SLOW, analyze

TEXTS = [f"{text}，第{at}单" for at, text in enumerate((CRASHES + SLOW + FAST) * 4)]


@pytest.fixture(scope="module")
def whole():
    return analyze([*TEXTS, "=1+1，太慢了"])


def test_assigning_in_batches_changes_no_opinion(whole, monkeypatch):
    monkeypatch.setattr("baobian.analysis.result.AT_ONCE", 25)
    pd.testing.assert_frame_equal(whole.reading.count(whole.book).opinions, whole.opinions)


def test_a_sample_drafts_the_issues_in_any_order_and_all_rows_are_counted(monkeypatch):
    monkeypatch.setattr("baobian.analysis.result.AT_ONCE", 30)
    result, backwards = analyze(TEXTS), analyze(TEXTS[::-1])
    assert result.reading.drawn.sum() == 30
    assert result.book == backwards.book
    assert {x.name: x.count for x in result.summary.issues} == {"闪退": 20, "配送慢": 24}


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 9), min_size=1), st.lists(st.integers(0, 99)))
def test_spooled_rows_are_chosen_as_those_of_an_array(sizes, places):
    parts = [np.random.default_rng(x).integers(-127, 128, (x, 3), np.int8) for x in [*sizes, 1]]
    array = np.concatenate(parts)
    chosen = np.array(places, int) % len(array)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spooling, "_IN_MEMORY", 20)
        patch.setattr(spooling, "_BLOCK", 4)
        rows = spooling.SpooledRows(3)
        for part in parts:
            rows.append(part)
        np.testing.assert_array_equal(rows[chosen], array[chosen])
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(rows)), array)


def test_too_many_rows_are_refused_with_a_pointer_to_spark(monkeypatch, tmp_path):
    monkeypatch.setattr("baobian.analysis.ingest.sources.MOST_ROWS", 10)
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for file in files:
        pd.DataFrame({"评论": SLOW}).to_csv(file)
    for source in TEXTS, pd.DataFrame({"评论": TEXTS}), files:
        with pytest.raises(InputError, match=r"more than 10 rows.*baobian\.spark"):
            analyze(source)


def test_a_file_is_refused_before_it_is_all_read(monkeypatch):
    monkeypatch.setattr("baobian.analysis.ingest.sources.MOST_ROWS", 10)
    file, told = io.BytesIO(("评论\n" + "太慢了\n" * 3 * BATCH_ROWS).encode()), []
    with pytest.raises(InputError, match="more than 10 rows"):
        read_comments(file, check=lambda rows: (told.append(rows), check_size(rows)))
    assert told[-1] <= BATCH_ROWS


def test_a_list_too_long_for_excel_goes_to_a_new_csv_file(whole, monkeypatch, tmp_path):
    monkeypatch.setattr("baobian.report.sheets.EXCEL_ROWS", len(whole.comments))
    (own := tmp_path / "comments-全部评论.csv").write_text("mine", "utf-8")
    (beside,) = write_sheets(whole, tmp_path / "comments.xlsx")
    assert own.read_text("utf-8") == "mine"
    assert pd.read_csv(beside)["text"].tolist() == [*TEXTS, "'=1+1，太慢了"]
    book = pd.read_excel(tmp_path / "comments.xlsx", None, engine="calamine")
    assert book["全部评论"].to_numpy().tolist() == [[beside.name]]
    assert len(book["差评按话题"]) == 45


def test_long_work_that_nobody_watches_logs_the_time_left(caplog, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": lambda: now[0]}))
    with caplog.at_level(logging.INFO, "baobian"), progress.long_task("Reading", 4) as advance:
        now[0] = 120.0
        advance(1)
    assert caplog.messages == ["Reading: 25% done, about 6 min left."]
