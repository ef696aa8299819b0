"""Bilibili's 弹幕 files: <d p="position,mode,size,colour,time,pool,user,id">text</d>."""

import html
import logging
import re
from collections.abc import Iterator

from baobian.errors import InputError
from baobian.tables import limits
from baobian.tables.batch import BATCH_ROWS, Batch
from baobian.tables.formats.source import Source

log = logging.getLogger(__name__)

# An XML parser would refuse most real files, for the control characters that viewers type.
_OPENING = re.compile(r'\s*<.*?<(?:chatserver>|d p=")', re.DOTALL)
_REMARK = re.compile(r'<d\s(?:[^<>]*?\s)?p="([^"<]*)"[^<>]*>([^<]*)</d>')
_FIELDS = {"视频进度": 0, "发送时间": 4, "用户ID": 6, "弹幕ID": 7}
_ANIMATIONS = ("7", "8", "9")  # the modes whose text is a script


def is_danmaku(source: Source) -> bool:
    return bool(_OPENING.match(source.head))


def batches(source: Source) -> Iterator[Batch]:
    document = source.text()
    if document.rfind("<i>") > document.rfind("</i>"):
        raise InputError.of("cut_off", file=source.name)
    found = _REMARK.findall(document)
    rows, numbers = [], []
    for number, (about, text) in enumerate(found, 1):
        fields = about.split(",")
        if len(fields) < 8:
            raise InputError.of("damaged_danmaku", file=source.name, number=number, about=about)
        if fields[1] not in _ANIMATIONS:
            rows.append([html.unescape(text), *(fields[at] for at in _FIELDS.values())])
            numbers.append(number)
    if len(rows) < len(found):
        log.info("Left out %s animations of %s.", len(found) - len(rows), source.name)
    limits.check_cells(rows, numbers, source.name)
    for start in range(0, len(rows), BATCH_ROWS):
        part = slice(start, start + BATCH_ROWS)
        columns = zip(["弹幕内容", *_FIELDS], zip(*rows[part], strict=True), strict=True)
        yield Batch(dict(columns), numbers[part], min(part.stop / len(rows), 1))
