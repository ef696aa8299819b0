import numpy as np
import pytest

import baobian
from baobian.errors import InputError
from baobian.review.labels import draw_sample

TEXTS = ["很好吃，下次还点", "快递太慢了，差评", "今天星期三", "非常满意", "ꙮꙮ"]


def test_the_analysts_labels_overrule_the_model():
    labels = {0: "差评", 1: "positive", 2: "negative", 3: "中性", 4: "negative"}
    result = baobian.analyze(TEXTS, baobian.load(), labels=labels)
    predicted = ["negative", "positive", "negative", "neutral", "negative"]
    assert result.comments["predicted"].tolist() == predicted
    assert (result.comments["stance"] == "complaint").tolist() == [True, False, True, False, True]
    assert result.comments["stance"][3] == "neutral"
    assert (result.summary.analysed, result.summary.complaints) == (5, 3)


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
