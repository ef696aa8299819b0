import asyncio
import copy
import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from unittest.mock import ANY

import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import baobian
from baobian.base.decision import OperatingPoint
from baobian.server import classifying
from baobian.server.limits import BATCH_TEXTS, EXPLAINED_TEXTS, TEXT_CHARACTERS
from baobian.server.schemas import ClassifyRequest
from tests.samples import reviews
from tests.server.running import ROWS, client_of

TEXTS = ["送得太慢了", "", "此用户未填写评价内容", None, "😋很好吃", *(row[3] for row in ROWS[1:])]
JSON = {"Content-Type": "application/json"}


def classified(client, **request):
    response = client.post("/v1/classify", json=request)
    assert response.status_code == 200, response.text
    return response.json()["results"]


def by_the_library(model, X):
    frame = model.classify(X).astype(object)
    return frame.where(frame.notna(), None).to_dict("records")


@pytest.mark.parametrize("count", [0, 1, 5, len(TEXTS)])
def test_results_equal_the_librarys(client, model, count):
    assert classified(client, texts=TEXTS[:count]) == by_the_library(model, TEXTS[:count])


@given(st.text(max_size=30))
@settings(derandomize=True, deadline=None, max_examples=40)
def test_any_single_text_gets_the_librarys_result(client, model, text):
    assert classified(client, text=text) == by_the_library(model, [text])


def test_requests_scored_together_each_get_their_own_results(model):
    groups = [TEXTS[start : start + start % 4] for start in range(60)]

    async def at_once():
        lane = classifying.QuickLane(model)
        return await asyncio.gather(*(lane.answer(ClassifyRequest(texts=each)) for each in groups))

    assert asyncio.run(at_once()) == [by_the_library(model, each) for each in groups]


@pytest.mark.parametrize("count", [3, 50])
@pytest.mark.parametrize("explain", [False, True])
def test_runners_up_and_probabilities_equal_the_librarys(client, model, count, explain):
    texts = TEXTS[:count]
    results = classified(client, texts=texts, top=2, probabilities=True, explain=explain)
    expected = model.decide(texts).rows(model.classes_, top=2, probabilities=True)
    assert [{key: each[key] for key in expected[0]} for each in results] == expected
    assert results[0]["confidence_2"] == results[0]["probabilities"]["positive"]


def test_requests_scored_together_each_get_the_keys_they_asked_for(model):
    async def at_once():
        lane = classifying.QuickLane(model)
        requests = (ClassifyRequest(text="太慢了", top=top) for top in (1, 2, 1))
        return await asyncio.gather(*map(lane.answer, requests))

    assert [len(results[0]) for results in asyncio.run(at_once())] == [3, 5, 3]


def test_a_tuned_threshold_is_obeyed(model):
    tuned = copy.copy(model)
    tuned.operating_point_ = OperatingPoint(thresholds={0: 0.02})
    expected = by_the_library(tuned, TEXTS)
    assert classified(client_of(tuned), texts=TEXTS) == expected != by_the_library(model, TEXTS)


def test_explanations_equal_the_librarys(client, model):
    results = classified(client, texts=TEXTS[:5], explain=True, lang="zh")
    for result, expected in zip(results, model.explain(TEXTS[:5], "zh"), strict=True):
        assert result["phrases"] == list(map(asdict, expected.phrases))
        assert result["probabilities"] == expected.probabilities
        assert (result["rule"] or {}).get("text") == (expected.rule and str(expected.rule))
    assert results[0]["phrases"] and results[0]["rule"]


