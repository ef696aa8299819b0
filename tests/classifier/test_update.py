import logging

import numpy as np
import pytest

import baobian
from baobian import CommentClassifier, InputError
from baobian.base.algorithm import CommentBatch
from baobian.base.decision import OperatingPoint
from baobian.classifier.update.corrected import Corrected
from baobian.classifier.update.frequencies import document_frequencies
from baobian.classifier.update.hashing import HashedWeights, buckets_of, design
from baobian.classifier.update.learning import NewRows, learn
from baobian.classifier.update.sample_bias import Sampling, sampling_of
from baobian.review import suspect_labels
from baobian.text.normalising import Normaliser
from tests.evaluation.made_up import echo_model, spelled
from tests.samples import COMPLAINTS, PRAISE, reviews, three_classes
from tests.shared import ROOT, corpus

STORED = sorted((ROOT / "tests/released/format-1").glob("*.baobian"))
INVOICES = [
    "发票怎么开",
    "能开发票吗",
    "麻烦补一张发票",
    "发票抬头写错了",
    "电子发票在哪里",
    "要开发票",
]
SLANG = "这家店真的很顶"


@pytest.fixture(scope="module")
def model():
    rows = reviews()
    return CommentClassifier().fit(rows.text, rows.label)


@pytest.fixture(scope="module")
def emotions():
    """A model of six classes, rows to update it with, and rows to test on."""
    rows = corpus("emotion").sample(6000, random_state=0)
    return (
        CommentClassifier().fit(rows.text[:2000], rows.label[:2000]),
        rows[2000:3000],
        rows[3000:],
    )


@pytest.fixture(params=["update", "start_from"])
def teach(request):
    if request.param == "update":
        return CommentClassifier.update
    return lambda model, X, y: CommentClassifier(start_from=model).fit(X, y)


def test_corrections_are_learned_and_cost_little_elsewhere(emotions, teach, caplog):
    old, pool, test = emotions
    wrong = pool[old.predict(pool.text) != pool.label][:150]
    new = teach(old, wrong.text, wrong.label)
    assert new.score(wrong.text, wrong.label) > 0.9
    assert new.score(test.text, test.label) > old.score(test.text, test.label) - 0.005
    assert "not a fair sample" in caplog.text


def test_rows_of_two_classes_keep_the_other_four(emotions, teach):
    old, pool, test = emotions
    two = pool[pool.label.isin(["happy", "sad"])][:200]
    new = teach(old, two.text, two.label)
    assert new.classes_.tolist() == old.classes_.tolist()
    assert new.score(test.text, test.label) > old.score(test.text, test.label) - 0.01


def test_fair_rounds_gain_and_never_nest(emotions):
    old, pool, test = emotions
    new = old
    for start in range(0, 1000, 200):
        new = new.update(pool.text[start : start + 200], pool.label[start : start + 200])
    assert new.model_.base is old.model_
    assert (new.card_["updates"], new.card_["started_from"]) == (5, old.card_)
    assert new.score(test.text, test.label) > old.score(test.text, test.label)


@pytest.mark.parametrize(("complaints", "moves"), [(28, False), (40, True)])
def test_a_mix_of_classes_moves_the_intercepts_only_beyond_chance(complaints, moves):
    texts = spelled([[0.5 + row / 1e4, 0.5 - row / 1e4] for row in range(50)])
    model = echo_model(["negative", "positive"])
    algorithm = Corrected.of(model.model_, model.seen_.normaliser, np.zeros(2))
    classes = (np.arange(50) >= complaints).astype(int)
    rows = NewRows(CommentBatch(texts), classes, np.ones(50), np.ones(50, bool))
    new, sampling = learn(
        algorithm, rows, np.zeros(2, bool), OperatingPoint(), lambda: baobian.load().model_, 0
    )
    assert (sampling, new.intercepts.any()) == (Sampling.FAIR, moves)


def test_corrections_one_by_one_or_given_again_do_not_recalibrate(emotions):
    new, pool, _ = emotions
    wrong = pool[new.predict(pool.text) != pool.label][:60]
    for rows in (wrong[:1], wrong[1:2], wrong, wrong):
        new = new.update(rows.text, rows.label)
    assert new.model_.scale == 1 and not new.model_.intercepts.any()


