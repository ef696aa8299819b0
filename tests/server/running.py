"""Servers to test against, in this process or as the real command, and an export to give them."""

import asyncio
import csv
import io
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from unittest.mock import patch

import openpyxl
from fastapi.testclient import TestClient

from baobian.cli.analyze import EXAMPLE
from baobian.server import Limits, create_app, jobs, kept
from baobian.server.worker import carry_out
from tests.stand_ins import PIPELINE

TOKEN = "a-token-for-the-tests"
COLUMNS = ["留言时间", "门店", "评分", "留言内容"]
ROWS = [
    COLUMNS,
    *(
        [row[name] for name in COLUMNS]
        for row in csv.DictReader(io.StringIO(EXAMPLE.read_text("utf-8-sig")))
    ),
]


def client_of(model, *, host="127.0.0.1", token=None, llm=None, **limits):
    """Return a client that calls the application directly: no socket is opened."""
    app = create_app(model, host=host, token=token, limits=Limits(**limits), llm=llm)
    return TestClient(app, base_url="http://127.0.0.1:8000")


@contextmanager
def warm_jobs():
    """Run jobs in this process, with the stand-in stages: a new worker takes seconds to start."""

    async def follow(request, state, spare):
        sent = jobs.JobRequest.model_validate_json(request.model_dump_json(exclude_unset=True))
        update = await asyncio.to_thread(carry_out, sent)
        return jobs.JobUpdate.model_validate_json(update.model_dump_json())

    with patch.object(jobs, "_follow", follow), patch.object(kept, "stages", lambda: PIPELINE):
        yield


@contextmanager
def served(*arguments, **environment):
    """Run `baobian serve` on a free port of 127.0.0.1, and yield its process with a `url`."""
    command = [sys.executable, "-m", "baobian", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=os.environ | environment,
    ) as process:
        try:
            said = ""
            while not (address := re.search(r"http://127\.0\.0\.1:\d+", said)):
                said += (line := process.stdout.readline())
                assert line, said
            process.url = address[0]
            yield process
        finally:
            process.terminate()


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def finished(client, response):
    """Return an upload's state once the job that `response` started is over."""
    assert response.status_code == 202, response.text

    def state_if_over():
        state = client.get(f"/v1/uploads/{response.json()['id']}").json()
        return state["job"]["state"] in ("done", "failed") and state

    return wait_until(state_if_over)


def gbk_csv(rows=ROWS):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode("gbk", errors="ignore")  # GBK has no emoji


def xlsx(**sheets):
    workbook, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(file)
    return file.getvalue()