def test_side_columns_are_read_and_gaps_filled():
    frame = reviews().assign(店铺=["甲"] * 30 + ["乙"] * 30, 价格=range(60))
    model = baobian.CommentClassifier(text="text", side_columns=["店铺", "价格"])
    client = client_of(model.fit(frame, (frame["label"] == "好评").astype(int)))
    texts, side = ["米饭很好吃"] * 3, [{"店铺": "甲", "价格": 3}, {"价格": "¥55"}, {}]
    expected = by_the_library(model, pd.DataFrame(side).assign(text=texts))
    assert classified(client, texts=texts, side=side) == expected
    assert list(classified(client, texts=texts, side=side, explain=True)[1]["filled"]) == ["店铺"]
    assert client.get("/v1/model").json() == {
        "model": ANY,
        "labels": [0, 1],
        "complaint": None,
        "side_columns": ["店铺", "价格"],
        "card": model.card_,
    }


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({}, '"text" or "texts"'),
        ({"text": "好", "texts": []}, '"text" or "texts"'),
        ({"texts": "好"}, "valid list"),
        ({"texts": [1]}, "texts.0"),
        ({"texts": [], "explian": True}, "explian"),
        ({"texts": ["好"] * (BATCH_TEXTS + 1)}, "at most 10000"),
        ({"texts": ["好"] * (EXPLAINED_TEXTS + 1), "explain": True}, "at most 100"),
        ({"text": "好" * (TEXT_CHARACTERS + 1)}, "at most 20000"),
        ({"texts": ["好"], "side": []}, "one side object for each text"),
        ({"text": "好", "side": [{"店铺": "甲"}]}, "no side column '店铺'"),
        ({"text": "好", "side": [{"价格": float("nan")}]}, "价格"),
        ({"text": "好\ud83d"}, "unicode"),
        ({"text": "好", "\ud83d": 1}, "unicode"),
        ({"text": "好", "side": [{"\ud83d": 1}]}, "unicode"),
    ],
)
def test_an_invalid_request_is_told_what_is_wrong(client, body, message):
    response = client.post("/v1/classify", content=json.dumps(body), headers=JSON)
    assert response.status_code == 422
    assert message in response.json()["detail"]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[" * 100_000,
        '{"text": "太慢"}'.encode("gbk"),
        b'{"text": ' + b"9" * 9999 + b"}",
    ],
    ids=["empty", "cut short", "deep", "GBK", "long number"],
)
def test_a_body_that_is_not_json_is_refused(client, body):
    response = client.post("/v1/classify", content=body, headers=JSON)
    assert response.status_code in (400, 422)
    assert "JSON" in response.json()["detail"] or "required" in response.json()["detail"]


def test_json_sent_as_a_form_is_told_of_the_header(client):
    response = client.post("/v1/classify", data={"text": "好"})
    assert "Content-Type: application/json" in response.json()["detail"]


def test_a_slow_batch_holds_up_only_other_batches(model, monkeypatch):
    started, released = threading.Event(), threading.Event()

    def slowly(model, request):
        started.set()
        released.wait(60)
        return []

    with client_of(model, waiting_batches=1) as client, ThreadPoolExecutor() as pool:
        monkeypatch.setattr(classifying, "answer", slowly)
        first = pool.submit(classified, client, texts=TEXTS)
        started.wait(60)
        single = classified(client, text="很好")
        second = client.post("/v1/classify", json={"texts": TEXTS})
        released.set()
        assert first.result() == []
    assert single == by_the_library(model, ["很好"])
    assert (second.status_code, second.headers["Retry-After"]) == (429, "5")


def test_a_bug_is_logged_without_the_comment(client, monkeypatch, caplog):
    monkeypatch.setattr(baobian.CommentClassifier, "decide", lambda model, texts: {}[texts[0]])
    with caplog.at_level(logging.DEBUG):
        assert client.post("/v1/classify", json={"text": TEXTS[0]}).status_code == 500
    assert "KeyError" in caplog.text
    assert TEXTS[0] not in caplog.text


@pytest.mark.parametrize("more", [{}, {"explain": True}, {"side": [{}]}])
def test_the_shops_reply_is_not_classified(client, model, more):
    (result,) = classified(client, texts=[f"送得太慢了\n商家回复：{'很好吃，' * 9}"], **more)
    assert result.items() >= by_the_library(model, ["送得太慢了"])[0].items()
