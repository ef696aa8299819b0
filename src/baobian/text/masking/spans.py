"""The form of a text in which private details are sought. Its places are those of the text."""

import unicodedata
from functools import cache
from typing import TypeAlias

from baobian.text.folding import FOLDED_PLANES, character_folds

Span: TypeAlias = tuple[int, int]

HAN = "\u3400-\u9fff"


def fold(text: str) -> str:
    """Fold width, case and script, one character for one.

    >>> fold("電話：①❸８，ＱＱ")
    '电话:138,qq'
    """
    return text.translate(_table())


@cache
def _table() -> list[int]:
    table = list(range(FOLDED_PLANES))
    for old, new in character_folds().tolist():
        table[old] = new
    for point in range(0x2460, 0x2794):  # digits in circles, of which NFKC folds only some
        if (digit := unicodedata.digit(chr(point), None)) is not None:
            table[point] = ord(str(digit))
    return table
