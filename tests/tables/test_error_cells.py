import io

import pytest
import xlsxwriter
import xlwt

from tests.tables.files import COMMENTS, columns, read

ROWS = [["评论", "评分"], *([comment, 5] for comment in COMMENTS)]


def xlsx(errors):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        for title in ("一月", "二月 & 三月"):
            sheet = book.add_worksheet(title)
            for number, row in enumerate(ROWS):
                sheet.write_row(number, 0, row)
        for (row, column), error in errors.items():
            sheet.write_formula(row, column, "=NA()", None, error)
    return file.getvalue()


def xls(errors):
    file, book = io.BytesIO(), xlwt.Workbook()
    for title in ("一月", "二月 & 三月"):
        sheet = book.add_sheet(title, cell_overwrite_ok=True)
        for number, row in enumerate(ROWS):
            for column, cell in enumerate(row):
                sheet.write(number, column, cell)
    sheet.write(3, 2, True)  # the same record as an error's
    for (row, column), error in errors.items():
        sheet.row(row).set_cell_error(column, error.replace("N/A", "N/A!"))
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("workbook", [xlsx, xls])
def test_error_cells_are_blank_with_a_warning_for_their_sheet_alone(workbook, caplog):
    content = workbook({(1, 1): "#N/A", (2, 1): "#DIV/0!", (3, 27): "#REF!"})
    read(content, "a.xlsx", sheet="1")
    assert "Error cells" not in caplog.text
    assert columns(read(content, "a.xlsx", sheet="2"))["评分"] == [None, None, 5]
    assert "are read as blank: B2, B3, AB4." in caplog.text


@pytest.mark.parametrize("workbook", [xlsx, xls])
def test_many_are_counted(workbook, caplog):
    read(workbook({(row, 1): "#REF!" for row in range(1, 9)}), "a.xlsx", sheet="2")
    assert "B2, B3, B4, B5, B6 and 3 more." in caplog.text


def test_a_formula_of_xls_that_gave_an_error_is_found(caplog):
    file, book = io.BytesIO(), xlwt.Workbook()
    sheet = book.add_sheet("一月")
    for number, (comment, _) in enumerate(ROWS):
        sheet.write(number, 0, comment)
    sheet.write(2, 1, xlwt.Formula("1/0"))
    book.save(file)
    uncomputed, error = b"\x03\0\0\0\0\0\xff\xff", b"\x02\0\x07\0\0\0\xff\xff"
    read(file.getvalue().replace(uncomputed, error), "a.xls")
    assert "are read as blank: B3." in caplog.text


def test_a_comment_that_excel_took_for_a_formula_is_read_as_it_was_typed():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write(1, 2, "评论")
        for row, formula in enumerate(["=-差评", "=+又贵&又慢", "=TEXTSPLIT(A1)"], 2):
            sheet.write_formula(row, 2, formula, None, "#NAME?")
    assert read(file.getvalue(), "a.xlsx").texts == ["-差评", "+又贵&又慢", ""]


def test_such_a_comment_of_xls_is_seen_to_be_lost():
    found = read(xls({(2, 0): "#NAME?"}), "a.xls", sheet="2")
    assert (columns(found)["评论"][1], found.texts[1]) == ("#NAME?", "")
