"""Workbooks that python-calamine could not cope with before 0.11."""

import io
import zipfile

import pytest
import xlsxwriter

from baobian.errors import InputError
from tests.tables.files import COMMENTS, columns, read
from tests.tables.test_formats import xls


@pytest.mark.parametrize("tenths", range(1, 9))
def test_a_cut_off_xls_is_refused(tenths):
    whole = xls([["评论"], *([f"{text}{n}"] for n in range(300) for text in COMMENTS)], ())
    with pytest.raises(InputError):
        read(whole[: len(whole) * tenths // 10], "a.xls")


def test_a_spill_error_does_not_cost_the_workbook():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["评论", "去重"])
        sheet.write_column(1, 0, COMMENTS)
        sheet.write_formula(1, 1, "=A2", None, "#REF!")  # xlsxwriter knows only the old errors
    spilled = io.BytesIO()
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(spilled, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"#REF!", b"#SPILL!"))
    assert columns(read(spilled.getvalue(), "a.xlsx"))["评论"] == list(COMMENTS)
