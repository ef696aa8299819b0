import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from baobian.analysis import analyze
from baobian.analysis.clauses import Clauses
from baobian.analysis.matching import find
from baobian.analysis.quotes import excerpt, most_typical
from baobian.analysis.vocabulary import Vocabulary, shipped
from baobian.errors import InputError
from tests.shared import corpus


def summarise(texts, **options):
    return analyze(pd.DataFrame({"评论": texts}), **options).summary


def topics_in(vocabulary, *comments):
    return [match.entry.topic for match in find(vocabulary, Clauses.of(comments))]


@pytest.mark.parametrize(
    "text", ["味道不错，就是送得太慢", "味道不错就是送得太慢", "味道不錯，就是送得太慢"]
)
def test_one_comment_can_praise_one_thing_and_complain_of_another(text):
    summary = summarise([text])
    assert [topic.name for topic in summary.topics] == ["配送物流"]
    assert [topic.name for topic in summary.praise_topics] == ["味道口感"]
    example = summary.topics[0].examples[0]
    assert example.text[example.start : example.end] == "就是送得太慢"


def test_a_denied_fault_is_no_complaint():
    assert not summarise(["很好用，没有异味，也不掉色，满意"]).topics


def test_a_complaint_that_names_nothing_has_no_topic():
    summary = summarise(["太失望了，差评"])
    assert (summary.complaints, summary.unassigned, summary.topics) == (1, 1, [])


def test_a_users_topic_takes_a_word_from_a_general_one():
    summary = summarise(["客服太差了", "发货太慢了"], topics="在线客服：客服、在线")
    assert {topic.name for topic in summary.topics} == {"在线客服", "配送物流"}


def test_the_longest_phrase_wins_and_may_mean_nothing():
    vocabulary = Vocabulary.parse("服务: 服务 ~服务区\n网络: 服务器")
    assert topics_in(vocabulary, "服务差", "服务器差", "服务区差") == ["服务", "网络"]


def test_a_star_spans_a_few_characters_but_no_denial():
    vocabulary = Vocabulary.parse("慢: 送*慢")
    assert topics_in(vocabulary, "送得也太慢", "送得不慢", "送的礼物我要留着以后慢慢吃") == ["慢"]


def test_a_scope_applies_to_comments_that_use_its_words_or_to_a_file_full_of_them():
    vocabulary = Vocabulary.parse("口味: 味道\n[酒店]\n异味: 味道")
    assert topics_in(vocabulary, "酒店有味道", "味道差") == ["异味", "口味"]
    assert topics_in(vocabulary, *["酒店"] * 3, "味道差") == ["异味"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("配送: 快递\n物流 发货", "Line 2"),
        ("配送: 太(慢|晚", "brackets"),
        ("配送: " + "(一|二|三|四)" * 6, "spellings"),
        ("# 空的", "no words"),
    ],
)
def test_a_faulty_topic_file_is_refused_with_the_reason(text, message):
    with pytest.raises(InputError, match=message):
        Vocabulary.parse(text)


def test_every_general_topic_has_an_english_name():
    vocabulary = shipped("topics")
    assert {entry.topic for entry in vocabulary.entries} == set(vocabulary.english)


def test_quotes_are_neither_alike_nor_coarse():
    quotes = ["送得太慢了", "送得太慢了啊", "送得太他妈慢了", "等了两个小时", "骑手迷路了"]
    assert set(most_typical(quotes, quotes, np.ones(5), 3)[:3]) - {0, 1} == {3, 4}


@settings(derandomize=True, deadline=None)
@given(st.text("好差慢但是就，。 a1.😀", max_size=400))
def test_an_excerpt_keeps_its_clause(comment):
    for start, end in Clauses.of([comment]).spans.tolist():
        text, first, last = excerpt(comment, start, end)
        assert text[first:last] == comment[start:end] != ""


@pytest.mark.parametrize("name", ["takeaway", "hotel", "shopping", "games", "herbal"])
def test_four_complaints_in_five_have_a_topic(name):
    summary = analyze(corpus(name, "test")[["text"]]).summary
    assert summary.unassigned <= 0.2 * summary.complaints


def test_a_general_topic_can_be_switched_off():
    summary = summarise(["客服太差了", "发货太慢了"], topics="服务态度: ~")
    assert [topic.name for topic in summary.topics] == ["配送物流"]


def test_a_shops_appended_answer_is_not_read():
    assert Clauses.of(["太吵了。宾馆反馈2026年3月5日：已整改"]).texts == ["太吵了"]
