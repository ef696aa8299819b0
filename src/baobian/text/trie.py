"""A set of character sequences as a trie, and the two ways to scan text with it.

The edges live in a perfect hash table (after Pibiri and Trani 2021, PTHash), so following one
takes two loads and no branch.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from baobian._utils.compiled import inlined, kernel, subroutine

# A code point and a node each take 21 bits, so a slot holds (parent, character, child) exactly.
BITS = 21
MAX_NODES = _LOW = (1 << BITS) - 1
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MIXER = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)
_BLOCK = 512  # places whose working arrays fit the nearest cache
_EDGES_PER_BUCKET, _SLOTS_PER_EDGE = 3, 1.3


class _Table(NamedTuple):
    roots: np.ndarray  # the root's child for each code point
    pilots: np.ndarray
    slots: np.ndarray


class Trie:
    """Node 0 is the root, and stands for "no match". Node i + 1 is reached by `edges[i]`."""

    def __init__(self, edges: np.ndarray) -> None:
        self.edges = edges  # parent << BITS | character
        self._table = _Table(
            roots=np.zeros(_LOW + 1, np.int32),
            pilots=np.zeros(len(edges) // _EDGES_PER_BUCKET + 1, np.uint16),
            slots=np.zeros(int(len(edges) * _SLOTS_PER_EDGE) + 64, np.int64),
        )
        from_root = np.flatnonzero(edges <= _LOW)
        self._table.roots[edges[from_root]] = from_root + 1
        if not _place(self._table.pilots, self._table.slots, edges):
            raise ValueError("an n-gram is listed twice")

    @classmethod
    def of(cls, words: Iterable[str]) -> tuple[Self, list[int]]:
        """Return the trie of `words`, and the node at which each ends."""
        children: dict[int, int] = {}
        ends = []
        for word in words:
            node = 0
            for character in word:
                node = children.setdefault(node << BITS | ord(character), len(children) + 1)
            ends.append(node)
        return cls(np.fromiter(children, np.int64)), ends

    def __len__(self) -> int:
        return len(self.edges) + 1

    def __getstate__(self) -> dict[str, np.ndarray]:
        steps = np.diff(self.edges >> BITS, prepend=0)  # mostly 0 or 1, which compresses well
        return {"steps": steps.astype(np.int32), "points": (self.edges & _LOW).astype(np.int32)}

    def __setstate__(self, state: dict[str, np.ndarray]) -> None:
        if len(state["points"]) > MAX_NODES:
            raise ValueError("too many n-grams")
        Trie.__init__(self, np.cumsum(state["steps"], dtype=np.int64) << BITS | state["points"])

    def ngrams(self, points: np.ndarray, longest: int) -> np.ndarray:
        """Return (places, longest): the node of the 1-gram, 2-gram... ending at each place."""
        nodes = np.empty((len(points), longest), np.int32)
        paths, work = np.empty(_BLOCK + longest, np.int64), np.empty(_BLOCK, np.uint64)
        _ngrams(*self._table, points, paths, work, nodes)
        return nodes

    def longest_matches(self, points: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        """Return (begin, end, node) rows, left to right. Words end at nodes whose kind is not 0."""
        may_part, following = np.empty(len(points) + 1, np.bool_), np.empty_like(points)
        begins = np.empty(len(points), np.uint32)
        text = self._followers, kinds, points, may_part, following, begins
        count = _word_starts(self._table.roots, *text)
        paths, work = np.empty(count, np.int64), np.empty(count, np.uint64)
        owners, longest = np.empty(count, np.uint32), np.empty(count, np.int64)
        matches = np.empty((count, 3), np.int32)
        found = _longest_matches(*self._table, *text, paths, work, owners, longest, matches)
        return matches[:found]

    @cached_property
    def _followers(self) -> np.ndarray:
        """For each node, bit c % 64 is set if the character c leads on from it."""
        followers = np.zeros(len(self), np.int64)
        np.bitwise_or.at(followers, self.edges >> BITS, 1 << (self.edges & 63))
        followers[0] = 0  # as "no match", it leads nowhere
        return followers


@subroutine
def _scale(hashed: np.uint64, size: int) -> np.uint64:
    return (hashed >> _HALF) * np.uint64(size) >> _HALF


@subroutine
def _bucket(edge: int, n_buckets: int) -> np.uint64:
    return _scale(np.uint64(edge) * _GOLDEN, n_buckets)


@subroutine
def _slot(edge: int, pilot: np.uint64, n_slots: int) -> np.uint64:
    return _scale((np.uint64(edge) * _GOLDEN ^ pilot * _MIXER) * _MIXER, n_slots)


@inlined
def _follow(pilots: np.ndarray, slots: np.ndarray, edges: np.ndarray, work: np.ndarray) -> None:
    """Replace each edge with the node that it leads to, or with 0.

    Each step has a loop of its own, so that the hashing vectorises and the cache misses overlap.
    """
    for at in range(len(edges)):
        work[at] = _bucket(edges[at], len(pilots))
    for at in range(len(edges)):
        work[at] = pilots[work[at]]
    for at in range(len(edges)):
        work[at] = _slot(edges[at], work[at], len(slots))
    for at in range(len(edges)):
        work[at] = slots[work[at]]
    for at in range(len(edges)):
        entry = np.int64(work[at])
        edges[at] = entry & _LOW if entry >> BITS == edges[at] else 0


def _place(pilots: np.ndarray, slots: np.ndarray, edges: np.ndarray) -> bool:
    """Find for each bucket, the fullest first, a pilot that sends all its edges to free slots."""
    sizes, heads = np.zeros((2, len(pilots)), np.uint32)
    links = np.empty(len(edges), np.uint32)  # each bucket is a linked list of edges
    _fill_buckets(edges, sizes, heads, links)
    order = np.argsort(-sizes.astype(np.int16), kind="stable").view(np.uint64)  # a radix sort
    members, places = np.empty((2, sizes.max()), np.uint64)
    taken = np.zeros(len(slots), np.bool_)
    return _find_pilots(pilots, slots, edges, sizes, heads, links, order, members, places, taken)


@kernel
def _fill_buckets(
    edges: np.ndarray, sizes: np.ndarray, heads: np.ndarray, links: np.ndarray
) -> None:
    for index in range(len(edges)):
        bucket = _bucket(edges[index], len(sizes))
        links[index], heads[bucket] = heads[bucket], index
        sizes[bucket] += 1


@kernel
def _find_pilots(
    pilots: np.ndarray,
    slots: np.ndarray,
    edges: np.ndarray,
    sizes: np.ndarray,
    heads: np.ndarray,
    links: np.ndarray,
    order: np.ndarray,
    members: np.ndarray,
    places: np.ndarray,
    taken: np.ndarray,
) -> bool:
    for bucket in order:
        size = np.int64(sizes[bucket])
        for at in range(size):
            members[at] = links[members[at - 1]] if at else heads[bucket]
        placed = 0
        while placed < size:
            places[placed] = _slot(edges[members[placed]], np.uint64(pilots[bucket]), len(slots))
            if not taken[places[placed]]:
                taken[places[placed]] = True
                placed += 1
                continue
            while placed:
                placed -= 1
                taken[places[placed]] = False
            pilots[bucket] += 1
            if pilots[bucket] == 0:
                return False
        for at in range(size):
            slots[places[at]] = edges[members[at]] << BITS | np.int64(members[at]) + 1
    return True


@kernel
def _ngrams(
    roots: np.ndarray,
    pilots: np.ndarray,
    slots: np.ndarray,
    points: np.ndarray,
    paths: np.ndarray,
    work: np.ndarray,
    nodes: np.ndarray,
) -> None:
    longest = nodes.shape[1]
    for begin in range(0, len(points), _BLOCK):
        block, found = points[begin : begin + _BLOCK], nodes[begin:]
        reached = paths[longest : longest + len(block)]
        for at in range(len(block)):
            reached[at] = found[at, 0] = roots[np.uint32(block[at])]
        for step in range(1, longest):
            # Each place goes on from the node that was reached at the place before it.
            reached = paths[longest - step : longest - step + len(block)]
            reached[0] = nodes[begin - 1, step - 1] if begin else 0
            for at in range(len(block)):
                # A dead path asks for an edge that no trie has, and always in the same slot.
                reached[at] = reached[at] << BITS | block[at] if reached[at] else _LOW
            _follow(pilots, slots, reached, work)
            for at in range(len(block)):
                found[at, np.uint64(step)] = reached[at]


@subroutine
def _is_latin(point: int) -> np.bool_:
    return (np.uint32(point - 0x61) < 26) | (np.uint32(point - 0x30) < 10)


@kernel
def _word_starts(
    roots: np.ndarray,
    followers: np.ndarray,
    kinds: np.ndarray,
    points: np.ndarray,
    may_part: np.ndarray,
    following: np.ndarray,
    begins: np.ndarray,
) -> np.uint64:
    """List in `begins` the places that may start a word, and return how many there are.

    Here and below a list is filtered with no branch: write every item, and count the good ones.
    """
    size = len(points)
    if size == 0:
        return np.uint64(0)
    may_part[0] = may_part[size] = True  # nothing starts or ends inside a Latin word or number
    following[size - 1] = 0
    for at in range(size - 1):
        may_part[at + 1] = not (_is_latin(points[at]) & _is_latin(points[at + 1]))
        following[at] = points[at + 1]

    # Most places start no word, as the character there and the one after it show.
    count = np.uint64(0)
    for at in range(size):
        node = np.uint32(roots[np.uint32(points[at])])
        begins[count] = at
        count += np.uint64(
            (followers[node] >> (following[at] & 63) | (kinds[node] != 0)) & may_part[at]
        )
    return count


@kernel
def _longest_matches(
    roots: np.ndarray,
    pilots: np.ndarray,
    slots: np.ndarray,
    followers: np.ndarray,
    kinds: np.ndarray,
    points: np.ndarray,
    may_part: np.ndarray,
    following: np.ndarray,
    begins: np.ndarray,
    paths: np.ndarray,
    work: np.ndarray,
    owners: np.ndarray,
    longest: np.ndarray,
    matches: np.ndarray,
) -> np.uint64:
    """Follow a path from each of `begins`, and after each step keep those that may go on.

    `longest` gets the longest word at each of them, as end << BITS | node.
    """
    size, count, one = np.uint64(len(points)), np.uint64(len(paths)), np.uint64(1)
    for path in range(count):
        paths[path] = roots[np.uint32(points[begins[path]])]
        owners[path], longest[path] = path, 0
    alive, length = count, one
    while alive:
        kept = np.uint64(0)
        for path in range(alive):
            owner, node = owners[path], np.uint32(paths[path])
            end = begins[owner] + length
            is_word, point = (kinds[node] != 0) & may_part[end], following[end - one]
            longest[owner] = max(longest[owner], (np.int64(end) << BITS | node) * is_word)
            owners[kept], paths[kept] = owner, np.int64(node) << BITS | point
            kept += np.uint64(followers[node] >> (point & 63) & (end < size))
        alive, length = kept, length + one
        _follow(pilots, slots, paths[:alive], work)

    found, covered = np.uint64(0), 0
    for owner in range(count):
        begin, end = begins[owner], longest[owner] >> BITS
        matches[found, 0], matches[found, 1], matches[found, 2] = begin, end, longest[owner] & _LOW
        end *= begin >= covered
        found, covered = found + np.uint64(end > 0), max(covered, end)
    return found
