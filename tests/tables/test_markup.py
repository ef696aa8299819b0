"""Excel 2003 XML, and markup that stops early."""

from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings, strategies as st

from baobian.errors import InputError
from tests.tables.files import COMMENTS, read

A, B, C = COMMENTS
HIDDEN = "<WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions>"


def row(data, beside="", attributes=""):
    return f'<Row{attributes}><Cell><Data ss:Type="String">{data}</Data>{beside}</Cell></Row>\n'


def sheet(title, *rows, options=""):
    table = f"<Table>{row('评论')}{''.join(rows)}</Table>"
    return f'<Worksheet ss:Name="{title}">{table}{options}</Worksheet>'


def book(*sheets, encoding="UTF-8"):
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    return (
        f'<?xml version="1.0" encoding="{encoding}"?>\n<?mso-application progid="Excel.Sheet"?>\n'
        f'<Workbook xmlns="{space}" xmlns:ss="{space}">{"".join(sheets)}</Workbook>'
    ).encode(encoding)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.sampled_from(["好", "&", "<Row>", "&amp;", '"', "\n", "😀"])).map("".join))
def test_a_cell_is_read_as_it_was_written(middle):
    text = f"{A}{middle}{B}"
    found = read(book(sheet("一月", row(escape(text)), row(f"<![CDATA[{text}]]>"))))
    assert found.rows.texts("评论") == [text, text]


@pytest.mark.parametrize("encoding", ["UTF-8", "GBK", "UTF-16"])
def test_notes_fonts_and_unescaped_marks_leave_the_words_alone(encoding):
    rows = [
        row(A, "<Comment><ss:Data><Font>恶意差评</Font></ss:Data></Comment>"),
        row("<B>太</B><Font>慢</Font>了&#10;差评"),
        row("A&B\x08都<100克&hellip;", attributes=' ss:Index="9"'),
    ]
    found = read(book(sheet("一月", *rows), encoding=encoding))
    assert found.texts == [A, "太慢了\n差评", "A&B都<100克…"]
    assert list(found.rows.numbers) == [2, 3, 9]


def test_sheets_are_chosen_as_in_any_workbook():
    content = book(
        sheet("旧", row(A), options=HIDDEN), sheet("一月", row(B)), sheet("二月", row(C))
    )
    found = read(content)
    assert (found.texts, found.selection.unread_sheets) == ([B], ["二月"])
    assert read(content, sheet="二月").texts == read(content, sheet="3").texts == [C]


def test_broken_xml_is_refused_with_its_line():
    with pytest.raises(InputError, match=r"Line 4 .* not valid XML"):
        read(book(sheet("一月", row("太<br>慢"))))


@pytest.mark.parametrize(
    "whole",
    [
        book(sheet("一月", *map(row, COMMENTS))).decode(),
        "<i>"
        + "".join(f'<d p="1,1,25,0,1740801600,0,a,1">{text}</d>' for text in COMMENTS)
        + "</i>",
        "<table>" + "".join(f"<tr><td>{text}</td></tr>" for text in ["评论", *COMMENTS]),
    ],
    ids=["Excel", "danmaku", "HTML"],
)
def test_markup_that_is_cut_off_is_refused(whole):
    assert read(whole).texts == COMMENTS
    for end in range(whole.index(C), whole.index(C) + len(C) + 4):
        with pytest.raises(InputError, match="cut off"):
            read(whole[:end])
