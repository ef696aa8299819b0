"""Reading a codebook as people keep one, and writing it without losing anything of theirs."""

import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import Phase, given, settings, strategies as st
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill

from baobian.analysis.issues.codebook import Codebook, Entry
from baobian.analysis.issues.codebook_table import read_codebook, to_frame
from baobian.analysis.issues.codebook_workbook import refuse_losing_codebook, write_codebook
from baobian.errors import InputError, OutputError
from baobian.text.masking import mask

TWO_LEVELS = [("物流", "发货慢"), ("物流", "丢件"), ("商品", "起球"), ("商品", "质量问题")]
NAMES = [(None, name) for _, name in TWO_LEVELS]
DRAFT = Entry("闪退", None, "一打开就闪退", ("总是闪退", "又闪退了"), is_new=True)


def from_csv(text, encoding="utf-8"):
    return read_codebook(io.BytesIO(text.encode(encoding)), "清单.csv")


def levels(codebook):
    return [(issue.topic, issue.issue) for issue in codebook.issues]


def saved(path, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "header",
    [
        "类别,问题",
        "Topic,Issue",
        "一级分类,二级分类",
        "问题类型,具体问题",
        "类型,问题描述",
        "甲,乙",
        "",
    ],
)
@pytest.mark.parametrize("title", ["", "客诉分类（2026 版）,\n,\n", "# 2026-03\n# 客服部\n"])
@pytest.mark.parametrize("repeated", [("物流", "商品"), ("", "")])
def test_two_levels_are_read_under_any_headings(title, header, repeated):
    body = "物流,发货慢\n{0},丢件\n商品,起球\n{1},质量问题\n"
    codebook = from_csv(f"{title}{header}\n{body.format(*repeated)}", "gbk")
    assert levels(codebook) == TWO_LEVELS
    assert codebook.is_own_list


@pytest.mark.parametrize(
    "top", ["", "问题\n", "客诉原因\n", "分类\n", "售后问题清单\n\n问题名称\n"]
)
def test_names_alone_are_a_list(top):
    assert levels(from_csv(top + "发货慢\n丢件\n起球\n质量问题\n")) == NAMES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("序号,问题,负责人\n1,发货慢,仓库\n2,丢件,仓库", [(None, "发货慢"), (None, "丢件")]),
        ("一级,二级,三级\n物流,时效,发货慢\n物流,安全,丢件", TWO_LEVELS[:2]),
        ("大类,小类\n物流,\n,发货慢\n,丢件", TWO_LEVELS[:2]),
        ("发货慢\n其他分类\n丢件", [(None, "发货慢"), (None, "其他分类"), (None, "丢件")]),
        ("topic,issue,kind\n物流,发货慢,\n,闪退,problem", [("物流", "发货慢"), (None, "闪退")]),
    ],
)
def test_other_shapes_of_list(text, expected):
    assert levels(from_csv(text)) == expected


def test_the_list_is_found_among_a_workbooks_sheets(tmp_path):
    book = openpyxl.load_workbook(saved(tmp_path / "a.xlsx", [["每季度更新一次"]]))
    for row in [("一级", "二级"), *TWO_LEVELS]:
        (book["清单"] if "清单" in book else book.create_sheet("清单")).append(row)
    book.save(tmp_path / "a.xlsx")
    assert levels(read_codebook(tmp_path / "a.xlsx")) == TWO_LEVELS


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (",,到得晚,,,", "names no issue"),
        ("物流,,,,,", "names no issue"),
        (",丢件,,,缺点,", "kind '缺点'"),
        (",丢件,,,,也许", "'也许' under hidden"),
        (",丢件,,(丢|没,,", "brackets"),
        (",丢件,,#NAME?,,", "formula"),
        (f",{'长' * 101},,,,", "over 100 characters"),
    ],
)
def test_a_row_that_cannot_be_used_is_named(row, cause):
    with pytest.raises(InputError, match=f"Row 4 of 清单.csv .*{cause}") as caught:
        from_csv(f"类别,问题,说明,关键词,类型,隐藏\n,发货慢,,,问题,\n\n{row}\n")
    assert "清单.csv 的第 4 行" in caught.value.worded("zh")


@pytest.mark.parametrize(
    ("text", "cause"), [("", "empty"), ("1\n2\n", "no column"), ("慢\n" * 5001, "too many")]
)
def test_a_file_that_is_no_list_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        from_csv(text)


def test_a_copied_row_gets_its_own_id_and_two_rows_with_one_name_are_one_issue():
    codebook = from_csv("编号,问题\nA1,发货慢\nA1,丢件\nA3, 发货慢 \n")
    slow, lost = codebook.issues
    assert (slow.id, slow.issue, lost.issue) == ("A1", "发货慢", "丢件")
    assert lost.id not in ("", "A1", "A3")


