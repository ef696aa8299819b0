import json

import pandas as pd
import pytest

import baobian
from tests.classifier.tagging.made_up import BOTH, PHRASES, tagged
from tests.server.running import client_of


def write(form, folder):
    texts, labels = tagged(200)
    frame = pd.DataFrame({"评论": texts})
    if form == "fasttext":
        lines = (
            "".join(f"__label__{label} " for label in own) + text
            for text, own in zip(texts, labels, strict=True)
        )
        (folder / "rows.txt").write_text("\n".join(lines), "utf-8")
        return "rows.txt"
    if form == "lists":
        frame.assign(labels=labels).to_json(folder / "rows.jsonl", orient="records", lines=True)
        return "rows.jsonl"
    if form == "parquet":
        frame.assign(labels=labels).to_parquet(folder / "rows.parquet")
        return "rows.parquet"
    columns = {
        "separated": {"标签": list(map("、".join, labels))},
        "pandas": {"标签": labels},
        "indicators": {name: [int(name in own) for own in labels] for name in PHRASES},
        "slots": {f"标签{at}": [[*own, "", "", ""][at] for own in labels] for at in range(3)},
    }
    frame.assign(**columns[form]).to_csv(folder / "rows.csv", index=False)
    return "rows.csv"


@pytest.mark.parametrize(
    ("form", "flags"),
    [
        *((form, "") for form in ("separated", "pandas", "lists", "parquet", "fasttext")),
        ("indicators", ""),
        ("indicators", "--label 退货 --label 发票 --label 物流/配送"),
        ("slots", "--label 标签0 --label 标签1 --label 标签2"),
    ],
)
def test_every_form_of_file_trains_the_same_tagger(run, tmp_path, tagger, form, flags):
    file = write(form, tmp_path)
    run(f"train {file} --multi-label -o m {flags}")
    loaded = baobian.load(tmp_path / "m")
    assert loaded.card_ == tagger.card_
    assert (loaded.predict_proba([BOTH]) == tagger.predict_proba([BOTH])).all()
    assert json.loads(run(f"evaluate {file} -m m --json {flags}").out)["micro_f1"] == 1
    # Without the flag, a list trains as it always did, and several columns are refused.
    code = 2 if form in ("indicators", "slots") else 0
    assert "--multi-label" in run(f"train {file} --algorithm nb -o c {flags}", code=code).err


def test_classes_with_a_slash_or_comma_train_without_remark(run, tmp_path):
    labels = ["物流/配送", "物流", "贵，不值"] * 10
    pd.DataFrame({"评论": tagged(30)[0], "标签": labels}).to_csv(tmp_path / "a.csv", index=False)
    assert "--multi-label" not in run("train a.csv --algorithm nb -o c").err
    assert set(baobian.load(tmp_path / "c").classes_) == set(labels)


def test_several_files_are_spelled_alike_and_renamed(run, tmp_path):
    (tmp_path / "a.csv").write_text("评论,标签\n要退货,Refund##无\n退货开票,Refund##Bill", "utf-8")
    (tmp_path / "b.csv").write_text("评论,标签\n开发票,Bill\n想退货,refund\n你好,无", "utf-8")
    run("train a.csv b.csv --multi-label --separator ## --map 无= -o m")
    assert baobian.load(tmp_path / "m").card_["class_counts"] == {"Bill": 2, "Refund": 3}


@pytest.mark.parametrize("out", ["o.csv", "o.xlsx", "o.jsonl", "o.parquet"])
def test_classified_files_hold_the_labels_in_one_cell(run, files, tmp_path, tagger, out):
    labels = tagged(150, seed=1)[1]
    said = run(f"classify a.csv -m m -o {out} --probabilities").err
    assert f"发票 {sum('发票' in own for own in labels)}" in said
    rows = baobian.tables.read_comments(tmp_path / out).rows
    assert [set(filter(None, cell.split(";"))) for cell in rows.texts("predicted")] == list(
        map(set, labels)
    )
    assert "probability_物流/配送" in rows.columns
    run(f"classify {write('fasttext', tmp_path)} -m m -o f{out}")


