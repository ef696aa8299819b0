import copy
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import baobian
from baobian.base.decision import OperatingPoint
from baobian.classifier.drift.profile import Bigrams, TrainingProfile
from baobian.classifier.sampling import EvenSample
from baobian.text.normalising import Normaliser
from tests.samples import COMPLAINTS, PRAISE, THINGS
from tests.shared import corpus

WORDS = [chr(0x4E00 + 2 * at) + chr(0x4E01 + 2 * at) for at in range(300)]


def comments(count, seed, praise=0.5):
    """Reviews that differ in some meaningless words, of which a few are common."""
    random = np.random.default_rng(seed)
    good = random.random(count) < praise
    noise = random.zipf(1.2, (count, 4)) % len(WORDS)
    texts = [
        random.choice(THINGS)
        + random.choice(PRAISE if is_good else COMPLAINTS)
        + "".join(f"，{WORDS[at]}" for at in words)
        for is_good, words in zip(good, noise, strict=True)
    ]
    return texts, np.where(good, "好评", "差评")


def with_coupons(count, share, seed=1):
    texts = comments(count, seed)[0]
    return [("优惠券，" if row < share * count else "") + text for row, text in enumerate(texts)]


@pytest.fixture(scope="module")
def model():
    return baobian.CommentClassifier().fit(*comments(1500, 0))


@pytest.fixture
def files(run, model):
    model.save("m.baobian")
    for name, share in {"usual.csv": 0, "new.csv": 0.3}.items():
        pd.DataFrame({"text": with_coupons(400, share)}).to_csv(name, index=False)


def test_new_comments_from_the_same_source_look_as_expected(model):
    results = [baobian.drift(model, comments(400, seed)[0]) for seed in range(1, 11)]
    assert not any(result.drifted for result in results)
    assert np.mean([each.checks["wording"].found for each in results]) == pytest.approx(
        0.2, abs=0.04
    )


def test_expectations_are_held_out():
    texts, labels = comments(600, 0)[0], np.random.default_rng(0).integers(2, size=600)
    assert baobian.CommentClassifier().fit(texts, labels).profile_.confidence < 0.6
    strangers = [WORDS[at] + WORDS[at + 1] for at in range(0, 300, 2)]
    profile = TrainingProfile(strangers, np.arange(2))
    bigrams = Bigrams.of(["完全陌生"], profile.normaliser)
    unseen = profile.surprisal(bigrams, profile.counts_of(bigrams.codes))[0]
    assert profile.usual_surprisal == pytest.approx(unseen, abs=1e-4)


@pytest.mark.parametrize("algorithm", ["fusion", "nb", "c45"])
def test_a_new_phrase_is_named_whole_with_examples(algorithm):
    model = baobian.CommentClassifier(algorithm).fit(*comments(500, 0))
    result = baobian.drift(model, with_coupons(400, 0.25))
    assert "phrases" in result.reasons
    assert ("confidence" in result.checks) == (algorithm == "fusion")
    (new,) = result.new_phrases
    assert (new.phrase, new.share) == ("优惠券", pytest.approx(0.25, abs=0.02))
    assert new.examples and all("优惠券" in example for example in new.examples)


def test_other_comments_are_unfamiliar_and_doubtful(model):
    texts = [f"酒店的房间{word}" for word in WORDS]
    assert {"wording", "confidence"} <= set(baobian.drift(model, texts).reasons)


def test_another_mix_of_classes_is_drift_but_a_tuned_threshold_is_not(model):
    assert "classes" in baobian.drift(model, comments(400, 1, praise=0.15)[0]).reasons
    tuned = copy.copy(model)
    tuned.operating_point_ = OperatingPoint(class_weights=(1e6, 1.0))
    assert not baobian.drift(tuned, comments(400, 1)[0]).drifted


def test_a_trifle_in_a_large_file_is_no_drift(model):
    assert not baobian.drift(model, with_coupons(8000, 0.02)).drifted
    assert not baobian.drift(model, comments(8000, 1, praise=0.55)[0]).drifted


