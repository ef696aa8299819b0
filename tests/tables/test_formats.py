"""Merged cells, odd values, 弹幕, databases and threads."""

import datetime as dt
import io
import json
import sqlite3
from contextlib import closing

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings, strategies as st

from baobian.errors import InputError
from baobian.tables import open_table, read_comments, write_table
from baobian.tables.writing import FORMATS
from tests.tables.files import COMMENTS, columns, read

A, B, C = COMMENTS


def xlsx(rows, merges=(), formats=None):
    """A table that starts at B2. A merge is a column, a first row and a last row."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for column, first, last in merges:
            sheet.merge_range(first + 1, column + 1, last + 1, column + 1, "")
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                style = book.add_format({"num_format": (formats or {}).get(column, "General")})
                sheet.write(number + 1, column + 1, cell, style)
    return file.getvalue()


def xls(rows, merges):
    book, file = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("评论", cell_overwrite_ok=True)
    for column, first, last in merges:
        sheet.merge(first, last, column, column)
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    book.save(file)
    return file.getvalue()


def html(rows, merges):
    heights = {(first, column): last - first + 1 for column, first, last in merges}
    return "<table>" + "".join(
        "<tr>"
        + "".join(
            f"<td rowspan={heights.get((number, column), 1)}>{cell}"
            for column, cell in enumerate(row)
            if cell
        )
        for number, row in enumerate(rows)
    )


def excel_2003(rows, merges):
    below = {(first, column): last - first for column, first, last in merges}
    table = "".join(
        "<Row>"
        + "".join(
            f'<Cell ss:Index="{column + 1}" ss:MergeDown="{below.get((number, column), 0)}">'
            f"<Data>{cell}</Data></Cell>"
            for column, cell in enumerate(row)
            if cell
        )
        + "</Row>"
        for number, row in enumerate(rows)
    )
    return f'<?xml version="1.0"?><Workbook><Table>{table}</Table></Workbook>'


def parquet(table, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(table), file, **options)
    return file.getvalue()


@pytest.mark.parametrize("heading", ["评论", "顾客怎么说"])
@pytest.mark.parametrize("save", [xlsx, xls, html, excel_2003])
def test_a_merged_value_reaches_its_rows_and_a_merged_comment_counts_once(save, heading):
    rows = [
        ["活动", "序号", heading],
        ["会员日", "1", A],
        ["", "2", ""],
        ["", "3", B],
        ["周年庆", "4", C],
    ]
    assert columns(read(save(rows, [(0, 1, 3), (2, 1, 2)]))) == {
        "活动": ["会员日", "会员日", "会员日", "周年庆"],
        "序号": ["1", "2", "3", "4"],
        heading: [A, None if save in (xlsx, xls) else "", B, C],
    }


def test_a_merged_heading_stays_in_the_header():
    rows = [["序号", "评价内容", "评分", ""], ["", "", "口味", "总分"], [1, A, 4, 5]]
    found = read(xlsx(rows, [(0, 0, 1), (1, 0, 1)]))
    assert columns(found) == {"序号": [1], "评价内容": [A], "口味": [4], "总分": [5]}


def test_a_number_too_large_for_its_format_of_hours_stays_a_number():
    rows = [["评论", "电话"], [A, 13800138000], [B, 0.5]]
    found = read(xlsx(rows, formats={1: "[h]:mm:ss"}))
    assert columns(found) == {"评论": [A, B], "电话": [13800138000, dt.timedelta(hours=12)]}


def test_a_column_number_does_not_make_a_header_of_a_row():
    assert read(f"评论,评分\n{A},5\n{B},1\n{C},2", text=["1"]).texts == COMMENTS


@pytest.mark.parametrize("other", ["價格實在", "價格實在€5"])
def test_big5_is_read_with_or_without_a_euro(other):
    texts = ["味道很好，下次還點", other, "等了兩個小時"]
    assert read("\n".join(["評論", *texts]).encode("cp950")).texts == texts


def test_the_bytes_of_big5s_euro_mean_their_own_in_other_encodings():
    assert read("评论\n好吃可口ᴗ".encode()).texts == ["好吃可口ᴗ"]
    assert read(f"评论\n{A}ａ".encode("gbk")).texts == [f"{A}ａ"]


def test_a_euro_in_gbk_is_named_and_no_line_is_blamed():
    with pytest.raises(InputError, match=r"^comments.csv has a character .* €"):
        read(f"评论\n{A}\n{B}".encode("gbk") + b"\x80\n")


def test_sparks_timestamps_are_in_utc_and_do_not_overflow():
    times = [dt.datetime(2026, 2, 28, 19), dt.datetime(9999, 12, 31)]
    table = {"text": [A, B], "time": times}
    as_spark = parquet(table, use_deprecated_int96_timestamps=True, store_schema=False)
    assert columns(read(as_spark))["time"] == [time.replace(tzinfo=dt.UTC) for time in times]
    assert columns(read(parquet(table, use_deprecated_int96_timestamps=True)))["time"] == times


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_year_0_and_text_stored_as_bytes_are_written_as_text(tmp_path, suffix):
    days = pa.array([0, -719_163, 1], pa.date32())
    content = parquet({"评论": [text.encode() for text in COMMENTS], "day": days})
    with open_table(io.BytesIO(content)) as table:
        write_table(tmp_path / f"out{suffix}", table.batches)
    found = read_comments(tmp_path / f"out{suffix}")
    assert found.texts == COMMENTS
    assert found.rows.texts("day") == ["1970-01-01", "0000-12-31", "1970-01-02"]


def test_danmaku_gives_each_remark_its_time_and_writer():
    found = read(
        '<?xml version="1.0" encoding="UTF-8"?><i><chatserver>a</chatserver>'
        '<d p="1.5,1,25,255,1740801600,0,ab12,7,10">好听\x08&gt;_&lt;</d>'
        '<d p="2.0,7,25,255,1740801601,1,ab12,8,10">[0,0,"1-1",4,"字幕"]</d>\n'
        '<d p="9.0,5,25,255,1740888000,0,cd34,9" user="观众">太吵了</d></i>'
    )
    assert found.texts == ["好听\x08>_<", "太吵了"]
    assert found.rows.texts(found.roles.date) == ["1740801600", "1740888000"]
    assert (found.rows.texts("用户ID"), list(found.rows.numbers)) == (["ab12", "cd34"], [1, 3])


@pytest.mark.parametrize(
    ("inside", "cause"), [("<chatserver>a</chatserver>", "is empty"), ('<d p="1">好</d>', "p='1'")]
)
def test_danmaku_with_nothing_to_read_gets_its_cause(inside, cause):
    with pytest.raises(InputError, match=cause):
        read(f"<i>{inside}</i>")


@pytest.fixture
def crawler(tmp_path):
    """A connection that is still open, so that its rows are only in the write-ahead log."""
    with closing(sqlite3.connect(tmp_path / "crawl #1.db")) as connection:
        connection.executescript(
            f"""
            PRAGMA journal_mode = WAL;
            CREATE TABLE note (id INTEGER PRIMARY KEY AUTOINCREMENT, content);
            CREATE TABLE video_comment (id, content);
            CREATE TABLE "note ""1"" comment" (id, content);
            CREATE VIEW comments AS SELECT content FROM note;
            INSERT INTO note VALUES (1, '{C}');
            INSERT INTO "note ""1"" comment" VALUES (7, '{A}'), (NULL, '{B}');
            """
        )
        yield tmp_path / "crawl #1.db"


def test_a_database_gives_its_table_of_comments_and_is_left_as_it_was(crawler):
    before = {path: path.read_bytes() for path in crawler.parent.iterdir()}
    assert columns(read_comments(crawler)) == {"id": [7, None], "content": [A, B]}
    assert {path: path.read_bytes() for path in crawler.parent.iterdir()} == before


def test_a_table_is_named_as_a_sheet_is(crawler):
    assert read_comments(crawler, sheet="note").texts == [C]
    assert read_comments(crawler, sheet="3").texts == [A, B]
    with pytest.raises(InputError, match=r"no sheet 'comments'.* note, video_comment"):
        read_comments(crawler, sheet="comments")


def test_half_a_database_is_called_damaged(crawler):
    with pytest.raises(InputError, match="damaged or incomplete SQLite"):
        read(crawler.read_bytes()[:100])


def saved(records):
    """The same records as a list, as a response, and as JSON Lines."""
    lines = "".join(json.dumps(record) + "\n" for record in records)
    return [(json.dumps(records), "a"), (json.dumps({"data": records}), "a"), (lines, "a.jsonl")]


TREES = st.lists(st.recursive(st.just([]), lambda trees: st.lists(trees, max_size=3)), min_size=2)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(TREES, st.sampled_from(["replies", "sub_comments", "comments", "回复列表"]), st.booleans())
def test_every_reply_is_a_row_after_its_comment(trees, key, is_wrapped):
    texts = []

    def comment(replies):
        texts.append(text := f"{A}{len(texts)}")
        content = {"message": text} if is_wrapped else text
        return {"content": content, key: list(map(comment, replies)) or None}

    for content, name in saved(list(map(comment, trees))):
        assert read(content, name).texts == texts


def test_a_reply_has_its_threads_shop_but_not_its_time_and_is_written_once(tmp_path):
    thread = {"店铺": "东门店", "时间": "2026-03-01", "评论": A, "回复": [{"评论": B}, C]}
    found = read(json.dumps([thread]))
    assert found.rows.cells("店铺") == ["东门店"] * 3
    assert found.rows.cells("时间") == ["2026-03-01", None, None]
    write_table(tmp_path / "out.jsonl", lambda: [found.rows])
    assert read_comments(tmp_path / "out.jsonl").texts == found.texts == COMMENTS


def test_comments_listed_under_products_keep_their_product():
    products = [
        {"商品": "月饼", "评分": 4.8, "comments": [{"content": A}, {"content": B}]},
        {"商品": "粽子", "评分": 4.1, "comments": []},
        {"商品": "汤圆", "评分": 4.5, "comments": [{"content": C}]},
    ]
    for content, name in saved(products):
        found = read(content, name)
        assert (found.texts, found.roles.rating) == (COMMENTS, None)
        assert found.rows.cells("商品") == ["月饼", "月饼", "汤圆"]


@pytest.mark.parametrize(
    "replies",
    [[{"content": "感谢支持"}], [{"answer": "感谢支持"}], {"list": [{"content": "谢谢"}]}],
)
def test_what_may_be_the_shops_reply_is_pointed_out_and_not_read(replies, caplog):
    reviews = [{"content": text, "score": 1, "replies": replies} for text in COMMENTS]
    assert read(json.dumps(reviews)).texts == COMMENTS
    assert caplog.text.count("replies under 'replies'") == 1


def test_tags_are_no_replies():
    assert read(json.dumps([{"text": A, "tags": [{"text": "好吃"}]}])).texts == [A]


def test_a_database_behind_a_link_is_read_with_its_log(crawler, tmp_path):
    (link := tmp_path / "latest.db").symlink_to(crawler)
    assert read_comments(link).texts == [A, B]


@pytest.mark.parametrize(
    "schema",
    [
        "CREATE TABLE a (id, content); CREATE INDEX b ON a (id COLLATE pinyin)",
        'CREATE TABLE a (id, content COLLATE "pinyin"); CREATE INDEX b ON a (content, id)',
        "CREATE TABLE a (id COLLATE pinyin PRIMARY KEY, content) WITHOUT ROWID",
        "CREATE TABLE a (id, content); CREATE INDEX b ON a (initial(content))",
    ],
)
def test_what_a_crawler_added_to_sqlite_is_not_needed_to_read_its_rows(schema, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as connection:
        connection.create_collation("pinyin", lambda a, b: (a > b) - (a < b))
        connection.create_function("initial", 1, min, deterministic=True)
        connection.executescript(f"{schema}; INSERT INTO a VALUES ('1', '{B}'), ('2', '{A}')")
    assert read_comments(tmp_path / "a.db").texts == [B, A]
