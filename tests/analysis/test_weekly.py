"""The weekly routine: `since`, `against` and `where`, with stages that go by keywords."""

import datetime
import json
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from baobian.analysis.statistics.bursts import find_bursts, onsets
from baobian.errors import InputError
from baobian.report.analysis import write_analysis
from baobian.report.findings import Narrator
from tests.stand_ins import CRASHES, FAST, LOGIN, PIPELINE, SLOW, analyze

MONDAYS = pd.date_range("2026-03-02", periods=9, freq="7D")


def comments(first, days, daily, mix, seed=0):
    """Draw `daily` comments a day from the lists in `mix` at their shares, and else praise."""
    random, rows = np.random.default_rng(seed), []
    pools, shares = [*(pool for pool, _ in mix), FAST], [share for _, share in mix]
    for day in pd.date_range(first, periods=days).repeat(daily):
        pool = pools[random.choice(len(pools), p=[*shares, 1 - sum(shares)])]
        rows.append((str(day.date()), random.choice(pool)))
    return pd.DataFrame(rows, columns=["日期", "评论"])


@pytest.fixture(scope="module")
def history():
    """Eight weeks. The app crashes from the fifth week's Friday to the sixth week's Thursday."""
    usual = [(SLOW, 0.15)]
    return pd.concat(
        [
            comments("2026-03-02", 32, 10, usual),
            comments("2026-04-03", 7, 10, [*usual, (CRASHES, 0.5)], 1),
            comments("2026-04-10", 17, 10, usual, 2),
            pd.DataFrame({"日期": ["2026-03-10"], "评论": ["充电的时候起火了"]}),
        ],
        ignore_index=True,
    )


@pytest.fixture(scope="module")
def weeks(history):
    """What a scheduled job finds each week, on the history so far, with the codebook kept."""
    results, codebook = [], None
    for monday, end in pairwise(MONDAYS):
        so_far = history[history["日期"] < str(end.date())]
        results.append(analyze(so_far, since=monday, codebook=codebook, lang="en"))
        codebook = results[-1].codebook
    return results


def headlines(result):
    return [finding.headline for finding in Narrator(result.summary).findings()]


def test_an_incident_alerts_while_it_lasts_under_one_id(weeks):
    ids = [[incident.id for incident in week.summary.incidents] for week in weeks]
    assert ids == [[], [], [], [], ["I20260403"], ["I20260403"], [], []]


def test_an_onset_stays_though_later_weeks_move_the_likeliest_start():
    days, moved = np.arange(84).repeat(10), np.zeros(2, int)
    for seed in range(20):
        marks = np.random.default_rng(seed).random(len(days)) < np.where(days >= 56, 0.35, 0.05)
        found = []
        for end in (630, 700, 840):
            if bursts := find_bursts(days[:end], marks[:end], {}):
                found.append((bursts[0].first, onsets(days[:end], [marks[:end]], bursts)[0]))
        moved += np.ptp(found, axis=0) > 0
    assert moved[0] > moved[1] == 0


def test_the_trend_leads_with_this_weeks_issues_and_undated_rows_are_owned_up_to(history):
    table = pd.concat([history[:340], pd.DataFrame({"评论": ["太差了"]})])
    summary = analyze(table, since="2026-04-03", lang="en").summary
    assert list(summary.trend.periods[-1].issues) == ["闪退", "配送慢"]
    assert summary.issues[0].name == "闪退"
    assert summary.warnings == [
        "Comments with no date count neither in this period nor before it: 1."
    ]


def test_an_audit_of_earlier_weeks_does_not_stop_a_later_run(history):
    table = history[:100].assign(抽检=["好评"] * 30 + [None] * 70)
    run = partial(analyze, table, text="评论", audit="抽检", discover=False)
    rates = [run(since=day).summary.complaint_rate for day in ("2026-03-04", "2026-03-09")]
    assert [(x.method, x.audited) for x in rates] == [("audit", 10), ("unseen_domains", 0)]


