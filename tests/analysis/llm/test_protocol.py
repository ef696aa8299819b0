"""A real compatible server, with a model too small for the task, which tests the failures too."""

import os
import re
import socket
import subprocess
import sys
from importlib.util import find_spec

import pytest

import baobian
from baobian.analysis.llm.session import Session
from baobian.errors import InputError
from tests.shared import missing

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def served():
    if not (find_spec("transformers") and find_spec("accelerate")):
        missing("needs transformers and accelerate")
    from huggingface_hub import try_to_load_from_cache

    if not try_to_load_from_cache(MODEL, "model.safetensors"):
        missing(f"needs a model; run: hf download {MODEL}")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    serve = f"serve {MODEL} --host 127.0.0.1 --port {port} --dtype float32 --max-model-len 96"
    with subprocess.Popen(
        [sys.executable, "-m", "transformers.cli.transformers", *serve.split()],
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            assert any("running on" in line for line in server.stderr)
            yield baobian.LLM(MODEL, f"http://127.0.0.1:{port}/v1")
        finally:
            server.kill()


def test_a_real_server_takes_the_request_and_counts_its_tokens(served, caplog):
    caplog.set_level("INFO", "baobian")
    with (
        pytest.raises(InputError, match=r"last cause was: the (reply|start)"),
        Session(served) as session,
    ):
        session.ask_each("Give each text's mood.", ["slow"], lambda answer, text: answer)
    assert re.search(r"used [1-9]\d+ tokens in and [1-9]\d* out, in 3 replies", caplog.text)
    with pytest.raises(InputError, match="at most 96"):
        baobian.analysis.label(["太慢了"], {"配送": "快递", "质量": "做工"}, llm=served)
