import json

import pytest

import baobian

COMMENT = "包装不错，但是用了一天就坏了"


def test_it_prints_the_librarys_label_and_phrases(run):
    (expected,) = baobian.load().explain([COMMENT])
    out = run("explain", COMMENT).out
    assert out.startswith(f"negative (confidence {expected.confidence:.1%}")
    assert expected.phrases and all(phrase.text in out for phrase in expected.phrases)


def test_it_prints_a_rule_only_for_the_same_label(run, shop_model):
    texts = ["米饭太难吃", "味道不错", "不错，但是太难吃，很失望", "有点差，但是很好吃，推荐"]
    for text, expected in zip(texts, baobian.load(shop_model).explain(texts), strict=True):
        out = run("explain", text, "-m", shop_model).out
        assert (f"Rule: {expected.rule}" in out) == ("summarise the model" in out)
        assert ("THEN " in out) == (f"THEN {expected.predicted} (" in out) == bool(expected.rule)


def test_json_places_each_phrase_in_the_comment(run):
    result = json.loads(run("explain", COMMENT, "--json").out)
    assert result["confidence"] == pytest.approx(result["probabilities"]["negative"])
    assert result["phrases"]
    for phrase in result["phrases"]:
        assert COMMENT[phrase["start"] : phrase["end"]] == phrase["text"]


def test_it_can_speak_chinese(run):
    out = run("explain", "太失望了，差评", "--lang", "zh").out
    assert "置信度" in out and "规则：如果" in out
    assert "IF" not in out and "confidence" not in out


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize(("text", "status"), [(" ", "empty"), ("系统默认好评", "placeholder")])
def test_what_is_not_a_comment_gets_a_reason_and_no_label(run, text, status, lang):
    out = run("explain", text, "--lang", lang).out
    assert status in out and "positive" not in out
    assert json.loads(run("explain", text, "--json").out)["predicted"] is None


def test_a_value_is_used_and_a_missing_one_is_filled(run, shop_model):
    def explained(*flags):
        return json.loads(run("explain", "米饭", "-m", shop_model, "--json", *flags).out)

    east, west = explained("--value", "店铺=东门店"), explained("--value", "店铺=西门店")
    assert east["probabilities"]["好评"] > west["probabilities"]["好评"]
    assert list(east["filled"]) == ["价格"]
    printed = run("explain", "米饭", "-m", shop_model, "--value", "价格=50").out
    assert "Filled in by Bayes: 店铺 = 西门店" in printed


def test_a_wrong_value_is_refused_with_the_next_step(run, shop_model):
    assert "It has 店铺" in run("explain", "好", "-m", shop_model, "--value", "价=1", code=2).err
    assert "drop --value" in run("explain", "好", "--value", "店铺=甲", code=2).err
    assert "equals sign" in run("explain", "好", "--value", "店铺", code=2).err


def test_a_file_name_is_pointed_out_and_a_long_comment_is_not_taken_for_one(run, tmp_path):
    (tmp_path / "comments.csv").touch()
    assert "baobian classify" in run("explain", "comments.csv").err
    assert "Warning" not in run("explain", COMMENT * 100).err


def test_it_says_when_tuning_chose_the_less_likely_label(run):
    texts = ["很好吃，非常满意", "还不错", "太难吃了"] * 20
    labels = ["positive", "negative", "negative"] * 20
    baobian.tune(baobian.load(), texts, labels, min_recall={"negative": 1}).save("tuned.baobian")
    assert "positive is likelier" in run("explain", "还不错", "-m", "tuned.baobian").out
    assert "likelier" not in run("explain", "太难吃了", "-m", "tuned.baobian").out
