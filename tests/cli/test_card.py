import hashlib
import json
from pathlib import Path


def test_the_card_names_the_file_and_says_how_it_was_trained(run, shop_model):
    card = json.loads(run(f"card -m {shop_model} --json").out)
    digest = hashlib.sha256(Path(shop_model).read_bytes()).hexdigest()
    assert card["model"] == f"shop.baobian@{digest[:12]}"
    assert (card["rows"], card["labels"], card["has_profile"]) == (60, ["好评", "差评"], True)
    assert "class_counts:\n  好评: 30\n" in run(f"card -m {shop_model}").out


def test_a_tuned_models_card_shows_its_threshold(run, shop_model):
    run(f"tune shops.csv -m {shop_model} --f-beta 1 --cv 3 -o tuned.baobian")
    assert "threshold" in run("card -m tuned.baobian").out
    assert json.loads(run("card -m tuned.baobian --json").out)["operating_point"]["target"] == 1


def test_a_missing_model_is_refused(run):
    assert "absent.baobian" in run("card -m absent.baobian", code=2).err
