import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import rjieba
from hypothesis import given, settings, strategies as st

from baobian import persistence
from baobian.text import normalise
from baobian.text.stop_words import STOP_WORDS
from baobian.text.words import Segmenter

TEXTS = st.text("不好吃的送得太慢了 ,!a1[]微笑👍\ud800\n") | st.text()


@pytest.mark.parametrize(
    "kind", ["不 没 没有 别 无 未 非", "但 但是 可是 不过 却 虽然 就是", "很 太 最 有点 非常 好"]
)
def test_negation_contrast_and_degree_are_not_stop_words(kind):
    assert STOP_WORDS.isdisjoint(kind.split())


def test_stop_words_are_in_the_form_that_text_is_normalised_to():
    assert {normalise(word) for word in STOP_WORDS} == STOP_WORDS


def test_grammar_and_punctuation_go_while_emoji_and_emoticons_stay():
    words = Segmenter().split("我的米饭,没有味道! [微笑]😡❤️")
    assert words == ["米饭", "没有", "味道", "[微笑]", "😡", "❤"]


def test_own_stop_words_replace_ours():
    assert Segmenter(stop_words=["米饭"]).split("我的米饭") == ["我", "的"]


def test_user_words_stay_in_their_own_segmenter():
    before, shop = Segmenter(), Segmenter(["麻辣香锅"])
    assert shop.split("麻辣香锅") == ["麻辣香锅"]
    assert before.split("麻辣香锅") == Segmenter(["奶盖"]).split("麻辣香锅") == ["麻辣", "香锅"]
    assert not rjieba.has_word("麻辣香锅")


def test_words_added_to_rjieba_by_other_code_do_not_reach_us():
    rjieba.add_word("米饭面条", 10**6, "n")
    assert Segmenter().split("米饭面条") == ["米饭", "面条"]


def test_a_segmenter_that_has_been_used_can_be_pickled_and_saved(tmp_path):
    segmenter = Segmenter(["麻辣香锅"], ["不"])
    expected = segmenter.split("麻辣香锅不好吃")
    persistence.save(segmenter, tmp_path / "words")
    for copy in pickle.loads(pickle.dumps(segmenter)), persistence.load(tmp_path / "words"):
        assert copy.split("麻辣香锅不好吃") == expected == ["麻辣香锅", "好吃"]


def test_threads_can_share_segmenters():
    segmenters = [Segmenter(), Segmenter(["麻辣香锅"])] * 200
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda segmenter: segmenter.split("麻辣香锅"), segmenters))
    assert results == [["麻辣", "香锅"], ["麻辣香锅"]] * 200


@settings(derandomize=True, deadline=None)
@given(TEXTS)
def test_spans_point_at_the_words_and_tags_cover_the_text(text):
    segmenter = Segmenter()
    spans = segmenter.spans(text)
    assert [word for word, _, _ in spans] == segmenter.split(text)
    assert all(text[start:end] == word for word, start, end in spans)
    assert "".join(piece for piece, _ in segmenter.tag(text)) == text
