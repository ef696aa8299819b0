import csv
import datetime as dt
import errno
import io
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from baobian.errors import OutputError
from baobian.tables import Batch, Sheet, open_table, write_frame, write_table, write_workbook
from baobian.tables.formats import workbook
from baobian.tables.writing import FORMATS

AWKWARD = [
    *("007", "NA", "202612250000123400", "=1+1", "-5", "1.0", '"', "a\r\nb", "_x0041_", "<r>x</r>"),
    *(
        " 好 ",
        "合计",
        "评论",
        "a,b;c\td|e",
        "\0",
        "😋",
        "__label__a",
        "{",
        "共 3 条",
        "-",
        "\ufeff",
    ),
]
CELLS = st.one_of(st.sampled_from(AWKWARD), st.text(st.characters(exclude_categories=["Cs"])))


def batch(**columns):
    return Batch(columns, range(len(next(iter(columns.values())))))


def read_back(path):
    with open_table(path) as table:
        return table.read()


@pytest.mark.parametrize("suffix", FORMATS)
@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(rows=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6))
def test_data_rows_read_back_the_same(tmp_path, suffix, rows):
    texts, remarks = map(list, zip(*rows, strict=True))
    written = batch(评论=texts, id=[f"00{row}" for row in range(len(rows))], 备注=remarks)
    write_table(tmp_path / f"out{suffix}", lambda: [written], raw=True)
    found = read_back(tmp_path / f"out{suffix}")
    assert {name: found.texts(name) for name in found.columns} == written.columns


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_numbers_and_dates_keep_their_types(tmp_path, suffix):
    columns = {
        "评论": ["好", "慢"],
        "评分": [5, None],
        "价格": [9.9, 12.5],
        "时间": [dt.datetime(2026, 11, 1, 10, 30), None],
        "日期": [dt.date(2026, 11, 1), dt.date(2026, 11, 2)],
        "匿名": [True, False],
    }
    write_table(tmp_path / f"out{suffix}", lambda: [batch(**columns)])
    assert read_back(tmp_path / f"out{suffix}").columns == columns


def test_what_excel_would_damage_is_written_as_text(tmp_path):
    cells = [202612250000123401, dt.datetime(2026, 1, 1, tzinfo=dt.UTC), '="007"', "\t007", [1]]
    write_table(tmp_path / "out.xlsx", lambda: [batch(id=cells)])
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    expected = ["202612250000123401", "2026-01-01 00:00:00+00:00", "007", "007", "[1]"]
    assert [cell.value for cell in sheet["A"][1:]] == expected


@pytest.mark.parametrize("suffix", FORMATS)
def test_parquets_own_types_can_be_written_in_any_format(tmp_path, suffix):
    source = pa.table(
        {
            "text": pa.array(["好"]).dictionary_encode(),
            "price": [Decimal("9.90")],
            "time": pa.array([1_700_000_000_123_456_789], pa.timestamp("ns", "UTC")),
            "user": [{"tags": ["a"]}],
            "raw": [b"\xff"],
            "small": pa.array([1], pa.int8()),
        }
    )
    pq.write_table(source, tmp_path / "in.parquet")
    with open_table(tmp_path / "in.parquet") as table:
        write_table(tmp_path / f"out{suffix}", table.batches)
    found = read_back(tmp_path / f"out{suffix}")
    assert found.texts("user") == ['{"tags":["a"]}']
    assert ".123456789" in found.texts("time")[0]
    if suffix == ".parquet":
        assert pq.read_table(tmp_path / "out.parquet").equals(
            pq.read_table(tmp_path / "in.parquet")
        )


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_late_column_or_type_loses_nothing(tmp_path, suffix):
    batches = [
        batch(text=["好"], id=[1], big=[2**60 + 1]),
        batch(text=["慢"], id=["007"], big=[0.5], late=[2.5]),
    ]
    write_table(tmp_path / f"out{suffix}", lambda: batches)
    found = read_back(tmp_path / f"out{suffix}")
    assert (found.texts("id"), found.texts("late")) == (["1", "007"], ["", "2.5"])
    assert found.texts("big") == [str(2**60 + 1), "0.5"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_frame_may_hold_gaps_and_half_an_emoji(tmp_path, suffix):
    frame = pd.DataFrame({"text": pd.Series(["慢\ud83d", "好"], dtype=object), "likes": [None, 2]})
    write_frame(tmp_path / f"out{suffix}", frame)
    found = read_back(tmp_path / f"out{suffix}")
    assert (found.texts("text"), found.texts("likes")) == (["慢\ufffd", "好"], ["", "2"])


def test_csv_defuses_formulas_but_not_numbers(tmp_path):
    runnable = ["=1+1", "+1个赞", "-_-", "@小王", "\t=A1", " =A1", "＝A1", "-1+1"]
    harmless = ["-5", "+3.5", "-1e5", "-", "a=b", '="007"', "\t007"]
    write_table(tmp_path / "out.csv", lambda: [batch(**{"=name": runnable + harmless})])
    content = (tmp_path / "out.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    cells = [row[0] for row in csv.reader(io.StringIO(content.decode("utf-8-sig")))]
    assert cells == ["'" + cell for cell in ["=name", *runnable]] + harmless


def test_a_workbook_is_ready_to_work_in(tmp_path):
    rows = [["=1+1", "positive", None], ["http://example.com " + "长" * 80, "negative", None]]
    options = {"coloured": ["predicted"], "choices": {"label": ["=a", "b,c" * 200]}}
    write_workbook(
        tmp_path / "out.xlsx", [Sheet("a/b", ["评论", "predicted", "label"], rows, **options)]
    )
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    sheet = book.active
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:C3")
    assert (sheet["A2"].data_type, sheet["A3"].hyperlink) == ("s", None)
    assert sheet["B2"].fill.fgColor.rgb != sheet["B3"].fill.fgColor.rgb
    assert 40 < sheet.column_dimensions["A"].width < 80
    assert str(sheet.data_validations.dataValidation[0].sqref) == "C2:C3"
    assert [cell.value for cell in book["_choices"]["A"]] == options["choices"]["label"]


@pytest.mark.parametrize("cells", [["好" * 32_768], ["😋" * 16_384], ["好"] * 5])
def test_more_than_excel_holds_is_refused_not_cut(tmp_path, monkeypatch, cells):
    monkeypatch.setattr(workbook, "EXCEL_ROWS", 5)
    with pytest.raises(OutputError, match=r"Excel .*Write \.csv"):
        write_table(tmp_path / "out.xlsx", lambda: [batch(text=cells)])
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), OutputError)],
)
def test_a_failure_halfway_leaves_the_old_file(tmp_path, suffix, fault, raised):
    def batches():
        yield batch(text=["好"] * 300)
        raise fault

    out = tmp_path / f"out{suffix}"
    out.write_bytes(b"old")
    with pytest.raises(raised):
        write_table(out, batches)
    assert (list(tmp_path.iterdir()), out.read_bytes()) == ([out], b"old")
