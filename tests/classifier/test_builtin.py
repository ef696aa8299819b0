import logging

import numpy as np
import pandas as pd
import pytest

import baobian
from baobian import CommentClassifier, InputError
from baobian.classifier.model import BUILTIN
from benchmarks.builtin import unseen_cases
from builtin.sources import SENTIMENT
from tests.samples import COMPLAINTS, PRAISE, three_classes
from tests.shared import ROOT, corpus

NEW = ["屏幕清晰，电池耐用，非常满意", "用了两天就坏了，客服也不理人"]


@pytest.fixture(scope="module")
def builtin():
    return baobian.load()


def test_it_is_small_and_names_its_sources(builtin):
    assert BUILTIN.stat().st_size <= 8_000_000
    assert builtin.classes_.tolist() == ["negative", "positive"]
    assert set(builtin.card_["corpora"]) == {*SENTIMENT, "emotion"}
    assert set(builtin.card_["unseen_domains"]) == set(SENTIMENT)


def test_it_tells_plain_praise_from_plain_complaint(builtin):
    assert builtin.predict(PRAISE + COMPLAINTS).tolist() == ["positive"] * 5 + ["negative"] * 5


def test_it_is_less_sure_where_there_is_no_opinion(builtin):
    facts = builtin.classify(["这个多少钱", "今天下午收到的", "请问几点开门"])
    assert facts.confidence.max() < builtin.classify(NEW).confidence.min()


def test_the_benchmark_scores_no_case_that_was_trained_on(builtin, tmp_path):
    trained_on = (ROOT / "builtin/sentences/plain.tsv").read_text("utf-8").splitlines()[0]
    pd.DataFrame({"text": [trained_on.split("\t")[-1], *NEW]}).to_csv(tmp_path / "cases.csv")
    assert unseen_cases(builtin, tmp_path / "cases.csv").text.tolist() == NEW


def test_traditional_script_gets_the_same_labels(builtin):
    texts = corpus("takeaway", "test").text
    traditional = texts.map(pytest.importorskip("opencc").OpenCC("s2t").convert)
    assert np.mean(builtin.predict(texts) == builtin.predict(traditional)) >= 0.99


@pytest.mark.parametrize("labels", [("好评", "差评"), ("pos", "neg"), (1, 0), ("a", "b")])
def test_ten_labels_of_any_name_adapt_it(builtin, labels):
    model = CommentClassifier(start_from=builtin).fit(PRAISE + COMPLAINTS, np.repeat(labels, 5))
    assert tuple(model.predict(NEW)) == labels
    assert any("坏了" in p.text and p.weight > 0 for p in model.explain(NEW)[1].phrases)


def test_it_can_be_the_start_of_a_model_with_more_classes(builtin):
    rows = three_classes()
    model = CommentClassifier(start_from=builtin).fit(rows.text, rows.label)
    assert model.predict([*NEW, "烤鱼多少钱"]).tolist() == ["好评", "差评", "咨询"]


@pytest.mark.parametrize("split", ["train", "test"])
def test_adapting_warns_of_rows_it_was_trained_on(builtin, caplog, split):
    rows = corpus("takeaway", split)[:100]
    with caplog.at_level(logging.WARNING):
        CommentClassifier(start_from=builtin).fit(rows.text, rows.label)
    assert ("was trained on" in caplog.text) == (split == "train")


def test_only_the_fusion_can_start_from_a_model(builtin):
    with pytest.raises(InputError, match="Only the fusion"):
        CommentClassifier("nb", start_from=builtin).fit(["好", "差"], [1, 0])
