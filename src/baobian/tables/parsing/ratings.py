"""Ratings as platforms write them, and the sentiment they stand for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from baobian.tables.parsing.cells import as_text
from baobian.tables.parsing.labels import NEGATIVE, NEUTRAL, POSITIVE, label_key, polarity

_WORDS = {
    word: stars
    for stars, words in {
        5: "力荐 力薦 非常满意 非常滿意 很满意 超赞 超棒 非常好 很好 极好",
        4: "推荐 推薦 满意 滿意 比较满意 较好 不错",
        3: "还行 還行 一般 普通",
        2: "较差 較差 不满意 不滿意 不满 不推荐 不推薦",
        1: "很差 非常差 极差 非常不满意 非常不滿意 很不满意",
    }.items()
    for word in words.split()
}
_POLARITY_STARS = {POSITIVE: 5, NEUTRAL: 3, NEGATIVE: 1}
_DIGITS = str.maketrans("一二两兩三四五六七八九", "12223456789")
_NUMBER = r"(\d{1,3}(?:\.\d+)?(?:e[+-]?\d{1,2})?)"
_STYLE = re.compile(r"[a-z_ -]*(?:star|str)[_-]?([1-5])([05])?(?: ?rating)?")  # a CSS class
_STARS = re.compile(rf"{_NUMBER} ?(?:[颗顆]?星级?(半)?(?:[好中差]评)?|stars?|★)")
_FRACTION = re.compile(
    rf"{_NUMBER} ?(?:分|颗?星)?[ .(]*(?:/|out of|最多|满分)"
    r" ?(5|10|100)(?:\.0)? ?(?:分|颗?星|stars)?\)?"
)
_POINTS = re.compile(rf"{_NUMBER} ?分?")
_SYMBOLS = re.compile("([★⭐🌟]+)(☆*)")
_WORDED = re.compile(
    r"(?P<before>[a-z\u4e00-\u9fff ]*?)[ :(]*"
    r"(?P<score>[★⭐]+☆*|[\d.]*\d(?:/\d+| out of \d+)? ?(?:分|[颗顆]?星|stars?)?|[一二三四五]星)"
    r"(?P<gap>[ ,.:、=(-]*)(?P<after>[a-z\u4e00-\u9fff ]*?)\)?"
)
_SCORE_WORD = re.compile(
    "[好中差][评評]|[评評打得]分|星[级級]|rat(?:ed|ing)|score"
    "|(?:very )?(?:good|bad|poor|(?:dis)?satisfied)|excellent|great|average|fair|neutral|terrible"
)


@dataclass(frozen=True)
class Ratings:
    """A column of ratings on one scale."""

    stars: list[float | None]  # out of five; None where the cell is blank or no rating
    scale: int  # what the bare numbers were out of

    @property
    def labels(self) -> list[str | None]:
        """Four stars and up are positive, two and below negative, and the middle neutral."""
        return [
            None
            if stars is None
            else POSITIVE
            if stars >= 4
            else NEUTRAL
            if stars > 2
            else NEGATIVE
            for stars in self.stars
        ]

    def labels_naming(self, cells: Sequence[str], names: Iterable[object]) -> list[str | None]:
        """Return `labels`, but with one of `names` wherever the rating is that one.

        A name stands for the cells that are spelled like it, and a number for its value too.

        >>> cells = ["5", "3.0", "三星", "2.5"]
        >>> parse_ratings(cells).labels_naming(cells, ["3"])
        ['positive', '3', '3', 'neutral']
        """
        spelled = {label_key(name): str(name) for name in names}
        valued: dict[float | None, str] = {
            5 * float(key) / self.scale: name
            for key, name in spelled.items()
            if re.fullmatch(_NUMBER, key)
        }
        named = {cell: spelled.get(label_key(cell)) for cell in set(cells)}
        rows = zip(cells, self.stars, self.labels, strict=True)
        return [named[cell] or valued.get(stars, label) for cell, stars, label in rows]


def parse_ratings(cells: Iterable[Any]) -> Ratings:
    """Read a whole column, since only the column shows whether a 5 is out of five or ten.

    Args:
        cells: Numbers, stars, fractions or words. Anything else gets None.

    >>> parse_ratings(["五星", "★★☆☆☆", "star10", "4.0", "还行", ""]).stars
    [5.0, 2.0, 1.0, 4.0, 3.0, None]
    >>> parse_ratings([10, 5, 2]).labels
    ['positive', 'neutral', 'negative']
    """
    texts = [as_text(cell) for cell in cells]
    counts = Counter(texts)
    parsed = {text: found for text in counts if (found := _parse(text))}
    bare: Counter[float] = Counter()
    for text, (value, out_of) in parsed.items():
        if out_of is None:
            bare[value] += counts[text]
    scale = _scale(bare)
    stars = {}
    for text, (value, out_of) in parsed.items():
        top = out_of or scale
        # Stars start at one, so 0 is how a platform says "not rated". Ten points start at 0.
        if 0 < value <= top or (value == 0 and top == 10):
            stars[text] = 5 * value / top
    return Ratings([stars.get(text) for text in texts], scale)


def _scale(values: Counter[float]) -> int:
    """Choose the smallest scale that holds the values, so that a rare typo cannot change it."""
    typos = max(values.total() // 50, values.total() >= 10)
    for top in (5, 10, 50):
        beyond = sum(count for value, count in values.items() if value > top)
        if beyond <= typos and (top < 50 or all(value % 5 == 0 for value in values)):
            return top
    return 100


def _parse(text: str) -> tuple[float, int | None] | None:
    """Return a rating's value and, if its form tells, what it is out of."""
    if len(text) > 40:
        return None
    text = unicodedata.normalize("NFKC", text).replace("\ufe0f", "").strip().lower()
    return _parse_bare(text) or _parse_bare(_without_words(text))


def _without_words(text: str) -> str:
    """Return the score in 5分 超棒, 满意(4) or 评分:4, but leave 5分钟 and 3号店 as they are."""
    found = _WORDED.fullmatch(text)
    if not found:
        return text
    words = found["before"] + found["after"]
    has_unit = not found["score"][-1].isdigit() and bool(found["gap"])
    return found["score"] if has_unit or words in _WORDS or _SCORE_WORD.fullmatch(words) else text


def _parse_bare(text: str) -> tuple[float, int | None] | None:
    if stars := _WORDS.get(text) or _POLARITY_STARS.get(polarity(text) or ""):
        return stars, 5
    if match := _SYMBOLS.fullmatch(text.replace(" ", "")):
        return len(match[1]), 10 if len(match[0]) > 5 else 5
    if match := _STYLE.fullmatch(text):
        return int(match[1]) + int(match[2] or 0) / 10, 5
    text = text.translate(_DIGITS).replace("十", "10").replace(",", ".")
    if match := _STARS.fullmatch(text):
        return float(match[1]) + (0.5 if match[2] else 0), None
    if match := _FRACTION.fullmatch(text):
        return float(match[1]), int(match[2])
    if match := _POINTS.fullmatch(text):
        return float(match[1]), None
    return None
