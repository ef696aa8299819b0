import numpy as np
import pandas as pd
import pytest

import baobian
from baobian.errors import InputError
from baobian.report.analysis import write_analysis
from baobian.review.labels import draw_sample

TEXTS = ["很好吃，下次还点", "快递太慢了，差评", "今天星期三", "非常满意", "ꙮꙮ"]


def test_the_analysts_labels_overrule_the_model():
    labels = {0: "差评", 1: "positive", 2: "negative", 3: "中性", 4: "negative"}
    result = baobian.analyze(TEXTS, baobian.load(), labels=labels)
    given = ["negative", "positive", "negative", "neutral", "negative"]
    assert result.comments["label"].tolist() == given
    assert (result.comments["stance"] == "complaint").tolist() == [True, False, True, False, True]
    assert result.comments["stance"][3] == "neutral"
    assert (result.summary.analysed, result.summary.complaints) == (5, 3)


def test_the_analysts_labels_are_never_shown_as_the_models(tmp_path):
    plain, result = baobian.analyze(TEXTS), baobian.analyze(TEXTS, labels={0: "差评", 3: "差评"})
    models = ["predicted", "confidence"]
    assert result.comments[models].equals(plain.comments[models])
    assert (plain.summary.labelled, result.summary.labelled) == (0, 2)
    page, workbook, _ = write_analysis(result, tmp_path)
    assert "有 2 条以人工标注为准" in page.read_text("utf-8")
    rows = pd.read_excel(workbook, "全部评论", keep_default_na=False)[:2]
    assert rows[["人工标注", "模型判断"]].to_numpy().tolist() == [["差评", "好评"], ["", "差评"]]


@pytest.mark.parametrize(("labels", "code"), [({0: "退货"}, "no_label"), ({-1: "差评"}, "no_row")])
def test_a_label_that_fits_no_class_or_row_is_refused(labels, code):
    with pytest.raises(InputError) as caught:
        baobian.analyze(TEXTS, labels=labels)
    assert caught.value.code == code


def test_a_sample_keeps_its_order_when_other_rows_stop_counting():
    counted = np.ones(1000, bool)
    whole = draw_sample(counted)
    counted[::10] = False
    kept = [row for row in whole if row % 10]
    assert draw_sample(counted)[: len(kept)] == kept
    assert 400 < np.mean(whole) < 600