def test_the_old_model_is_untouched_and_the_same_rows_give_the_same_bytes(model, tmp_path):
    first = model.update([SLANG], ["差评"])
    first.save(tmp_path / "before")
    for name in "ab":
        first.update(INVOICES, ["发票"] * 6).save(tmp_path / name)
    first.save(tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_shared_phrase_is_learned_and_explained():
    texts = [f"{text}，菠萝格" for text in PRAISE]
    old = baobian.load()
    new, fresh = old.update(texts, ["差评"] * 5), ["包装很好，菠萝格"]
    assert (old.predict(fresh)[0], new.predict(fresh)[0]) == ("positive", "negative")
    strongest = new.explain(fresh)[0].phrases[0]
    assert set("菠萝格") & set(strongest.text) and strongest.weight > 0
    assert new.predict(PRAISE).tolist() == ["positive"] * 5
    assert "name" not in new.card_  # what was measured of the built-in model no longer holds


def test_a_comment_that_was_unknown_gets_its_label(model):
    assert model.classify(["qwzx"]).status[0] == "unknown"
    result = model.update(["qwzx"], ["好评"]).classify(["qwzx", "龘靐！"])
    assert result.predicted.tolist() == ["好评", None]


def test_among_copies_the_commonest_label_wins_and_then_the_last(model):
    assert model.update([SLANG] * 3, ["差评", "差评", "好评"]).predict([SLANG])[0] == "差评"
    for labels in (["差评", "好评"], ["好评", "差评"]):
        assert model.update([SLANG] * 2, labels).predict([SLANG])[0] == labels[-1]


def test_a_new_class_gets_its_rows_phrases_and_rules(model):
    new = model.update(INVOICES, ["发票"] * 6)
    assert new.classes_.tolist() == ["发票", "好评", "差评"]
    assert new.predict(["请问发票什么时候开"])[0] == "发票"
    assert (new.predict(PRAISE + COMPLAINTS) == model.predict(PRAISE + COMPLAINTS)).all()
    assert new.strongest_phrases() == model.strongest_phrases() | {
        "发票": new.strongest_phrases()["发票"]
    }
    assert "发票" in new.strongest_phrases()["发票"][0]
    kept = [(rule.conditions, rule.label) for rule in model.rules()]
    assert [(rule.conditions, rule.label) for rule in new.rules()][-len(kept) :] == kept
    assert {(rule.support, rule.accuracy, rule.agreement) for rule in new.rules()} == {(None,) * 3}
    assert str(new.rules()[-1]) == f"IF no other rule fits THEN {kept[-1][1]}"
    assert new.explain(["发票怎么开"])[0].rule.label == "发票"
    assert "classes" not in baobian.drift(new, reviews().text).reasons


def test_the_goal_follows_its_class(model):
    rows = reviews()
    tuned = baobian.tune(model, rows.text, rows.label, costs={"差评": 5})
    new = tuned.update(INVOICES, ["发票"] * 6)
    assert new.operating_point_.costs[2][1] == new.card_["tuning"]["goal"]["costs"][2][1] == 5
    assert new.card_["tuning"]["warnings"][-1]["code"] == "updated"

    tuned = baobian.tune(model, rows.text, rows.label, min_recall={"差评": 0.99})
    new = CommentClassifier(start_from=tuned).fit([SLANG, "太差了"], ["positive", "negative"])
    assert list(new.operating_point_.thresholds) == [0] and new.classes_[0] == "negative"
    assert new.card_["tuning"]["goal"]["min_recall"] == {"negative": 0.99}
    assert new.card_["tuning"]["focus"] == "negative"
    assert new.profile_.mix["negative"] == model.profile_.mix["差评"]


def test_a_correction_crosses_a_tuned_threshold(model):
    wary = model.update([SLANG], ["好评"])
    wary.operating_point_ = OperatingPoint(thresholds={1: 0.001})
    assert wary.predict([SLANG])[0] == "差评"
    assert wary.update([SLANG], ["好评"]).predict([SLANG])[0] == "好评"


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_every_model_of_format_1_can_be_updated(path, tmp_path):
    old = baobian.load(path)
    texts = [SLANG, *INVOICES]
    other = next(label for label in old.classes_.tolist() if label != old.predict(texts)[0])
    labels = [other, *["发票" if isinstance(other, str) else 99] * 6]
    old.update(texts, labels).save(tmp_path / "new")
    new = baobian.load(tmp_path / "new")
    assert [each.predicted for each in new.explain(texts)] == labels
    assert new.side_names == old.side_names and new.card_["algorithm"] == old.card_["algorithm"]
    assert [str(rule) for rule in new.rules()] == [str(rule) for rule in old.rules()]


def test_labels_that_cannot_join_the_classes_are_refused(model):
    with pytest.raises(InputError, match="None of the labels"):
        model.update(["很好", "太差"], ["甲", "乙"])
    with pytest.raises(InputError, match="No row has a comment"):
        model.update([" "], ["好评"])
    numbered = CommentClassifier().fit(PRAISE + COMPLAINTS, [1] * 5 + [0] * 5)
    assert numbered.update(INVOICES, ["2"] * 6).classes_.tolist() == [0, 1, 2]
    with pytest.raises(InputError, match="are numbers"):
        numbered.update(INVOICES, ["发票"] * 6)


def test_starting_with_other_labels_says_which_classes_go(caplog):
    rows = three_classes()
    old = CommentClassifier().fit(rows.text, rows.label)
    with caplog.at_level(logging.WARNING):
        new = CommentClassifier(start_from=old).fit(
            rows.text, rows.label.where(rows.label == "咨询", "评价")
        )
    assert new.classes_.tolist() == ["咨询", "评价"] and "drops the classes" in caplog.text


@pytest.mark.parametrize("seed", range(5))
def test_each_way_of_picking_rows_is_told_from_the_others(seed):
    random = np.random.default_rng(seed)
    probabilities = random.dirichlet([0.2] * 4, 5000)
    classes = random.multinomial(1, probabilities).argmax(axis=1)
    right = probabilities.argmax(axis=1) == classes
    picks = {
        Sampling.FAIR: classes >= 0,
        Sampling.MISTAKES: ~right,
        Sampling.CONFIRMATIONS: right,
        Sampling.CLASS_MIX: classes < 2,
    }
    for expected, picked in picks.items():
        rows = probabilities[picked][:200], classes[picked][:200]
        assert sampling_of(*rows, np.bincount(classes)) == expected


@pytest.mark.parametrize("seed", range(3))
def test_the_kernel_the_matrix_and_the_attributions_agree(seed):
    random, normaliser = np.random.default_rng(seed), Normaliser()
    texts = [
        "".join(random.choice(list("好差不a，😀"), size)) for size in random.integers(0, 30, 20)
    ]
    buckets, matrix = design(normaliser.encode(texts))
    weights = HashedWeights(buckets, random.normal(size=(len(buckets), 3)))
    scores = weights.score(normaliser.encode(texts))
    assert scores == pytest.approx(matrix @ weights.values.astype(float), abs=1e-4)
    shares = weights.attributions(normaliser.encode(texts[:1]), np.array([0, 1, 0]))
    assert shares.sum() == pytest.approx(scores[0, 1], abs=1e-4)


def test_how_common_a_character_was_is_read_back_from_the_weights(emotions):
    texts = corpus("emotion").sample(6000, random_state=0).text[:2000]
    model = emotions[0].update(["嗯"], ["happy"]).model_
    shares = document_frequencies(model, ["的我天"], stand_in=None)
    found = shares[buckets_of(model.normaliser.encode(["的我天"]))[1:4, 0]]
    assert found == pytest.approx([texts.str.contains(each).mean() for each in "的我天"], rel=0.1)


def test_folds_may_start_from_a_model_with_more_classes_than_their_rows():
    rows = three_classes()
    old, two = CommentClassifier().fit(rows.text, rows.label), rows[rows.label != "咨询"]
    result = baobian.evaluate(CommentClassifier(start_from=old), two.text, two.label, cv=2)
    assert (result.labels, result.accuracy) == (["好评", "差评"], 1)
    labels = ["差评", *two.label[1:]]
    assert suspect_labels(two.text, labels, start_from=old).rows.tolist() == [0]
