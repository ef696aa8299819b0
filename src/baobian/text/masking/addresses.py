"""Home addresses: the numbers of a building and a room, and the place that leads up to them."""

import re
from collections.abc import Iterator

from baobian.text.masking.spans import Span

_REACH = 40  # characters before the first number
_COUNT = r"(?:(?<![a-z\d])(?:[a-z]?\d{1,5}[a-z]?|[a-z])|[一二三四五六七八九十百两]{1,4})"
_KIND = r"(?:号[楼院门房]?|[栋幢座楼层室房户门弄巷组排区期段队社#]|单元|[\-—](?=\d))"
_NUMBERS = re.compile(
    rf"(?:{_COUNT} ?{_KIND}[ ,\-]?){{1,9}}(?:[a-z]?\d{{1,4}}(?![\d.:]|[元块点分个年月日天次米人]))?"
)
_HINT = re.compile(r"[栋幢座室号弄#]|单元|[楼层]\d{3}|-\d{1,2}-|\d-\d{3}")

_BUILDING = re.compile(r"[栋幢座弄#]|号[楼院]|单元|\d[楼\-]")
_FLAT = re.compile(r"[栋幢座弄#楼层元门号].*(?:\d{3}|[室户])|(?:[栋幢楼]).*单元|弄.*号|组.*号")
_ONE_HOUSE = re.compile(r"[栋幢号室]|单元|-\d{3,4}(?!\d)")
_STREET = re.compile(r"(?:[路街道巷弄里村屯庄段区苑园]|胡同) ?$")
_ESTATE = re.compile(r"(?:小区|[花家]园|[苑村庄湾府庭邸]|公寓|宿舍|家属院|社区|别墅) ?$")
_BLOCK = re.compile("[栋幢]|号楼|单元")
_OWN_HOME = re.compile(r"我们?家|[老娘]家|家[在住里]|[地住]址|[送寄][到至往去]|收[货件]")
_HOME = re.compile(rf"{_OWN_HOME.pattern}|住|我在")
_DASHED = re.compile(r"[a-z]?\d{1,2}-\d{1,2}-\d{3,4}(?<!20[0-3]\d)")
_BUSINESS = re.compile(r"店|位于|坐落|餐厅|商场|广场|景[区点]|博物馆")
# The place runs back to a mark, or to a word that is no part of a place's name.
_PLACE = re.compile(
    r"(?:(?<![我老们])家 ?|(?!(?<=改)成)[^\W家在到是住址的了我们你他送寄给往去于就把从填写_] ?)*$"
)


def find(text: str) -> Iterator[Span]:
    """Yield each address that leads to one home. A shop's or a sight's stays readable."""
    if not _HINT.search(text):
        return
    for found in _NUMBERS.finditer(text):
        start, numbers = found.start(), found[0].rstrip(" ,-")
        before = text[max(start - _REACH, 0) : start]
        if _is_home(numbers, before):
            place = _PLACE.search(before)
            yield start - len(place[0] if place else ""), start + len(numbers)


def _is_home(numbers: str, before: str) -> bool:
    if _FLAT.search(numbers) and (_BUILDING.search(numbers) or _STREET.search(before)):
        return True
    if not _ONE_HOUSE.search(numbers) or numbers in ("一栋", "一幢", "两栋", "一室", "两室"):
        return False
    if _DASHED.fullmatch(numbers):
        return True
    clause = re.split("[。!?;]", before)[-1]
    if _ESTATE.search(before):
        return not _BUSINESS.search(clause)
    # Guests too say which building they stay in, so a building alone needs the word "home".
    is_home = _STREET.search(before) and _HOME.search(clause)
    is_home = is_home or (_BLOCK.search(numbers) and _OWN_HOME.search(clause))
    return bool(is_home and not _BUSINESS.search(clause))
