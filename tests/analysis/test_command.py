import json

import openpyxl
import pandas as pd
import pytest

import baobian
from baobian.cli import main
from baobian.cli.analyze import EXAMPLE
from tests.browser import opened
from tests.shared import shared

PRAISE, COMPLAINT = "很好吃，非常满意", "快递太慢了，差评"


def run(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(["analyze", *map(str, arguments)])
    return stopped.value.code


def analysed(folder, *arguments):
    assert run(*arguments, "-o", folder) == 0
    return json.loads((folder / "summary.json").read_text("utf-8"))


def saved(path, **columns):
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def sheets(folder):
    return pd.read_excel(folder / "comments.xlsx", sheet_name=None, engine="calamine")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return folder, analysed(folder, "--example")


def test_the_example_shows_everything(demo):
    _, summary = demo
    assert summary["rows"] == summary["analysed"] + sum(summary["set_aside"].values()) == 420
    assert sum(summary["stances"].values()) == summary["analysed"]
    assert summary["complaint_rate"]["method"] != "audit"  # its labels are never guessed at
    (incident,) = summary["incidents"]
    assert (incident["first"], incident["last"]) == ("2026-11-10", "2026-11-13")
    assert incident["version"] == "3.2.0" and incident["issues"]
    assert "大学城店" in {each["name"] for each in summary["breakdowns"][0]["standouts"]}
    assert len(summary["issues"][0]["quotes"]) == 3
    assert summary["strengths"] and summary["requests"] and summary["to_advertise"]
    assert {each["answered"] for each in summary["urgent"]["examples"]} == {True, False}


def test_every_table_agrees_with_the_headline_rate(demo):
    _, summary = demo
    rate = summary["complaints"] / summary["analysed"]
    assert summary["complaint_rate"]["estimate"] == summary["complaint_rate"]["raw"] == rate
    for parts in summary["trend"]["periods"], summary["breakdowns"][0]["groups"]:
        assert sum(part["complaints"] for part in parts) == summary["complaints"]


def test_the_same_file_gives_the_same_report(demo, tmp_path):
    assert analysed(tmp_path, "--example") == demo[1]


def test_the_workbook_agrees_with_the_summary(demo):
    folder, summary = demo
    book = sheets(folder)
    assert book["全部评论"]["留言内容"].equals(pd.read_csv(EXAMPLE)["留言内容"])
    for sheet, column, key in (
        ("差评按话题", "话题", "topics"),
        ("差评按话题", "问题", "issues"),
        ("建议与提问", "建议", "requests"),
    ):
        listed = book[sheet][column].value_counts()
        assert all(listed[each["name"]] == each["count"] for each in summary[key])
    faults, every = book["差评按话题"], book["全部评论"]
    complains = faults["原行号"].isin(every["原行号"][every["态度"].isin(["差评", "有褒有贬"])])
    assert faults["原行号"][complains].nunique() == summary["complaints"] + summary["mixed"]
    assert set(faults["话题"][~complains]) <= {"（建议）"}
    ours = {name for sheet in book.values() for name in sheet} - set(pd.read_csv(EXAMPLE))
    assert not any(map(str.isascii, ours))
    assert book["优先处理"]["原行号"].tolist() == [
        each["row"] for each in summary["urgent"]["examples"]
    ]
    assert len(book["待确认"]) == summary["unsure"]
    for sheet, key in (("问题", "issues"), ("亮点", "strengths"), ("建议", "requests")):
        listed = book[sheet][[sheet, "条数"]].to_numpy().tolist()
        assert listed == [[each["name"], each["count"]] for each in summary[key]]
    assert (book["全部评论"]["态度"] == "有褒有贬").sum() == summary["mixed"]
    assert book["异常事件"]["开始"].tolist() == [each["first"] for each in summary["incidents"]]


def test_what_users_wrote_stays_text_and_their_details_are_masked(tmp_path):
    text = "=1+1<script>alert(1)</script>吃了过敏，电话13912345678，li@example.com"
    file = saved(tmp_path / "in.csv", 评论=[text, PRAISE], 店铺=["<img src=x>", "13787654321"])
    analysed(tmp_path, file, "--by", "店铺")
    for name in ("report.html", "summary.json"):
        content = (tmp_path / name).read_text("utf-8")
        assert not any(secret in content for secret in ("12345678", "87654321", "example.com"))
    with opened(tmp_path / "report.html") as page:
        assert "<script>alert(1)</script>" in page.inner_text("#urgent")
    cell = openpyxl.load_workbook(tmp_path / "comments.xlsx")["全部评论"]["A2"]
    assert (cell.value, cell.data_type) == (text, "s")


@pytest.mark.parametrize("lang", ["zh", "en"])
@pytest.mark.parametrize(
    ("texts", "complaints"),
    [
        ([PRAISE] * 5, 0),
        ([COMPLAINT] * 5, 5),
        ([PRAISE, COMPLAINT, ""], 1),
        (["差评"], 1),
        (["👍"], 0),
    ],
)
def test_a_tiny_file_gives_a_short_report(tmp_path, texts, complaints, lang):
    file = saved(tmp_path / "in.csv", 评论内容=texts, 序号=range(len(texts)))
    summary = analysed(tmp_path, file, "--lang", lang)
    assert (summary["complaints"], summary["trend"], summary["alerts"]) == (complaints, None, [])
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<svg" not in page and "None" not in page.replace("None of", "")


def test_monthly_exports_are_read_as_one_and_compared(tmp_path):
    march = saved(
        tmp_path / "3.csv", 评论=[PRAISE] * 30, 日期=[f"2026/3/{day}" for day in range(1, 31)]
    )
    april = saved(
        tmp_path / "4.csv", 评价内容=[COMPLAINT] * 21, time=[*range(46120, 46140), "不详"]
    )
    summary = analysed(tmp_path, april, march)
    change = summary["trend"]["change"]
    assert (change["previous"]["name"], change["previous"]["rate"]) == ("2026-03", 0)
    assert (change["latest"]["name"], change["latest"]["rate"]) == ("2026-04", 1)
    assert change["significant"]
    assert summary["dates"]["unreadable"] == 1


def test_files_without_dates_are_the_periods(tmp_path):
    files = [saved(tmp_path / name, 评论=[PRAISE, COMPLAINT]) for name in ("九月.csv", "十月.csv")]
    assert analysed(tmp_path, *files)["trend"]["change"]["latest"]["name"] == "十月.csv"


def test_an_audit_narrows_the_interval_from_a_column_or_a_sample_file(tmp_path, stand_ins):
    wide = analysed(tmp_path, "--example")["complaint_rate"]
    rate = analysed(tmp_path, "--example", "--audit", "抽检")["complaint_rate"]
    assert rate["high"] - rate["low"] < wide["high"] - wide["low"]
    (page,) = tmp_path.rglob("report.html")
    assert f'id="audited">{rate["estimate"]:.1%}<' in page.read_text("utf-8")
    table = pd.read_csv(EXAMPLE)
    table.drop(columns="抽检").to_csv(tmp_path / "all.csv", index=False)
    table.dropna(subset="抽检").to_csv(tmp_path / "sample.csv", index=False)
    summary = analysed(tmp_path, tmp_path / "all.csv", tmp_path / "sample.csv", "--audit", "抽检")
    assert (summary["rows"], summary["complaint_rate"]) == (420, rate)


def test_a_neutral_audit_label_is_no_complaint(tmp_path):
    file = saved(tmp_path / "in.csv", 评论=[COMPLAINT] * 4, 人工=["差评", "中评", "好评", "0"])
    summary = analysed(tmp_path, file, "--audit", "人工", "--map", "0=negative")
    assert summary["complaint_rate"]["estimate"] == 0.5


def test_a_users_model_needs_its_complaint_labels_named(tmp_path, capsys):
    texts = [PRAISE, COMPLAINT, "请问什么时候开门"] * 6
    model = tmp_path / "own.baobian"
    baobian.CommentClassifier("nb").fit(texts, ["表扬", "催单", "咨询"] * 6).save(model)
    file = saved(tmp_path / "in.csv", 评论=texts)
    assert run(file, "-m", model, "-o", tmp_path) == 2
    assert "--complaint" in capsys.readouterr().err
    summary = analysed(tmp_path, file, "-m", model, "--complaint", "催单")
    assert (summary["complaints"], summary["complaint_rate"]["method"]) == (6, "assumed")


def test_a_topic_file_may_be_saved_by_notepad(tmp_path):
    topics = tmp_path / "话题.txt"
    topics.write_bytes("快递时效：快递太慢、物流太慢\r\n".encode("gbk"))
    summary = analysed(tmp_path, saved(tmp_path / "in.csv", 评论=[COMPLAINT]), "--topics", topics)
    assert summary["topics"][0]["name"] == "快递时效"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--example"),
        ([EXAMPLE, EXAMPLE], "twice"),
        ([EXAMPLE, "--by", "城市"], "城市"),
        ([EXAMPLE, "--audit", "门店"], "--map"),
        ([EXAMPLE, "--complaint", "angry"], "angry"),
        ([EXAMPLE, "--topics", "absent.txt"], "absent.txt"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(tmp_path, capsys, stand_ins, arguments, message):
    assert run(*arguments, "-o", tmp_path / "out") == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_an_input_is_never_overwritten(tmp_path):
    file = tmp_path / "comments.xlsx"
    pd.DataFrame({"评论": [PRAISE]}).to_excel(file, index=False)
    before = file.read_bytes()
    assert run(file, "-o", tmp_path) == 2
    assert file.read_bytes() == before


def test_however_an_export_was_saved_it_gives_the_same_figures(tmp_path, stand_ins):
    names = ("clean.csv", "gbk.csv", "big5.csv", "title-and-footer.xlsx")
    summaries = [analysed(tmp_path, shared(f"exports/{name}")) for name in names]
    figures = [(each["rows"], each["complaints"], each["dates"]["first"]) for each in summaries]
    assert figures == figures[:1] * len(names)


def test_a_comment_too_long_for_excel_is_cut_in_the_workbook_alone(tmp_path, capsys):
    file = saved(
        tmp_path / "in.csv", 评论=["很好，" * 12_000 + "结果吃完上吐下泻，进了医院", PRAISE]
    )
    assert analysed(tmp_path, file)["urgent"]["count"] == 1
    assert "cut in the workbook" in capsys.readouterr().err
