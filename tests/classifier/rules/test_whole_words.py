from itertools import pairwise

import numpy as np
import pytest

from baobian import CommentClassifier, load
from baobian.classifier.rules.whole_words import whole_words
from baobian.explanation import Phrase
from baobian.text.normalising import Normaliser
from tests.samples import reviews
from tests.shared import ROOT

WORDS = [
    "😋",
    "什么",
    "时候",
    "發貨",
    "，",
    "客服",
    "态度",
    "恶劣",
    " ",
    "iPhone",
    "[微笑]",
    "精美",
]
TEXT = "".join(WORDS)
BORDERS = {0, *np.cumsum([len(word) for word in WORDS]).tolist()}


def test_any_phrases_become_whole_words_that_weigh_the_same():
    random, normaliser = np.random.default_rng(0), Normaliser()
    for _ in range(200):
        cuts = np.unique(random.integers(0, len(TEXT) + 1, 12)).tolist()
        given = [Phrase(TEXT[a:b], a, b, random.normal()) for a, b in pairwise(cuts)]
        given = [phrase for phrase in given if random.random() < 0.7]
        found = sorted(whole_words(TEXT, given, normaliser), key=lambda phrase: phrase.start)
        assert all({p.start, p.end} <= BORDERS and TEXT[p.start : p.end] == p.text for p in found)
        assert all(p.text for p in found) and all(a.end <= b.start for a, b in pairwise(found))
        assert sum(p.weight for p in found) == pytest.approx(sum(p.weight for p in given))


def test_the_stronger_of_two_opposed_phrases_takes_the_word_they_share():
    given = [Phrase("客服态", 0, 3, 1.0), Phrase("度恶", 3, 5, -2.0)]
    found = whole_words("客服态度恶劣", given, Normaliser())
    assert [(p.text, p.weight) for p in found] == [("态度恶劣", -2.0), ("客服", 1.0)]


@pytest.mark.parametrize(
    ("algorithm", "settings"), [("fusion", {}), ("nb", {"tokens": "characters"})]
)
def test_explain_cuts_no_word(algorithm, settings):
    model = CommentClassifier(algorithm, settings=settings).fit(reviews().text, reviews().label)
    (found,) = model.explain(["慢性子好奇心"])
    assert found.phrases
    assert {phrase.text for phrase in found.phrases} <= {"慢性子", "好奇心", "慢性子好奇心"}


def test_a_model_of_format_1_cuts_no_word_either():
    model = load(ROOT / "tests/released/format-1/grammar.baobian")
    phrases = model.explain([TEXT])[0].phrases
    assert phrases and all({phrase.start, phrase.end} <= BORDERS for phrase in phrases)
