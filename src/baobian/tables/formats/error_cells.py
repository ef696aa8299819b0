"""Finding a sheet's error cells, such as #N/A, which calamine gives as it gives empty ones."""

import html
import logging
import re
import struct
import zipfile
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.etree import ElementTree

from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

log = logging.getLogger(__name__)

IN_XML = re.compile(rb""" t=["']e["']""")
UNKNOWN_NAME = "#NAME?"
_XML_CELL = re.compile(
    rb"""<(?:\w+:)?c (?=[^<>]*\st=["']e["']) [^<>]*? \sr=["']([A-Z]{1,3}\d+) [^<>]*> \s*
    (?: <(?:\w+:)?f\b[^<>]*> (?:([^<]*)</[^<>]*>)? )? \s*  # its formula
    (<(?:\w+:)?v>\#NAME\?)?""",
    re.VERBOSE,
)
# Records of xls, by their type and length: a worksheet's start, an error, a formula that gave one.
_WORKSHEET = re.compile(rb"\x09\x08[\x08\x10]\x00\x00[\x05\x06]\x10\x00")
_RECORD = re.compile(
    rb"\x05\x02\x08\x00(...\x00)..(.)\x01|\x06\x00..(...\x00)..\x02\x00(.)\x00\x00\x00\xff\xff",
    re.DOTALL,
)
_XLS_UNKNOWN_NAME = b"\x1d"
_CALL = re.compile(r"[A-Z]{2}\w*\(")
_SHOWN = 5


class ErrorCell(NamedTuple):
    """An error's place, counted from 0, and what it is read as."""

    row: int
    column: int
    text: str


def as_typed(formula: str) -> str:
    """Return the comment that Excel took for a formula, or the error that it left in its place.

    >>> as_typed("-差评"), as_typed("=XLOOKUP(A2,店铺!A:A,店铺!B:B)")
    ('-差评', '#NAME?')
    """
    is_words = any(map(str.isalpha, formula)) and not _CALL.search(formula)
    return formula.removeprefix("=") if is_words else UNKNOWN_NAME


def warn_of(cells: Iterable[ErrorCell], file: str) -> None:
    if blank := [cell for cell in cells if not cell.text]:
        log.warning(
            "Error cells of %s, such as #N/A or #REF!, are read as blank: %s%s.",
            file,
            ", ".join(xl_rowcol_to_cell(cell.row, cell.column) for cell in blank[:_SHOWN]),
            f" and {len(blank) - _SHOWN:,} more" if blank[_SHOWN:] else "",
        )


def in_xlsx(archive: zipfile.ZipFile, title: str) -> Iterator[ErrorCell]:
    """Yield each error on the sheet `title`."""
    for part in _parts_of(archive, title):
        with archive.open(part) as xml:
            unfinished = b""
            while block := xml.read(2**20):
                rows, _, unfinished = (unfinished + block).rpartition(b"row>")
                for address, formula, is_name in _XML_CELL.findall(rows):
                    text = as_typed(html.unescape(formula.decode(errors="replace")))
                    row, column = xl_cell_to_rowcol(address.decode())
                    yield ErrorCell(row, column, text if is_name else "")


def in_xls(content: bytes, position: int) -> Iterator[ErrorCell]:
    """Yield each error on the worksheet at `position`, which counts from 0.

    The container is searched as it lies, so a record split between distant sectors is missed.
    """
    for records in _WORKSHEET.split(content)[position + 1 : position + 2]:
        for found in _RECORD.finditer(records):
            place, code = filter(None, found.groups())
            row, column = struct.unpack("<HH", place)
            yield ErrorCell(row, column, UNKNOWN_NAME if code == _XLS_UNKNOWN_NAME else "")


def _parts_of(archive: zipfile.ZipFile, title: str) -> list[str]:
    def elements(ending: str) -> Iterator[dict[str, str]]:
        for name in archive.namelist():
            if name.lower().endswith(ending):
                for element in ElementTree.fromstring(archive.read(name)).iter():
                    yield {key.rpartition("}")[2]: value for key, value in element.items()}

    try:
        ids = {each.get("id") for each in elements("workbook.xml") if each.get("name") == title}
        links = [each for each in elements(".xml.rels") if "/worksheet" in each.get("Type", "")]
    except ElementTree.ParseError:  # calamine is more forgiving
        return []
    targets = tuple(link.get("Target", "").lstrip("/") for link in links if link.get("Id") in ids)
    return [name for name in archive.namelist() if name.endswith(targets)]
