import pytest

import baobian
from baobian.base.algorithm import JoinedComments
from baobian.review.retraining import adapt, before_and_after, rows_to_review
from tests.samples import three_classes
from tests.shared import corpus


@pytest.mark.parametrize("texts", [["很好"], ["很好"] * 9, ["很好", "", "太差", "系统默认好评"]])
def test_a_tiny_file_still_has_rows_to_review(texts):
    rows = rows_to_review(baobian.load(), JoinedComments(texts))
    assert {texts[row] for row in rows} == {"很好", "太差"} & set(texts)


def test_no_held_back_comment_or_copy_of_one_is_trained_on():
    frame = three_classes().assign(店铺=["甲", "乙", None] * 30)
    old = baobian.CommentClassifier(text="text", side_columns=["店铺"]).fit(frame, frame["label"])
    texts = [f"这家的{text}{end}" for end in ("", "！") for text in frame["text"]]
    export, truth = JoinedComments(texts, {"店铺": [*frame["店铺"]] * 2}), [*frame["label"]] * 2
    review = rows_to_review(old, export)
    assert list(review.values())[:6] == [False, False, True] * 2
    new = adapt(old, export, {row: truth[row] for row, held in review.items() if not held})
    assert new.has_seen(export.take(list(review))).tolist() == [
        not held for held in review.values()
    ]
    assert not old.has_seen(export).any()


def test_a_few_uncertain_labels_do_not_undo_what_the_model_knew():
    source, target = (
        corpus(name).sample(2000, random_state=0) for name in ("shopping", "takeaway")
    )
    old = baobian.CommentClassifier().fit(source["text"], source["label"])
    export, unseen = JoinedComments(target["text"][:1000].tolist()), target[1000:]
    rows = [row for row, held in rows_to_review(old, export).items() if not held][:10]
    new = adapt(old, export, {row: target["label"].iloc[row] for row in rows})
    before, after = (model.score(unseen["text"], unseen["label"]) for model in (old, new))
    assert after > before - 0.02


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
    result = before_and_after(old, new, JoinedComments(["米饭太难吃"] * count), labels)
    assert result.verdict == verdict
    assert (result.before != result.after).sum() == count
