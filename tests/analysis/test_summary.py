from dataclasses import replace

import numpy as np
import pandas as pd
from hypothesis import given, settings, strategies as st

from baobian.analysis.summary.quotes import excerpt, most_typical
from baobian.report.findings import Narrator
from baobian.text.clauses import Clauses
from tests.stand_ins import CRASHES, FAST, LOGIN, SLOW, TABLET, analyze


def test_one_comment_counts_for_what_it_praises_and_what_it_faults():
    summary = analyze(["味道不错，就是送得太慢"]).summary
    assert [topic.name for topic in summary.topics] == ["配送物流"]
    assert [topic.name for topic in summary.praise_topics] == ["味道口感"]


def test_a_complaint_that_names_nothing_has_no_topic():
    summary = analyze(["太失望了，差评"]).summary
    assert (summary.complaints, summary.bare_complaints, summary.topics) == (1, 1, [])


def test_a_request_is_an_issue_that_customers_ask_for():
    issues = analyze(LOGIN + TABLET).summary.issues
    assert [(x.name, x.count, x.asking) for x in issues] == [("登录不上", 4, 0), ("支持平板", 3, 3)]


def test_issues_of_one_size_are_told_as_equals():
    summary = analyze(CRASHES[:4] + LOGIN).summary
    finding = Narrator(summary).findings()[0]
    assert all(issue.name in finding.headline for issue in summary.issues)
    assert "数量相当" in finding.headline and "其次" not in finding.detail


def test_a_lead_of_under_a_tenth_is_no_lead():
    summary = analyze(CRASHES + LOGIN).summary

    def headline(*counts):
        issues = [replace(x, count=n) for x, n in zip(summary.issues, counts, strict=True)]
        return Narrator(replace(summary, issues=issues)).findings()[0].headline

    assert headline(144, 142) == "反映最多的问题是“闪退”“登录不上”，数量相当"
    assert headline(144, 120) == "反映最多的问题是“闪退”"


def test_the_risk_finding_names_only_the_risks_that_were_found():
    headline = Narrator(analyze(["才用两天就冒烟起火了"]).summary).findings()[0].headline
    assert "人身安全" in headline and "健康" not in headline


def test_stars_and_likes_decide_what_to_fix_first():
    export = pd.DataFrame({"评论": SLOW + CRASHES + FAST, "评分": [4] * 6 + [1] * 5 + [5] * 6})
    summary = analyze(export).summary
    delivery, crashes = summary.issues
    assert (crashes.stars, crashes.star_cost) == (1, 3.5)
    assert summary.to_fix == [crashes.name, delivery.name]
    assert summary.to_advertise == []  # delivery is praised, but faulted as often
    liked = analyze(export[["评论"]].assign(点赞数=[0] * 6 + [9] * 5 + [0] * 6)).summary
    assert (liked.issues[1].likes, liked.to_fix[0]) == (45, crashes.name)


def test_an_issue_that_one_product_has_stands_out():
    export = pd.DataFrame({"评论": CRASHES * 4 + FAST * 10, "商品": ["甲"] * 30 + ["乙"] * 50})
    summary = analyze(export, by="商品").summary
    (standout,) = summary.breakdowns[0].standouts
    assert (standout.name, standout.topic, standout.count) == ("甲", "闪退", 20)
    assert summary.breakdowns[0].groups[1].praise_topics == {"配送物流": 50}


def test_the_latest_file_shows_what_is_new_and_gone(tmp_path):
    paths = [tmp_path / "九月.csv", tmp_path / "十月.csv"]
    for path, faults in zip(paths, (LOGIN, CRASHES), strict=True):
        pd.DataFrame({"评论": faults * 4 + FAST * 5}).to_csv(path, index=False)
    latest = analyze(paths).summary.latest
    assert (latest.source, latest.new, latest.gone) == ("十月.csv", ["闪退"], ["登录不上"])


def test_text_that_is_not_feedback_gets_no_advice_and_one_warning():
    result = analyze([f"第{day}天，和朋友去公园散步看花" for day in range(40)] + FAST)
    summary = result.rename(result.summary.strengths[0].id, "很快").summary
    assert not (summary.is_feedback or summary.to_advertise or summary.best_praise.count)
    assert "不是产品反馈" in Narrator(summary).findings()[0].headline
    assert len(summary.warnings) == 1


def test_a_template_that_is_varied_to_pass_filters_is_counted_apart():
    filler = "".join(map(chr, np.random.default_rng(0).integers(0x4E00, 0x6000, 200)))
    farmed = [f"非常好用，第{number}个推荐{filler[number:]}，好评" for number in range(8)]
    assert analyze(farmed + FAST).summary.analysed <= len(FAST) + 1


@settings(derandomize=True, deadline=None)
@given(st.text("好差慢但是就快递，。 a1.😀\n", max_size=200))
def test_an_excerpt_keeps_its_clause(comment):
    for start, end in Clauses.of([comment]).spans.tolist():
        text, first, last = excerpt(comment, start, end)
        assert text[first:last] == comment[start:end][:160] != ""


def test_quotes_are_neither_alike_nor_coarse():
    quotes = ["送得太慢了", "送得太慢了啊", "送得太他妈慢了", "等了两个小时", "骑手迷路了"]
    assert set(most_typical(quotes, quotes, np.ones(5), 3)[:3]) - {0, 1} == {3, 4}
