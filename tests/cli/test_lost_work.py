"""No command replaces somebody's work unless forced, and a report is never half new."""

import os
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from baobian._utils.files import replacing, together
from baobian.errors import OutputError
from baobian.tables import refuse_losing_work, write_frame

TEXTS = ["很好吃，非常满意", "快递太慢了，差评", "味道还可以吧", "包装破了"]
WORKBOOKS = [
    ("analyze", ".", "comments.xlsx"),
    ("review", "a.xlsx", "a.xlsx"),
    ("classify", "a.xlsx", "a.xlsx"),
]


@pytest.fixture(autouse=True)
def export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"评论": TEXTS}).to_csv("in.csv", index=False)


def contents(folder="."):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def is_kept_unless_forced(run, *command):
    before = contents()
    refusal = run(*command, code=2).err
    is_kept = contents() == before
    run(*command, "--force")
    return is_kept and "--force" in refusal and contents() != before


@pytest.mark.parametrize(("command", "out", "name"), WORKBOOKS)
def test_a_workbook_is_replaced_until_somebody_edits_it(run, command, out, name):
    run(command, "in.csv", "-o", out)
    run(command, "in.csv", "-o", out)
    book = openpyxl.load_workbook(name)
    book.active["A2"].font = openpyxl.styles.Font(bold=True)
    book.save(name)
    assert is_kept_unless_forced(run, command, "in.csv", "-o", out)


@pytest.mark.parametrize("name", ["comments.xlsx", "report.html", "summary.json"])
def test_an_analysis_replaces_no_file_of_the_users(run, name):
    Path(name).write_text("我自己的文件", "utf-8")
    assert is_kept_unless_forced(run, "analyze", "in.csv", "-o", ".")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk"])
def test_a_sheet_in_csv_is_replaced_until_it_has_a_label(run, encoding):
    run("review", "in.csv", "-o", "a.csv")
    run("review", "in.csv", "-o", "a.csv", "--random")
    sheet = pd.read_csv("a.csv", dtype=str)
    sheet.loc[len(sheet) - 1, "label"] = "差评"
    sheet.to_csv("a.csv", index=False, encoding=encoding)
    assert is_kept_unless_forced(run, "review", "in.csv", "-o", "a.csv")


@pytest.mark.parametrize(("command", "flag"), [("train", "-o"), ("evaluate", "--report")])
def test_a_model_or_a_page_never_replaces_a_table(run, command, flag):
    Path("labels.csv").write_text("评论,label", "utf-8")
    assert "is a table" in run(command, "in.csv", flag, "labels.csv", code=2).err


def test_a_seal_that_an_editor_carries_over_does_not_hold():
    write_frame("a.xlsx", pd.DataFrame({"评论": TEXTS}))
    refuse_losing_work("a.xlsx")
    with zipfile.ZipFile("a.xlsx", "a") as archive:
        archive.writestr("xl/comments1.xml", "<comments/>")
    with pytest.raises(OutputError, match="force=True"):
        refuse_losing_work("a.xlsx")


@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    existing=st.lists(st.booleans(), min_size=2, max_size=4),
    failing=st.integers(0, 8),
    is_late=st.booleans(),
    error=st.sampled_from([KeyboardInterrupt, PermissionError]),
)
def test_files_appear_together_wherever_it_stops(
    tmp_path_factory, existing, failing, is_late, error
):
    folder, rename, calls = tmp_path_factory.mktemp("together"), os.replace, iter(range(99))
    names = list(map(str, range(len(existing))))
    old = {name: b"old" for name, exists in zip(names, existing, strict=True) if exists}
    for name, content in old.items():
        (folder / name).write_bytes(content)

    def interrupted(source, target):
        stops = next(calls) == failing
        if is_late or not stops:
            rename(source, target)
        shown = {content for name, content in contents(folder).items() if name in names}
        assert len(shown) <= 1  # which is what a kill would leave
        if stops:
            raise error

    expected = dict.fromkeys(names, b"new")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", interrupted)
        try:
            with together():
                for name in names:
                    with replacing(folder / name) as draft:
                        draft.write_bytes(b"new")
        except (KeyboardInterrupt, OutputError):
            expected = old
    assert contents(folder) == expected


def test_an_interrupted_analysis_leaves_the_earlier_one_whole(run, monkeypatch):
    def interrupted(path, target):
        if (path.suffix, target.name) == (".part", "summary.json"):
            raise KeyboardInterrupt
        os.replace(path, target)  # noqa: PTH105

    run("analyze", "in.csv", "-o", "out")
    before = contents("out")
    monkeypatch.setattr(Path, "replace", interrupted)
    run("analyze", "in.csv", "-o", "out", "--lang", "en", code=130)
    assert contents("out") == before
