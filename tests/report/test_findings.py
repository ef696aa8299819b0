"""What a report tells a manager: the things that comments name, what to fix, and what is news."""

import numpy as np
import pandas as pd
import pytest

from baobian.report.findings import Narrator
from tests.stand_ins import analyze

DISHES = [a + b for a in ("红烧", "清蒸", "麻辣", "香煎") for b in ("鱼", "虾", "鸡", "鸭", "蟹")]
GOODS = ("耳机", "水杯", "台灯", "枕头", "书包", "雨伞", "键盘", "毛巾")
FAULTS = ("太慢", "太贵", "漏了", "破了", "太差", "很烦")
MONDAY = np.datetime64("2026-01-05")


def numbered(texts):
    """No two are the same, so none is set aside as a repeat."""
    return [f"第{at}次，{text}" for at, text in enumerate(texts)]


def half_year(planted=(), days=(), seed=0, size=900):
    random = np.random.default_rng(seed)
    texts = [random.choice(GOODS) + random.choice([*FAULTS, "很好", "不错"]) for _ in range(size)]
    dates = MONDAY + np.append(random.integers(180, size=size), days).astype("m8[D]")
    return pd.DataFrame({"评论": numbered([*texts, *planted]), "日期": dates})


def about(name, count=30):
    wordings = ("{}的活干得{}", "旁边的{}又来了，{}", "说说{}吧，真是{}")
    return [wordings[at % 3].format(name, FAULTS[at % 5]) for at in range(count)]


def told(summary):
    return "".join(each.headline + each.detail for each in Narrator(summary).findings())


def test_an_issue_shows_the_things_that_set_it_apart_and_no_others():
    planted = ["摄像头登录不上"] * 20 + ["这个插座，一直登不上"] * 9 + ["耳机的问题是登不上"] * 5
    summary = analyze(half_year(planted, range(0, 170, 5))).summary
    things = {issue.name: issue.things for issue in summary.issues if issue.things}
    assert things == {"登录不上": {"摄像头": 20, "插座": 9}}


def test_a_name_that_bursts_in_varied_words_is_one_incident_until_dates_are_shuffled():
    export = half_year(about("华新搅拌站", 55), 120 + np.arange(55))
    summary = analyze(export).summary
    (incident,) = summary.incidents
    assert (incident.thing, incident.issue, incident.things) == ("华新搅拌站", None, {})
    inside = export["日期"].between(incident.first, incident.last)
    assert 25 <= incident.count == export["评论"][inside].str.contains("华新").sum()
    assert "华新搅拌站" in told(summary)
    for seed in range(3):
        shuffled = export["日期"].sample(frac=1, random_state=seed).to_numpy()
        assert analyze(export.assign(日期=shuffled)).summary.incidents == []


def test_a_thing_that_bursts_with_an_issue_is_told_in_that_issues_incident():
    export = half_year(["摄像头闪退"] * 20 + ["总是闪退"] * 5, 120 + np.arange(25) % 5)
    (incident,) = analyze(export).summary.incidents
    assert (incident.issue, incident.count, incident.things) == ("闪退", 25, {"摄像头": 20})


def test_an_issue_that_rose_only_as_part_of_a_thing_is_no_second_incident():
    planted = ["华新搅拌站有广告"] * 10 + about("华新搅拌站", 20)
    incidents = analyze(half_year(planted, 120 + np.arange(30) % 25)).summary.incidents
    assert [(each.thing, each.issue) for each in incidents] == [("华新搅拌站", None)]


@pytest.mark.parametrize(
    ("name", "private"), [("骑手张伟", "张伟"), ("王建国", "建国"), ("微信号：kittycat", "kitty")]
)
def test_a_person_is_never_a_thing(name, private):
    bare = name.removeprefix("骑手").removeprefix("微信号：")  # where masking has no cue
    planted = about(name, 5) + about(bare, 35)
    summary = analyze(half_year(planted, 120 + np.arange(40) // 2)).summary
    named = [(x.thing, x.things) for x in summary.incidents] + [x.things for x in summary.issues]
    assert private not in str(named)


@pytest.mark.parametrize("has_stars", [True, False])
def test_spoiled_food_is_fixed_before_a_price_that_happy_customers_mention(has_stars):
    texts = [f"{dish}很好吃，非常满意，就是有点贵" for dish in DISHES * 4]
    texts += [f"{dish}里有虫，差评" for dish in DISHES[:4]] + ["送得太慢，差评"] * 6
    export = pd.DataFrame({"评论": numbered(texts), "评分": [5] * 80 + [1] * 10})
    summary = analyze(export if has_stars else export[["评论"]]).summary
    assert (summary.issues[0].name, summary.issues[0].complaints) == ("价格贵", 0)
    assert summary.to_fix[0] == "有异物" and "先解决“有异物”" in told(summary)
    assert "其中 80 条整体不是差评" in told(summary)


@pytest.mark.parametrize(("count", "is_news"), [(5, False), (12, True)])
def test_a_request_or_a_strength_is_a_finding_only_if_it_is_news(count, is_news):
    texts = ["希望支持平板", "价格实惠"] * count + ["很好吃"] * 40
    texts += ["闪退，差评"] * 25 + [fault + "，差评" for fault in ("卡顿", "广告", "登不上")] * 20
    findings = Narrator(analyze([*numbered(texts), "", ""]).summary).findings()
    assert "2 行未计入" in findings[0].detail
    assert [each.section for each in findings[1:]] == ["praise", "requests"] * is_news
    assert not any("好吃" in each.headline for each in findings)
