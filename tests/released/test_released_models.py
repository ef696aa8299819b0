import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

import baobian
from baobian.persistence import FORMAT_VERSION
from tests.released.answers import answers_of, read
from tests.released.record import PROBES, answers, as_json, record

HERE = Path(__file__).parent
MODELS = sorted(HERE.rglob("*.baobian"))
SMALL_MODELS = [
    path.with_name(f"{name}.baobian")
    for path in HERE.glob("*/expected.json")
    for name in read(path)
]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_is_recorded(version):
    assert (HERE / f"format-{version}" / "fusion.baobian").is_file()


@pytest.mark.parametrize("path", SMALL_MODELS, ids=lambda path: path.stem)
def test_a_released_model_answers_as_it_did(path):
    expected = read(path.parent / "expected.json")[path.stem]
    model = baobian.load(path)
    found = answers(model)
    assert np.allclose(found.pop("probabilities"), expected.pop("probabilities"), atol=1e-5)
    assert found == expected
    assert model.explain(PROBES)[0].predicted == expected["predicted"][0]


@pytest.mark.parametrize("path", sorted(HERE.rglob("*.npz")), ids=lambda path: path.stem)
def test_a_released_model_answers_every_probe_as_it_did(path):
    found = answers_of(path.with_suffix(".baobian"))
    with np.load(path) as recorded:
        expected = dict(recorded)
    if "predicted" in expected:  # rounding decides a tie, and differs between processors
        second, best = np.sort(expected["probabilities"])[:, -2:].T
        found["predicted"] = np.where(
            best - second < 1e-6, expected["predicted"], found["predicted"]
        )
    for name, values in expected.items():
        if values.dtype.kind == "f":
            np.testing.assert_allclose(found[name], values, rtol=1e-5, atol=1e-5, err_msg=name)
        else:
            np.testing.assert_array_equal(found[name], values, err_msg=name)


@pytest.mark.parametrize("name", ["grammar", "grammar-adapted", "nb-words"])
def test_a_released_profile_still_tells_other_wording(name):
    model = baobian.load(HERE / "format-2" / f"{name}.baobian")
    assert baobian.drift(model, [f"鹧鸪{chr(0x9E00 + n)}鸬鹚" for n in range(100)]).drifted


def test_every_stored_model_has_answers():
    assert [path.name for path in MODELS if not path.with_suffix(".npz").is_file()] == []


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("*/tags.json")), ids=lambda path: path.parent.name
)
def test_every_released_class_is_in_a_stored_model(path):
    stored = set()
    for model in path.parent.rglob("*.baobian"):
        with zipfile.ZipFile(model) as archive:
            stored.update(re.findall(r'"class": "(.*?)"', archive.read("model.json").decode()))
    assert set(read(path)) <= stored


def test_a_recorded_file_is_never_overwritten(tmp_path):
    record(tmp_path / "answers.json", as_json(["first"]))
    record(tmp_path / "answers.json", as_json(["second"]))
    assert read(tmp_path / "answers.json") == ["first"]
