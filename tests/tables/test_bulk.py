"""Arrow reads and writes the regular blocks of a large CSV file. Nobody may be able to tell."""

import io
from unittest.mock import patch

import pyarrow as pa
import pytest
from hypothesis import given, settings, strategies as st

from baobian.errors import InputError
from baobian.tables import Batch, open_table, write_table
from baobian.tables.batch import is_arrow
from baobian.tables.formats import rows, source

seeded = settings(derandomize=True, deadline=None, max_examples=200)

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


def batches_of(data, *, in_bulk, block_bytes=200):
    with (
        patch.object(rows, "_BULK_BYTES", 0 if in_bulk else len(data)),
        patch.object(source, "_BLOCK_BYTES", block_bytes),
        open_table(io.BytesIO(data), name="big.csv") as table,
    ):
        return list(table.batches())


def outcome(data, **how):
    """Return each row with its number and filled cells, or the refusal."""
    try:
        batches = batches_of(data, **how)
    except InputError as error:
        return str(error)
    return [
        (number, {name: cell for name, cell in zip(batch.columns, row, strict=True) if cell})
        for batch in batches
        for number, *row in zip(batch.numbers, *map(batch.cells, batch.columns), strict=True)
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("separator", ",\t;")
def test_most_rows_of_a_regular_file_are_read_in_bulk(encoding, separator):
    data = "\r\n".join([HEADER, *regular(2000)]).replace(",", separator).encode(encoding)
    batches = batches_of(data, in_bulk=True, block_bytes=4000)
    assert sum(len(batch) for batch in batches if is_arrow(batch.columns["评论"])) > 1500
    assert outcome(data, in_bulk=True) == outcome(data, in_bulk=False, block_bytes=2**20)


@seeded
@given(
    st.lists(st.tuples(LINES, st.integers(0, 15)), max_size=8),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(",\t"),
    st.integers(40, 900),
)
def test_bulk_and_block_size_change_no_row_and_no_refusal(odd, newline, separator, block_bytes):
    lines = [HEADER, *regular(120), *(row for line, gap in odd for row in [line, *regular(gap)])]
    data = newline.join(lines).replace(",", separator).encode()
    expected = outcome(data, in_bulk=False, block_bytes=2**20)
    assert outcome(data, in_bulk=True, block_bytes=block_bytes) == expected


@seeded
@given(st.lists(st.sampled_from(CELLS + QUOTED + FAULTY + ["评论"]), max_size=8))
def test_the_same_holds_of_a_single_column(odd):
    plain = ["味道很好，还会再点"] * 12
    data = "\n".join(["评论", *plain * 10, *(row for line in odd for row in [line, *plain])])
    assert outcome(data.encode(), in_bulk=True) == outcome(data.encode(), in_bulk=False)


def test_a_broken_character_far_into_a_file_is_located():
    data = "\n".join([HEADER, *regular(5000), ""]).encode() + b"1,\xe5\xa5,5\n" * 3
    assert "Line 5,002 " in outcome(data, in_bulk=True, block_bytes=4000)


@seeded
@given(
    st.lists(st.one_of(st.none(), st.text('好a1 ,"\r\n\t=＝-@\0😋', max_size=4)), min_size=2),
    st.sampled_from([pa.string(), pa.large_string()]),
    st.booleans(),
)
def test_arrow_columns_are_written_as_lists_are(cells, kind, raw):
    def written(texts, numbers):
        columns = {"评论": texts, "评分": numbers, "备注": cells[1:]}
        out = io.BytesIO()
        write_table(out, lambda: [Batch(columns, range(len(texts)))], raw=raw)
        return out.getvalue()

    numbers = list(range(-1, len(cells) - 2))
    assert written(pa.array(cells, kind)[1:], pa.array(numbers)) == written(cells[1:], numbers)
