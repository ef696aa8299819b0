import pytest

from baobian.analysis.issues.name_candidates import candidates
from baobian.analysis.issues.vectors import PhraseVectors
from baobian.text.quoting import without_link
from tests.stand_ins import SLOW, KeywordModel, namer_of, opinions_of

OWN_WORDS = {"物流慢", "快递慢", "送货慢", *SLOW}  # with their degrees and particles, or without


def entry(texts, standard=(), kind="problem"):
    (found,) = namer_of(*standard).name([opinions_of(texts)], kind, PhraseVectors(KeywordModel()))
    return found


def test_a_group_takes_the_standard_name_that_is_true_of_it():
    found = entry(SLOW, ["价格贵", "物流很慢", "闪退"])
    assert (found.issue, found.topic) == ("物流很慢", "配送物流")
    assert sorted(found.examples) == sorted(SLOW)
    wordings = found.description.removeprefix("包括").removesuffix("等说法").split("、")
    assert set(wordings) < OWN_WORDS - {found.issue}


@pytest.mark.parametrize(
    ("standard", "kind"),
    [("价格贵", "problem"), ("电梯慢", "problem"), ("物流很慢", "strength")],
    ids=["another point", "a thing that nobody mentions", "the other side"],
)
def test_a_group_is_named_in_its_own_words_rather_than_wrongly(standard, kind):
    assert entry(SLOW, [standard], kind).issue in OWN_WORDS - {standard}


def test_a_group_of_unrelated_opinions_gets_no_name():
    assert entry(["太贵了", "总是闪退", "物流太慢", "菜很咸"], ["价格贵"]) is None


def test_swearing_is_not_shown_and_masked_details_are_not_kept():
    found = entry(["真他妈慢", "太他妈慢", "骑手**送得慢", "送得太慢", "送得好慢"])
    assert found.issue.startswith("送得")
    assert not set("妈*") & set(found.issue + found.description)
    assert not any("*" in example for example in found.examples)


def test_examples_are_few_short_and_different():
    texts = [f"第{number}单很慢" for number in range(30)] * 2 + ["等了又等" * 10 + "很慢"]
    examples = entry(texts, ["很慢"]).examples
    assert len(set(examples)) == len(examples) == 10
    assert texts[-1] not in examples


@pytest.mark.parametrize(
    ("clause", "kept"),
    [("而且就是太贵了", "太贵了"), ("还不能退款", "还不能退款"), ("就是贵", "就是贵")],
)
def test_a_clause_loses_its_link_but_not_its_meaning(clause, kept):
    assert without_link(clause) == kept


def test_a_word_that_no_group_says_counts_against_a_name_as_another_industrys():
    groups, embed = (
        [opinions_of(SLOW), opinions_of(["送餐的汤漏了"])],
        PhraseVectors(KeywordModel()),
    )

    def foreign(some):
        names, features = next(candidates(some, "problem", namer_of("送餐慢").standard, embed))
        return features["foreign"][names.index("送餐慢")]

    assert foreign(groups[:1]) > foreign(groups) == 0
