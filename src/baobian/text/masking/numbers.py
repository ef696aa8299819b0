"""Numbers that are known to be private by their shape."""

import re
from collections.abc import Iterator

from baobian.text.masking.spans import Span

_KEPT_DIGITS = 3  # of a mobile number: they name only its network

# Whatever people type between digits, but for a clock's colon; or markup that has been blanked.
_GAP = r"(?:[ ]{4,9}+|(?:[^\w:%]|_){0,3})"
_DASH = r"[\s\-—–.·]{0,3}"
_BIRTHDAY = rf"(?:19|20)\d\d{_GAP}[01]\d{_GAP}[0-3]\d"
_DATE = r"(?:19|20)\d\d[\-/.]?(?:0?[1-9]|1[0-2])[\-/.]?(?:[12]\d|3[01]|0?[1-9])"
_SERVICE = rf"(?:0\d{{2,3}}{_DASH})?(?:12[13]\d\d|9[56]\d{{3}}|100\d\d)"
_HOTLINE = rf"[48]00{_DASH}\d(?:{_DASH}\d){{6}}|1010\d{{4}}|{_SERVICE}"
_PUBLIC = re.compile(rf"{_DATE}(?:[ \-~]+{_DATE}| [0-2]?\d)?|{_HOTLINE}")
UNIT = re.compile(
    r" ?(?:[元块万亿円%年月日天次遍折岁米斤克]|多[元块]|分钟|小时|[金游]戏?币|人民币|美[元金]"
    r"|积分|战力|伤害|公里|毫安|像素|左右|以[上下内]|版本|系统)"
)

_MOBILE = rf"(?:\+?86{_GAP})?\(?1{_GAP}[3-9](?:{_GAP}\d){{9}}"
MOBILE = re.compile(_MOBILE)
_PERSONAL = re.compile(
    rf"""
    (?=[\d(+])(?<!\d)(?:
        (?:\d{_GAP}){{6}}{_BIRTHDAY}(?:{_GAP}\d){{3}}{_GAP}[\dx] | \d{{17}}x    # an ID number
      | (?P<mobile>{_MOBILE})
      | 1[3-9]\d[^\d]\d{{4}}[^\d]\d{{4}}                                      # one in disguise
      | [3-69]\d{{3}}(?:{_GAP}\d{{4}}){{3}}(?:{_DASH}\d{{1,3}})?                # a bank card
      | 62\d{{2}}(?:[ \-]?\d){{12,15}}
      | (?:\+|00)\ ?[1-9]\d{{0,2}}(?:{_GAP}\d){{7,11}}                        # a phone abroad
      | \(?85[23]\)?{_DASH}\d{{4}}{_DASH}\d{{4}}                              # Hong Kong, Macao
      | \(?0[1-9]\d{{1,2}}{_GAP}\d{{3,4}}{_GAP}\d{{3,4}}                       # a landline
      | (?<=[a-z])\d{{6}}\([\da]\)                                            # a Hong Kong ID
    )(?!\d)
    """,
    re.VERBOSE,
)
# New energy plates have six places. A province that is also a word needs a car to be named.
_PLATE = re.compile(
    r"[京津沪渝冀豫辽湘皖鲁苏浙赣鄂桂甘晋蒙陕吉闽粤川琼新云贵黑青宁藏] ?[a-z][ ·•.\-]?"
    r"(?=(?:[a-z]{0,2}\d){2})(?:[df][a-z\d]\d{4}|\d{5}[df]|[a-z\d]{5})(?![a-z\d])"
)
_ALSO_WORDS = "新云贵黑青宁藏"
_CAR = re.compile("[车牌]|司机")

_CODE = re.compile(r"[a-z\d]+(?:[\-_][a-z\d]+)*(?:(?<=\d)(?: \d{3,6}(?![a-z\d]))+)?")
_LONG_NUMBER = re.compile(r"(?<![\d.])\d{7,}|\d{5,}(?<!00)[\- ]\d{5,}|\d{4}(?:[\- ]\d{4}){2}")
_LOCAL_PHONE = re.compile(r"(?!20[0-3])[2-9]\d{3}(?<!99)(?<!0)[ \-]\d{4}(?<!99)(?<!0)")
_ROUND = re.compile(r"[1-9]\d?\d?0{3,}(?:[\- ][1-9]\d?\d?0{3,})*")
_TURN = re.compile(r"[a-z]\d")
_FEWEST_TURNS = 4  # from letters to digits, in a code that is no product's name


def find(text: str, *, any_code: bool) -> Iterator[Span]:
    """Yield phone, ID, card and plate numbers, and with `any_code`, other long codes."""
    mobiles = set()
    for number in _PERSONAL.finditer(text):
        if number["mobile"]:
            mobiles.add(number.end())
            yield number.start() + _KEPT_DIGITS, number.end()
        elif not is_public(number[0]):
            yield number.span()
    for plate in _PLATE.finditer(text):
        start = plate.start()
        if text[start] not in _ALSO_WORDS or _CAR.search(text, max(start - 8, 0), start):
            yield plate.span()
    for code in _CODE.finditer(text) if any_code else ():
        is_covered = code.end() in mobiles and MOBILE.fullmatch(code[0])
        if not is_covered and _is_private(code[0]) and not UNIT.match(text, code.end()):
            yield code.span()


def is_public(number: str) -> bool:
    """Whether a number is a date or a hotline."""
    return bool(_PUBLIC.fullmatch(number))


def _is_private(code: str) -> bool:
    if len(code) < 7 or is_public(code) or _ROUND.fullmatch(code):
        return False
    if len(set(code)) <= 2 or code in "12345678910":  # 6666666 and 2333333 are remarks
        return False
    return bool(
        _LONG_NUMBER.search(code)
        or _LOCAL_PHONE.fullmatch(code)
        or code.startswith("wxid_")
        or (code.isalnum() and len(_TURN.findall(code)) >= _FEWEST_TURNS)
    )