def test_a_risk_is_told_in_its_own_week_alone(weeks):
    assert [week.summary.urgent.count for week in weeks] == [0, 1, 0, 0, 0, 0, 0, 0]


def test_no_issue_changes_its_name(weeks):
    named = {(x.id, x.name) for week in weeks for x in week.summary.issues}
    assert sorted(name for _, name in named) == ["配送慢", "闪退"]


def test_an_issue_is_new_and_then_gone_once(weeks):
    since = [week.summary.since for week in weeks]
    assert [at for at, x in enumerate(since) if x.named("new")] == [4]
    assert [at for at, x in enumerate(since) if x.named("gone")] in ([], [6])


def test_a_real_rise_in_complaints_is_a_finding(weeks, history):
    risen = analyze(history[:390], since="2026-04-03", discover=False, lang="en")
    assert headlines(risen)[0] == "Complaints are clearly up since 2026-04-03"
    assert not any(week.summary.since.complaints.state for week in weeks[:4])


def test_the_figures_cover_the_week_and_the_trend_its_history(weeks):
    week = weeks[5]
    summary, since = week.summary, week.summary.since
    assert (summary.rows, summary.analysed, since.other.comments) == (70, 70, 351)
    assert (summary.dates.first, since.other.last) == ("2026-04-06", "2026-04-05")
    assert {x.name: x.count for x in summary.issues} == {
        x.name: x.count for x in since.issues if x.count
    }
    assert sum(period.comments for period in summary.trend.periods) == 421
    assert (week.comments["status"] == "outside").sum() == 351
    assert week.rename(summary.issues[0].id, "崩溃").summary.since.issues[0].name == "崩溃"


def test_a_week_without_a_baseline_says_so(weeks, history):
    assert "There is too little history before 2026-03-02 to tell what changed" in headlines(
        weeks[0]
    )
    alone = analyze(history[history["日期"].between("2026-04-03", "2026-04-09")], lang="en")
    assert "With only 7 days, there is no baseline to tell what changed" in headlines(alone)


