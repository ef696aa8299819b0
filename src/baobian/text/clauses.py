"""Cutting comments into clauses, since 味道不错，就是送得太慢 is both praise and a complaint."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np

from baobian.text.grammar import Grammar
from baobian.text.normalising import Characters, Normaliser

_MARKS = [ord(mark) for mark in "\x02\x03 ,、:~…。.!;?"]
_ASIDES = [ord(mark) for mark in "()【】|"]
_IN_NUMBERS = [ord(mark) for mark in ".,:~"]
_LONGEST_SUBJECT = 6
# A clause may be several run together if it is this long, or half that in a comment with no other.
_RUN_ON = 16
_SHORTEST_PIECE = 3


@dataclass(frozen=True)
class Clauses:
    """The clauses of many comments, in order.

    >>> Clauses.of(["味道不錯但是送了1.5小时。里面竟然有头发！"]).texts
    ['味道不错', '但是送了1.5小时', '里面竟然有头发']
    """

    texts: list[str]  # normalised, without the marks between them
    rows: np.ndarray  # the comment that each clause is in
    origins: np.ndarray  # for each character of `texts`, its place in the comment as it was given
    closing: np.ndarray  # the code point of the mark that ends each clause, or 0

    def __len__(self) -> int:
        return len(self.texts)

    @classmethod
    def of(cls, comments: Sequence[str]) -> "Clauses":
        """Cut at punctuation, and before a turn such as 但是."""
        characters = _grammar()[0].encode(comments)
        points, bounds, origins = characters
        joined = points.tobytes().decode("utf-32-le")
        starts, ends = _cut(characters)
        edges = np.bincount(starts, None, len(points) + 1) - np.bincount(
            ends, None, len(points) + 1
        )
        return cls(
            texts=[joined[at:to] for at, to in zip(starts.tolist(), ends.tolist(), strict=True)],
            rows=np.searchsorted(bounds, starts, "right") - 1,
            origins=origins[np.flatnonzero(edges.cumsum())],
            closing=points[ends] * np.isin(points[ends], _MARKS[2:]),
        )

    @cached_property
    def bounds(self) -> np.ndarray:
        """Where each clause starts among the characters of `texts`, and where the last ends."""
        return np.cumsum([0, *map(len, self.texts)])

    @cached_property
    def spans(self) -> np.ndarray:
        """(clauses, 2): each one's start and end in the comment as it was given."""
        firsts, lasts = self.origins[self.bounds[:-1]], self.origins[self.bounds[1:] - 1]
        return np.column_stack([firsts, lasts + 1])

    def cut_run_ons(self, pauses: np.ndarray) -> "Clauses":
        """Cut long clauses after the characters that `pauses` lists, in order, by position."""
        is_alone = np.bincount(self.rows)[self.rows] == 1
        is_long = np.diff(self.bounds) * (1 + is_alone) >= _RUN_ON
        cuts = [0]
        for cut in (pauses + 1).tolist():
            at = np.searchsorted(self.bounds, cut) - 1
            room = min(cut - max(cuts[-1], self.bounds[at]), self.bounds[at + 1] - cut)
            if is_long[at] and room >= _SHORTEST_PIECE:
                cuts.append(cut)
        bounds, joined = np.union1d(self.bounds, cuts), "".join(self.texts)
        wholes = np.searchsorted(self.bounds, bounds[:-1], "right") - 1
        return Clauses(
            texts=[joined[at:to] for at, to in pairwise(bounds.tolist())],
            rows=self.rows[wholes],
            origins=self.origins,
            closing=self.closing[wholes] * (bounds[1:] == self.bounds[wholes + 1]),
        )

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


def _cut(characters: Characters) -> tuple[np.ndarray, np.ndarray]:
    """Return the start and end of the grammar's clauses, each of which can be quoted."""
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
    return content[firsts[:-1][filled]], content[firsts[1:][filled] - 1] + 1
