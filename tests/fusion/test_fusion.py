import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from scipy import sparse
from sklearn.svm import LinearSVC

from baobian import CommentClassifier, InputError
from baobian.base.algorithm import CommentBatch
from baobian.fusion.nbsvm import Bags, learn_scorer
from baobian.fusion.scorer import FLOOR, N_READINGS, Reading
from tests.samples import COMPLAINTS, PRAISE, reviews, three_classes
from tests.shared import corpus

TEXTS = st.lists(
    st.sampled_from([*PRAISE, *COMPLAINTS, *"，。不a", "但是", "就是"]), max_size=9
).map("".join)


@pytest.fixture(scope="module", params=[reviews, three_classes])
def fusion(request):
    rows = request.param()
    return CommentClassifier().fit(rows.text, rows.label).model_


@given(text=TEXTS)
@settings(derandomize=True, deadline=None, max_examples=60)
def test_the_attributions_of_tokens_add_up_to_what_the_kernel_reads(fusion, text):
    weights = np.linspace(-1, 2, N_READINGS)
    scorers = fusion.sources_["text"].scorers
    for scorer, tokens in zip(scorers, fusion.tokeniser_.split([text]).tokens, strict=True):
        presence, frequency = scorer.biases[-1]
        biases = weights[: Reading.BY_ROLE] @ [presence, frequency, *[presence] * 4]
        explained = scorer.attributions(tokens, -1, weights).sum() + biases
        assert explained == pytest.approx(scorer.score(tokens)[0, -1] @ weights, abs=1e-3)


@given(texts=st.lists(TEXTS, min_size=1, max_size=5))
@settings(derandomize=True, deadline=None, max_examples=40)
def test_a_comment_scores_the_same_in_any_batch(fusion, texts):
    together = fusion.score(CommentBatch(texts)).probabilities
    alone = [fusion.score(CommentBatch([text])).probabilities[0] for text in texts]
    assert np.array_equal(together, alone)
    assert together.sum(axis=1) == pytest.approx(1)


def test_the_solver_finds_what_liblinear_finds(fusion):
    rows = reviews()
    tokens, size = fusion.tokeniser_.split(rows.text.tolist()).ngrams, fusion.tokeniser_.sizes[0]
    bags, target, everything = Bags.of(tokens, size), rows.label == "好评", np.arange(len(rows))
    settings = 1.0, 0.5, np.random.default_rng(0), lambda steps: None
    scorer = learn_scorer(bags, everything, np.array([target]), np.ones(len(rows)), *settings)

    present = (np.ones(len(bags.tokens)), bags.tokens, bags.bounds)
    scaled = sparse.csr_array(present, (len(rows), size)).toarray() * scorer.table[0, :, 1] ** 0.5
    scaled /= np.sqrt(FLOOR + (scaled**2).sum(axis=1, keepdims=True))
    expected = LinearSVC(C=0.5, tol=1e-8).fit(scaled, target).decision_function(scaled)
    assert scorer.score(tokens)[:, 0, Reading.PRESENCE] == pytest.approx(expected, abs=0.05)


def test_a_huge_repetitive_comment_is_scored(fusion):
    probabilities = fusion.score(CommentBatch(["太难吃，" * 100_000])).probabilities
    assert np.array_equal(
        probabilities.argmax(1), fusion.score(CommentBatch(["太难吃"]))[0].argmax(1)
    )


def test_negation_carries_over_to_words_that_were_never_negated_in_training():
    praise, faults = (
        ["新鲜", "好看", "干净", "舒服", "满意"],
        ["卡顿", "掉色", "失望", "油腻", "生锈"],
    )
    rows = reviews(
        好评=praise + [f"没有{word}" for word in faults],
        差评=faults + [f"没有{word}" for word in praise],
    )
    model = CommentClassifier().fit(rows.text, rows.label)
    assert model.predict(["谈不上耐用", "从不闪退"]).tolist() == ["差评", "好评"]


def test_noisy_labels_flatten_the_confidence():
    rows = pd.concat([reviews()] * 10, ignore_index=True)
    texts = rows.text + rows.index.astype(str)
    flipped = np.random.default_rng(0).random(len(rows)) < 0.25
    labels = np.where(flipped ^ (rows.label == "好评"), "好评", "差评")
    model = CommentClassifier().fit(texts, labels)
    assert model.predict_proba(reviews().text).max(axis=1).mean() == pytest.approx(0.75, abs=0.08)


@pytest.mark.parametrize(
    "wrong",
    [
        {"ngram_range": (3, 1)},
        {"ngram_range": 2},
        {"C": 0},
        {"max_leaves": 0},
        {"max_ngrams": 10**9},
    ],
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        CommentClassifier(settings=wrong).fit(reviews().text, reviews().label)


def test_on_real_comments_it_beats_bayes_with_a_short_list_of_rules_in_words():
    rows = corpus("takeaway")
    train, test = rows[::2], rows[1::2]
    model = CommentClassifier().fit(train.text, train.label)
    bayes = CommentClassifier("nb").fit(train.text, train.label)
    assert model.score(test.text, test.label) > bayes.score(test.text, test.label)
    rules = model.rules(test.text)
    assert 2 <= len(rules) <= 40
    assert sum(rule.support for rule in rules) == model.card_["rows"]
    assert any(str(rule).startswith("IF contains 难吃 THEN negative") for rule in rules)
    assert np.mean([found.rule is not None for found in model.explain(test.text[::10])]) > 0.8
    for rule in rules:
        assert rule.examples
        assert {found.rule.conditions for found in model.explain(rule.examples)} == {
            rule.conditions
        }
