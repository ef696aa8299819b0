"""From an encoder's outputs for tokens to predictions for clauses."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from baobian.analysis.opinions import clause_model
from baobian.analysis.opinions.classes import CLAUSE_CLASSES, OUTPUTS, REASONS, STANCES, WINDOW
from baobian.analysis.opinions.clause_model import BertClauseModel
from baobian.analysis.opinions.topics import TOPICS
from baobian.analysis.opinions.wordpiece import WordPiece
from baobian.text import normalise

WORD = "abcdefghijklmnopqrstuvwx"
NAMES = {"classes": CLAUSE_CLASSES, "stances": STANCES, "risks": REASONS, "topics": list(TOPICS)}
SAYS = {
    "慢": {"classes": "complaint", "stances": "complaint", "topics": "配送物流"},
    "差": {"classes": "bare complaint", "topics": "质量做工"},
    "香": {"classes": "praise", "stances": "praise", "topics": "味道口感"},
    "望": {"classes": "request"},
    "吗": {"classes": "question"},
    "火": {"risks": "safety"},
}


class TableEncoder:
    """Looks each token's outputs up, and adds to its embedding the mean of its window's."""

    def __init__(self):
        tokens = ["[UNK]", "[CLS]", "[SEP]", ",", "了", WORD, *SAYS]
        self.wordpiece, self.most_tokens = WordPiece(tokens), 0
        parts = {name: np.zeros((len(tokens), size)) for name, size in OUTPUTS.items()}
        parts["classes"][:, 0], parts["risks"][:], parts["pauses"][:] = 5, -5, -5
        parts["pauses"][tokens.index("了")] = 5
        parts["embeddings"] = np.random.default_rng(0).normal(size=parts["embeddings"].shape)
        for token, said in SAYS.items():
            for output, name in said.items():
                parts[output][tokens.index(token), NAMES[output].index(name)] = 200
        self._table = np.hstack(list(parts.values())).astype(np.float32)

    def encode(self, windows):
        assert all(0 < len(window) <= WINDOW for window in windows)
        self.most_tokens = max(self.most_tokens, sum(map(len, windows)))
        outputs = [self._table[list(window)] for window in windows]
        for each in outputs:
            each[:, -OUTPUTS["embeddings"] :] += each[:, -OUTPUTS["embeddings"] :].mean(axis=0)
        return np.concatenate([self._table[:0], *outputs])


MODEL = BertClauseModel(TableEncoder())
TEXTS = st.text(st.sampled_from("慢香火了但是就，。 a1.😀\n") | st.characters(), max_size=60)


def test_a_clause_gets_the_kind_topic_and_risk_of_its_tokens():
    clauses = MODEL.read(["很香，送得慢，太差", "希望加辣。有货吗？起火"]).clauses
    assert clauses["row"].tolist() == [0, 0, 0, 1, 1, 1]
    kinds = ["praise", "complaint", "complaint", "request", "question", None]
    assert clauses["kind"].tolist() == kinds
    assert clauses["specific"][:3].round().tolist() == [1, 1, 0]
    assert clauses["topic"].tolist() == ["味道口感", "配送物流", *[None] * 4]
    assert clauses.query("risk_probability > 0.5")["risk"].to_dict() == {5: "safety"}


def test_a_stance_is_of_the_whole_comment_and_one_without_clauses_has_none():
    stances = MODEL.read(["香，慢，很慢", "", "很香", "。。。"]).stances
    assert stances.round().tolist() == [[1, 0, 0, 0], [0] * 4, [0, 0, 1, 0], [0] * 4]


def test_text_without_punctuation_is_cut_where_it_pauses():
    clauses = MODEL.read(["饭菜太香了骑手送得很慢"]).clauses[["text", "kind", "start", "end"]]
    assert clauses.to_numpy().tolist() == [
        ["饭菜太香了", "praise", 0, 5],
        ["骑手送得很慢", "complaint", 5, 11],
    ]


@pytest.mark.parametrize("comments", [[], [""], ["，", " "]])
def test_nothing_to_read_gives_no_clauses(comments):
    read = MODEL.read(comments)
    assert (len(read.clauses), len(read.embeddings), len(read.stances)) == (0, 0, len(comments))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(TEXTS, st.lists(TEXTS, max_size=3))
def test_a_comment_reads_the_same_beside_any_others_in_any_batch(text, others):
    alone = MODEL.read([text])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clause_model, "_BATCH", 30)
        beside = MODEL.read([*others, text, *others])
    own = (beside.clauses["row"] == len(others)).to_numpy()
    found = beside.clauses[own].assign(row=0).reset_index(drop=True)
    pd.testing.assert_frame_equal(found, alone.clauses, check_dtype=False)
    np.testing.assert_array_equal(beside.embeddings[own], alone.embeddings)
    np.testing.assert_allclose(beside.stances[len(others)], alone.stances[0])
    assert found["confidence"].between(0, 1.001).all()


def test_a_comment_of_two_million_characters_is_read_in_parts_to_its_end():
    encoder, text = TableEncoder(), f"{WORD * 4}很香，" * 20_300 + "最后起火"
    read = BertClauseModel(encoder).read(["很慢", text])
    start, end, row = read.clauses.query("risk_probability > 0.5")[["start", "end", "row"]].iloc[0]
    assert len(text) > 2_000_000 and (row, text[start:end]) == (1, "最后起火")
    assert read.stances.argmax(axis=1).tolist() == [0, 2]
    assert encoder.most_tokens < 5000  # of 140,000
    for start, end, clause in read.clauses[["start", "end", "text"]][1::500].to_numpy():
        assert normalise(text[start:end]).strip() == clause


def test_a_phrase_has_the_vector_of_the_same_clause_and_any_phrase_has_one():
    np.testing.assert_array_equal(MODEL.embed(["送得慢"]), MODEL.read(["送得慢"]).embeddings)
    assert MODEL.embed(["", " ", "很慢" * WINDOW]).any(axis=1).all()