def test_examples_are_masked():
    codebook = Codebook().add([Entry("骚扰", examples=("13812345678总打来",))])
    assert "13812345678" not in to_frame(codebook)["examples"][0]


TEXT = st.text("=+-@'\"<r>/_x0,;\x01 1e慢😀", min_size=1, max_size=8).map(str.strip).filter(bool)
ENTRY = st.builds(
    Entry,
    TEXT,
    st.none() | TEXT,
    st.just("") | TEXT,
    st.lists(TEXT.map(mask), max_size=3).map(tuple),
    st.sampled_from(["", "-慢 +快", "[酒店]\n?味道"]),
    st.sampled_from(["problem", "strength"]),
    st.booleans(),
    origin=st.sampled_from(["own", "drafted", "unlisted"]),
)


@settings(max_examples=15, deadline=None, derandomize=True, phases=[Phase.generate])
@given(st.lists(ENTRY, max_size=4), st.lists(ENTRY, max_size=2), st.sampled_from(["zh", "en"]))
def test_any_codebook_comes_back_whole_and_as_text(tmp_path_factory, entries, more, lang):
    codebook, path = Codebook().add(entries), tmp_path_factory.mktemp("book") / "codebook.xlsx"
    write_codebook(codebook, path, lang)
    assert read_codebook(path) == read_codebook(to_frame(codebook)) == codebook
    write_codebook(read_codebook(path).add(more), path, lang)
    assert read_codebook(path) == codebook.add(more)
    cells = [cell for row in openpyxl.load_workbook(path).active.iter_rows() for cell in row]
    assert {cell.data_type for cell in cells if cell.value is not None} == {"s"}


@pytest.mark.parametrize("header", [["部门", "表现", "负责人"], ["类型", "类别", "负责人"], []])
def test_writing_back_keeps_the_analysts_workbook(tmp_path, header):
    rows = [["客诉清单"], header, *([*pair, "仓库"] for pair in TWO_LEVELS)]
    path = saved(tmp_path / "codebook.xlsx", rows, ["A3:A4", "A5:A6"])
    book = openpyxl.load_workbook(path)
    book.active["B3"].fill = PatternFill("solid", fgColor="FFFF00")
    book.active["B3"].comment = Comment("先查这个", "")
    book.create_sheet("备忘")["A1"] = "=1+1"
    book.save(path)

    write_codebook(read_codebook(path).add([DRAFT]), path, "zh")
    book, again = openpyxl.load_workbook(path), read_codebook(path)
    cell = book.active["B3" if header else "B4"]
    assert (cell.value, cell.fill.fgColor.rgb, cell.comment.text) == (
        "发货慢",
        "00FFFF00",
        "先查这个",
    )
    assert (book.active["A1"].value, book["备忘"]["A1"].value) == ("客诉清单", "=1+1")
    assert levels(again) == [*TWO_LEVELS, (None, "闪退")]
    assert again.is_own_list
    assert to_frame(again).iloc[:, -1].tolist() == ["仓库"] * 4 + [""]


def test_an_issue_is_marked_as_new_for_one_run(tmp_path):
    path = tmp_path / "codebook.xlsx"
    write_codebook(Codebook().add([DRAFT]), path, "zh")
    write_codebook(read_codebook(path).add([Entry("卡顿", is_new=True)]), path, "zh")
    assert pd.read_excel(path, engine="openpyxl")["本次新增"].fillna("").tolist() == ["", "是"]


def test_a_copy_keeps_the_analysts_columns(tmp_path):
    write_codebook(from_csv("问题,负责人\n丢件,仓库").add([DRAFT]), tmp_path / "a.xlsx", "zh")
    assert pd.read_excel(tmp_path / "a.xlsx", engine="openpyxl")["负责人"].fillna("").tolist() == [
        "仓库",
        "",
    ]


def test_only_the_edited_codebook_that_was_read_may_be_written(tmp_path):
    path = saved(tmp_path / "codebook.xlsx", [["问题"], ["丢件"]])
    codebook = read_codebook(path)
    refuse_losing_codebook(codebook, path)
    write_codebook(codebook, path, "zh")
    refuse_losing_codebook(codebook, path)
    for other in (None, Codebook(), Codebook(codebook.entries)):
        with pytest.raises(OutputError, match="codebook="):
            refuse_losing_codebook(other, path)


def test_a_question_added_to_a_drafted_codebook_does_not_make_it_an_own_list():
    assert not Codebook().add([DRAFT]).add([Entry("充电线容易坏", "配件")]).is_own_list


def test_a_list_stays_the_companys_whatever_its_topics_are_called():
    listed = Codebook().add([Entry("太贵", "价格", examples=("太贵了",))])
    drafted = listed.add([Entry("涨价", "价格", examples=("又涨价了",), is_new=True)])
    assert read_codebook(to_frame(drafted)).is_own_list
