import csv
import io
import json
import subprocess
import sys

import pytest

import baobian
from baobian.tables import open_table
from baobian.tables.batch import BATCH_ROWS
from tests.shared import shared

PRAISE = ["很好吃", "味道好极了", "送得很快", "服务很好", "好吃，还会再点", "分量很足"]
COMPLAINTS = ["太难吃了", "送得太慢", "又贵又难吃", "服务很差", "慢死了", "分量太少"]


@pytest.fixture
def export(tmp_path):
    rows = [f"{text},5,好评,东门店" for text in PRAISE] + [
        f"{text},1,差评,西门店" for text in COMPLAINTS
    ]
    rows += ["很好吃！,3,差评,", "系统默认好评,5,好评,", "还没用,,,"]
    path = tmp_path / "export.csv"
    path.write_text("\n".join(["评论,评分,情感,店铺", *rows]), encoding="gbk")
    return path


def rows_of(output):
    return list(csv.DictReader(io.StringIO(output)))


def test_every_export_gives_its_comments_and_a_clean_files_predictions(run):
    expected = json.loads(shared("exports/expected.json").read_text(encoding="utf-8"))
    assert len(expected["files"]) == 15
    model = baobian.load()
    for name, about in expected["files"].items():
        comments = about.get("comments", expected["comments"])
        rows = rows_of(run("classify", shared(f"exports/{name}"), "--raw").out)
        assert comments in ([row[column] for row in rows] for column in rows[0]), name
        clean = model.classify(comments)
        assert [row["predicted"] or None for row in rows] == clean["predicted"].tolist(), name
        assert [row["status"] for row in rows] == clean["status"].tolist(), name
        confidences = [float(row["confidence"] or 0) for row in rows]
        assert confidences == pytest.approx(clean["confidence"].fillna(0).tolist(), abs=1e-4)


def test_existing_columns_are_not_overwritten(run, tmp_path):
    (tmp_path / "in.csv").write_text("评论,predicted,status\n太难吃了,旧,已发货", encoding="utf-8")
    [row] = rows_of(run("classify", "in.csv").out)
    assert (row["predicted"], row["status"]) == ("旧", "已发货")
    assert (row["predicted_2"], row["status_2"]) == ("negative", "ok")


def test_threads_and_a_late_key_change_nothing(run, tmp_path):
    texts = (PRAISE + COMPLAINTS) * (BATCH_ROWS // 3)
    records = [{"id": number, "text": text} for number, text in enumerate(texts)]
    records[-1]["late"] = 1
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    run("classify", "in.jsonl", "-o", "one.jsonl", "--jobs", 1)
    notes = run("classify", "in.jsonl", "-o", "three.jsonl", "--jobs", 3).err
    assert f"Classified {len(texts):,} rows" in notes
    assert (tmp_path / "one.jsonl").read_bytes() == (tmp_path / "three.jsonl").read_bytes()
    with open_table("one.jsonl") as table:
        rows = table.read()
    assert list(rows.columns) == ["id", "text", "late", "predicted", "confidence", "status"]
    assert rows.cells("id") == list(range(len(texts)))


def test_a_fault_late_in_the_file_prints_no_rows(run, tmp_path):
    content = "id,评论\n" + "1,很好吃\n" * 2 * BATCH_ROWS + '2,"太慢'
    (tmp_path / "in.csv").write_text(content, encoding="utf-8")
    assert run("classify", "in.csv", code=2).out == ""


@pytest.mark.parametrize("command", ["classify", "train"])
def test_writing_over_the_input_is_refused(run, export, command):
    before = export.read_bytes()
    assert "overwrite the input" in run(command, export, "-o", "./export.csv", code=2).err
    assert export.read_bytes() == before


def test_a_pipe_may_feed_it_and_close_on_it():
    command = [sys.executable, "-m", "baobian", "classify", "-"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        process.stdin.write("等了两个小时，饭都凉了\n".encode("gbk") * 20_000)
        process.stdin.close()
        assert process.stdout.readline() == b"text,predicted,confidence,status\n"
        process.stdout.close()
        notes = process.stderr.read()
    assert b"Error" not in notes
    assert b"Traceback" not in notes


def test_train_reports_the_data_and_saves_a_model(run, export):
    notes = run("train", export, "-o", "m.baobian").err
    for line in ["Using 13 of 15 rows", "1: placeholder", "1: no label", "Duplicate texts: 1"]:
        assert line in notes
    assert "conflicting labels: 1\n  '很好吃' (rows 2, 14)" in notes
    assert baobian.load("m.baobian").card_["class_counts"] == {"好评": 6, "差评": 7}


def test_train_on_ratings_leaves_the_middle_out(run, export):
    run("train", export, "-o", "m.baobian", "--rating", "评分", "--start-from", "builtin")
    assert baobian.load("m.baobian").card_["class_counts"] == {"negative": 6, "positive": 6}


def test_a_model_reads_its_side_columns_whatever_the_comments_are_called(run, export, tmp_path):
    run(
        "train",
        export,
        "-o",
        "m.baobian",
        "--with",
        "店铺",
        "--algorithm",
        "nb",
        "--set",
        "alpha=0.5",
    )
    (tmp_path / "new.csv").write_text("content,店铺\n分量,东门店\n分量,西门店", encoding="utf-8")
    east, west = rows_of(run("classify", "new.csv", "-m", "m.baobian").out)
    assert (east["predicted"], west["predicted"]) == ("好评", "差评")
    (tmp_path / "bare.txt").write_text("太难吃了", encoding="utf-8")
    assert "no column 店铺" in run("classify", "bare.txt", "-m", "m.baobian").err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--label", "标签"], "no column '标签'"),
        (["--label", "评论"], "both the comment and the label"),
        (["--label", "情感", "--rating", "评分"], "not both"),
        (["--rating", "店铺"], "holds no ratings"),
        (["--with", "情感"], "holds the labels"),
        (["--map", "差评=好评"], "one class is not enough"),
        (["--text", "店铺", "--label", "评论"], "does not look like labels"),
        (["--algorithm", "forest"], "fusion"),
        (["--set", "depth=3"], "no setting 'depth'"),
    ],
)
def test_a_mistake_in_train_is_named_and_saves_nothing(run, export, tmp_path, flags, cause):
    assert cause in run("train", export, "-o", "m.baobian", *flags, code=2).err
    assert not (tmp_path / "m.baobian").exists()
