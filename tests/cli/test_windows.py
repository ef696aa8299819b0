"""What Windows and its shells do, simulated so that it is tested everywhere."""

import ast
import errno
import io
import json
import os
import shlex
import sqlite3
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import typer.core
from hypothesis import given, settings, strategies as st

from baobian._utils.quoting import command_line
from baobian.cli import main, windows
from baobian.tables import open_table
from tests.shared import ROOT


@pytest.fixture(autouse=True)
def on_windows(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(windows, "IS_WINDOWS", True)
    monkeypatch.setattr(windows, "_console_code_page", lambda: 936)


def typed(monkeypatch, *words):
    """Run a command from `sys.argv`, which a Windows shell leaves unexpanded."""
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["baobian", *words])
    with pytest.raises(SystemExit) as stop:
        main()
    return stop.value.code


class WindowsPipe(io.FileIO):
    """Seeking succeeds, and does nothing."""

    def seekable(self):
        return True

    def seek(self, *_):
        return 0

    def tell(self):
        return 0


def test_a_pipe_that_says_it_is_seekable_is_read(run, monkeypatch):
    reading, writing = os.pipe()
    os.write(writing, "评论\r\n等了两个小时，饭都凉了\r\n".encode("gbk"))
    os.close(writing)
    with io.TextIOWrapper(WindowsPipe(reading), "gbk") as pipe:
        monkeypatch.setattr(sys, "stdin", pipe)
        assert "等了两个小时，饭都凉了,negative" in run("classify -").out


@pytest.mark.parametrize("name", ["评论[1].csv", "评论[1]*", "评论[1].cs?", "~/评论[1].csv"])
def test_brackets_are_part_of_a_name_and_wildcards_still_work(monkeypatch, capsys, tmp_path, name):
    monkeypatch.setenv("USERPROFILE" if os.name == "nt" else "HOME", str(tmp_path))
    Path("评论[1].csv").write_text("评论\n就是这个文件", "utf-8")
    Path("评论1.csv").write_text("评论\n另外一个文件", "utf-8")
    assert typed(monkeypatch, "classify", name) == 0
    assert "就是这个文件" in capsys.readouterr().out


@pytest.mark.parametrize("comment", ["好吃吗?", "*", "100%PATH%", "$PATH"])
def test_a_comment_is_never_expanded(comment):
    Path("好吃吗1").touch()
    assert windows.expanded(["explain", comment]) == ["explain", comment]


@contextmanager
def piped_stdout(monkeypatch):
    """Yield a list, which gets the bytes that went down a pipe opened in the local code page."""
    reading, writing = os.pipe()
    sent = []
    with os.fdopen(reading, "rb") as pipe:
        with os.fdopen(writing, "w", encoding="gbk") as stdout, monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", stdout)
            yield sent
        sent.append(pipe.read())


@pytest.mark.parametrize(("code_page", "warns"), [(936, True), (437, True), (65001, False)])
def test_a_table_that_powershell_would_garble_comes_with_a_warning(
    run, monkeypatch, code_page, warns
):
    monkeypatch.setattr(windows, "_console_code_page", lambda: code_page)
    Path("a.csv").write_text("评论\n太难吃了😡", "utf-8")
    with piped_stdout(monkeypatch) as sent:
        assert "PowerShell" not in run("classify a.csv -o labelled.csv").err
        assert ("PowerShell" in run("classify a.csv").err) == warns
    assert "太难吃了😡" in sent[0].decode()
    assert ("太难吃了😡" not in sent[0].decode(f"cp{code_page}", "replace")) == warns


def test_json_survives_powershell(run, monkeypatch):
    with piped_stdout(monkeypatch) as sent:
        assert run("explain 太难吃了 --json").err == ""
    assert json.loads(sent[0].decode("gbk"))["text"] == "太难吃了"


def test_the_manual_redirects_no_command():
    pages = [*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")]
    lines = [line.strip() for page in pages for line in page.read_text("utf-8").splitlines()]
    commands = [line for line in lines if line.startswith("baobian ")]
    assert commands and [line for line in commands if " > " in line] == []


def test_a_reader_that_has_gone_ends_it_quietly(run, monkeypatch):
    class Abandoned(io.StringIO):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")  # where Unix says EPIPE

    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", Abandoned())
        assert run("--version", code=1).err == ""


def test_a_file_that_excel_holds_open_is_kept_and_named(run, monkeypatch):
    def held(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    Path("a.csv").write_text("评论\n太难吃了", "utf-8")
    run("classify a.csv -o out.xlsx")
    earlier = Path("out.xlsx").read_bytes()
    monkeypatch.setattr(os, "replace", held)
    assert "open in Excel" in run("classify a.csv -o out.xlsx", code=2).err
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "out.xlsx"]
    assert Path("out.xlsx").read_bytes() == earlier


def test_a_half_read_database_is_closed_before_its_copy_is_deleted(monkeypatch):
    with closing(sqlite3.connect("a.db")) as database, database:
        database.execute("CREATE TABLE comments (content)")
        database.executemany("INSERT INTO comments VALUES (?)", [["太难吃了"]] * 30_000)
    still_open, cleanup = [], tempfile.TemporaryDirectory.cleanup

    def checked(folder):
        name = Path(folder.name).name
        still_open.append([file for file in psutil.Process().open_files() if name in file.path])
        cleanup(folder)

    monkeypatch.setattr(tempfile.TemporaryDirectory, "cleanup", checked)
    with open_table("a.db") as table:
        assert len(table.first) < 30_000
    del table
    assert still_open == [[]]


@pytest.mark.skipif(os.name == "nt", reason="shlex splits as Unix shells do")
@settings(derandomize=True, max_examples=100)
@given(st.lists(st.text("评a \\/\"'$`&[“")))
def test_a_suggested_command_keeps_its_words(words):
    assert shlex.split(command_line(words)) == words


def test_a_suggested_command_is_quoted_as_cmd_needs():
    assert command_line(["三月 评论\\a&b.csv"]) == '"三月 评论\\a&b.csv"'


def test_no_text_file_is_opened_in_the_local_code_page():
    unsaid = []
    for folder in ("src", "tests", "builtin"):
        for path in (ROOT / folder).rglob("*.py"):
            code = path.read_text("utf-8")
            for call in ast.walk(ast.parse(code if "_text(" in code else "")):
                name = isinstance(call, ast.Call) and getattr(call.func, "attr", None)
                if name in ("read_text", "write_text"):
                    is_said = len(call.args) > (name == "write_text") or call.keywords
                    unsaid += [] if is_said else [f"{path.name}:{call.lineno}"]
    assert unsaid == []
