"""Runners-up and probabilities, which every way of classifying lays out alike."""

import copy

import numpy as np
import pandas as pd
import pytest

import baobian
from baobian.base.decision import OperatingPoint
from baobian.errors import InputError

TEXTS = ["我要退货", "", "发票和快递", "快递到哪了"]
READERS = {
    "csv": pd.read_csv,
    "xlsx": lambda path: pd.read_excel(path, engine="openpyxl"),
    "parquet": pd.read_parquet,
    "jsonl": lambda path: pd.read_json(path, lines=True),
}


@pytest.fixture(scope="module")
def router():
    labels = ["退货", "发票", "快递"] * 4
    texts = [f"{label}{'吗呢啊吧'[row // 3]}" for row, label in enumerate(labels)]
    return baobian.CommentClassifier("nb", settings={"tokens": "characters"}).fit(texts, labels)


def test_labels_come_by_probability_and_stop_at_the_number_of_classes(router):
    result = router.classify(TEXTS, top=5, probabilities=True)
    assert result.iloc[:, :3].equals(router.classify(TEXTS))
    assert list(result)[3:] == [
        *("predicted_2", "confidence_2", "predicted_3", "confidence_3"),
        *("probability_发票", "probability_快递", "probability_退货"),
    ]
    assert result.drop(columns="status").iloc[1].isna().all()
    expected = np.delete(router.predict_proba(TEXTS), 1, axis=0)
    result = result.drop(index=1)
    assert np.allclose(result.filter(like="probability"), expected)
    assert np.allclose(result.filter(like="confidence"), -np.sort(-expected))
    for _, row in result.iterrows():
        assert row[f"probability_{row.predicted_2}"] == row.confidence_2


def test_a_tuned_decision_leads_and_is_not_repeated(router):
    tuned = copy.copy(router)
    tuned.operating_point_ = OperatingPoint(thresholds={0: 0.0})
    row = tuned.classify(TEXTS[:1], top=3).iloc[0]
    assert row.filter(like="predicted").tolist() == ["发票", "退货", "快递"]


@pytest.mark.parametrize("top", [0, -1, 1.5, "2", None])
def test_top_is_a_whole_number_from_one(router, top):
    with pytest.raises(InputError, match="top must be"):
        router.classify(TEXTS, top=top)


@pytest.mark.parametrize("kind", READERS)
def test_every_format_holds_what_python_gives(run, router, kind):
    router.save("m.baobian")
    pd.DataFrame({"id": range(4), "text": TEXTS}).to_csv("in.csv", index=False)
    said = run(f"classify in.csv -m m.baobian --top 2 --probabilities -o out.{kind}").err
    assert "退货 1" in said and "empty 1" in said
    written = READERS[kind](f"out.{kind}").iloc[:, 2:]
    expected = router.classify(TEXTS, top=2, probabilities=True).round(4)
    assert written.round(4).to_csv() == expected.to_csv()


def test_earlier_results_in_the_file_are_kept_apart(run, router):
    router.save("m.baobian")
    pd.DataFrame({"text": TEXTS, "predicted": "旧"}).to_csv("in.csv", index=False)
    run("classify in.csv -m m.baobian --text text --top 3 -o out.csv")
    written = pd.read_csv("out.csv").filter(like="predicted")
    assert list(written) == ["predicted", "predicted_2", "predicted_2_2", "predicted_2_3"]
    assert written.iloc[0].tolist()[:2] == ["旧", "退货"]
