import json
import pickle
import subprocess
import sys
import zipfile
from contextlib import suppress

import numpy as np
import pytest

import baobian
from baobian import CommentClassifier, persistence
from baobian.errors import ModelFileError, OutputError
from baobian.persistence import classes
from baobian.text.trie import Trie
from tests.samples import PRAISE, reviews


def train(**arguments):
    return CommentClassifier(**arguments).fit(reviews().text, reviews().label)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "店铺.baobian"
    train().save(path)
    return path


def rewritten(saved, target, change):
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return target


def with_manifest(saved, target, **changes):
    def change(name, content):
        return json.dumps(json.loads(content) | changes) if name == "model.json" else content

    return rewritten(saved, target, change)


def test_a_new_process_predicts_the_same_without_heavy_imports(saved):
    script = (
        f"import baobian, json, sys; p = baobian.load(sys.argv[1]).predict_proba({PRAISE!a}); "
        "print(json.dumps([p.tolist(), [m for m in ('sklearn', 'pandas') if m in sys.modules]]))"
    )
    printed = subprocess.run([sys.executable, "-c", script, saved], capture_output=True, check=True)
    assert json.loads(printed.stdout) == [train().predict_proba(PRAISE).tolist(), []]


def test_the_same_seed_gives_the_same_bytes(saved, tmp_path):
    for seed in (0, 1):
        train(random_state=seed).save(tmp_path / "again")
        assert ((tmp_path / "again").read_bytes() == saved.read_bytes()) == (seed == 0)


def test_an_adapted_model_needs_no_other_file_and_names_no_folder(saved, tmp_path):
    start = tmp_path / "start.baobian"
    start.write_bytes(saved.read_bytes())
    model = train(start_from=start)
    model.save(tmp_path / "adapted")
    start.unlink()
    loaded = baobian.load(tmp_path / "adapted")
    assert np.array_equal(loaded.predict_proba(PRAISE), model.predict_proba(PRAISE))
    assert loaded.start_from == "start.baobian"


@pytest.mark.parametrize("content", [b"", b"label,text\n", pickle.dumps(print), None])
def test_a_foreign_or_truncated_file_is_named(saved, tmp_path, content):
    path = tmp_path / "odd.baobian"
    path.write_bytes(saved.read_bytes()[:-500] if content is None else content)
    with pytest.raises(ModelFileError, match=r"odd\.baobian is not a baobian model"):
        baobian.load(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ModelFileError, match="no model file"):
        baobian.load(tmp_path / "nothing")


def test_a_newer_format_asks_for_an_upgrade(saved, tmp_path):
    newer = with_manifest(saved, tmp_path / "newer", version=persistence.FORMAT_VERSION + 1)
    with pytest.raises(ModelFileError, match="Upgrade baobian"):
        baobian.load(newer)


@pytest.mark.parametrize("name", ["subprocess:Popen", "baobian.errors:InputError", "this:s"])
def test_only_storable_classes_are_built(saved, tmp_path, name):
    forged = with_manifest(saved, tmp_path / "forged", model={"class": name, "state": {}})
    with pytest.raises(ModelFileError, match="not part of a model"):
        baobian.load(forged)
    assert "this" not in sys.modules


def test_a_flipped_byte_is_caught_or_harmless(saved, tmp_path):
    original, expected = saved.read_bytes(), baobian.load(saved).predict_proba(PRAISE)
    for at in np.random.default_rng(0).integers(len(original), size=25):
        damaged = bytearray(original)
        damaged[at] ^= 0x55
        (tmp_path / "damaged").write_bytes(damaged)
        with suppress(ModelFileError):
            assert np.array_equal(
                baobian.load(tmp_path / "damaged").predict_proba(PRAISE), expected
            )


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(*arguments, **options):
        raise OSError(28, "No space left on device")

    path = tmp_path / "shop.baobian"
    path.write_bytes(b"old")
    monkeypatch.setattr(np.lib.format, "write_array", full_disk)
    with pytest.raises(OutputError, match="No space left"):
        train().save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_every_listed_class_is_where_the_table_says():
    assert all(classes.is_storable(classes.class_named(name)) for name in classes.MODULES)


def test_a_slip_of_ours_is_not_blamed_on_the_file(saved, monkeypatch):
    monkeypatch.setattr(Trie, "__setstate__", lambda self, state: state["renamed"])
    with pytest.raises(ModelFileError, match=r"is intact.*a bug in baobian"):
        baobian.load(saved)
    monkeypatch.undo()
    monkeypatch.setitem(classes.MODULES, "Trie", "text.moved")
    with pytest.raises(ImportError):
        baobian.load(saved)
