import errno
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from baobian.server import workspace
from baobian.server.scratch import private_folder
from tests.server.running import client_of, finished, wait_until


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def upload(client, content=b"fine"):
    return client.post("/v1/uploads", content=content)


def analysed(client):
    path = f"/v1/uploads/{finished(client, upload(client))['id']}"
    finished(client, client.post(f"{path}/analysis", json={}))
    return path


def hanging_worker(folder):
    return int(wait_until(lambda: "".join(file.read_text("ascii") for file in folder.rglob("pid"))))


def test_a_file_that_is_no_table_fails_with_the_reason(model):
    with client_of(model) as client:
        response = client.post("/v1/uploads?name=../坏.xlsx", content=b"PK\x03\x04 cut short")
        job = finished(client, response)["job"]
    assert job["state"] == "failed"
    assert "坏.xlsx is damaged" in job["refusal"]["detail"]


KILLED_SERVER = """
import os, sys, tempfile
from baobian.server.scratch import private_folder
tempfile.tempdir = sys.argv[1]
with private_folder() as folder:
    (folder / "upload").write_bytes(b"private")
    os._exit(9)
"""


def test_a_server_clears_what_a_killed_one_left_and_spares_what_a_running_one_holds(model, folder):
    with private_folder() as running:
        (running / "upload").write_bytes(b"in use")
        subprocess.run([sys.executable, "-c", KILLED_SERVER, folder], check=False)
        assert len(list(folder.glob("*/upload"))) == 2
        with client_of(model):
            assert list(folder.glob("*/upload")) == [running / "upload"]
    assert not list(folder.iterdir())


