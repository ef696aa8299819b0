"""What the workers do, run in this process."""

import json

import pandas as pd
import pytest

import baobian
from baobian.base.algorithm import JoinedComments
from baobian.classifier.model import BUILTIN
from baobian.server import steps
from baobian.server.jobs import Order
from baobian.server.retraining import adapt, before_and_after, rows_to_review
from baobian.server.upload_schemas import AnalysisRequest
from tests.samples import three_classes
from tests.server.running import ROWS, gbk_csv, xlsx
from tests.shared import corpus


@pytest.fixture
def order(tmp_path):
    def of(content, model=BUILTIN, **choices):
        order = Order(folder=tmp_path, name="export", model=model, **choices)
        order.file.write_bytes(content)
        return order

    return of


def test_a_preview_leaves_an_unclear_comment_column_to_the_user(order):
    rows = [[ROWS[at][3], ROWS[at + 10][3]] for at in range(1, 9)]  # and no header
    preview = steps.preview(order(xlsx(意见=rows)))
    assert (preview.rows, preview.text, preview.sheets) == (8, [], ["意见"])
    assert preview.columns[1].cells[0] == ROWS[11][3]


def test_a_preview_reads_the_sheet_that_is_asked_for(order):
    preview = steps.preview(order(xlsx(十月=ROWS[:9], 十一月=ROWS[:5]), sheet="十一月"))
    assert (preview.rows, preview.sheets) == (4, ["十月", "十一月"])


def test_a_null_column_is_not_used_and_an_omitted_one_is_recognised(order, tmp_path):
    steps.analyse(order(gbk_csv(ROWS[:80]), analysis=AnalysisRequest(date=None)))
    summary = json.loads((tmp_path / "summary.json").read_text("utf-8"))
    assert summary["dates"] is None
    assert len(summary["breakdowns"]) == 1


@pytest.mark.parametrize("texts", [["很好"], ["很好"] * 9, ["很好", "", "太差", "系统默认好评"]])
def test_a_tiny_file_still_has_rows_to_review(model, texts):
    review = rows_to_review(model, JoinedComments(texts))
    assert {row.text for row in review} == {"很好", "太差"} & set(texts)


def test_no_held_back_comment_or_copy_of_one_is_trained_on():
    frame = three_classes().assign(店铺=["甲", "乙", None] * 30)
    old = baobian.CommentClassifier(text="text", side_columns=["店铺"]).fit(frame, frame["label"])
    export = pd.concat([frame.assign(text="这家的" + frame["text"] + end) for end in ("", "！")])
    review = rows_to_review(old, export)
    assert [row.held_back for row in review[:6]] == [False, False, True] * 2
    held_back = [row.row for row in review if row.held_back]
    labels = {row.row: export["label"].iloc[row.row] for row in review}
    new = adapt(old, export, labels, held_back)
    assert not new.has_seen(export.iloc[held_back]).any()
    assert new.has_seen(export.iloc[[row.row for row in review if not row.held_back]]).all()
    assert not old.has_seen(export).any()


def test_a_few_doubtful_labels_do_not_undo_what_the_model_knew():
    source, target = (
        corpus(name).sample(2000, random_state=0) for name in ("shopping", "takeaway")
    )
    old = baobian.CommentClassifier().fit(source["text"], source["label"])
    texts, unseen = JoinedComments(target["text"][:1000].tolist()), target[1000:]
    labels = {
        row.row: target["label"].iloc[row.row]
        for row in rows_to_review(old, texts)[:15]
        if not row.held_back
    }
    new = adapt(old, texts, labels, [])
    assert (
        new.score(unseen["text"], unseen["label"])
        > old.score(unseen["text"], unseen["label"]) - 0.02
    )


@pytest.mark.parametrize(
    ("count", "label", "verdict"),
    [(5, "差评", "unclear"), (6, "差评", "better"), (6, "好评", "worse")],
)
def test_a_verdict_needs_more_than_chance(count, label, verdict):
    frame = three_classes()[:60]
    old, new = (
        baobian.CommentClassifier().fit(frame["text"], y)
        for y in (frame["label"][::-1], frame["label"])
    )
    labels = dict.fromkeys(range(count), label)
    result = before_and_after(
        old, new, JoinedComments(["米饭太难吃"] * count), labels, list(labels)
    )
    assert (result.verdict, result.held_back, len(result.changed)) == (verdict, count, count)
    assert result.before.right + result.after.right == count
