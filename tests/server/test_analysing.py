"""`POST /v1/analyze`."""

import asyncio
import json
import tempfile

import pandas as pd
import psutil
import pytest

from tests.server.running import TOKEN, client_of, gbk_csv, warm_jobs, xlsx
from tests.stand_ins import CRASHES, FAST, LOGIN, SLOW

TEXTS = [*CRASHES, *LOGIN, *SLOW, *FAST]
ROWS = [
    ["日期", "店铺", "评论"],
    *([f"2026-10-{day:02}", "甲乙"[day % 2], text] for day, text in enumerate(TEXTS, start=1)),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


@pytest.fixture
def post(client):
    def post(files=None, **fields):
        files = {"file": ("十月.csv", gbk_csv(ROWS))} | (files or {})
        return client.post("/v1/analyze", files=files, data=fields)

    with warm_jobs():
        yield post


def counts(answer):
    return {issue["name"]: issue["count"] for issue in answer["summary"]["issues"]}


def test_the_answer_is_the_commands_and_nothing_stays(model, run, folder):
    (folder / "十月.xlsx").write_bytes(content := xlsx(留言=ROWS))
    run("analyze 十月.xlsx -o out --period week --by 店铺 --since 2026-10-05 --lang en")
    options = {"period": "week", "by": "店铺", "since": "2026-10-05", "lang": "en"}
    with client_of(model) as client:
        answer = client.post("/v1/analyze", files={"file": ("十月.xlsx", content)}, data=options)
        assert not list(folder.glob("baobian*/*"))
    assert answer.json()["summary"] == json.loads((folder / "out/summary.json").read_bytes())
    assert [row["text"] for row in answer.json()["comments"]] == TEXTS


def test_the_rows_give_the_counts_and_the_codebook_serves_the_next_call(post):
    first = post().json()
    rows = pd.DataFrame(first["opinions"]).groupby("issue")["row"].nunique()
    assert counts(first) == rows.drop("配送快").to_dict() == {"配送慢": 6, "闪退": 5, "登录不上": 4}
    saved = pd.DataFrame(first["codebook"]).query("issue != '登录不上'").to_csv(index=False)
    second = post({"codebook": ("清单.csv", saved)}, discover="false").json()
    assert counts(second) == {"配送慢": 6, "闪退": 5}
    assert second["summary"]["issues"][0]["id"] == first["summary"]["issues"][0]["id"]


def test_rows_are_narrowed_and_set_against_a_rivals_with_other_headings(post):
    rival = gbk_csv([["留言内容"], *([text] for text in FAST)])
    files = {"against": ("对手.csv", rival), "topics": ("topics.txt", "闪退 -> 崩溃".encode("gbk"))}
    answer = post(files, where="店铺＝乙", text="评论").json()
    assert [row["text"] for row in answer["comments"]] == TEXTS[::2]
    assert counts(answer)["崩溃"] == 3
    assert "对手.csv" in json.dumps(answer["summary"]["against"], ensure_ascii=False)


def test_several_files_are_read_as_one(client, post):
    files = [
        ("file", (name, gbk_csv([ROWS[0], row]))) for name, row in zip("ab", ROWS[1:], strict=False)
    ]
    summary = client.post("/v1/analyze", files=files).json()["summary"]
    assert (summary["sources"], summary["rows"]) == (["a", "b"], 2)


@pytest.mark.parametrize(
    ("files", "fields", "said"),
    [
        ({}, {"periods": "week"}, "periods"),
        ({}, {"period": "year"}, "'day', 'week' or 'month'"),
        ({}, {"period": ["day", "week"]}, "period"),
        ({}, {"where": "甲"}, "where"),
        ({}, {"codebook": "codebook.xlsx"}, "Send the file itself"),
        ({}, {"by": "城市"}, "十月.csv has no column '城市'"),
        ({"../model": ("a", b"a")}, {}, "Extra inputs"),
        ({"file": ("坏.xlsx", b"PK\x03\x04 cut short")}, {}, "坏.xlsx is damaged"),
        ({"codebook": ("清单.csv", b"")}, {}, "清单.csv is empty"),
    ],
)
def test_bad_input_gets_its_cause(post, files, fields, said):
    response = post(files, **fields)
    assert response.status_code == 422
    assert said in response.json()["detail"]


@pytest.mark.usefixtures("scripted_worker")
class TestWithScriptedJobs:
    def test_the_limits_and_guards_of_uploads_hold(self, model, folder):
        def status(content=b"fine", **headers):
            return client.post("/v1/analyze", files={"file": content}, headers=headers).status_code

        with client_of(
            model, token=TOKEN, json_bytes=10, upload_bytes=999, running_jobs=1, waiting_jobs=0
        ) as client:
            assert status() == 401
            client.headers["Authorization"] = f"Bearer {TOKEN}"
            assert (status(), status(b"x" * 999), status(b"die")) == (200, 413, 500)
            assert status(origin="http://other.example") == 403
            assert client.post("/v1/analyze", content=b"fine").json()["code"] == "not_a_form"
            broken = {"content-type": "multipart/form-data; boundary=a"}
            assert client.post("/v1/analyze", content=b"fine", headers=broken).status_code == 400
            assert not list(folder.glob("*/*"))
            client.post("/v1/uploads", content=b"hang")
            assert status() == 429

    def test_a_caller_that_leaves_takes_its_job_along(self, model, folder):
        def workers():
            return "".join(file.read_text("ascii") for file in folder.rglob("pid"))

        async def receive():
            if unsent:
                return {"type": "http.request", "body": unsent.pop()}
            if not (worker := workers()):
                await asyncio.Future()
            pids.append(int(worker))
            return {"type": "http.disconnect"}

        with client_of(model) as client:
            request = client.build_request("POST", "/v1/analyze", files={"file": b"hang"})
            unsent, pids = [request.read()], []
            headers = [(name.lower(), value) for name, value in request.headers.raw]
            scope = {"type": "http", "method": "POST", "path": "/v1/analyze", "headers": headers}
            client.portal.call(
                client.app, scope | {"query_string": b""}, receive, asyncio.Queue().put
            )
            assert not psutil.pid_exists(pids[0])
            assert not list(folder.glob("*/*"))
