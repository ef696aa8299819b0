"""What the shipped weights must get right. The cases are plain and model-written."""

import pandas as pd

import baobian
from baobian.analysis.opinions.clause_model import builtin_clause_model
from baobian.analysis.risks.finding import find_risks
from tests.shared import shared
from tests.stand_ins import BARE, CRASHES, FAST, LOGIN

KINDS = {
    "味道不错，就是送得太慢": ["praise", "complaint"],
    "味道不錯就是送得太慢": ["praise", "complaint"],
    "房间很干净隔音太差了": ["praise", "complaint"],
    "很好用，没有异味，也不掉色": ["praise"] * 3,
    "希望增加夜间模式": ["request"],
    "请问怎么开发票？": ["question"],
    "我是周三下的单": [None],
}
RISKS = {
    "电热毯半夜冒烟了，床单都烧焦了": "safety",
    "昨晚点的烤鱼，吃完上吐下泻": "health",
    "吃下去就過敏了": "health",
    "分量很足，就是汤里有只苍蝇": "contamination",
    "今天不退钱就打１２３１５": "regulator",
    "拖了一个月，我准备起诉你们": "legal",
    "我的账号被盗了，找客服没人理": "privacy",
    "我都没点确认就被自动续费扣了钱": "charges",
    "催了一下单，骑手居然骂我": "abuse",
    **dict.fromkeys(["没有过敏，很好用", "房间没发现蟑螂，但是很吵", "香到爆炸", "紧挨着火车站"]),
}


def read(texts):
    return builtin_clause_model().read(list(texts)).clauses


def test_clauses_get_their_kinds():
    kinds = read(KINDS).groupby("row")["kind"].agg(list)
    assert dict(zip(KINDS, kinds, strict=True)) == KINDS


def test_a_risk_is_found_with_its_reason_unless_it_did_not_happen():
    found = find_risks(read(RISKS))["risk"]
    assert {text: found.get(row) for row, text in enumerate(RISKS)} == RISKS


def test_wordings_of_one_point_are_one_issue_and_bare_verdicts_are_none():
    result = baobian.analyze(CRASHES + LOGIN + FAST + BARE)
    crashes, login = result.summary.issues
    assert (crashes.topic, login.topic) == ("性能与稳定", "账号与登录")
    assert "闪退" in crashes.name and "登" in login.name
    assert {strength.topic for strength in result.summary.strengths} == {"配送物流"}
    assert result.summary.bare_complaints == len(BARE)


def test_a_mixed_issue_is_split_into_its_points():
    mixed = pd.DataFrame({"issue": ["不能用"], "examples": ["\n".join(CRASHES + LOGIN)]})
    whole = baobian.analyze(CRASHES + LOGIN, codebook=mixed, discover=False)
    crashes, login = whole.split(whole.summary.issues[0].id).summary.issues
    assert "闪退" in crashes.name and "登" in login.name


def test_whether_more_or_less_is_good_depends_on_the_thing():
    cases = pd.read_csv(shared("cases/directions.csv"))
    kinds = read(cases["text"]).groupby("row")["kind"].agg(lambda x: set(x) - {None})
    wrong = cases["text"][kinds != cases["kind"].map(lambda kind: {kind})].tolist()
    assert len(cases) - len(wrong) >= 27, wrong


def test_urgent_comments_are_told_from_those_that_only_sound_so():
    cases = pd.read_csv(shared("cases/risks.csv"))
    flagged = cases.index.isin(find_risks(read(cases["text"])).index)
    wrong = cases["text"][flagged != cases["urgent"]].tolist()
    assert len(cases) - len(wrong) >= 13, wrong
