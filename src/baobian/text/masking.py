"""Making text fit to be forwarded: no phone numbers, ID numbers or e-mail addresses."""

import re
from collections import Counter
from collections.abc import Sequence

_LONGEST_NAME = 60
_KEPT_DIGITS = 3

_WORD = r"[A-Za-z0-9_.+\-Ａ-Ｚａ-ｚ０-９]"
_EMAIL = rf"{_WORD}{{1,64}} ?[@＠] ?{_WORD}{{1,63}}[.．。][A-Za-zａ-ｚ.]{{2,20}}"
# Whatever people type between digits, but for a clock's colon; or markup that has been blanked.
_GAP = r"(?:[ ]{4,9}+|(?:[^\w:：%％]|_){0,3})"
_DASH = r"[\s\-－—–.·]{0,3}"
_BIRTHDAY = rf"[12１２][90９０]\d\d{_GAP}[01０１]\d{_GAP}[0-3０-３]\d"
_ID_NUMBER = rf"(?:\d{_GAP}){{6}}{_BIRTHDAY}(?:{_GAP}\d){{3}}{_GAP}[\dXxＸｘ]"
_MOBILE = rf"(?:[+＋]?86{_GAP})?[(（]?[1１]{_GAP}[3-9３-９](?:{_GAP}\d){{9}}"
_OTHER_NUMBERS = rf"""
    \d{{17}}[XxＸｘ]                                                 # an ID number, mistyped
  | (?:\d{{4}}{_DASH}){{3}}\d{{4,7}}(?:\ \d{{3}})?                    # a bank card
  | (?:[+＋]|00)\ ?[1-9]\d{{0,2}}(?:{_GAP}\d){{7,11}}                # a phone abroad
  | [(（]?85[23][)）]?{_DASH}\d{{4}}{_DASH}\d{{4}}                    # in Hong Kong or Macao
  | [(（]?[0０]\d{{2,3}}{_GAP}\d{{3,4}}{_GAP}\d{{3,4}}                # a landline
  | (?!20\d\d[01]\d[0-3]\d(?!\d))\d{{7,}}                            # any other, bar dates
"""
_PERSONAL = re.compile(rf"(?<!\d)(?:{_ID_NUMBER}|{_MOBILE})(?!\d)")
_NUMBER = re.compile(rf"(?<!\d)(?:{_ID_NUMBER}|{_MOBILE}|{_OTHER_NUMBERS})(?!\d)", re.VERBOSE)
_ADDRESS = re.compile(_EMAIL)
_SEVEN_DIGITS = re.compile(r"\d(?:\D{0,9}\d){6}")


def mask(text: str) -> str:
    """Hide phone numbers, ID numbers, other long numbers and e-mail addresses.

    The text keeps its length, so that positions in it stay valid.

    >>> mask("电话138 0013 8000，邮箱li@example.com，不行就打12315")
    '电话138**********，邮箱**************，不行就打12315'
    """
    return _hide(text, _NUMBER)


def presentable(text: str) -> str:
    """Mask a comment, and put it on one line."""
    return mask(" ".join(text.split()))


def mask_names(cells: Sequence[str]) -> list[str]:
    """Make the names of groups or files fit to be shown, keeping different names different.

    A product's number stays whole, even if a few in the column could be phone numbers.

    >>> mask_names(["100012043978", "13800138000", "5089253"])
    ['100012043978', '13800138000', '5089253']
    >>> mask_names(["13800138000", "13800138001", "13800138000"])
    ['138********', '138********_2', '138********']
    """
    names = {cell: " ".join(cell.split()) for cell in dict.fromkeys(cells)}
    numbers = [name for name in names.values() if name.isdecimal()]
    are_codes = sum(bool(_PERSONAL.fullmatch(number)) for number in numbers) < len(numbers) / 2
    shown: dict[str, str] = {}
    copies: Counter[str] = Counter()
    for name in dict.fromkeys(names.values()):
        short = (name if are_codes and name.isdecimal() else _hide(name, _PERSONAL))[:_LONGEST_NAME]
        copies[short] += 1
        shown[name] = f"{short}_{copies[short]}" if copies[short] > 1 else short
    return [shown[names[cell]] for cell in cells]


def _hide(text: str, numbers: re.Pattern[str]) -> str:
    if "@" in text or "＠" in text:
        text = _ADDRESS.sub(lambda found: "*" * len(found[0]), text)
    if _SEVEN_DIGITS.search(text):
        text = numbers.sub(lambda found: found[0][:_KEPT_DIGITS].ljust(len(found[0]), "*"), text)
    return text
