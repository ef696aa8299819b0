"""Cutting comments into clauses, since 味道不错，就是送得太慢 is both praise and a complaint."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from baobian.text.grammar import Grammar
from baobian.text.normalising import Characters, Normaliser

_BATCH = 4096
_MARKS = [ord(mark) for mark in "\x02\x03 ,、:~…。.!;?"]
_ASIDES = [ord(mark) for mark in "()【】|"]
_IN_NUMBERS = [ord(mark) for mark in ".,:~"]
_LONGEST_SUBJECT = 6


@dataclass(frozen=True)
class Clauses:
    """The clauses of many comments, in order, without the marks between them.

    >>> Clauses.of(["味道不錯但是送了1.5小时。里面竟然有头发！"]).texts
    ['味道不错', '但是送了1.5小时', '里面竟然有头发']
    """

    texts: list[str]  # normalised
    rows: np.ndarray  # the comment that each clause is in
    spans: np.ndarray  # (clauses, 2): its start and end in the comment as it was given
    roles: np.ndarray  # its `Role` in the sentence
    closing: np.ndarray  # the code point that follows it, such as that of "?"

    def __len__(self) -> int:
        return len(self.texts)

    @classmethod
    def of(cls, comments: Sequence[str]) -> "Clauses":
        texts: list[str] = []
        tables = [np.empty((0, 5), np.int32)]
        for first in range(0, len(comments), _BATCH):
            characters = _grammar()[0].encode(comments[first : first + _BATCH])
            starts, ends, roles = _cut(characters)
            joined = characters.points.tobytes().decode("utf-32-le")
            texts += [joined[at:to] for at, to in zip(starts.tolist(), ends.tolist(), strict=True)]
            rows = first + np.searchsorted(characters.bounds, starts, "right") - 1
            origins = characters.origins
            columns = rows, origins[starts], origins[ends - 1] + 1, roles, characters.points[ends]
            tables.append(np.column_stack(columns).astype(np.int32))
        table = np.concatenate(tables)
        return cls(texts, table[:, 0], table[:, 1:3], table[:, 3], table[:, 4])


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
