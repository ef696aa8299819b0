from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from baobian.text import Normaliser
from baobian.text.grammar import Grammar, WordKind
from baobian.text.tokens import Role
from baobian.text.trie import Trie

NORMALISER = Normaliser()
GRAMMAR = Grammar(NORMALISER)
PIECES = [
    *"不好差很也都没但，。? a",
    "就是",
    "虽然",
    "以为",
    "异味",
    "总之",
    "没有",
    "米饭",
    "good",
]


def parse(text):
    characters = NORMALISER.encode([text])
    return "".join(map(chr, characters.points)), GRAMMAR.parse(characters)


def construction(text):
    (tokens,) = parse(text)[1].cues.ids
    return tokens[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("包装不错，但是坏了", [("包装不错,", Role.CONCEDED), ("但是坏了", Role.TURNED)]),
        ("本以为很差结果还行", [("本以为很差", Role.EXPECTED), ("结果还行", Role.TURNED)]),
        ("好吃 就是贵", [("好吃 ", Role.PLAIN), ("就是贵", Role.RESERVED)]),
        ("就是好吃", [("就是好吃", Role.PLAIN)]),
        ("难道这样就行？？", [("难道这样就行??", Role.CHALLENGED)]),
        ("not good at all", [("not good at all", Role.PLAIN)]),
        ("", [("", Role.PLAIN)]),
    ],
)
def test_clauses_and_their_roles(text, expected):
    marked, parsed = parse(text)
    clauses = [marked[begin:end].strip("\2\3") for begin, end in pairwise(parsed.clause_bounds)]
    assert list(zip(clauses, parsed.cues.roles, strict=True)) == expected


@pytest.mark.parametrize(
    ("text", "cues"),
    [
        ("不会让你失望", ["不会让你失望"]),
        ("没去，失望", ["没", "失望"]),
        ("不打折也划算", ["不", "划算"]),
        ("一点异味都没有", ["异味都没有"]),
        ("好像是快递", []),
        ("goodbye badminton", []),
    ],
)
def test_the_reach_of_a_cue(text, cues):
    marked, parsed = parse(text)
    assert [marked[begin:end] for begin, end in parsed.spans] == cues


def test_one_construction_has_one_token_whatever_its_words():
    assert construction("算不上新鲜") == construction("not good")
    forms = ["新鲜", "很新鲜", "不新鲜", "不太新鲜", "不是不新鲜"]
    assert len(set(map(construction, forms))) == len(forms)


def test_only_negated_opinions_are_masked():
    marked, parsed = parse("新鲜，没让我失望")
    kept = [point == ord(character) for point, character in zip(parsed.points, marked, strict=True)]
    assert "".join(np.array(list(marked))[kept]) == "\2新鲜,\3"


@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), min_size=1, max_size=4)
)
@settings(derandomize=True, deadline=None, max_examples=400)
def test_a_batch_parses_as_its_comments_do_alone(texts):
    characters = NORMALISER.encode(texts)
    together, alone = GRAMMAR.parse(characters), [parse(text)[1] for text in texts]
    assert np.array_equal(together.clause_bounds[together.cues.first_clauses], characters.bounds)
    assert np.all(np.diff(together.clause_bounds) > 0)
    assert np.all(together.cues.ids < GRAMMAR.n_tokens)
    for part in (lambda p: p.points, lambda p: p.cues.ids, lambda p: p.cues.roles):
        assert np.array_equal(part(together), np.concatenate(list(map(part, alone))))


@pytest.mark.parametrize("word", ["好\3", "\3好"])
def test_a_stored_lexicon_whose_word_crosses_comments_is_refused(word):
    trie, ends = Trie.of(["\3", word])
    kinds = np.zeros(len(trie), np.int8)
    kinds[ends] = WordKind.END, WordKind.PRAISE
    with pytest.raises(ValueError, match="inconsistent"):
        object.__new__(Grammar).__setstate__({"trie": trie, "kinds": kinds})
