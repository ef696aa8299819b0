import re
from itertools import accumulate, pairwise

import numpy as np
from hypothesis import given, settings, strategies as st

from baobian.analysis.opinions.classes import OUTPUTS, WINDOW
from baobian.analysis.opinions.encoder import Encoder, window_bounds
from baobian.analysis.opinions.wordpiece import WordPiece

SPECIAL = ["[UNK]", "[CLS]", "[SEP]"]
PIECES = st.text("ab1", min_size=1, max_size=3)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 3 * WINDOW), max_size=8))
def test_windows_hold_every_token_once_and_cut_only_a_clause_that_is_too_long(sizes):
    ends = list(accumulate(sizes))
    windows = list(window_bounds(ends))
    assert [at for window in windows for at in range(*window)] == list(range(sum(sizes)))
    assert all(0 < stop - start <= WINDOW for start, stop in windows)
    for start, stop in pairwise([0, *ends]):
        assert stop - start > WINDOW or not any(start < cut < stop for cut, _ in windows)


def test_a_window_gives_the_same_outputs_beside_any_others_and_on_any_threads():
    encoder, random = Encoder(threads=2), np.random.default_rng(0)
    windows = [tuple(random.integers(200, 2000, size).tolist()) for size in (4, 1, 4, WINDOW, 4)]
    windows.append(windows[0])
    alone = np.concatenate([encoder.encode([window]) for window in windows])
    assert alone.shape == (sum(map(len, windows)), sum(OUTPUTS.values()))
    np.testing.assert_array_equal(encoder.encode(windows), alone)
    assert encoder.encode([]).shape == (0, alone.shape[1])


@settings(derandomize=True, deadline=None)
@given(st.sets(PIECES), st.sets(PIECES), st.text("ab1卡顿", max_size=20))
def test_each_token_is_the_longest_that_matches_within_its_word(firsts, others, text):
    tokens = [*SPECIAL, "卡", *sorted(firsts), *(f"##{piece}" for piece in sorted(others))]
    expected = []
    for word in re.finditer("[ab1]+|.", text):
        at, pieces, prefix = word.start(), {*firsts, "卡"}, ""
        while at < word.end():
            rest = text[at : word.end()]
            piece = max(filter(rest.startswith, pieces), key=len, default=None)
            at += len(piece or rest)
            expected.append((tokens.index(prefix + piece) if piece else 0, at))
            pieces, prefix = others, "##"
    assert WordPiece(tokens).encode(text) == expected


def test_a_space_is_a_comma_only_where_it_ends_a_clause():
    assert WordPiece([*SPECIAL, ",", "a"]).encode("a a ") == [(4, 1), (4, 3), (3, 4)]
