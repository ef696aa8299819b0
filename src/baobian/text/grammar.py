"""Clauses, and the constructions that opinion words stand in.

Nothing here decides what a comment means. It only tells 算不上好 from 好, and 好 before a 但是 from
好 after one, by giving them different tokens. Their weights are learned like any other's.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from baobian._utils.compiled import inlined, kernel, subroutine
from baobian.text import lexicon
from baobian.text.normalising import END, Characters, Normaliser
from baobian.text.tokens import Role, Tokens
from baobian.text.trie import BITS, MAX_NODES, Trie


class WordKind(IntEnum):
    """Kinds of word. Those before SPACE have a file in the lexicon. Models store the numbers."""

    NONE = 0
    PRAISE_STRONG = 1
    PRAISE = 2
    COMPLAINT_STRONG = 3
    COMPLAINT = 4
    LUKEWARM = 5
    IRONY = 6
    TRAIT = 7
    NEGATOR = 8
    INTENSIFIER = 9
    EXCESS = 10
    DIMINISHER = 11
    CONCESSION = 12
    CONTRAST = 13
    RESERVATION = 14
    EXPECTATION = 15
    CONDITION = 16
    RHETORICAL = 17
    SUMMARY = 18
    BOUNDARY = 19
    NEUTRAL = 20  # only there to swallow shorter words, as 好像 does 好
    SPACE = 21
    PAUSE = 22
    STOP = 23
    QUESTION = 24
    END = 25


_MARKS = {
    WordKind.SPACE: " ",
    WordKind.PAUSE: ",、:~…",
    WordKind.STOP: "。.!;",
    WordKind.QUESTION: "?吗",
}

# A cue is a word of the first kinds, or a modifier that found no such word to act on.
_CUE_KINDS = int(WordKind.DIMINISHER) + 1
_SINGLE, _SOFTENED, _DOUBLE = 1, 2, 3  # negations: 不好, 不太好, 不是不好
_NEGATIONS, _DEGREES, _ROLES, _POSITIONS = 4, 4, len(Role), 4
_CONSTRUCTIONS = _CUE_KINDS * _NEGATIONS * _DEGREES
_SETTINGS = _CUE_KINDS * 2 * _ROLES * 2
_PLACINGS = _CUE_KINDS * 2 * _POSITIONS
_MASKS = END + 1  # and the next eleven control characters, which no normalised text holds
# Characters that may lie between a modifier and its word. 从没 and 没有一个 govern more than 不.
_DEGREE_REACH, _REACH_PER_NEGATOR_CHARACTER = 2, 3


class Parse(NamedTuple):
    points: np.ndarray  # the characters, with opinions that the writer does not hold masked
    clause_bounds: np.ndarray  # in characters; the clauses are those of `cues`
    cues: Tokens
    spans: np.ndarray  # (cues, 2) in characters, modifiers included
    opinion_words: np.ndarray  # how many each comment has


class Grammar:
    """Finds clauses and cue words with a lexicon, which a saved model carries with it."""

    def __init__(self, normaliser: Normaliser, *, use_lexicon: bool = True) -> None:
        kinds = {mark: kind for kind, marks in _MARKS.items() for mark in marks}
        kinds[chr(END)] = WordKind.END
        for kind in reversed(WordKind) if use_lexicon else ():
            if WordKind.NONE < kind < WordKind.SPACE:
                words = normaliser.normalise(lexicon.words(kind.name.lower()))
                kinds |= dict.fromkeys(filter(None, words), kind)
        self.trie, ends = Trie.of(kinds)
        self.kinds = np.zeros(len(self.trie), np.int8)
        self.kinds[ends] = list(kinds.values())

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.trie, self.kinds = state["trie"], state["kinds"]
        # The kernels stay within their arrays only if each comment's END is matched as itself.
        ending = np.flatnonzero(self.trie.edges & MAX_NODES == END)
        if not (
            len(self.kinds) == len(self.trie)
            and self.trie.edges[ending].tolist() == [END]
            and np.array_equal(np.flatnonzero(self.kinds == WordKind.END), ending + 1)
            and ending[0] + 1 not in self.trie.edges >> BITS
        ):
            raise ValueError("its lexicon is inconsistent")

    @property
    def n_tokens(self) -> int:
        return _CONSTRUCTIONS + _SETTINGS + _PLACINGS + 2 * len(self.trie)

    def parse(self, characters: Characters) -> Parse:
        matches = self.trie.longest_matches(characters.points, self.kinds)
        kinds = np.empty(len(matches), np.int8)
        cue_words, breaks = np.empty(len(matches), np.uint32), np.empty(len(matches), np.uint32)
        n_cue_words, n_breaks = _sort(matches, self.kinds, kinds, cue_words, breaks)

        points = characters.points.copy()
        clauses = np.zeros((3, n_breaks + 1), np.int64)
        first_clauses = np.zeros(len(characters.bounds), np.int64)
        n_clauses = _clauses(matches, kinds, breaks[:n_breaks], points, clauses, first_clauses)

        ids, spans = np.empty((n_cue_words, 4), np.int32), np.empty((n_cue_words, 2), np.int32)
        n_cues = np.zeros(n_clauses + 1, np.int64)  # of clause j, at j + 1
        opinion_words = np.zeros(len(first_clauses) - 1, np.int32)
        found = ids, spans, n_cues, opinion_words
        count = _cues(
            matches, kinds, cue_words[:n_cue_words], clauses, first_clauses, points, *found
        )
        ends, roles = clauses[0, : n_clauses + 1], clauses[1, 1 : n_clauses + 1]
        cues = Tokens(ids[:count], np.add.accumulate(n_cues), roles, first_clauses)
        return Parse(points, ends, cues, spans[:count], opinion_words)


@kernel
def _sort(
    matches: np.ndarray,
    of_nodes: np.ndarray,
    kinds: np.ndarray,
    cue_words: np.ndarray,
    breaks: np.ndarray,
) -> tuple[np.uint64, np.uint64]:
    """Note each match's kind. List and count those that may be cues, and that may part clauses.

    The processor cannot foresee a word's kind, so this one pass sorts them without a branch.
    """
    n_cue_words = n_breaks = np.uint64(0)
    for index in range(len(matches)):
        kind = kinds[index] = of_nodes[np.uint32(matches[index, 2])]
        cue_words[n_cue_words] = breaks[n_breaks] = index
        n_cue_words += np.uint64(kind <= WordKind.DIMINISHER)
        n_breaks += np.uint64(
            (kind > WordKind.DIMINISHER) & (kind != WordKind.BOUNDARY) & (kind != WordKind.NEUTRAL)
        )
    return n_cue_words, n_breaks


@subroutine
def _role_after(kind: int) -> int:
    """Return the role that a connective gives to what follows it."""
    if kind == WordKind.CONCESSION:
        return Role.CONCEDED.value
    if kind == WordKind.CONTRAST:
        return Role.TURNED.value
    if kind == WordKind.RESERVATION:
        return Role.RESERVED.value
    if kind == WordKind.EXPECTATION:
        return Role.EXPECTED.value
    if kind == WordKind.CONDITION:
        return Role.IMAGINED.value
    return Role.CHALLENGED.value if kind == WordKind.RHETORICAL else Role.SUMMARY.value


@kernel
def _clauses(
    matches: np.ndarray,
    kinds: np.ndarray,
    breaks: np.ndarray,
    points: np.ndarray,
    clauses: np.ndarray,
    first_clauses: np.ndarray,
) -> int:
    """Cut at punctuation and before a turn, and return the number of clauses.

    Column j + 1 of `clauses` gets clause j's (end, role, is question).
    """
    ends, roles, questions = clauses[0], clauses[1], clauses[2]
    count = row = role = sentence = earlier_sentence = 0  # sentences are named by first clause
    content = 1  # where the text of the open clause begins
    for index in breaks:
        begin, end, kind = matches[index, 0], matches[index, 1], kinds[index]
        if kind < WordKind.BOUNDARY:
            opens = begin <= content + 1
            if kind == WordKind.RESERVATION and (not opens or count == first_clauses[row]):
                continue  # 就是 and 只是 hedge only at the head of a later clause
            if kind == WordKind.CONTRAST or kind == WordKind.SUMMARY:
                if not opens:
                    count += 1
                    ends[count], roles[count], content = begin, role, begin
                if kind == WordKind.CONTRAST:
                    for clause in range(sentence if sentence < count else earlier_sentence, count):
                        if roles[clause + 1] <= Role.TURNED:
                            roles[clause + 1] = Role.CONCEDED.value
                    sentence = earlier_sentence = count
            role = _role_after(kind)
            continue
        if kind == WordKind.SPACE and min(points[begin - 1], points[end]) < 0x80:
            continue  # beside Latin letters a space parts words, not clauses
        if begin > content or (kind == WordKind.END and count == first_clauses[row]):
            count += 1
            roles[count] = role
        if count > first_clauses[row]:  # punctuation belongs to the clause before it
            ends[count] = end
            questions[count] |= kind == WordKind.QUESTION
        content = end
        if kind >= WordKind.STOP and sentence < count:
            earlier_sentence, sentence = sentence, count
        if kind >= WordKind.STOP or not (role == Role.TURNED or role == Role.SUMMARY):
            role = Role.PLAIN.value
        if kind == WordKind.END:
            row += 1
            first_clauses[row] = earlier_sentence = count
            content += 1
    return count


@inlined
def _next_cue(matches: np.ndarray, kinds: np.ndarray, index: int, clause_end: int) -> int:
    """Return the match that the modifier at `index` acts on, or 0 if none is within its reach."""
    negator, end = kinds[index] == WordKind.NEGATOR, matches[index, 1]
    length = end - matches[index, 0]
    reach = _REACH_PER_NEGATOR_CHARACTER * length + 1 if negator else _DEGREE_REACH
    for ahead in range(index + 1, len(matches)):
        begin, kind = matches[ahead, 0], kinds[ahead]
        if begin > end + reach or begin >= clause_end:
            break
        if negator and kind == WordKind.BOUNDARY and begin > end:
            break  # 不打折也划算
        if negator and kind == WordKind.NEGATOR and length == 1 and begin > end + 1:
            break  # 不泛白不搓泥 is a list, not a double negation
        if kind <= WordKind.DIMINISHER:
            return ahead
    return 0


@inlined
def _is_denied(matches: np.ndarray, kinds: np.ndarray, index: int, clause_end: int) -> bool:
    """Whether the word at `index` is negated from behind, as in 一点异味都没有."""
    return (
        index + 2 < len(matches)
        and (kinds[index + 1] == WordKind.BOUNDARY) & (kinds[index + 2] == WordKind.NEGATOR)
        and matches[index + 2, 0] == matches[index, 1] + 1
        and 1 <= clause_end - matches[index + 2, 1] <= 2
    )


@kernel
def _cues(
    matches: np.ndarray,
    kinds: np.ndarray,
    cue_words: np.ndarray,
    clauses: np.ndarray,
    first_clauses: np.ndarray,
    points: np.ndarray,
    ids: np.ndarray,
    spans: np.ndarray,
    n_cues: np.ndarray,
    opinion_words: np.ndarray,
) -> int:
    """Give each cue four tokens: its construction, its clause's role, its place, and the word.

    Also mask, in `points`, opinions that are negated, only expected or challenged. Otherwise the
    n-grams of 失望 would outvote 不会让你失望. Return the number of cues.
    """
    ends, roles, questions = clauses[0, 1:], clauses[1, 1:], clauses[2, 1:]
    row = clause = count = negation = degree = 0
    opened = denial = -1  # where the pending modifiers begin, and a negator already used
    for index in cue_words:
        if index == denial:
            continue
        begin, end, node, kind = (
            matches[index, 0],
            matches[index, 1],
            matches[index, 2],
            kinds[index],
        )
        negation *= begin < ends[clause]
        while begin >= ends[clause]:
            clause += 1
        while clause >= first_clauses[row + 1]:
            row += 1
        opened = begin if opened < 0 else opened
        if kind > WordKind.TRAIT and _next_cue(matches, kinds, index, ends[clause]):
            if kind == WordKind.NEGATOR:
                negation = _DOUBLE if negation == _SINGLE else _SINGLE
            elif negation == _SINGLE:
                negation = _SOFTENED
            else:
                degree = kind - WordKind.NEGATOR
            continue
        after = index + 1
        if (
            _is_denied(matches, kinds, index, ends[clause])
            and kind < WordKind.TRAIT
            and not negation
        ):
            negation, end, denial, after = _SINGLE, matches[index + 2, 1], index + 2, index + 3

        role, negated = roles[clause], (negation == _SINGLE) | (negation == _SOFTENED)
        position = (clause > first_clauses[row]) + 2 * (clause < first_clauses[row + 1] - 1)
        signed = 2 * kind + negated
        ids[count, 0] = (kind * _NEGATIONS + negation) * _DEGREES + degree
        ids[count, 1] = _CONSTRUCTIONS + (signed * _ROLES + role) * 2 + questions[clause]
        ids[count, 2] = _CONSTRUCTIONS + _SETTINGS + signed * _POSITIONS + position
        ids[count, 3] = _CONSTRUCTIONS + _SETTINGS + _PLACINGS + 2 * node + negated
        spans[count, 0], spans[count, 1] = opened, end
        opinion_words[row] += kind < WordKind.TRAIT
        n_cues[clause + 1] += 1
        count += 1

        unasserted = (role == Role.EXPECTED) + 2 * (role == Role.CHALLENGED)
        if ((negation | unasserted) != 0) & (kind <= WordKind.COMPLAINT):
            points[opened:end] = _MASKS + 4 * unasserted + 2 * (kind > WordKind.PRAISE) + negated
            # A negation goes on over a list of like words: 没有卡顿和死机.
            like = (kinds[after] + 1) // 2 == (kind + 1) // 2
            negation *= like & (matches[after, 0] <= end + 1)
        else:
            negation = 0
        degree, opened = 0, -1
    return count
