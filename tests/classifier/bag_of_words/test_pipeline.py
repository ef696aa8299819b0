from collections import Counter
from math import log

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from baobian import CommentClassifier
from baobian.base.algorithm import CommentBatch
from baobian.classifier import catalog
from baobian.classifier.bag_of_words.evidence import credit_in_turn
from baobian.classifier.bag_of_words.wording import TermWording
from baobian.errors import InputError
from baobian.trees import Condition
from tests.classifier.bag_of_words.made_up import LABELS, TEXTS, orders, trained, trained_on_orders


def test_a_word_weighs_its_log_likelihood_ratio_in_bayes():
    # Both classes have ten words. 难吃 is five of one's and none of the other's.
    (explanation,) = trained("nb").explain(["难吃，米饭难吃"])
    assert [(phrase.start, phrase.weight) for phrase in explanation.phrases] == [
        (0, pytest.approx(log(6))),
        (5, pytest.approx(log(6))),
    ]


@pytest.mark.parametrize("settings", [{}, {"tokens": "characters", "ngram_range": [2, 3]}])
def test_totals_summed_over_parts_give_the_same_bayes(settings):
    model = catalog.build("nb", settings)
    tokeniser = model.terms.tokeniser
    counts = [Counter(tokeniser.ngrams(tokens)) for tokens in tokeniser.split(TEXTS[:9])]
    totals = [sum(part, Counter()) for part in (counts[:5], counts[5:])]
    vocabulary = list(totals[0] | totals[1])
    model.fit_counts(vocabulary, [[total[term] for term in vocabulary] for total in totals], [5, 4])
    whole = catalog.build("nb", settings)
    whole.fit(CommentBatch(TEXTS[:9]), np.arange(9) // 5, np.ones(9))
    comments = CommentBatch([*TEXTS, "hello"])
    for found, expected in zip(model.score(comments), whole.score(comments), strict=True):
        assert_allclose(found, expected)


@pytest.mark.parametrize(("algorithm", "settings"), [("tan", {}), ("nb", {"weighting": "tfidf"})])
def test_totals_are_refused_where_they_are_not_enough(algorithm, settings):
    with pytest.raises(InputError, match="Only nb"):
        catalog.build(algorithm, settings).fit_counts(["好吃"], [[1], [0]], [1, 1])


@pytest.mark.parametrize("algorithm", ["id3", "c45", "c50", "cart"])
def test_the_rule_that_fired_is_in_plain_words(algorithm):
    model = trained(algorithm, tokens="words", stop_words=["好吃"])
    (complaint,), (praise,) = model.explain(["难吃"]), model.explain(["米饭"], "zh")
    assert str(complaint.rule) == "IF contains 难吃 THEN 差评 (5 rows, 100.0% right)"
    assert praise.rule.conditions == ("不含“难吃”",)


def test_rules_name_side_columns_and_their_values():
    model = CommentClassifier("c45", text="评论", side_columns=["店铺"]).fit(*orders())
    assert {rule.conditions: rule.label for rule in model.rules()} == {
        ("店铺 = 甲",): "好评",
        ("店铺 = 乙",): "差评",
    }


@pytest.mark.parametrize(
    ("measure", "premise", "english", "chinese"),
    [
        (
            "presence",
            [Condition(0, high=0.5), Condition(1, low=0.5), Condition(2, high=0)],
            ("contains 慢", "contains none of 好, 贵"),
            ("含有“慢”", "不含“好”“贵”"),
        ),
        ("counts", [Condition(1, low=1.5)], ("count of 慢 > 1",), ("“慢”的出现次数 > 1",)),
        ("tfidf", [Condition(1, low=0)], ("contains 慢",), ("含有“慢”",)),
        (
            "tfidf",
            [Condition(1, high=0.12345)],
            ("weight of 慢 <= 0.123",),
            ("“慢”的权重 <= 0.123",),
        ),
        (
            "expected",
            [Condition(1, 0.1201, 0.1202)],
            ("0.1201 < expected weight of 慢 <= 0.1202",),
            ("0.1201 < “慢”的期望权重 <= 0.1202",),
        ),
    ],
)
def test_a_threshold_is_worded_by_what_it_measures(measure, premise, english, chinese):
    for lang, expected in ("en", english), ("zh", chinese):
        assert TermWording(["好", "慢", "贵"], measure, None, lang).conditions(premise) == expected


def test_terms_that_would_each_do_alone_share_the_credit():
    def either(cells):
        chance = np.where(cells[:, :2].sum(axis=1) > 0, 0.9, 0.5)
        return np.column_stack([1 - chance, chance])

    credits = credit_in_turn(either, sparse.csr_array(np.ones((1, 3))), 3, np.array([1]))
    assert_allclose(credits.toarray(), [[log(3), log(3), 0]], atol=0.01)


@pytest.mark.parametrize("n_terms", [0, 1, 1000])
def test_credits_add_up_to_what_the_text_changed(n_terms):
    def logistic(cells):
        chance = 1 / (1 + np.exp(-cells.sum(axis=1) / 1000))
        return np.column_stack([1 - chance, chance])

    row = sparse.csr_array(np.append(np.arange(1000) < n_terms, -400.0)[None])
    credits = credit_in_turn(logistic, row, 1000, np.array([1]))
    assert credits.sum() == pytest.approx(n_terms / 1000, rel=0.01)


def test_explanations_keep_their_rows_across_batches(monkeypatch):
    model = trained("c45")
    expected = model.explain(TEXTS), model.rules(TEXTS)
    monkeypatch.setattr("baobian.classifier.bag_of_words.model._BATCH", 3)
    assert (model.explain(TEXTS), model.rules(TEXTS)) == expected


class TestThePapersMethod:
    def test_the_vote_reads_terms_that_the_tree_has_no_column_for(self):
        def gap(vote):
            model = trained("imputed-c45", max_terms=1, absent="zero", vote=vote)
            complaint, neutral = model.predict_proba(["难吃", "米饭"])[:, 1]
            return complaint - neutral

        assert gap(vote=False) == 0
        assert gap(vote=True) > 0

    def test_an_absent_term_gets_its_expected_weight(self):
        model = trained("imputed-c45", weighting="counts", absent="missing", max_terms=2).model_
        cells, _ = model.terms.transform(["难吃"])
        # Bayes puts 1 in 7 on praise, in which every comment says 好吃 once.
        assert_allclose(model._completed(cells), [[1 / 7, 1]])

    def test_the_fill_does_not_spell_out_the_label(self):
        random = np.random.default_rng(0)
        texts = [f"米饭 word{row} word{row + 1000}" for row in range(200)]
        model = CommentClassifier("imputed-c45", settings={"absent": "missing", "max_terms": 20})
        rules = model.fit(texts, random.permutation(200) % 2).rules()
        assert sum(rule.support * rule.accuracy for rule in rules) < 0.7 * 200

    @pytest.mark.parametrize("absent", ["zero", "missing"])
    def test_an_explanation_shows_what_bayes_filled_in(self, absent):
        model = trained_on_orders("imputed-c45", absent=absent)
        no_shop, no_price, whole = model.explain(orders()[0][:3])
        assert (no_shop.filled, whole.filled) == ({"店铺": "甲"}, {})
        assert no_price.filled["差价"] < 0

    def test_an_outvoted_rule_is_not_given_as_the_reason(self):
        settings = {"max_terms": 1, "absent": "zero", "weighting": "counts"}
        model = CommentClassifier("imputed-c45", settings=settings)
        model.fit([*TEXTS, "美味", "太慢"], [*LABELS, "好评", "差评"])
        # The tree tests 好吃 alone, and is 6 in 7 sure of the rest. Each 美味 sways Bayes.
        outvoted, upheld = model.explain(["美味" * 9, "难吃"])
        assert (outvoted.predicted, outvoted.rule) == ("好评", None)
        assert upheld.rule.label == upheld.predicted == "差评"

    def test_past_the_limit_the_tree_is_grown_on_a_sample(self, monkeypatch):
        monkeypatch.setattr("baobian.classifier.bag_of_words.imputed.MAX_FILLED_CELLS", 16)
        model = trained("imputed-c45", absent="missing", max_terms=2)
        assert sum(rule.support for rule in model.rules()) == 8
        assert model.predict(TEXTS).tolist() == LABELS

    def test_too_many_terms_to_fill_are_refused(self, monkeypatch):
        monkeypatch.setattr("baobian.classifier.bag_of_words.imputed.MAX_FILLED_TERMS", 5)
        with pytest.raises(InputError, match=r"5 terms, not 7.*absent=zero"):
            trained("imputed-c45", absent="missing")
