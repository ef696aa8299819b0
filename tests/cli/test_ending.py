"""Whatever the system does to a command, it ends with a message and leaves nothing behind."""

import errno
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

import baobian
from baobian.cli import main
from baobian.cli.streams import inert
from baobian.errors import OutputError
from tests.samples import COMPLAINTS, PRAISE, reviews

unix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix signals or links")

ESCAPES = "\x1b[2J\x9b31m\x07"
WRITERS = [
    "train a.csv -o {}",
    "update a.csv -m m -o {}",
    "tune -m m --threshold 差评=0.3 -o {}",
    "classify a.csv -m m -o {}",
    "review a.csv -m m -o {}",
    "evaluate a.csv -m m --report {}",
    "compare a.csv -m m --report {}",
    "analyze a.csv -m m -o {}",
]
READERS = [
    *(f"{name} {{}} -o out.csv" for name in ("train", "update -m m", "classify -m m")),
    *(f"{name} {{}} -m m -o out.csv" for name in ("review", "analyze", "tune --cost 差评=2")),
    *(f"{name} {{}} -m m" for name in ("evaluate", "compare", "drift")),
    *(f"{name} a.csv -m {{}} -o out.csv" for name in ("update", "classify", "review", "analyze")),
    *(f"{name} a.csv -m {{}}" for name in ("evaluate", "compare", "drift")),
    *(f"{name} -m {{}}" for name in ("card", "rules", "explain 好", "serve --port 0")),
    "tune -m {} --threshold 差评=0.3 -o out",
    "tune a.csv -m m --cost {} -o out",
    "train a.csv --start-from {} -o out",
    "update a.csv -m m --test {} -o out",
    "compare a.csv --test {}",
    "analyze a.csv -m m --topics {} -o out",
]
PRINTERS = [
    *("--help", "--version", "card -m m", "card -m m --json", "rules -m m", "explain 难吃 -m m"),
    *(f"{name} a.csv -m m" for name in ("classify", "evaluate", "compare", "drift")),
    *(
        line.format("out.csv" if line.startswith("review") else "out")
        for line in WRITERS
        if not line.startswith(("classify", "analyze"))
    ),
]


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    rows, folder = reviews(), tmp_path_factory.mktemp("originals")
    rows.to_csv(folder / "a.csv", index=False)
    baobian.CommentClassifier().fit(rows["text"], rows["label"]).save(folder / "m")
    return folder


@pytest.fixture(autouse=True)
def files(tmp_path, originals):
    shutil.copytree(originals, tmp_path, dirs_exist_ok=True)


@pytest.fixture(params=["locked", "long", pytest.param("loop", marks=unix_only)])
def bad_path(request, tmp_path, monkeypatch):
    def locking(call):
        def locked(path, *arguments, **options):
            if f"locked{os.sep}" in str(path):
                raise PermissionError(errno.EACCES, "Permission denied", str(path))
            return call(path, *arguments, **options)

        return locked

    if request.param == "locked":  # root may enter any real folder
        for module, name in ((os, "stat"), (os, "lstat"), (os, "open"), (io, "open")):
            monkeypatch.setattr(module, name, locking(getattr(module, name)))
        return "locked/x.csv"
    if request.param == "loop":
        (tmp_path / "loop.csv").symlink_to("loop.csv")
        return "loop.csv"
    return "评" * 300 + ".csv"


@pytest.mark.parametrize("line", READERS + WRITERS)
def test_a_path_out_of_reach_is_named_and_nothing_is_written(run, tmp_path, bad_path, line):
    before = set(tmp_path.iterdir())
    refusal = run(line.format(bad_path), code=2).err.splitlines()[-1]
    assert refusal.startswith("Error: ") and str(Path(bad_path)) in refusal
    assert set(tmp_path.iterdir()) == before


@pytest.mark.parametrize("line", WRITERS)
def test_a_read_only_file_is_refused_before_the_work(run, tmp_path, line):
    is_folder = line.startswith("analyze")
    kept = tmp_path / ("summary.json" if is_folder else "kept.csv")
    kept.write_bytes(b"kept")
    kept.chmod(0o444)
    [said] = run(line.format("." if is_folder else kept.name), code=2).err.splitlines()
    assert f"{kept.name} is read-only" in said and kept.read_bytes() == b"kept"


