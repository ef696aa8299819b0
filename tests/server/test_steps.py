"""What the workers do, run in this process."""

import json

import pytest

import baobian
from baobian.classifier.model import BUILTIN
from baobian.errors import OutputError
from baobian.server import steps
from baobian.server.jobs import JobRequest
from baobian.server.upload_schemas import AnalysisRequest, EditingRequest
from tests.samples import three_classes
from tests.server.running import ROWS, gbk_csv, warm_jobs, xlsx
from tests.stand_ins import CRASHES, LOGIN, TABLET, KeywordModel


@pytest.fixture
def job(tmp_path):
    def of(content, model=BUILTIN, **choices):
        request = JobRequest(folder=tmp_path, name="export", model=model, **choices)
        request.file.write_bytes(content)
        return request

    with warm_jobs():
        yield of


def test_a_preview_leaves_an_unclear_comment_column_to_the_user(job):
    rows = [[ROWS[at][3], ROWS[at + 10][3]] for at in range(1, 9)]  # and no header
    preview = steps.preview(job(xlsx(意见=rows)))
    assert (preview.rows, preview.text, preview.sheets) == (8, [], ["意见"])
    assert preview.columns[1].cells[0] == ROWS[11][3]


def test_a_preview_reads_the_sheet_that_is_asked_for(job):
    preview = steps.preview(job(xlsx(十月=ROWS[:9], 十一月=ROWS[:5]), sheet="十一月"))
    assert (preview.rows, preview.sheets) == (4, ["十月", "十一月"])


def test_a_preview_offers_the_title_and_the_follow_up_with_the_comment(job):
    rows = [["评论内容", "追评", "评论标题"], ["如题", "还是打不开", "闪退"]]
    preview = steps.preview(job(gbk_csv(rows)))
    assert (preview.text, preview.title) == (["评论标题", "评论内容", "追评"], "评论标题")


def test_a_null_column_is_not_used_and_an_omitted_one_is_recognised(job, tmp_path):
    steps.analyse(job(gbk_csv(ROWS[:80]), analysis=AnalysisRequest(date=None)))
    summary = json.loads((tmp_path / "summary.json").read_text("utf-8"))
    assert summary["dates"] is None
    assert len(summary["breakdowns"]) == 1


def test_the_page_adapts_a_model_exactly_as_train_does(job, run):
    texts = [row[3] for row in ROWS if "，" in row[3]][:60]  # the page offers no filler
    labels = {row: ["negative", "positive"][row % 2] for row in range(40, 10, -1)}
    rows = [["评论", "label"], *([text, labels.get(row, "")] for row, text in enumerate(texts))]
    request = job(gbk_csv(rows), labels=labels | {50: "negative"}, held_back=[50])
    result = steps.retrain(request)
    run("train", request.file, "--start-from", "builtin", "-o", "cli")
    page, command = (baobian.load(path) for path in (request.retrained_model, "cli"))
    assert (result.trained_on, result.held_back) == (30, 1)
    assert (page.predict_proba(texts) == command.predict_proba(texts)).all()


def test_neither_an_edit_nor_a_label_has_the_comments_read_again(job, monkeypatch):
    content = gbk_csv([["评论"], *([text] for text in CRASHES + LOGIN)])
    first = steps.analyse(job(content))
    monkeypatch.delattr(KeywordModel, "read")
    labelled = AnalysisRequest(labels=[{"row": 0, "label": "positive"}], lang="en")
    assert steps.analyse(job(content, analysis=labelled)).codebook == first.codebook
    edit = {"action": "merge", "ids": [each.id for each in first.issues], "name": " 不能用 "}
    merged = steps.edit(job(b"", editing=EditingRequest(codebook=first.codebook, edit=edit)))
    assert [(x.name, x.count, x.is_new) for x in merged.issues] == [("不能用", 9, True)]


def test_an_issue_that_is_both_complained_of_and_asked_for_is_listed_once(job):
    content = gbk_csv([["评论"], *([text] for text in [*TABLET, "平板上太卡", "很卡", "太卡了"])])
    asked = AnalysisRequest(codebook=[{"issue": "平板", "words": "平板 卡"}], discover=False)
    listed = steps.analyse(job(content, analysis=asked)).issues
    assert [(x.name, x.count) for x in listed] == [("平板", 6)]


def test_labels_of_copies_and_formulas_come_back_to_their_rows(job):
    rows = [["评论", "label"], *([text, "旧"] for text in ["一般", "=太慢了", "一般", "一般"])]
    labels = [{"row": 1, "label": "negative"}, {"row": 2, "label": "neutral"}]
    request = job(gbk_csv(rows), analysis=AnalysisRequest(text=["评论"], labels=labels))
    steps.analyse(request)
    (request.folder / "labels.csv").rename(request.imported_file)
    assert steps.import_work(request).model_dump()["labels"] == labels


def test_a_sample_is_never_offered_to_train_on_for_being_labelled(job):
    def offered(**choices):
        result = steps.analyse(job(gbk_csv(ROWS), analysis=AnalysisRequest(**choices)))
        return result, {each.row for each in result.review}

    first, picked = offered()
    sample = [each.row for each in first.sample[:40]]
    labels = [{"row": row, "label": "negative"} for row in sample]
    assert offered(labels=labels, sample=sample)[1] == picked < offered(labels=labels)[1]


def test_a_neutral_label_is_taught_and_tested_as_no_complaint(job):
    def retrained(label):
        labels = {row: ["negative", label][row % 2] for row in range(24)}
        request = job(gbk_csv(ROWS[:40]), labels=labels, held_back=list(range(6)))
        result = steps.retrain(request)
        model = baobian.load(request.retrained_model)
        return result.trained_on, result.after, model.predict_proba([ROWS[8][3]]).tolist()

    assert retrained("neutral") == retrained("positive")


def test_an_analysis_that_fails_at_its_last_file_changes_none(job, tmp_path):
    steps.analyse(job(gbk_csv(ROWS[:20])))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    (tmp_path / "labels.csv").mkdir()
    asked = AnalysisRequest(labels=[{"row": 0, "label": "negative"}], topics="甲: 慢", lang="en")
    with pytest.raises(OutputError):
        steps.analyse(job(gbk_csv(ROWS[:20]), analysis=asked))
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == before


def test_retraining_keeps_a_class_that_nobody_labelled(job, tmp_path):
    frame = three_classes()
    baobian.CommentClassifier().fit(frame["text"], frame["label"]).save(tmp_path / "three")
    labels = dict.fromkeys(range(10), "好评")
    request = job(gbk_csv(ROWS[:20]), tmp_path / "three", labels=labels, held_back=[0])
    steps.retrain(request)
    assert baobian.load(request.retrained_model).predict(["烤鱼多少钱"]).tolist() == ["咨询"]
