"""A text file is read a block at a time. Nobody may be able to tell where the blocks end."""

import csv
import io
from unittest.mock import patch

import pytest
from hypothesis import given, settings, strategies as st

from baobian.errors import InputError
from baobian.tables import Batch, open_table, write_table
from baobian.tables.formats import source

seeded = settings(derandomize=True, deadline=None, max_examples=100)

HEADER = "订单号,评论,评分"
CELLS = ["好吃", "", " ", "\u3000", "\x1c", "007", "NA", "null", "\ufeff慢", "=1+1", "\x1f", "\\"]
QUOTED = ['"贵,但好"', '"说""好"""', '"一\n二"', '"一\r\n\r\n二"', '""', '"\r"']
FAULTY = ['5"屏', '"好吃"是假的', '"没关上', ' "空格"', "多,一列"]
ODD_LINES = ["", ",,", " , , ", HEADER, "合计,,9", "短", "共 3 条", '"","",""']
LINES = st.one_of(
    st.tuples(*[st.sampled_from(CELLS + QUOTED)] * 3).map(",".join),
    st.sampled_from(CELLS + QUOTED + FAULTY).map("1,{},5".format),
    st.sampled_from(ODD_LINES),
)


def regular(count):
    return [f"{number:05},味道很好，第{number}次点了,5" for number in range(count)]


def outcome(data, block_bytes):
    """Return each row with its number and filled cells, or the refusal."""
    try:
        with (
            patch.object(source, "_BLOCK_BYTES", block_bytes),
            open_table(io.BytesIO(data), name="big.csv") as table,
        ):
            batches = list(table.batches())
    except InputError as error:
        return str(error)
    return [
        (number, {name: cell for name, cell in zip(batch.columns, row, strict=True) if cell})
        for batch in batches
        for number, *row in zip(batch.numbers, *map(batch.cells, batch.columns), strict=True)
    ]


@seeded
@given(
    st.lists(st.tuples(LINES, st.integers(0, 15)), max_size=8),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(",\t"),
    st.sampled_from(["utf-8", "utf-16"]),
    st.integers(40, 900),
)
def test_block_size_changes_no_row_and_no_refusal(odd, newline, separator, encoding, block_bytes):
    lines = [HEADER, *regular(120), *(row for line, gap in odd for row in [line, *regular(gap)])]
    data = newline.join(lines).replace(",", separator).encode(encoding)
    assert outcome(data, block_bytes) == outcome(data, 2**20)


@pytest.mark.parametrize(
    ("encoding", "broken"), [("utf-8", b"\xe5\xa5,"), ("utf-16", b"\x00\xd8,\x00")]
)
def test_a_broken_character_far_into_a_file_is_located(encoding, broken):
    data = "\n".join([HEADER, *regular(5000), "上"]).encode(encoding) + broken
    assert "Line 5,002 " in outcome(data, 4000)


@seeded
@given(st.lists(st.text('好a ,"\r\n\t\0😋', max_size=4), min_size=1))
def test_a_stream_of_csv_keeps_every_cell(cells):
    out = io.BytesIO()
    write_table(out, lambda: [Batch({"评论": cells}, range(len(cells)))], raw=True)
    rows = csv.reader(io.StringIO(out.getvalue().decode(), newline=""))
    assert list(rows) == [[cell] for cell in ["评论", *cells]]
