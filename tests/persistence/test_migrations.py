"""tests/released checks what old files predict. These check the form that they are brought to."""

import json
import zipfile

import numpy as np
import pytest

import baobian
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
        {"thresholds": {1: 0.1}},
    )