@pytest.mark.parametrize(
    "typed", ["2026/4/6", "2026年4月6日", "4月6日", "20260406", datetime.date(2026, 4, 6)]
)
def test_a_day_is_read_as_it_is_typed(history, typed):
    summary = analyze(history[300:400], since=typed, discover=False).summary
    assert summary.since.ours.first == "2026-04-06"


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"since": "春天"}, "not_a_day"),
        ({"since": "03/04/2026"}, "not_a_day"),
        ({"since": "2026-06-01"}, "nothing_since"),
        ({"since": "2026-03-02", "against": SLOW}, "no_dates_to_cut"),
        ({"where": {"店铺": "甲"}}, "no_column"),
        ({"where": {"日期": "甲"}}, "no_value"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(history, options, code):
    with pytest.raises(InputError) as refused:
        analyze(history[:20], **options)
    assert refused.value.code == code


def test_where_gives_what_those_rows_alone_would(history):
    table = history[:90].assign(店铺=["Shop A", "乙", "丙"] * 30)
    narrowed = analyze(table, where={"店铺": [" ｓｈｏｐ a", "丙"]})
    alone = analyze(table[table["店铺"] != "乙"])
    assert narrowed.comments.index.equals(alone.comments.index)
    assert narrowed.opinions.equals(alone.opinions)
    assert narrowed.summary.breakdowns == alone.summary.breakdowns


@pytest.mark.parametrize(
    ("column", "cells", "is_shown"),
    [
        ("骑手", ["江山", "张伟", "李强", "王芳"], False),
        ("订单号", [f"202412345678901{at}" for at in range(4)], False),
        ("买家昵称", [f"tb_1234{at}" for at in range(4)], False),
        ("用户ID", [f"8823124{at}" for at in range(4)], False),
        ("会员号", [f"8823124{at}" for at in range(4)], False),
        ("user_name", ["晚风吹", "linlin", "橘子汽水", "momo"], False),
        ("Member ID", [f"M882{at}" for at in range(4)], False),
        ("门店", ["金华", "杭州", "宁波", "温州"], True),
        ("商品ID", [f"10001204397{at}" for at in range(4)], True),
        ("客户", ["华为", "腾讯", "美团", "京东"], True),
    ],
)
def test_a_value_of_where_is_masked_as_its_whole_column_would_be(column, cells, is_shown):
    table = pd.DataFrame({"评论": SLOW[:4], column: cells})
    summary = analyze(table, text="评论", where={column: cells[0]}, by=column).summary
    assert summary.where[column] == [summary.breakdowns[0].groups[0].name]
    assert (cells[0] in str(summary.to_dict())) == is_shown


@pytest.fixture(scope="module")
def products():
    ours = comments("2026-03-02", 20, 10, [(SLOW, 0.1), (CRASHES, 0.4)])
    return ours, comments("2026-03-02", 20, 10, [(SLOW, 0.1), (LOGIN, 0.15)], 1)


def test_a_rival_is_counted_on_the_same_codebook_and_nowhere_else(products, tmp_path):
    ours, theirs = products
    result = analyze(ours, text="评论", against=theirs.rename(columns={"评论": "内容"}))
    against = result.summary.against
    states = {x.name: x.state for x in against.issues + against.strengths}
    assert states == {"闪退": "worse", "登录不上": "better", "配送慢": None, "配送快": "worse"}
    assert against.complaints.state == "worse"
    assert set(against.issues[1].other_quotes) <= set(LOGIN)
    assert against.issues[1].other_count == theirs["评论"].isin(LOGIN).sum()
    assert [x.name for x in result.summary.issues] == ["闪退", "配送慢"]
    assert result.summary.analysed == len(result.comments) == 200
    write_analysis(result, tmp_path)
    assert against.issues[1].other_quotes[0] in (tmp_path / "report.html").read_text("utf-8")
    sheet = pd.read_excel(tmp_path / "comments.xlsx", "与对方对比", engine="openpyxl")
    assert sheet["对方 · 条数"].tolist()[:4] == [
        200,
        against.complaints.other_count,
        0,
        against.issues[1].other_count,
    ]


def test_samples_of_one_product_do_not_differ():
    draw = partial(comments, "2026-03-02", 10, 10, [(SLOW, 0.1), (CRASHES, 0.2), (LOGIN, 0.1)])
    found = [analyze(draw(seed), against=draw(seed + 50)).summary.against for seed in range(4)]
    assert sum(any(x.state for x in each.issues + each.strengths) for each in found) == 0


def test_two_products_are_not_pooled_in_silence(products, tmp_path):
    paths = [tmp_path / "甲.csv", tmp_path / "乙.csv"]
    for path, table in zip(paths, products, strict=True):
        table.to_csv(path, index=False)
    summary = analyze(paths, by="file").summary
    (warning,), groups = summary.warnings, summary.breakdowns[0].groups
    assert [group.name for group in groups] == ["甲.csv", "乙.csv"]
    assert all(f"{group.name} {group.rate:.1%}" in warning for group in groups)


@pytest.mark.parametrize(("since", "code"), [("2026-04-06", 3), ("2026-04-13", 0)])
def test_a_scheduled_job_gets_json_and_an_exit_code(history, tmp_path, monkeypatch, since, code):
    from baobian.cli import app

    monkeypatch.setattr("baobian.analysis.pipeline.Pipeline", lambda: PIPELINE)
    history.assign(店铺="甲").to_csv(tmp_path / "a.csv", index=False)
    flags = ["--since", since, "--where", "店铺＝甲", "--fail", "--json"]
    done = CliRunner().invoke(
        app, ["analyze", str(tmp_path / "a.csv"), "-o", str(tmp_path), *flags]
    )
    assert done.exit_code == code
    printed = json.loads(done.stdout)
    assert printed == json.loads((tmp_path / "summary.json").read_bytes())
    assert (printed["where"], printed["since"]["ours"]["first"]) == ({"店铺": ["甲"]}, since)
