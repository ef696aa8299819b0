from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from baobian.text import Normaliser
from baobian.text.ngrams import learn_ngrams
from baobian.text.normalising import code_points
from baobian.text.trie import BITS, Trie

TEXTS = st.lists(st.text("好不吃慢a😀", max_size=8), min_size=1, max_size=8)
seeded = settings(derandomize=True, deadline=None)


def spellings(trie):
    spelled = [""]
    for edge in trie.edges.tolist():
        spelled.append(spelled[edge >> BITS] + chr(edge & (1 << BITS) - 1))
    return spelled


def marked(texts):
    return [f"\2{text}\3" for text in Normaliser().normalise(texts)]


@given(TEXTS, TEXTS, st.integers(1, 4), st.integers(1, 3))
@seeded
def test_ngrams_agree_with_a_plain_version(seen, new, longest, min_count):
    counts = Counter(
        text[at : at + length]
        for text in marked(seen)
        for length in range(1, longest + 1)
        for at in range(len(text) - length + 1)
    )
    vocabulary = {gram for gram, count in counts.items() if count >= min_count or len(gram) == 1}
    trie = learn_ngrams(Normaliser().encode(seen).points, longest, min_count, 10_000)
    spelled = spellings(trie)
    assert sorted(spelled[1:]) == sorted(vocabulary)

    joined = "".join(marked(new))
    for (at, shorter), node in np.ndenumerate(trie.ngrams(code_points(joined).copy(), longest)):
        gram = joined[at - shorter : at + 1] if at >= shorter else ""
        assert spelled[node] == (gram if gram in vocabulary else "")


def test_the_rarest_ngrams_go_first_at_the_limit():
    points = Normaliser().encode(["好吃"] * 5 + ["难吃", "难用"] * 2).points
    grams = [gram for gram in spellings(learn_ngrams(points, 2, 1, 10)) if len(gram) == 2]
    assert sorted(grams) == sorted(["\2好", "\2难", "好吃", "吃\3"])


def test_every_edge_of_a_large_trie_is_found():
    words = ["".join(map(chr, row)) for row in np.random.default_rng(0).integers(1, 900, (9999, 3))]
    trie, ends = Trie.of(words)
    assert trie.ngrams(code_points("".join(words)).copy(), 3)[2::3, 2].tolist() == ends


@given(st.sets(st.text("好不吃", min_size=1, max_size=3), min_size=1), st.text("好不吃慢"))
@seeded
def test_longest_matches_agree_with_a_plain_version(words, text):
    trie, ends = Trie.of(words)
    kinds = np.zeros(len(trie), np.int8)
    kinds[ends] = 1
    expected, at = [], 0
    while at < len(text):
        length = max((len(word) for word in words if text.startswith(word, at)), default=0)
        expected += [[at, at + length]] * bool(length)
        at += length or 1
    assert trie.longest_matches(code_points(text).copy(), kinds)[:, :2].tolist() == expected


def test_an_edge_listed_twice_is_refused():
    with pytest.raises(ValueError, match="twice"):
        Trie(np.array([5, 5]))
