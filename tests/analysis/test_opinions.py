import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import baobian
from baobian.analysis.opinions.predictions import ClauseReading
from baobian.analysis.summary.quotes import excerpt, most_typical
from baobian.text.clauses import Clauses


def said(text, **options):
    result = baobian.analyze([text], **options)
    spans = result.opinions[["kind", "start", "end"]].to_numpy()
    return [(kind, text[start:end]) for kind, start, end in spans]


@pytest.mark.parametrize(
    "text", ["味道不错，就是送得太慢", "味道不错就是送得太慢", "味道不錯，就是送得太慢"]
)
def test_one_comment_can_praise_one_thing_and_complain_of_another(text):
    assert said(text) == [("praise", text[:4]), ("complaint", "就是送得太慢")]
    summary = baobian.analyze([text]).summary
    assert [topic.name for topic in summary.topics] == ["配送物流"]
    assert [topic.name for topic in summary.praise_topics] == ["味道口感"]


def test_text_without_punctuation_is_cut_where_it_pauses():
    opinions = said("房间很干净前台态度也很好隔音太差了晚上吵得睡不着")
    assert ("praise", "房间很干净") in opinions
    assert any(kind == "complaint" and "隔音" in clause for kind, clause in opinions)


@pytest.mark.parametrize(
    ("text", "kind"), [("希望增加夜间模式", "request"), ("请问怎么开发票？", "question")]
)
def test_a_request_or_a_question_is_no_verdict(text, kind):
    assert [found for found, _ in said(text)] == [kind]
    assert baobian.analyze([text]).summary.stances["neutral"] == 1


def test_each_comment_has_one_stance_in_the_analysis_and_from_the_shipped_model():
    stances = {
        "太难吃了，再也不点了": "complaint",
        "味道不错，分量也足，就是有点贵": "mixed",
        "质量很好，非常满意": "praise",
        "什么时候发货？": "neutral",
    }
    result = baobian.analyze([*stances, ""])
    assert result.comments["stance"].tolist() == [*stances.values(), None]
    assert result.summary.stances == dict.fromkeys(stances.values(), 1)
    assert (result.summary.complaints, result.summary.mixed) == (1, 1)
    assert baobian.load("builtin-stance").predict(list(stances)).tolist() == list(stances.values())
    assert baobian.load().classes_.tolist() == ["negative", "positive"]


def test_a_users_model_decides_the_complaints_and_its_neutral_class_shows():
    labels = {"包装很精美，很喜欢": "差评", "非常满意，质量很好": "中评", "太好吃了，推荐": "好评"}
    model = baobian.CommentClassifier("nb").fit(list(labels) * 5, list(labels.values()) * 5)
    stances = baobian.analyze(list(labels), model).comments["stance"]
    assert stances.tolist() == ["complaint", "neutral", "praise"]


def test_the_four_label_model_needs_no_complaint_label_named():
    result = baobian.analyze(["太难吃了，差评", "很好吃"], baobian.load("builtin-stance"))
    assert result.summary.complaints == 1


def test_a_list_of_texts_comes_back_unchanged_and_positions_count_in_it():
    texts = ["", "  😀<br>快递太慢了\n商家回复：我们的服务很差", "电话13800138000，客服态度很差"]
    result = baobian.analyze(texts)
    assert result.comments["text"].tolist() == texts
    spans = result.opinions.query("kind == 'complaint'")[["row", "start", "end"]].to_numpy()
    assert [texts[row][at:to] for row, at, to in spans] == ["快递太慢了", "客服态度很差"]


def test_a_path_a_frame_and_texts_give_the_same_opinions(tmp_path):
    frame = pd.DataFrame({"评论": ["味道不错，就是送得太慢", "包装破了，差评"]})
    frame.to_csv(path := tmp_path / "in.csv", index=False)
    first, *others = (baobian.analyze(x).opinions for x in (frame, path, str(path), frame["评论"]))
    assert len(first) and all(first.equals(other) for other in others)


def test_a_denied_fault_is_no_complaint():
    assert not baobian.analyze(["很好用，没有异味，也不掉色，满意"]).summary.topics


def test_a_complaint_that_names_nothing_has_no_topic():
    summary = baobian.analyze(["太失望了，差评"]).summary
    assert (summary.complaints, summary.bare_complaints, summary.topics) == (1, 1, [])


def test_a_risk_in_the_same_words_is_listed_once_and_counted_each_time():
    urgent = baobian.analyze(["吃完拉肚子了", "充电时突然起火了", "吃完拉肚子了"]).summary.urgent
    assert urgent.count == 3
    assert [(each.reason, each.repeats) for each in urgent.examples] == [
        ("safety", 1),
        ("health", 2),
    ]


TEXTS = st.text("好差慢但是就快递，。 a1.😀\n", max_size=200)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(TEXTS, st.lists(TEXTS, max_size=3))
def test_a_comment_is_read_the_same_whatever_stands_beside_it(text, others):
    alone, beside = ClauseReading.of([text]).table, ClauseReading.of([*others, text, *others]).table
    beside = beside[beside["row"] == len(others)]
    assert alone["start"].tolist() == beside["start"].tolist()
    np.testing.assert_allclose(alone["confidence"], beside["confidence"], atol=1e-4)


@settings(derandomize=True, deadline=None)
@given(TEXTS)
def test_an_excerpt_keeps_its_clause(comment):
    for start, end in Clauses.of([comment]).spans.tolist():
        text, first, last = excerpt(comment, start, end)
        assert text[first:last] == comment[start:end][:160] != ""


def test_quotes_are_neither_alike_nor_coarse():
    quotes = ["送得太慢了", "送得太慢了啊", "送得太他妈慢了", "等了两个小时", "骑手迷路了"]
    assert set(most_typical(quotes, quotes, np.ones(5), 3)[:3]) - {0, 1} == {3, 4}
