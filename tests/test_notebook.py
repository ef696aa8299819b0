"""What results look like at a prompt and in Jupyter."""

import copy
import pickle
from dataclasses import replace
from html.parser import HTMLParser

import pytest

import baobian
from baobian.evaluation import evaluate_predictions
from baobian.explanation import Explanation, Explanations, Phrase, Rule

MARKUP = "<img src=x>&amp;"
COMMENTS = [f"{dish}{word}" for dish in "饭菜汤面粥饼鱼虾肉蛋茶奶" for word in ("很好吃", "太难吃")]
LABELS = ["好评", MARKUP] * 12
EXPLANATION = Explanation(
    text=f"太慢{MARKUP}了\ud83d",
    phrases=(Phrase(MARKUP, 2, 2 + len(MARKUP), -1.0), Phrase("太慢", 0, 2, 0.5)),
    predicted=MARKUP,
    confidence=0.9,
    status="ok",
    probabilities={},
    filled={MARKUP: MARKUP},
    side_weights={MARKUP: 1.0},
    rule=Rule((MARKUP,), MARKUP, 1, 1),
)


class Shown(HTMLParser):
    def __init__(self, result):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(result._repr_html_().encode().decode())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def analysis(lang="zh"):
    found = baobian.analyze([f"第{n}次了，快递太慢了" for n in range(12)] + COMMENTS, lang=lang)
    issue = replace(found.summary.issues[0], name=MARKUP, quotes=[MARKUP])
    return replace(found, summary=replace(found.summary, issues=[issue], warnings=[MARKUP]))


def comparison():
    return baobian.compare({MARKUP: "nb", "other": "logistic"}, COMMENTS, LABELS, cv=2)


def many_classes():
    labels = [f"{MARKUP}{n}" for n in range(300)]
    return evaluate_predictions(labels[1:] + labels[:1], labels)


RESULTS = {
    "evaluation": (lambda: evaluate_predictions([*LABELS[:18], *["好评"] * 6], LABELS), "87.5%"),
    "many classes": (many_classes, "weakest of 300"),
    "comparison": (comparison, "2-fold"),
    "compared model": (lambda: comparison().evaluations["other"], "24 rows"),
    "explanation": (lambda: EXPLANATION, f"太慢{MARKUP}了"),
    "explanations": (lambda: Explanations([EXPLANATION] * 5000)[1:], "4,999 explanations"),
    "analysis": (analysis, "差评率"),
    "summary": (lambda: analysis("en").summary, "Complaint rate"),
}


@pytest.mark.parametrize(("make", "said"), RESULTS.values(), ids=RESULTS)
def test_a_result_is_short_and_users_text_stays_text(make, said):
    result = make()
    shown = Shown(result)
    assert shown.tags <= {"div", "span", "table", "thead", "tbody", "tr", "th", "td"}
    assert said in shown.text and MARKUP in shown.text
    assert len(repr(result)) < 1000 and len(result._repr_html_()) < 50_000


def test_explanations_are_still_a_list():
    found = baobian.load().explain(["送得太慢了", "", "很好吃" * 1000])
    assert isinstance(found, list) and found == list(found) == copy.deepcopy(found)
    assert pickle.loads(pickle.dumps(found)) == found
    assert "negative" in repr(found[0]) and len(repr(found)) < 1000
    assert "empty" in Shown(found).text and len(Shown(found).text) < 1000


def test_drift_is_short():
    model = baobian.CommentClassifier("nb").fit(COMMENTS, LABELS)
    result = baobian.drift(model, [a + b for a in COMMENTS for b in COMMENTS[:4]])
    assert repr(result).startswith("Drift(rows=96, drifted=") and len(repr(result)) < 100