def test_explain_evaluate_tune_card_and_drift_work(run, files, tmp_path):
    assert "发票: probability" in run(f"explain {BOTH} -m m").out
    assert "没有合适的标签" in run("explain 你好在吗 -m m --lang zh").out
    assert json.loads(run(f"explain {BOTH} -m m --json").out)["evidence"].keys() == {"退货", "发票"}
    printed = run("evaluate a.csv --multi-label --cv 2 --by 店铺 --with 店铺 --report r.html").out
    assert "Micro F1" in printed and "西" in printed
    assert "微平均 F1" in (tmp_path / "r.html").read_text("utf-8")
    goal = "-m m -o t --cv 2 --min-recall 退货=0.9"
    assert "its own training rows" in run(f"tune a.csv {goal}", code=2).err
    assert "Recall of 退货" in run(f"tune {write('separated', tmp_path)} {goal}").out
    run("tune -m t -o u --threshold 发票=0.125")
    assert baobian.load(tmp_path / "u").thresholds_["发票"] == 0.125
    run("evaluate a.csv -m u --report r.html --lang en")
    assert "0.12" in (tmp_path / "r.html").read_text("utf-8")
    assert json.loads(run("card -m u --json").out)["multi_label"]
    assert not json.loads(run("drift a.csv -m m --json").out)["drifted"]


@pytest.mark.parametrize(
    ("command", "said"),
    [
        *(
            (command, "is a tagger")
            for command in (
                *("analyze a.csv -m m -o out", "review a.csv -m m -o out.csv", "rules -m m"),
                *("update a.csv -m m -o out", "compare a.csv -m m"),
                "train a.csv --start-from m -o out",
            )
        ),
        *(
            (f"{command} --label 标签 --label 店铺", "Give --label once")
            for command in (
                *("train a.csv -o out", "evaluate a.csv", "tune a.csv -o out --f-beta 1"),
                *("compare a.csv", "review a.csv -o out.csv", "update a.csv -o out"),
                "evaluate a.csv --predicted 店铺",
            )
        ),
        ("classify a.csv -m m --top 2 -o out.csv", "--probabilities"),
        ("train a.csv --multi-label --algorithm nb -o out", "--algorithm"),
        ("train a.csv --multi-label --rating 店铺 -o out", "--rating"),
        ("train a.csv --multi-label --label 店铺 --label 标签 --with 标签 -o out", "标签"),
        ("train a.csv --separator ; -o out", "--multi-label"),
        ("evaluate a.csv --multi-label", "--multi-label"),
        ("tune a.csv -m m --cost 退货=2 -o out", "--cost"),
    ],
)
def test_the_rest_is_refused_and_nothing_is_written(run, files, tmp_path, command, said):
    assert said in run(command, code=2).err.splitlines()[-1]
    assert not list(tmp_path.glob("out*"))


def test_the_server_gives_lists_and_refuses_uploads(tagger):
    with client_of(tagger) as client:
        texts = [BOTH, "你好，在吗", ""]
        for explain in (False, True):
            answer = client.post("/v1/classify", json={"texts": texts, "explain": explain})
            both, none, blank = answer.json()["results"]
            assert sorted(both["predicted"]) == ["发票", "退货"]
            assert (none["predicted"], blank["predicted"]) == ([], None)
        assert "发票" in both["evidence"]["发票"]["phrases"][0]["text"]
        assert client.get("/v1/model").json()["card"]["multi_label"]
        counted = client.get("/metrics").text
        assert '{predicted="发票",status="ok"} 2.0' in counted
        assert '{predicted="",status="ok"} 2.0' in counted
        assert client.get("/").status_code == 200
        top = client.post("/v1/classify", json={"text": BOTH, "top": 2})
        upload = client.post("/v1/uploads", content="评论\n太慢了".encode())
        assert (top.status_code, top.json()["code"]) == (422, "top_of_tagger")
        assert (upload.status_code, upload.json()["code"]) == (422, "needs_one_label")
