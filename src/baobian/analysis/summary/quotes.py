"""Choosing the comments to show, and the stretch of each that matters."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from baobian.text.quoting import is_printable, without_link

_LONGEST_EXCERPT = 160
_LONGEST_QUOTE = 48
_IDEAL_QUOTE = 15  # long enough to say something, and short enough for a slide
_MOST_ALIKE = 0.4
# Hedged, two-sided, or a line of a form: none of these reads well by itself.
_UNTIDY = re.compile(r"[:：()（）\[]|但|不过|虽然|尽管|如果|由于|要么|就算|不是很|的话|还行|还可以")
_OUTSPOKEN = re.compile("[太很差慢贵烂脏棒]|非常|特别|垃圾|不错|不好|难[吃喝用闻]|严重")
_PAUSE = re.compile(r"[\s，,。！!？?；;…]")


@dataclass(frozen=True)
class Excerpt:
    """A masked comment, or part of a long one, whose evidence is `text[start:end]`."""

    row: int  # counted from 1, as in the workbook's `row` column
    text: str
    start: int = 0
    end: int = 0
    date: str | None = None
    group: str | None = None
    rating: float | None = None
    reason: str | None = None
    source: str | None = None  # the file and sheet that `row` counts in, if there are several
    likes: int | None = None
    answered: bool | None = None  # None where the export does not show replies
    severity: float | None = None  # of a risk, from 0 to 1
    repeats: int = 1  # the comments that raise a risk in these same words


def excerpt(comment: str, start: int, end: int) -> tuple[str, int, int]:
    """Shorten a long comment around its evidence, and return where the evidence now is."""
    room = _LONGEST_EXCERPT - (end - start)
    first = max(0, min(start - room // 2, len(comment) - _LONGEST_EXCERPT))
    last = first + _LONGEST_EXCERPT
    before, after = "…" * (first > 0), "…" * (last < len(comment))
    shift = len(before) - first
    return before + comment[first:last] + after, start + shift, end + shift


def quote(comment: str, start: int, end: int, one_sided: bool = True) -> str:
    """Return a short comment whole, or else the clause, with the next if it is very short.

    Of a comment that both praises and complains, only the clause is quoted.

    >>> quote("还行" * 30 + "，送得太慢，饭都凉了。" + "还行" * 30, 61, 65)
    '送得太慢，饭都凉了'
    """
    if one_sided and len(comment) <= _LONGEST_QUOTE:
        return comment
    start = end - len(without_link(comment[start:end]))
    if one_sided and end - start < _IDEAL_QUOTE // 2 and comment[end : end + 1] in ("，", ","):
        pause = _PAUSE.search(comment, end + 2, start + _LONGEST_QUOTE)
        end = pause.start() if pause else end
    return comment[start:end]


def most_typical(
    quotes: Sequence[str], clauses: Sequence[str], strengths: np.ndarray, count: int
) -> list[int]:
    """Order the quotes: first `count` that are typical, clear, printable and unlike each other.

    A quote is typical if its clause shares character pairs with many of the other clauses.
    """
    pairs = [_pairs(clause) for clause in clauses]
    frequency = Counter(pair for each in pairs for pair in each)
    shared = np.array([sum(frequency[pair] - 1 for pair in each) for each in pairs])
    typical = shared / np.sqrt([len(each) + 4 for each in pairs])
    lengths = np.array([len(text) for text in quotes])
    focus = np.minimum([len(clause) for clause in clauses] / lengths, 0.5)
    scores = (
        np.sqrt(typical / max(typical.max(), 1))
        + 3 * strengths
        + 2 * focus
        + [0.4 * bool(_OUTSPOKEN.search(clause)) for clause in clauses]
        - np.abs(np.log(lengths / _IDEAL_QUOTE))
        - [2 * (not is_printable(text)) + bool(_UNTIDY.search(text)) for text in quotes]
    )
    ranked = np.argsort(-scores, kind="stable").tolist()
    chosen: list[int] = []
    for candidate in ranked:
        if len(chosen) == count:
            break
        if all(_overlap(pairs[candidate], pairs[other]) <= _MOST_ALIKE for other in chosen):
            chosen.append(candidate)
    return chosen + [candidate for candidate in ranked if candidate not in chosen]


def is_repetitive(text: str) -> bool:
    """Whether a comment is padded out, as those written for reward points are."""
    return len(_pairs(text)) < 0.9 * (len(text) - 1)


def _pairs(text: str) -> set[str]:
    return {text[at : at + 2] for at in range(max(len(text) - 1, 1))}


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / min(len(first), len(second))
