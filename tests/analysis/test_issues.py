import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from baobian.analysis.issues.matching import match

import baobian
from baobian.analysis.issues.naming import trimmed
from baobian.analysis.issues.topic_file import TopicFile
from baobian.errors import InputError
from baobian.report.findings import Narrator
from baobian.text.clauses import Clauses
from tests.shared import corpus

CRASHES = ["一打开就闪退", "更新以后老是闪退", "经常闪退，烦死了", "总是闪退", "用着用着就闪退了"]
LOGIN = ["登录不上", "一直登不上去", "无法登录", "账号登录不了"]
BARE = ["垃圾", "差评", "再也不买了", "太差了", "失望"] * 4
FAST = ["物流很快", "快递很快，好评", "发货速度快", "送货很快", "物流超快", "到货很快"]
TABLET = ["希望支持平板", "建议出个平板版", "希望能支持平板电脑"]
ALL = CRASHES + LOGIN + BARE + FAST + TABLET


def sizes(issues):
    return [issue.count for issue in issues]


def test_one_problem_in_several_wordings_is_one_issue_and_bare_verdicts_are_none():
    result = baobian.analyze(ALL)
    summary = result.summary
    assert (sizes(summary.issues), sizes(summary.strengths), sizes(summary.requests)) == (
        [5, 4],
        [6],
        [3],
    )
    assert [issue.topic for issue in summary.issues] == ["性能与稳定", "账号与登录"]
    assert any(summary.issues[0].name in text for text in CRASHES)
    assert summary.bare_complaints == len(BARE)
    in_issue = result.opinions[result.opinions["issue"] == summary.issues[0].name]
    assert in_issue["row"].tolist() == list(range(len(CRASHES)))


def test_two_problems_of_one_thing_are_two():
    salty, cold = ["菜太咸了", "菜很咸", "菜有点咸"], ["菜都凉了", "菜是凉的", "菜送来凉了"]
    assert sizes(baobian.analyze(salty + cold).summary.issues) == [3, 3]


@pytest.mark.parametrize(
    ("clause", "name"),
    [
        ("而且真的是太贵了啊", "太贵了"),
        ("还不能退款", "还不能退款"),
        ("感觉不到效果", "感觉不到效果"),
        ("物流也很快", "物流很快"),
        ("吃什么也好吃", "吃什么也好吃"),
    ],
)
def test_a_name_loses_its_links_but_not_its_meaning(clause, name):
    assert trimmed(clause) == name


def test_clauses_that_the_comment_model_reads_as_praise_are_no_issue_unless_the_analyst_says():
    sweet = ["板栗不是那种齁甜", "栗子不是那种齁甜", "不是那种齁甜"]
    assert not baobian.analyze(sweet).summary.issues
    assert sizes(baobian.analyze(sweet, topics="口味: -甜").summary.issues) == [3]


def test_a_wish_for_something_good_is_a_request_and_no_strength():
    wishes = ["希望多上一些无糖的零食", "想要更多无糖的选择", "要是有无糖的糕点就好了"]
    summary = baobian.analyze(wishes).summary
    assert (sizes(summary.strengths), sizes(summary.requests)) == ([], [3])


def test_the_example_lists_no_misread_or_repeated_issue():
    summary = baobian.analyze(
        Path(baobian.__file__).parent / "analysis/data/snack_shops.csv"
    ).summary
    names = [issue.name for issue in summary.issues]
    assert not [name for name in names if "甜" in name]
    assert [issue.count for issue in summary.issues if re.search("[漏少]发", issue.name)] == [9]


def test_issues_of_one_size_are_told_as_equals():
    summary = baobian.analyze(CRASHES[:4] + LOGIN).summary
    finding = Narrator(summary).findings()[0]
    assert all(issue.name in finding.headline for issue in summary.issues)
    assert "并列" in finding.headline and "其次" not in finding.detail


def test_the_risk_finding_names_only_the_risks_that_were_found():
    headline = Narrator(baobian.analyze(["才用两天就冒烟起火了"]).summary).findings()[0].headline
    assert "人身安全" in headline and "健康" not in headline


def test_stars_and_likes_decide_what_to_fix_first():
    slow = ["物流太慢", "快递太慢了", "送货很慢", "物流很慢", "快递好慢", "物流有点慢"]
    export = pd.DataFrame({"评论": slow + CRASHES + FAST, "评分": [4] * 6 + [1] * 5 + [5] * 6})
    summary = baobian.analyze(export).summary
    delivery, crashes = summary.issues
    assert (crashes.stars, crashes.star_cost) == (1, 3.5)
    assert summary.to_fix == [crashes.name, delivery.name]
    assert summary.to_advertise == []  # delivery is praised, but faulted as often
    liked = baobian.analyze(export[["评论"]].assign(点赞数=[0] * 6 + [9] * 5 + [0] * 6)).summary
    assert (liked.issues[1].likes, liked.to_fix[0]) == (45, crashes.name)


