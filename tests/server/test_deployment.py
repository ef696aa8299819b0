import hashlib
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

import baobian
from baobian.server import create_app, deployment
from tests.samples import COMPLAINTS, PRAISE, reviews
from tests.server.running import TOKEN, client_of, finished, wait_until

ODD = 'a "quoted"\\\nlabel'


@pytest.fixture(scope="module")
def versions():
    frames = reviews(), reviews(**{ODD: PRAISE, "坏": COMPLAINTS})
    return [baobian.CommentClassifier().fit(each["text"], each["label"]) for each in frames]


@pytest.fixture
def file(versions, tmp_path):
    versions[0].save(path := tmp_path / "shop.baobian")
    return path


def name_of(file):
    return f"shop.baobian@{hashlib.sha256(file.read_bytes()).hexdigest()[:12]}"


def ask(client, **more):
    answer = client.post("/v1/classify", json={"text": "米饭很好吃", **more}).json()
    return answer["model"], answer["results"][0]["predicted"]


def samples(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(each.name, *each.labels.values()): each.value for f in families for each in f.samples}


def test_every_answer_during_a_reload_names_the_model_that_gave_it(versions, file):
    old = name_of(file), "好评"
    with client_of(file) as client, ThreadPoolExecutor(4) as pool:
        versions[1].save(file)
        new = name_of(file), ODD
        assert ask(client) == old

        def until_new(explain):
            answers = set()
            wait_until(lambda: answers.add(ask(client, explain=explain)) or new in answers)
            return answers

        asking = pool.map(until_new, [False, True] * 2)
        assert client.post("/v1/model/reload").json()["model"] == new[0]
        assert set().union(*asking) <= {old, new}
        assert client.get("/v1/model").json()["labels"] == [ODD, "坏"]


@pytest.mark.parametrize("spoil", [lambda file: file.write_bytes(b"PK"), os.remove])
def test_a_bad_file_keeps_the_old_model(file, spoil):
    old = name_of(file), "好评"
    with client_of(file) as client:
        spoil(file)
        refusal = client.post("/v1/model/reload")
        assert (refusal.status_code, refusal.json()["code"]) == (409, "model_kept")
        assert ask(client) == old
        assert samples(client)["baobian_reload_failures_total",] == 1


def test_a_request_cannot_name_another_file(versions, file, tmp_path):
    versions[1].save(other := tmp_path / "other.baobian")
    with client_of(file) as client:
        client.post("/v1/model/reload", params={"path": str(other)}, json={"path": str(other)})
        assert ask(client) == (name_of(file), "好评")


def test_watching_outlives_a_damaged_file(versions, file, monkeypatch):
    from fastapi.testclient import TestClient

    monkeypatch.setattr(deployment, "WATCH_SECONDS", 0.01)
    with TestClient(create_app(file, watch=True), base_url="http://127.0.0.1") as client:
        file.write_bytes(b"PK")
        wait_until(lambda: samples(client)["baobian_reload_failures_total",])
        versions[1].save(file)
        wait_until(lambda: ask(client) == (name_of(file), ODD))


def test_a_model_in_memory_has_a_name_but_cannot_be_reloaded(versions, file):
    with client_of(versions[0]) as client:
        assert ask(client)[0].partition("@")[2] == name_of(file).partition("@")[2]
        assert client.post("/v1/model/reload").json()["code"] == "no_file_to_reload"
    with pytest.raises(baobian.InputError, match="path"):
        create_app(versions[0], watch=True)


def test_an_upload_keeps_the_model_that_it_began_with(
    versions, file, scripted_worker, tmp_path, monkeypatch
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    contents = {file.read_bytes()}
    with client_of(file) as client:
        first = finished(client, client.post("/v1/uploads", content=b"a"))["id"]
        versions[1].save(file)
        contents.add(file.read_bytes())
        client.post("/v1/model/reload")
        second = finished(client, client.post("/v1/uploads", content=b"b"))["id"]
        assert {each.read_bytes() for each in tmp_path.rglob("served.baobian")} == contents
        body = {"labels": [{"row": 0, "label": "好评"}]}
        assert client.post(f"/v1/uploads/{first}/analysis", json=body).status_code == 202
        assert client.post(f"/v1/uploads/{second}/analysis", json=body).status_code == 422


def test_metrics_count_labels_and_routes_and_hold_nothing_from_a_request(versions):
    with client_of(versions[1]) as client:
        answer = client.post(
            "/v1/classify", json={"texts": ["米饭很好吃", "汉堡很好吃", ""]}
        ).json()
        client.get("/v1/uploads/secret")
        client.get("/secret")
        found = samples(client)
    assert found["baobian_comments_total", ODD, "ok"] == 2
    assert found["baobian_comments_total", "", "empty"] == 1
    confidence = sum(each["confidence"] or 0 for each in answer["results"])
    assert found["baobian_confidence_total",] == pytest.approx(confidence)
    assert found["baobian_model_info", answer["model"]] == 1
    assert found["baobian_requests_total", "200", "classify"] == 1
    assert found["baobian_requests_total", "404", "describe_upload"] == 1
    assert found["baobian_requests_total", "404", "other"] == 1
    assert "secret" not in str(found)


def test_metrics_and_reloading_need_the_token(file):
    with client_of(file, token=TOKEN) as client:
        assert client.get("/metrics").status_code == 401
        assert client.post("/v1/model/reload").status_code == 401
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        assert samples(client)["baobian_requests_total", "401", "other"] == 2
