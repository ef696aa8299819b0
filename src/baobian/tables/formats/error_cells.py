"""Finding a sheet's error cells, such as #N/A, which calamine gives as it gives empty ones."""

import logging
import re
import struct
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from string import ascii_uppercase
from xml.etree import ElementTree

log = logging.getLogger(__name__)

IN_XML = re.compile(rb""" t=["']e["']""")
_XML_CELL = re.compile(rb"""<(?:\w+:)?c(?=[^<>]* t=["']e["'])(?:[^<>]*? r=["'](\w+))?""")
# Records of xls, by their type and length: a worksheet's start, an error, a formula that gave one.
_WORKSHEET = re.compile(rb"\x09\x08[\x08\x10]\x00\x00[\x05\x06]\x10\x00")
_RECORD = re.compile(
    rb"\x05\x02\x08\x00(...\x00)...\x01|\x06\x00..(...\x00)..\x02\x00.\x00\x00\x00\xff\xff",
    re.DOTALL,
)
_SHOWN = 5


def warn_of(cells: Iterable[str], file: str) -> None:
    cells = iter(cells)
    if first := list(islice(cells, _SHOWN)):
        more = sum(1 for _ in cells)
        log.warning(
            "Error cells of %s, such as #N/A or #REF!, are read as blank: %s%s.",
            file,
            ", ".join(first),
            f" and {more:,} more" if more else "",
        )


def in_xlsx(archive: zipfile.ZipFile, title: str) -> Iterator[str]:
    """Yield the address of each error on the sheet `title`."""
    for part in _parts_of(archive, title):
        with archive.open(part) as xml:
            unfinished = b""
            while block := xml.read(2**20):
                tags, _, unfinished = (unfinished + block).rpartition(b">")
                yield from (address.decode() or "?" for address in _XML_CELL.findall(tags))


def in_xls(content: bytes, position: int) -> Iterator[str]:
    """Yield the address of each error on the worksheet at `position`, which counts from 0.

    The container is searched as it lies, so a record split between distant sectors is missed.
    """
    for records in _WORKSHEET.split(content)[position + 1 : position + 2]:
        for constant, computed in _RECORD.findall(records):
            row, column = struct.unpack("<HH", constant or computed)
            first, second = divmod(column, 26)
            yield f"{ascii_uppercase[first - 1] if first else ''}{ascii_uppercase[second]}{row + 1}"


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