@pytest.mark.parametrize("texts", [[], ["很好吃"] * 500, ["", "系统默认好评", *WORDS[:49]]])
def test_too_few_different_comments_are_refused(model, texts):
    with pytest.raises(baobian.InputError, match="too small"):
        baobian.drift(model, texts)


def test_an_extended_profile_knows_the_new_wording_and_still_the_old(model):
    newer = copy.copy(model)
    names = {label: label for label in model.classes_}
    newer.profile_ = model.profile_.extended(with_coupons(100, 1, seed=2), names)
    assert not baobian.drift(newer, with_coupons(400, 0.25)).drifted
    assert not baobian.drift(newer, with_coupons(400, 0)).drifted
    assert baobian.drift(model, with_coupons(400, 0.25)).drifted


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.text("好吃慢a，", max_size=9), max_size=9))
def test_bigrams_are_counted_once_a_comment(texts):
    normaliser = Normaliser()
    held = [
        {text[at : at + 2] for at in range(len(text) - 1) if "," not in text[at : at + 2]}
        for text in normaliser.normalise(texts)
    ]
    bigrams = Bigrams.of(texts, normaliser)
    assert len(bigrams.codes) == len(set().union(*held))
    assert bigrams.per_row(np.ones(len(bigrams.codes))).tolist() == list(map(len, held))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 40)))
def test_a_streams_sample_does_not_depend_on_its_batches(sizes):
    stream, whole, parts = list(range(sum(sizes))), EvenSample(8), EvenSample(8)
    whole.add(stream)
    for batch in np.split(stream, np.cumsum(sizes, dtype=int)):
        parts.add(batch.tolist())
    assert parts.texts == whole.texts
    assert min(len(stream), 4) <= len(parts.texts) <= 8


def test_the_command_fails_on_drift_only_when_asked(run, files):
    assert run("drift usual.csv -m m.baobian --fail").out.startswith("No drift")
    assert "优惠券" in run("drift new.csv -m m.baobian").out
    result = json.loads(run("drift new.csv -m m.baobian --fail --json", code=3).out)
    assert result["drifted"] and result["new_phrases"][0]["phrase"] == "优惠券"


def test_classify_warns_of_an_unlike_file(run, files):
    assert "unlike" in run("classify new.csv -m m.baobian").err
    assert "Warning" not in run("classify usual.csv -m m.baobian").err


def test_a_model_without_a_profile_says_so_and_still_classifies(run, files, model):
    older = copy.copy(model)
    older.profile_ = None  # as a file of format 1 opens
    older.save("old.baobian")
    assert "no profile" in run("drift new.csv -m old.baobian", code=2).err
    assert "Warning" not in run("classify new.csv -m old.baobian").err
    assert run("card -m old.baobian").out.split()[-3:] == ["Drift", "profile", "no"]


@pytest.mark.parametrize(
    ("name", "drifted"), [("takeaway", False), ("hotel", False), ("tickets", True)]
)
def test_the_built_in_model_finds_no_drift_in_its_own_domains(name, drifted):
    assert baobian.drift(baobian.load(), corpus(name, "test").text).drifted == drifted


def test_an_updated_built_in_model_is_still_a_blend_of_domains():
    texts = corpus("games").sample(400, random_state=0).text
    found = baobian.drift(baobian.load().update(["这个价格真是绝了"], ["差评"]), texts)
    assert not found.drifted and "phrases" not in found.checks and not found.classes


def test_classify_says_when_it_is_a_new_phrase_that_has_drifted(run):
    rows = corpus("takeaway").sample(1300, random_state=0)
    baobian.CommentClassifier().fit(rows.text[:1000], rows.label[:1000]).save("m")
    week = [text + "，盲盒" * (row % 8 == 0) for row, text in enumerate(rows.text[1000:])]
    pd.DataFrame({"text": week}).to_csv("week.csv", index=False)
    assert "hold a phrase that was rare" in run("classify week.csv -m m").err
