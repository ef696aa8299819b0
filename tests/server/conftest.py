import sys

import pytest

import baobian
from baobian.server import jobs
from tests.server.running import client_of

# Stands in for the worker: it does what the uploaded file says, and then reports a preview.
SCRIPTED_WORKER = """
import json, os, sys, time
order = json.loads(sys.stdin.buffer.read())
os.chdir(order["folder"])
wish = open("file-0" if order["step"] == "answering" else "upload", "rb").read()
if wish == b"hang":
    open("pid", "w").write(str(os.getpid()))
    time.sleep(600)
if wish == b"die":
    os._exit(1)
row = {"text": "", "predicted": None, "confidence": None}
review = [row | {"row": at, "held_back": at % 3 == 2} for at in range(30)]
result = {
    "preview": {"rows": 1, "sheets": [], "sheet": None, "columns": []},
    "analysis": {"overview": "", "retrained": False, "review": review}
    | {"request": {}, "sample": [], "issues": [], "codebook": []},
}.get(order["step"])
for name in ("report.html", "comments.xlsx", "summary.json", "codebook.xlsx", "slides.pptx"):
    open(name, "w").write("{}")
answer = {"summary": {}, "comments": [], "opinions": [], "codebook": []}
open("answer.json", "w").write(json.dumps(answer))
print(json.dumps({"job": {"step": order["step"], "state": "done"}, "result": result}))
"""


@pytest.fixture(scope="session")
def model():
    return baobian.load()


@pytest.fixture(scope="module")
def client(model):
    with client_of(model) as client:
        yield client


@pytest.fixture
def scripted_worker(monkeypatch):
    """For tests of the queue and the routes, which need a job to hang, die or end at once."""
    monkeypatch.setattr(jobs, "WORKER", (sys.executable, "-S", "-c", SCRIPTED_WORKER))
