"""Cutting comments into clauses, since 味道不错，就是送得太慢 is both praise and a complaint."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from baobian.text.grammar import Grammar
from baobian.text.normalising import Characters, Normaliser

# Given texts, returns for each of their characters the probability that a clause ends with it.
Pauses = Callable[[Sequence[str]], Sequence[np.ndarray]]

_BATCH = 4096
_MARKS = [ord(mark) for mark in "\x02\x03 ,、:~…。.!;?"]
_ASIDES = [ord(mark) for mark in "()【】|"]
_IN_NUMBERS = [ord(mark) for mark in ".,:~"]
_LONGEST_SUBJECT = 6
# A clause may be several run together if it is this long, or half that in a comment with no other.
_RUN_ON = 16
_SHORTEST_PIECE, _LIKELY_PAUSE = 3, 0.6


@dataclass(frozen=True)
class Clauses:
    """The clauses of many comments, in order.

    >>> Clauses.of(["味道不錯但是送了1.5小时。里面竟然有头发！"]).texts
    ['味道不错', '但是送了1.5小时', '里面竟然有头发']
    """

    texts: list[str]  # normalised, without the marks between them
    rows: np.ndarray  # the comment that each clause is in
    spans: np.ndarray  # (clauses, 2): its start and end in the comment as it was given
    roles: np.ndarray  # its `Role` in the sentence
    closing: np.ndarray  # the code point of the mark that ends it, or 0

    def __len__(self) -> int:
        return len(self.texts)

    @classmethod
    def of(cls, comments: Sequence[str], pauses: Pauses | None = None) -> "Clauses":
        """Cut at punctuation and before a turn, and at the `pauses` in text that runs on."""
        texts: list[str] = []
        tables = [np.empty((0, 5), np.int32)]
        for first in range(0, len(comments), _BATCH):
            characters = _grammar()[0].encode(comments[first : first + _BATCH])
            points, bounds, origins = characters
            joined = points.tobytes().decode("utf-32-le")
            starts, ends, roles = _cut(characters)
            if pauses:
                cuts = _cut_run_ons(joined, starts, ends, bounds, pauses)
                roles = np.insert(roles, np.searchsorted(starts, cuts), 0)
                starts, ends = np.union1d(starts, cuts), np.union1d(ends, cuts)
            texts += [joined[at:to] for at, to in zip(starts.tolist(), ends.tolist(), strict=True)]
            rows = first + np.searchsorted(bounds, starts, "right") - 1
            closing = points[ends] * np.isin(points[ends], _MARKS[2:])
            columns = rows, origins[starts], origins[ends - 1] + 1, roles, closing
            tables.append(np.column_stack(columns).astype(np.int32))
        table = np.concatenate(tables)
        return cls(texts, table[:, 0], table[:, 1:3], table[:, 3], table[:, 4])

    def by_comment(self) -> list[list[str]]:
        """Return the clauses, with their closing marks, of each comment that has any."""
        closings = zip(self.texts, self.closing.tolist(), strict=True)
        marked = [text + chr(mark) if mark else text for text, mark in closings]
        firsts = np.flatnonzero(np.diff(self.rows, prepend=-1, append=-1)).tolist()
        return [marked[first:last] for first, last in pairwise(firsts)]


@cache
def _grammar() -> tuple[Normaliser, Grammar]:
    normaliser = Normaliser()
    return normaliser, Grammar(normaliser)


def _cut(characters: Characters) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the start, end and role of the grammar's clauses, each of which can be quoted."""
    points = characters.points.copy()
    digits = (points >= ord("0")) & (points <= ord("9"))
    points[np.isin(points, _IN_NUMBERS) & np.roll(digits, 1) & np.roll(digits, -1)] = ord("0")
    points[np.isin(points, _ASIDES)] = ord(",")
    parse = _grammar()[1].parse(characters._replace(points=points))
    bounds, is_mark = parse.clause_bounds, np.isin(points, _MARKS)

    # The grammar cuts before 竟然 or 现在, which parts 里面竟然有头发 from its subject.
    is_subject = (
        ~is_mark[bounds[1:] - 1]
        & (points[bounds[1:] - 1] != ord("吗"))
        & (np.diff(bounds) <= _LONGEST_SUBJECT)
        & (np.diff(parse.cues.clause_bounds) == 0)
    )
    bounds = bounds[np.append(True, ~is_subject)]

    content = np.flatnonzero(~is_mark)
    firsts = np.searchsorted(content, bounds)
    filled = firsts[1:] > firsts[:-1]
    starts, ends = content[firsts[:-1][filled]], content[firsts[1:][filled] - 1] + 1
    return starts, ends, parse.cues.roles[~is_subject][filled]


def _cut_run_ons(
    joined: str, starts: np.ndarray, ends: np.ndarray, bounds: np.ndarray, pauses: Pauses
) -> np.ndarray:
    rows = np.searchsorted(bounds, starts, "right")
    is_alone = np.bincount(rows)[rows] == 1
    long = (ends - starts) * (1 + is_alone) >= _RUN_ON
    spans = list(zip(starts[long].tolist(), ends[long].tolist(), strict=True))
    cuts = []
    for (start, end), chances in zip(spans, pauses([joined[a:b] for a, b in spans]), strict=True):
        last = start
        for cut in (start + 1 + np.flatnonzero(chances >= _LIKELY_PAUSE)).tolist():
            if last + _SHORTEST_PIECE <= cut <= end - _SHORTEST_PIECE:
                cuts.append(last := cut)
    return np.array(cuts, np.int64)