@pytest.mark.usefixtures("scripted_worker")
class TestWithScriptedJobs:
    def test_a_worker_that_dies_fails_its_job_alone(self, model):
        with client_of(model) as client:
            assert (
                "stopped short"
                in finished(client, upload(client, b"die"))["job"]["refusal"]["detail"]
            )
            assert finished(client, upload(client))["preview"]["rows"] == 1

    def test_a_job_past_its_time_is_stopped(self, model):
        with client_of(model, job_seconds=0.1) as client:
            assert "limit" in finished(client, upload(client, b"hang"))["job"]["refusal"]["detail"]

    def test_a_full_queue_refuses_jobs_and_still_classifies(self, model, folder):
        with client_of(model, running_jobs=1, waiting_jobs=1) as client:
            first, second = upload(client, b"hang"), upload(client)
            worker, path = hanging_worker(folder), f"/v1/uploads/{first.json()['id']}"
            assert upload(client).status_code == 429
            assert client.post(f"{path}/analysis", json={}).status_code == 409
            assert client.post("/v1/classify", json={"text": "好"}).status_code == 200
            assert client.delete(path).status_code == 204
            assert not psutil.pid_exists(worker)
            assert finished(client, second)["job"]["state"] == "done"

    def test_uploads_in_use_keep_their_places_and_a_refused_one_takes_none(self, model):
        with client_of(model, uploads=2, upload_bytes=10) as client:
            assert upload(client, b"x" * 11).status_code == 413
            analysed(client)
            assert upload(client, b"hang").status_code == 202
            refused = upload(client)
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
        assert refused.json()["code"] == "too_many_uploads"
        assert refused.json()["values"] == {"limit": 2}
        assert "上限" in refused.json()["detail_zh"]

    def test_failed_uploads_give_way_first_then_unanalysed_ones_then_the_least_used(self, model):
        with client_of(model, uploads=4, idle_seconds=0) as client:
            used, left = analysed(client), analysed(client)
            previewed, failed = (
                f"/v1/uploads/{finished(client, upload(client, body))['id']}"
                for body in (b"fine", b"die")
            )
            client.post(f"{used}/keep")
            for path in (failed, previewed, left):
                assert client.get(path).status_code == 200
                analysed(client)
                assert client.get(path).status_code == 404
            assert client.get(used).status_code == 200

    def test_use_puts_off_an_uploads_deletion(self, model, monkeypatch):
        clock = SimpleNamespace(monotonic=lambda: 0)
        monkeypatch.setattr(workspace, "time", clock)
        with client_of(model, keep_seconds=0.05) as client:
            kept, left = analysed(client), analysed(client)
            clock.monotonic = lambda: 0.04
            assert client.post(f"{kept}/keep").status_code == 204
            clock.monotonic = lambda: 0.08
            wait_until(lambda: client.get(left).status_code == 404)
            time.sleep(0.1)
            assert client.get(kept).status_code == 200

    def test_an_upload_is_deleted_after_the_stated_time(self, model, folder):
        with client_of(model, keep_seconds=0.05) as client:
            path = f"/v1/uploads/{upload(client).json()['id']}"
            wait_until(lambda: client.get(path).status_code == 404)
            assert list(folder.glob("*/*")) == []

    def test_stopping_ends_the_jobs_and_deletes_everything(self, model, folder):
        with client_of(model) as client:
            upload(client, b"hang")
            worker = hanging_worker(folder)
        assert not psutil.pid_exists(worker)
        assert not list(folder.iterdir())

    def test_a_worker_waits_for_the_next_edit_until_no_upload_is_left(self, model):
        def waiting():
            return set(psutil.Process().children())

        def edit():
            return finished(client, client.post(f"{path}/editing", json={"codebook": []}))["job"]

        earlier = waiting()
        with client_of(model) as client:
            path = analysed(client)
            (first,) = waiting() - earlier
            assert edit()["state"] == "done" and not first.is_running()
            (second,) = waiting() - earlier
            second.kill()
            wait_until(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE)
            assert edit()["state"] == "done"
            (third,) = waiting() - earlier
            client.delete(path)
            assert not third.is_running()

    def test_only_the_id_leads_to_an_upload_and_only_to_its_results(self, model):
        with client_of(model) as client:
            id = finished(client, upload(client))["id"]
            assert len(id) == 32
            assert client.get("/v1/uploads").status_code == 405
            assert client.get(f"/v1/uploads/{id[:-1]}").status_code == 404
            assert client.get(f"/v1/uploads/{id}/files/report.html").status_code == 404
            assert client.get(f"/v1/uploads/{id}/files/upload").status_code == 422

    def test_a_file_that_does_not_fit_on_the_disk_starts_no_job(self, model, monkeypatch):
        def write_half(path, content, write=Path.write_bytes):
            write(path, content[: len(content) // 2])
            raise OSError(errno.ENOSPC, "No space left on device")

        with client_of(model) as client:
            path = analysed(client)
            before = client.get(path).json()
            monkeypatch.setattr(Path, "write_bytes", write_half)
            imported = client.post(f"{path}/importing?kind=topics", content=b"a: b\nc: d\n")
            for refused in imported, upload(client):
                assert (refused.status_code, refused.json()["code"]) == (507, "not_stored")
            assert client.get(path).json() == before

    def test_a_form_upload_is_told_what_to_send(self, model):
        with client_of(model) as client:
            response = client.post("/v1/uploads", files={"file": b"fine"})
        assert "whole body" in response.json()["detail"]

    def test_retraining_needs_an_analysis_and_enough_of_its_rows(self, model):
        def refusal(rows, label="negative"):
            labels = [{"row": row, "label": label} for row in rows]
            return client.post(f"{path}/retraining", json={"labels": labels}).json()["detail"]

        with client_of(model) as client:
            path = f"/v1/uploads/{finished(client, upload(client))['id']}"
            assert "Analyse it first" in refusal(range(30))
            assert client.post(f"{path}/analysis", json={"retrained": True}).status_code == 409
            finished(client, client.post(f"{path}/analysis", json={}))
            assert "There are 10 and 4" in refusal(range(14))
            assert "Row 30" in refusal(range(31))
            assert "no label '中评'" in refusal(range(30), "中评")
