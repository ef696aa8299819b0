"""Contact details: all that is private but for people's names."""

import re
from collections.abc import Iterator

from baobian.text.masking import addresses, labelled, numbers
from baobian.text.masking.spans import HAN, Span

_NUMERALS = dict(
    zip("零〇一幺二三四五六七八九壹贰叁肆伍陆柒捌玖", "001123456789123456789", strict=True)
)
_DIGITS = str.maketrans(_NUMERALS)
_NUMERAL = f"[{''.join(_NUMERALS)}]"
# One numeral alone is part of a word, as in 一直, unless it stands between digits.
_SPELLED_OUT = re.compile(rf"{_NUMERAL}(?:(?:[ ,、\-]?{_NUMERAL})+|(?<=\d.)(?=\d))")
_CODE = re.compile(r"[a-z\d](?:[^a-z\d]{0,9}[a-z\d]){2}")

_DOMAIN = r"(?:com|cn|net|org|edu|gov|cc|io|me|co|tw|hk|top|vip|xyz|link|app|ly|tv)(?![a-z])"
_EMAIL = re.compile(
    rf"""
    (?: (?<![a-z\d_.+\-]) [a-z\d_.+\-]{{1,64}} | [{HAN}]{{1,6}}(?=@) )
    (?: \ ?@\ ?[a-z\d\-.]{{1,63}}[.。][a-z]{{2,20}}
      | \ ?(?:[@\#]|[(\[ ]at[)\] ]|艾特)\ ?
        (?:[a-z\d\-]{{1,63}}(?:\ ?[.。点]\ ?|\ dot\ )){{1,3}}{_DOMAIN} )
    """,
    re.VERBOSE,
)
_AT = re.compile(r"[@#]|[(\[ ]at[)\] ]|艾特")
# A link keeps its host, which says whose site it is.
_LINK = re.compile(rf"(?:://[a-z\d.:\-]{{1,100}}|\.{_DOMAIN})[/?#]([a-z\d_\-.~:/?#@!$&*+=%]{{3,}})")


def find(text: str, *, any_code: bool = True) -> Iterator[Span]:
    """Yield the details in a folded text. With `any_code`, also long codes of no known kind."""
    text = _SPELLED_OUT.sub(lambda run: run[0].translate(_DIGITS), text)
    yield from addresses.find(text)
    yield from labelled.nicknames(text)
    if _CODE.search(text):  # most comments have none
        yield from labelled.codes(text)
        yield from numbers.find(text, any_code=any_code)
        yield from (link.span(1) for link in _LINK.finditer(text))
        if _AT.search(text):
            yield from (address.span() for address in _EMAIL.finditer(text))
