"""What is made to be handed on holds no private detail."""

import json
import zipfile

import pandas as pd

import baobian
from baobian.report.analysis import write_analysis
from baobian.report.evaluation import evaluation_page
from tests import stand_ins
from tests.samples import reviews
from tests.shared import shared

LEAKY = "骑手张建国太慢，电话13924681357，我微信linlin2088"
SECRETS = ["建国", "24681357", "linlin2088"]


def found(secrets, content):
    return [secret for secret in secrets if secret in content]


def forwarded(folder, *arguments, **options):
    write_analysis(baobian.analyze(*arguments, **options), folder)
    return [(folder / name).read_text("utf-8") for name in ("report.html", "summary.json")]


def test_the_report_is_masked_and_the_workbook_is_not(tmp_path):
    file = shared("cases/defaults/private.csv")
    secrets = """
        小测 大测 小试 幸福路 虚构 ceshi88 xiaoce 654321 20130512 A1B2C3 0200 1111 D12345 2024xyz
        886622 八零零一 9123 8765 A123456 ⓪①③ 00138000 abcDEF
    """.split()  # noqa: SIM905
    assert found(secrets, file.read_text("utf-8")) == secrets
    assert not found(secrets, "".join(forwarded(tmp_path, file)))
    rows = pd.read_excel(tmp_path / "comments.xlsx", "全部评论", engine="openpyxl")
    assert rows["评论内容"].equals(pd.read_csv(file)["评论内容"])


def test_groups_named_after_customers_are_masked_and_distinct(tmp_path):
    page, summary = forwarded(tmp_path, shared("cases/defaults/private_groups.csv"), by="客户")
    assert not found(["小测", "小试", "小例", "1234567", "987654321", "8765 4321"], page + summary)
    (table,) = json.loads(summary)["breakdowns"]
    assert len({group["name"] for group in table["groups"]}) == 3


def test_the_analysts_own_issues_are_masked_everywhere_but_in_the_codebook(tmp_path):
    names = ["骑手张建国太慢", "骑手李建国太慢"]
    listed = {"issue": names, "words": ["物流", "快递"], "description": LEAKY, "topic": names[0]}
    result = stand_ins.analyze(stand_ins.SLOW, codebook=pd.DataFrame(listed), discover=False)
    page, _, summary, deck = write_analysis(result, tmp_path, slides=True)
    with zipfile.ZipFile(deck) as file:
        slides = "".join(file.read(x).decode() for x in file.namelist() if x.endswith(".xml"))
    assert "骑手***太慢" in slides
    assert not found(SECRETS, page.read_text("utf-8") + summary.read_text("utf-8") + slides)
    assert [x.name for x in result.summary.issues] == ["骑手***太慢", "骑手***太慢_2"]
    kept = pd.read_excel(tmp_path / "codebook.xlsx", engine="openpyxl")
    assert (kept["问题"].tolist(), kept["说明"][0]) == (names, LEAKY)


def test_an_evaluation_page_is_masked():
    rows = reviews()
    model = baobian.CommentClassifier("nb").fit(rows["text"], rows["label"])
    result = baobian.evaluate(model, [LEAKY, "很好吃", "太难吃"], ["好评", "好评", "差评"])
    page = evaluation_page(result, subject="张建国 13924681357.csv")
    assert "骑手" in page and not found(SECRETS, page)


def test_a_trained_model_holds_no_contact_detail(tmp_path):
    leaky = [(LEAKY + ending, "差评") for ending in "啊呀了哦吧呢" * 10]
    rows = pd.concat([reviews(), pd.DataFrame(leaky, columns=["text", "label"])])
    baobian.CommentClassifier("nb").fit(rows["text"], rows["label"]).save(tmp_path / "m")
    with zipfile.ZipFile(tmp_path / "m") as file:
        stored = str(json.loads(file.read("model.json")))
    assert found(["骑手", *SECRETS], stored) == ["骑手"]
