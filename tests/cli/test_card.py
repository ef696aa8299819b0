import hashlib
import json
from pathlib import Path

import pytest

import baobian
from tests.shared import ROOT

STORED = sorted((ROOT / "tests/released").glob("format-*/*.baobian"))


def test_the_card_names_the_file_and_says_how_it_was_trained(run, shop_model):
    card = json.loads(run(f"card -m {shop_model} --json").out)
    digest = hashlib.sha256(Path(shop_model).read_bytes()).hexdigest()
    assert card["model"] == f"shop.baobian@{digest[:12]}"
    assert (card["rows"], card["labels"], card["has_profile"]) == (60, ["好评", "差评"], True)
    assert "60 rows: 好评 30, 差评 30" in run(f"card -m {shop_model}").out


def test_a_tuned_models_card_shows_its_threshold(run, shop_model):
    run(f"tune shops.csv -m {shop_model} --f-beta 1 --cv 3 -o tuned.baobian")
    assert "Thresholds" in run("card -m tuned.baobian").out
    point = json.loads(run("card -m tuned.baobian --json").out)["operating_point"]
    assert list(point["thresholds"]) == ["1"]


def test_a_missing_model_is_refused(run):
    assert "absent.baobian" in run("card -m absent.baobian", code=2).err


def test_the_model_may_be_given_without_its_flag(run, shop_model):
    assert run(f"card {shop_model}").out == run(f"card -m {shop_model}").out
    assert "Two models" in run(f"card {shop_model} -m builtin", code=2).err


@pytest.mark.parametrize("command", ["rules", "drift", "evaluate"])
def test_a_model_given_for_the_comments_is_sent_to_its_flag(run, shop_model, command):
    assert "with -m" in run(command, shop_model, code=2).err


def test_an_updated_models_card_is_short_and_counts_every_round(run, shop_model):
    run(f"tune shops.csv -m {shop_model} --min-recall 差评=0.9 --cv 3 -o tuned.baobian")
    model = baobian.load("tuned.baobian").update(["真的很顶", "有点东西"], ["好评", "好评"])
    model.update(["绝了"], ["差评"]).save("newer.baobian")
    lines = [" ".join(line.split()) for line in run("card newer.baobian").out.splitlines()]
    assert len(lines) < 16 and not any("{" in line for line in lines)
    assert {
        "Trained on 60 rows: 好评 30, 差评 30",
        "Updated 2 times, with 3 rows in all",
        "Last update 1 row (sampling: too few to tell)",
        "Tuned for min recall 差评=0.9",
        "Measured on 60 rows, before the last update",
    } <= set(lines)
    assert "tuning" in json.loads(run("card newer.baobian --json").out)["started_from"]


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_every_stored_model_has_a_short_card(run, path):
    out = run("card", str(path)).out
    assert "Trained on" in out and "{" not in out and "None" not in out and out.count("\n") < 20
