import io
import json
import struct
import zipfile

import pytest
import xlsxwriter
import xlwt

from baobian.errors import InputError
from baobian.tables import limits, read_comments
from tests.tables.files import read, workbook

BOOK = workbook(一月=[["评论"], ["很好吃"]])


def archive(**parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        for name, content in parts.items():
            package.writestr(name, content)
    return file.getvalue()


def protected_xls():
    """A workbook whose first records include FILEPASS, as an encrypted one's do."""
    book, file = xlwt.Workbook(), io.BytesIO()
    book.add_sheet("评论").write(0, 0, "评论")
    book.save(file)
    interface, password = struct.pack("<HHH", 0xE1, 2, 1200), struct.pack("<HHH", 0x2F, 2, 1)
    return file.getvalue().replace(interface, password, 1)


def stray_cell():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "评论")
        sheet.write(24_999, 999, "x")
    return file.getvalue()


CAUSES = {
    "no bytes": (b"", "is empty"),
    "only a byte-order mark and blanks": ("\ufeff \n,,\n", "is empty"),
    "an empty list": ("[]", "is empty"),
    "an empty sheet": (workbook(一月=[]), "is empty"),
    "a header": ("订单号,评论\n", "header .* but no rows"),
    "an unusual header": ("order_no,remark\n", "header .* but no rows"),
    "a one-column header": ("评论内容", "header .* but no rows"),
    "a PNG": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "a picture"),
    "a JPEG": (b"\xff\xd8\xff\xe0\0\x10JFIF\0" + bytes(range(256)), "a picture"),
    "a quote open to the end": ('id,评论\n1,好\n2,"太慢\n3,好', "Row 3 .* unclosed quote"),
    "a quote open to the next": ('id,评论\n1,"太慢\n2,好\n3,"好,快"', "Row 2 .* unclosed quote"),
    "a password": (protected_xls(), "password-protected"),
    "half a workbook": (BOOK[: len(BOOK) // 2], "damaged"),
    "a zip": (archive(comments="很好吃"), "zip archive"),
    "half a Parquet file": (b"PAR1" + bytes(50), "damaged"),
    "a sign-in page": ("<!DOCTYPE html><p>请登录</p>", "no table"),
    "broken JSON Lines": ('{"text":"好"}\n{"text":"慢\n', "Line 2 .* not valid JSON"),
    "two encodings": (("评论\n" + "很好吃\n" * 9000).encode() + "太慢".encode("gbk"), "Line 9,002"),
    "many columns": ("评论" + ",a" * limits.COLUMNS + "\n好", "2,000 columns"),
    "many keys": (json.dumps([dict.fromkeys(range(limits.COLUMNS + 1))]), "2,000 columns"),
    "deep JSON": ('[{"text":' + "[" * 70 + "]" * 70 + "}]", "64 levels"),
    "deep JSON Lines": ('{"text":"好"}\n{"a":' + "[" * 70 + "]" * 70 + "}", "Row 2 .* 64 levels"),
    "bottomless JSON": ("[" * 100_000, "64 levels"),
    "a stray cell": (stray_cell(), "row 25,000 and column 1,000"),
}


@pytest.mark.parametrize("kind", CAUSES)
def test_a_file_that_cannot_be_read_gets_its_cause(kind):
    content, cause = CAUSES[kind]
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("id,评论\n1,", ""),
        ('id,评论\n1,"一\n', '"'),
        ('{"text":"好"}\n{"text":"', '"}'),
        ("好\n", ""),
    ],
)
def test_a_cell_may_reach_the_limit_but_not_pass_it(before, after):
    assert len(read(before + "a" * (limits.CELL_CHARACTERS - 2) + after, "a.txt").texts[-1]) > 10**6
    with pytest.raises(InputError, match=r"(Row|Line) 2 .*4,000,000 characters"):
        read(before + "a" * (limits.CELL_CHARACTERS + 1) + after, "a.txt")


@pytest.mark.parametrize(
    ("limit", "content", "cause"),
    [
        ("WORKBOOK_BYTES", workbook(一月=[["评论"]] * 2000), "unpacks to"),
        (
            "DOCUMENT_BYTES",
            json.dumps(["很好吃"] * 5000),
            "JSON Lines and CSV files may be any size",
        ),
        ("LINE_CHARACTERS", "好" * 2**19, "Line 1 .* longer than"),
    ],
    ids=["workbook", "document", "line"],
)
def test_a_file_past_a_size_limit_is_refused(monkeypatch, limit, content, cause):
    monkeypatch.setattr(limits, limit, 50_000)
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_wrong_sheet_lists_the_right_ones():
    with pytest.raises(InputError, match=r"no sheet '三月'.* 一月"):
        read(BOOK, sheet="三月")


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(InputError, match="no file"):
        read_comments(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="is a folder"):
        read_comments(tmp_path)
