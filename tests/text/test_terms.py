import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import mutual_info_score

from baobian.errors import InputError
from baobian.text.terms import Terms, mutual_information
from baobian.text.tokeniser import Tokeniser

TEXTS = ["米饭好吃", "面条好吃，好吃", "米饭难吃", "面条难吃，送货太慢", "。"]
CLASSES = np.array([1, 1, 0, 0, 0])


def terms_in(text, tokeniser):
    return tokeniser.ngrams(next(tokeniser.split([text])))


def fitted(terms, texts=TEXTS, weights=None):
    rows = terms.fit(texts, CLASSES, np.ones(len(texts)) if weights is None else weights)
    return terms, rows.toarray()


@pytest.mark.parametrize("tokeniser", [("words", (1, 2)), ("characters", (2, 3))], ids=str)
@pytest.mark.parametrize(
    ("weighting", "peer"),
    [
        ("counts", CountVectorizer()),
        ("presence", CountVectorizer(binary=True)),
        ("tfidf", TfidfVectorizer()),
    ],
)
def test_weights_are_those_of_scikit_learn(tokeniser, weighting, peer):
    terms, rows = fitted(Terms(Tokeniser(*tokeniser), weighting))
    peer.set_params(analyzer=lambda text: terms_in(text, terms.tokeniser))
    assert_allclose(rows, peer.fit_transform(TEXTS).toarray())
    assert terms.vocabulary == peer.get_feature_names_out().tolist()
    new = ["米饭米饭太慢", "", "hello"]
    assert_allclose(terms.transform(new)[0].toarray(), peer.transform(new).toarray())


def test_a_row_of_weight_two_counts_as_two_rows():
    weighted, _ = fitted(Terms(Tokeniser(), "tfidf", 3), weights=np.array([2.0, 1, 1, 1, 1]))
    repeated = Terms(Tokeniser(), "tfidf", 3)
    repeated.fit([TEXTS[0], *TEXTS], np.append(1, CLASSES), np.ones(6))
    assert weighted.vocabulary == repeated.vocabulary
    assert_allclose(weighted.idf, repeated.idf)


def test_a_word_that_lost_its_column_is_still_known():
    terms, _ = fitted(Terms(Tokeniser(), max_terms=2))
    rows, known = terms.transform(["米饭", "难吃", "披萨", ""])
    assert rows.sum(axis=1).tolist() == [0, 1, 0, 0]
    assert known.tolist() == [True, True, False, False]


def test_fitting_again_forgets_the_first_vocabulary():
    terms, _ = fitted(Terms(Tokeniser()))
    terms.transform(TEXTS)
    fitted(terms, ["披萨"] * 5)
    assert terms.transform(["披萨", "米饭"])[1].tolist() == [True, False]


def test_comments_without_a_term_are_refused():
    with pytest.raises(InputError, match="only stop words and punctuation"):
        fitted(Terms(Tokeniser()), ["的", "了", "！", "我", "？"])


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 1000), st.integers(2, 6))
def test_mutual_information_is_that_of_scikit_learn(seed, n_classes):
    random = np.random.default_rng(seed)
    counts, classes = random.poisson([0, 0.2, 1, 9], (30, 4)), np.arange(30) % n_classes
    found = mutual_information(sparse.csr_array(counts), classes, np.ones(30))
    assert_allclose(found, [mutual_info_score(classes, row > 0) for row in counts.T], atol=1e-12)


def test_spans_point_into_the_text_as_it_was_typed():
    text = "<p>這個ＡＰＰ   難用</p>"
    spans = Tokeniser(user_words=["難用"]).spans(text)
    assert [(term, text[start:end]) for term, start, end in spans] == [
        ("app", "ＡＰＰ"),
        ("难用", "難用"),
    ]


@settings(derandomize=True, deadline=None)
@given(
    st.text("不好吃的慢 Ａa<>@!👍\u200b\n") | st.text(), st.sampled_from(["words", "characters"])
)
def test_spans_hold_the_terms_that_are_counted(text, tokens):
    tokeniser = Tokeniser(tokens, (1, 3))
    spans = tokeniser.spans(text)
    assert [term for term, _, _ in spans] == terms_in(text, tokeniser)
    assert all(0 <= start < end <= len(text) for _, start, end in spans)
