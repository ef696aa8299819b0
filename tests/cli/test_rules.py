import json
import re

import baobian
from tests.samples import reviews
from tests.shared import ROOT


def numbered(out):
    return [line for line in out.splitlines() if line[:1].isdigit()]


def test_it_says_that_the_rules_are_a_summary_and_lists_the_phrases(run, shop_model):
    model, out = baobian.load(shop_model), run("rules", "-m", shop_model).out
    assert numbered(out) == [f"{at}. {rule}" for at, rule in enumerate(model.rules(), start=1)]
    assert out.startswith("These rules summarise the model")
    assert f"of {model.card_['rows']} training rows" in out
    for label, phrases in model.strongest_phrases().items():
        assert phrases and f"{label}: {', '.join(phrases)}" in out


def test_it_can_speak_chinese(run, shop_model):
    out = run("rules", "-m", shop_model, "--lang", "zh").out
    assert all("则判为" in line for line in numbered(out)) and not re.search("[a-z]", out)


def test_each_quote_is_a_comment_of_the_file_that_gets_the_rules_label(run, shop_model):
    rules = json.loads(run("rules", "shops.csv", "-m", shop_model, "--json").out)["rules"]
    quoted = {(text, rule["label"]) for rule in rules for text in rule["examples"]}
    assert quoted and quoted <= set(reviews().itertuples(index=False, name=None))


def test_a_quote_is_one_short_line_with_no_control_characters(run):
    rows = reviews()
    rows["text"] = rows["text"] + "\n\x1b[2J" + rows["text"] * 20
    rows.to_csv("long.csv", index=False)
    quotes = [line for line in run("rules", "long.csv").out.splitlines() if line[:3] == "   "]
    assert quotes
    assert all(line.isprintable() and line.endswith("…") and len(line) < 100 for line in quotes)


def test_a_released_model_without_a_tree_says_so(run):
    path = ROOT / "tests/released/format-1/nb-words.baobian"
    assert "no tree" in run("rules", "-m", path, code=2).err
    assert "没有规则" in run("rules", "-m", path, "--lang", "zh", code=2).err