def test_python_may_not_replace_a_read_only_file_either(tmp_path):
    (tmp_path / "m").chmod(0o444)
    with pytest.raises(OutputError, match="read-only"):
        baobian.load(tmp_path / "m").save(tmp_path / "m")


class Full(io.RawIOBase):
    def writable(self):
        return True

    def write(self, data):
        if data:
            raise OSError(errno.ENOSPC, "No space left on device")
        return 0


@pytest.mark.parametrize("line", PRINTERS)
def test_a_full_stdout_is_a_refusal(run, monkeypatch, line):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", io.TextIOWrapper(Full()))
        assert "Cannot write the output: No space left" in run(line, code=2).err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_python_has_no_last_word_on_a_full_stdout():
    with Path("/dev/full").open("wb") as full:
        command = [sys.executable, "-m", "baobian", "--version"]
        ended = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)
    assert (ended.returncode, len(ended.stderr.splitlines())) == (2, 1)


@pytest.mark.parametrize("is_closed", [False, True])
def test_a_full_or_closed_stderr_costs_no_result(run, monkeypatch, is_closed):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", None if is_closed else io.TextIOWrapper(Full()))
        assert len(run("classify a.csv -m m").out.splitlines()) == 61


def test_a_full_temporary_folder_is_a_refusal(run, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: io.BufferedWriter(Full()))
    reading, writing = os.pipe()
    os.write(writing, "太难吃了".encode())
    os.close(writing)
    with os.fdopen(reading, encoding="utf-8") as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        assert "temporary folder: No space left" in run("classify - -m m", code=2).err


# The real command, held up while it has a draft and rows in the temporary folder.
HELD_UP = """
import os, signal, time
from baobian.cli import main
from baobian.tables.formats import workbook

def hold_up(self):
    try:
        os.write(1, b"writing\\n")
        time.sleep(300)
    finally:
        signal.raise_signal(signal.SIGTERM)  # a second one, as `timeout` sends

workbook._Writer.add_choices = hold_up
signal.signal(signal.SIGHUP, signal.SIG_DFL)
main()
"""


@unix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_draft_and_no_comments(tmp_path, name):
    (scratch := tmp_path / "scratch").mkdir()
    (tmp_path / "out.xlsx").write_bytes(b"earlier")
    before = set(tmp_path.rglob("*"))
    command = [
        sys.executable,
        "-c",
        HELD_UP,
        "classify",
        "a.csv",
        "-mm",
        "-o",
        "out.xlsx",
        "--force",
    ]
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, **pipes) as process:
        process.stdout.readline()
        had_drafts = any(tmp_path.glob(".baobian-*")) and any(scratch.iterdir())
        process.send_signal(getattr(signal, name))
        assert b"Traceback" not in process.stderr.read()
    assert had_drafts and set(tmp_path.rglob("*")) == before
    assert process.returncode == 143 and (tmp_path / "out.xlsx").read_bytes() == b"earlier"


def test_a_program_that_calls_main_keeps_its_handlers_and_streams():
    before = signal.getsignal(signal.SIGTERM), sys.stdout
    with pytest.raises(SystemExit):
        main(["--version"])
    assert (signal.getsignal(signal.SIGTERM), sys.stdout) == before


def test_no_command_sends_a_labels_escape_codes_to_the_terminal(run, tmp_path, monkeypatch):
    label = f"差评{ESCAPES}"
    reviews(**{"好评": PRAISE, label: COMPLAINTS}).to_csv(tmp_path / "a.csv", index=False)
    run("train a.csv -o m")
    assert label in run("classify a.csv -m m").out  # in a pipe, a table is data
    assert label in json.loads(run("card -m m --json").out)["labels"]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for line in [
        *(line for line in PRINTERS if not line.startswith("tune")),
        f"tune -m m --threshold {label}=0.3 -o out",
        f"analyze a.csv -m m --complaint {label} --by label -o report",
    ]:
        assert not set("\x1b\x9b\x07") & set("".join(run(line))), line
    assert "差评\\u001b[2J" in run("analyze a.csv -m m --complaint 无 -o report", code=2).err


@settings(derandomize=True, max_examples=50)
@given(st.text(st.characters(max_codepoint=0xFF)))
def test_json_means_the_same_once_it_is_inert(text):
    assert json.loads(inert(json.dumps(text, ensure_ascii=False))) == text
