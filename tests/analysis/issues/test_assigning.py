import pytest

from baobian.analysis.issues import prototypes
from baobian.analysis.issues.assigning import Assigner
from baobian.analysis.issues.codebook import Codebook, Entry
from baobian.analysis.issues.vectors import PhraseVectors
from tests.stand_ins import CRASHES, FAST, LOGIN, SLOW, KeywordModel

CRASH = Entry("用不了", examples=("总是闪退", "一打开就闪退", "经常闪退"))


def assigned(texts, *entries, column="issue"):
    book, model = Codebook().add(entries), KeywordModel()
    opinions = Assigner(model.read(texts), book, PhraseVectors(model)).opinions(book, "zh")
    return opinions[column].tolist()


@pytest.mark.parametrize("entry", [CRASH, Entry("闪退"), Entry("稳定性", description="软件闪退")])
def test_a_new_wording_joins_an_issue_by_its_examples_name_or_description(entry):
    assert assigned(["昨天又闪退了", "物流太慢"], entry, Entry("价格贵")) == [entry.issue, None]


def test_only_specific_opinions_of_an_issues_side_join_it():
    entries = Entry("差评了"), Entry("物流很快"), Entry("支持平板"), Entry("好吃", kind="strength")
    texts = ["差评", "物流很快", "希望支持平板", "很好吃", "今天周三"]
    assert assigned(texts, *entries) == [None, None, "支持平板", "好吃"]


def test_an_example_or_a_word_decides_outright():
    by_example, by_word = Entry("甲", examples=("老是閃退",)), Entry("乙", words="更新")
    texts = ["老是闪退", "更新以后闪退"]
    assert assigned(texts, CRASH, by_example, by_word) == ["甲", "乙"]
    assert assigned(texts, CRASH, by_example, by_word, column="typicality") == [1, 1]


def test_an_opinion_may_raise_two_issues_but_one_issue_only_once():
    texts, update = ["更新以后闪退"], Entry("更新", words="更新")
    assert sorted(assigned(texts, update, Entry("闪退", words="闪退"))) == ["更新", "闪退"]
    assert assigned(texts, update, Entry("更新", words="闪退")) == ["更新"]


def test_an_issues_topic_wins_and_a_companys_own_list_keeps_general_topics_out():
    texts, own = ["总是闪退", "物流太慢"], Entry("闪退", "客户端")
    assert assigned(texts, column="topic") == ["性能与稳定", "配送物流"]
    assert assigned(texts, own, column="topic") == ["客户端", None]


def test_an_opinions_issue_depends_on_neither_its_neighbours_nor_the_batch(monkeypatch):
    texts, entries = LOGIN + SLOW + FAST[:1] + CRASHES[:2], (CRASH, Entry("物流慢"))
    alone = [x for text in texts for x in assigned([text], *entries, column="typicality")]
    monkeypatch.setattr(prototypes, "_BATCH", 4)
    assert assigned(texts, *entries, column="typicality") == pytest.approx(alone, abs=1e-5)
    assert 0 == min(alone) < max(alone)


@pytest.mark.parametrize("texts", [[""], ["今天周三"]])
def test_comments_without_opinions_give_an_empty_table(texts):
    assert assigned(texts, CRASH) == []