def test_an_issue_that_one_product_has_stands_out():
    export = pd.DataFrame({"评论": CRASHES * 4 + FAST * 10, "商品": ["甲"] * 30 + ["乙"] * 50})
    summary = baobian.analyze(export, by="商品").summary
    (standout,) = summary.breakdowns[0].standouts
    assert (standout.name, standout.topic, standout.count) == ("甲", summary.issues[0].name, 20)
    assert summary.breakdowns[0].groups[1].praise_topics == {"配送物流": 50}


def test_the_latest_file_shows_what_is_new_and_gone(tmp_path):
    paths = [tmp_path / "九月.csv", tmp_path / "十月.csv"]
    for path, faults in zip(paths, (LOGIN, CRASHES), strict=True):
        pd.DataFrame({"评论": faults * 4 + FAST * 5}).to_csv(path, index=False)
    summary = baobian.analyze(paths).summary
    crashes, login = (issue.name for issue in summary.issues)
    assert (summary.latest.source, summary.latest.new, summary.latest.gone) == (
        "十月.csv",
        [crashes],
        [login],
    )


def test_text_that_is_not_feedback_gets_no_advice():
    summary = baobian.analyze(corpus("emotion", "train")["text"][:1500]).summary
    assert not (summary.is_feedback or summary.to_advertise or summary.best_praise.count)
    assert "不是产品反馈" in Narrator(summary).findings()[0].headline


def test_a_template_that_is_varied_to_pass_filters_is_counted_apart():
    random = np.random.default_rng(0)
    filler = "".join(map(chr, random.integers(0x4E00, 0x6000, 200)))
    farmed = [f"非常好用，第{number}个推荐{filler[number:]}，好评" for number in range(8)]
    assert baobian.analyze(farmed + FAST).summary.analysed <= len(FAST) + 1


# Topic files


def test_corrections_merge_rename_and_hide_issues_however_they_are_worded_this_time():
    merged = baobian.analyze(ALL, topics="软件闪退、没法登录 -> 用不了").summary
    assert [(issue.name, issue.count) for issue in merged.issues] == [("用不了", 9)]
    hidden = baobian.analyze(ALL, topics=f"{baobian.analyze(ALL).summary.issues[0].name} → ~")
    assert sizes(hidden.summary.issues) == [4]
    assert hidden.summary.complaints == merged.complaints


def test_an_example_sentence_teaches_a_topic():
    summary = baobian.analyze(ALL, topics="账号组 / Accounts：“怎么都登录不了”", lang="en").summary
    assert [issue.topic for issue in summary.issues] == ["Performance and stability", "Accounts"]


def test_a_users_topic_takes_a_word_from_a_general_one():
    summary = baobian.analyze(["客服太差了", "发货太慢了"], topics="在线客服：客服、在线").summary
    assert {topic.name for topic in summary.topics} == {"在线客服", "配送物流"}


def test_a_signed_phrase_is_a_complaint_unless_it_is_denied():
    result = baobian.analyze(["盒子上贴着黄标", "很满意，没有异味"], topics="外观: -黄标 -异味")
    assert result.opinions.query("kind == 'complaint'")["row"].tolist() == [0]


@pytest.mark.parametrize("name", ["性能与稳定", "故障与卡顿"])
def test_a_general_topic_can_be_switched_off(name):
    summary = baobian.analyze(["总是闪退", "发货太慢了"], topics=f"{name}: ~").summary
    assert [topic.name for topic in summary.topics] == ["配送物流"]


def topics_in(text, *comments):
    found, _ = match(TopicFile.parse(text).entries, Clauses.of(comments))
    return [entry.topic for _, entry in found]


def test_the_longest_phrase_wins_and_may_mean_nothing():
    text = "服务: 服务 ~服务区\n网络: 服务器"
    assert topics_in(text, "服务差", "服务器差", "服务区差") == ["服务", "网络"]


def test_a_star_spans_a_few_characters_but_no_denial():
    assert topics_in("慢: 送*慢", "送得也太慢", "送得不慢", "送的礼物我要留着以后慢慢吃") == ["慢"]


def test_a_scope_applies_to_comments_that_use_its_words_or_to_a_file_full_of_them():
    text = "口味: 味道\n[酒店]\n异味: 味道"
    assert topics_in(text, "", "酒店有味道", "味道差") == ["异味", "口味"]
    assert topics_in(text, *["酒店"] * 3, "味道差") == ["异味"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("配送: 快递\n物流 发货", "Line 2"),
        ("配送: 太(慢|晚", "brackets"),
        ("配送: " + "(一|二|三|四)" * 6, "spellings"),
        ("太慢 ->", "both sides"),
        ("# 空的", "no words"),
    ],
)
def test_a_faulty_topic_file_is_refused_with_the_reason(text, message):
    with pytest.raises(InputError, match=message):
        TopicFile.parse(text)
