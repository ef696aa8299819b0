"""Nothing is left waiting: no job, no worker and no connection."""

import asyncio
import socket
import subprocess
import sys
import threading
from contextlib import suppress

import pytest
import uvicorn

from baobian.server import Limits, jobs, serve
from tests.server.running import client_of, finished, wait_until

# The real worker, on a step that is silent for a long time.
BUSY_WORKER = """
import time
from baobian.server import worker
worker.STEPS["preview"] = lambda request: (print("busy", flush=True), time.sleep(300))
worker.main()
"""


@pytest.mark.usefixtures("scripted_worker")
def test_a_job_runs_on_a_loop_that_has_no_subprocesses(model, monkeypatch):
    # This is what the selector loop inherits on Windows.
    lacking = asyncio.BaseEventLoop._make_subprocess_transport
    monkeypatch.setattr(asyncio.SelectorEventLoop, "_make_subprocess_transport", lacking)
    client = client_of(model)
    client.async_backend["backend_options"] = {"loop_factory": asyncio.SelectorEventLoop}
    with client:
        assert finished(client, client.post("/v1/uploads", content=b"a"))["job"]["state"] == "done"


def test_no_error_leaves_a_job_running(model, monkeypatch):
    monkeypatch.setattr(jobs, "WORKER", None)
    with client_of(model) as client:
        job = finished(client, client.post("/v1/uploads", content=b"a"))["job"]
    assert job["state"] == "failed"


def test_a_worker_ends_when_its_server_has_gone(tmp_path):
    request = jobs.JobRequest(folder=tmp_path, name="a.csv", model=tmp_path / "m")
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", BUSY_WORKER], **pipes) as worker:
        try:
            worker.stdin.write(request.model_dump_json(exclude_unset=True).encode())
            worker.stdin.close()
            assert any(b"busy" in line for line in worker.stdout)
            worker.stdout.close()  # which is all that a worker sees of a killed server
            assert worker.wait(30) == 1
        finally:
            worker.kill()


@pytest.fixture(scope="module")
def address(model):
    servers, run = [], uvicorn.Server.run

    def noted(server, sockets):
        servers.append((server, sockets[0].getsockname()))
        run(server, sockets)

    options = {"port": 0, "limits": Limits(silence_seconds=0.5)}
    thread = threading.Thread(target=serve, args=[model], kwargs=options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(uvicorn.Server, "run", noted)
        thread.start()
        [(server, address)] = wait_until(lambda: servers)
    yield address
    server.should_exit = True
    thread.join()


HEALTH = b"GET /health HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"


def answer(connection):
    received = b""
    while not received.endswith(b"}"):
        received += (more := connection.recv(4096))
        assert more
    return received


@pytest.mark.parametrize("answered", [0, 1])
@pytest.mark.parametrize("start", [b"", HEALTH[:30]])
def test_a_connection_that_stalls_in_its_headers_is_closed(address, answered, start):
    with socket.create_connection(address, timeout=20) as connection:
        for _ in range(answered):
            connection.sendall(HEALTH)
            assert b"200 OK" in answer(connection)
        connection.sendall(start or b"G" * answered)
        assert connection.recv(1) == b""


def test_dripping_headers_gain_no_time(address):
    with socket.create_connection(address, timeout=0.1) as connection:
        connection.sendall(HEALTH[:-2] + b"X: ")
        with pytest.raises(ConnectionError):
            for _ in range(200):
                connection.sendall(b"a")
                with suppress(TimeoutError):
                    connection.recv(1)


def test_a_connection_in_use_outlasts_the_deadline(address):
    with socket.create_connection(address, timeout=20) as connection:
        for _ in range(2):
            connection.sendall(HEALTH)
            assert b"200 OK" in answer(connection)
            threading.Event().wait(0.7)
