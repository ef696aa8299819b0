import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from baobian.analysis import label
from tests.chat_server import by_keywords, completion
from tests.stand_ins import CRASHES, LOGIN, SLOW, KeywordModel

CLASSES = {"闪退": "应用闪退", "登录不上": "无法登录账号", "配送慢": "快递物流太慢"}
TRUTH = {
    text: name
    for name, texts in zip(CLASSES, [CRASHES, LOGIN, SLOW], strict=True)
    for text in texts
}


@pytest.fixture(autouse=True)
def files(tmp_path):
    pd.DataFrame({"评论": list(TRUTH)}).to_csv(tmp_path / "rows.csv", index=False)
    table = pd.DataFrame(CLASSES.items(), columns=["类别", "说明"])
    table.to_csv(tmp_path / "classes.csv", index_label="序号", encoding="gbk")


def test_analyze_says_where_text_goes_and_what_the_model_writes_stays_text(
    run, endpoint, monkeypatch
):
    name = "=1+<img src=x>"
    llm, requests = endpoint(lambda x: completion(by_keywords(x).replace('"闪退"', f'"{name}"')))
    monkeypatch.setenv("BAOBIAN_LLM_KEY", "sk-mine\n")
    said = run(f"analyze rows.csv -o out --llm 小模型 --llm-url {llm.url}").err
    assert said.index(f"15 comments, masked, to 小模型 at {llm.url}") < said.index("200 tokens in")
    assert requests[0].headers["Authorization"] == "Bearer sk-mine"
    summary = json.loads(Path("out/summary.json").read_bytes())
    assert name in [issue["name"] for issue in summary["issues"]]
    page = Path("out/report.html").read_text("utf-8")
    assert "小模型 阅读了其中 15 条" in page and "<img src=x>" not in page
    for workbook in map(zipfile.ZipFile, Path("out").glob("*.xlsx")):
        assert not any(b"<f>1+" in workbook.read(part) for part in workbook.namelist())
    run(f"analyze rows.csv -o out --codebook out/codebook.xlsx --llm 小模型 --llm-url {llm.url}")
    assert len(requests) == 2


@pytest.mark.parametrize("flags", ["--llm m", "--llm-url http://localhost:1", "--llm-limit 9"])
def test_a_model_needs_both_its_name_and_its_address(run, flags):
    assert "--llm and --llm-url" in run(f"analyze rows.csv -o out {flags}", code=2).err
    assert not Path("out").exists()


def test_descriptions_label_the_rows_but_for_the_least_clear():
    found = label([*TRUTH, " ", "今天星期三"], CLASSES, clause_model=KeywordModel())
    assert found["guess"][:-2].tolist() == list(TRUTH.values())
    assert found["status"][-2:].tolist() == ["empty", "doubtful"]
    assert found["label"].notna().equals(found["status"] == "ok")


def test_a_language_model_labels_a_sample_and_its_failures_go_to_ours(endpoint):
    llm, _ = endpoint(limit=10)
    assert label(list(TRUTH), CLASSES, llm=llm)["status"].value_counts().to_dict() == {
        "ok": 10,
        "unread": 5,
    }
    llm, _ = endpoint(lambda x: completion(by_keywords(x).replace('"闪退"', '"自创的类别"')))
    found = label(list(TRUTH), CLASSES, llm=llm, clause_model=KeywordModel())
    assert found["guess"].tolist() == list(TRUTH.values())


def test_train_skips_the_doubtful_rows_and_review_picks_them(run, endpoint):
    pd.DataFrame({"评论": [*TRUTH, "快递员用着手机"]}).to_csv("rows.csv", index=False)
    line = f"label rows.csv --classes classes.csv -o out.csv --llm m --llm-url {endpoint()[0].url}"
    said = run(line).out
    assert "15 ok, 1 doubtful" in said
    assert pd.read_csv("out.csv")["label"][:15].tolist() == list(TRUTH.values())
    run(said.splitlines()[-1].removeprefix("  baobian "))
    run("review out.csv -m model.baobian -o next.csv")
    assert pd.read_csv("next.csv")["评论"].tolist() == ["快递员用着手机"]
    assert "--force" in run(line, code=2).err


@pytest.mark.parametrize("rows", ["闪退,打不开", "闪退,打不开\n闪退,崩溃\n其他,别的"])
def test_classes_must_be_several_and_different(run, rows):
    Path("classes.csv").write_text(f"类别,说明\n{rows}\n", "utf-8")
    assert "闪退" in run("label rows.csv --classes classes.csv -o out.csv", code=2).err
