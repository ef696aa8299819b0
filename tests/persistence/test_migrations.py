"""tests/released checks what old files predict. These check the form that they are brought to."""

import json
import zipfile

import numpy as np
import pytest

import baobian
from baobian.base.decision import OperatingPoint
from baobian.persistence.classes import MODULES
from baobian.persistence.migrations import migrate
from tests.released.record import HERE, PROBES
from tests.samples import reviews

OLD_NAMES = {"inheritance", "leaves_", "readers_", "target", "translation"}


def objects_in(path):
    """Return each stored class with the names of its attributes."""
    found = {}

    def note(value):
        if "class" in value:
            found[value["class"]] = set(value["state"])
        return value

    with zipfile.ZipFile(path) as archive:
        json.loads(archive.read("model.json"), object_hook=note)
    return found


@pytest.fixture(scope="module")
def todays(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "new.baobian"
    baobian.CommentClassifier().fit(reviews().text, reviews().label).save(path)
    return objects_in(path)


@pytest.mark.parametrize(
    "name",
    [
        *("format-1/fusion", "format-1/grammar-adapted"),
        *("format-2/stacked", "format-2/several-thresholds", "format-2/tagger", "format-2/encoder"),
    ],
)
def test_an_old_model_is_saved_again_in_todays_form(name, todays, tmp_path):
    old = baobian.load(HERE / f"{name}.baobian")
    old.save(again := tmp_path / "again.baobian")
    stored = objects_in(again)
    assert stored.keys() <= MODULES.keys()
    assert not OLD_NAMES & set().union(*stored.values())
    assert [name for name in stored.keys() & todays if stored[name] != todays[name]] == []
    rows = PROBES.assign(日期="2025-03-01")
    assert np.array_equal(baobian.load(again).predict_proba(rows), old.predict_proba(rows))


def test_format_1_gains_the_tuning_figures_of_its_focus_class():
    model = baobian.load(HERE / "format-1/grammar-adapted.baobian")
    assert (model.encoder, model.profile_, model.summary_) == (None, None, None)
    assert model.card_["tuning"]["thresholds"] == {}
    own = model.card_["tuning"]["expected"]["per_class"]["差评"]
    assert own["recall"] == 0.91
    assert own["intervals"]["recall"] == pytest.approx([0.872, 0.937], abs=1e-3)


def test_format_2_has_its_thresholds_joined():
    point = baobian.load(HERE / "format-2/several-thresholds.baobian").operating_point_
    assert list(point.thresholds.values()) == pytest.approx([0.3792, 0.0538], abs=1e-4)


def test_format_2_may_hold_an_object_as_format_1_left_it():
    old = {"target": 1, "threshold": 0.1}
    assert migrate("baobian.decision:OperatingPoint", old, 2) == (
        "OperatingPoint",
        {"thresholds": {1: 0.1}, "sure_from": {}},
    )


@pytest.mark.parametrize(
    ("others", "thresholds"),
    [({}, {}), ({"min_recall": {"b": 0.5}}, {1: 0.9}), ({"f_beta": 1}, {1: 0.9})],
)
def test_a_stored_precision_goal_marks_rows_unsure_and_keeps_their_label(others, thresholds):
    goal = {"min_precision": {"b": 0.99}} | others
    tuning = {"goal": goal, "focus": "b", "threshold": 0.9, "untuned": None, "expected": None}
    old = {
        "classes_": np.array(list("abc")),
        "card_": {"tuning": tuning},
        "operating_point_": OperatingPoint(thresholds={1: 0.9}),
    }
    point = migrate("baobian:CommentClassifier", old, 2)[1]["operating_point_"]
    best, _, unsure = point.decide(np.array([[0.15, 0.8, 0.05], [0.04, 0.95, 0.01]]))
    assert (best.tolist(), unsure.tolist()) == ([1, 1], [True, False])
    assert point.thresholds == thresholds


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_tuning_has_each_figure_once(version):
    tuning = baobian.load(HERE / f"format-{version}/grammar-adapted.baobian").card_["tuning"]
    assert not {"threshold", "recall"} & {*tuning, *tuning["expected"], *tuning["untuned"]}
