"""The weekly routine with a codebook, from the analysis to its files and back."""

import json
import re
from collections import Counter

import numpy as np
import openpyxl
import pandas as pd
import pytest

from baobian.errors import OutputError
from baobian.report.analysis import render_analysis, write_analysis
from tests.stand_ins import BARE, CRASHES, FAST, LOGIN, SLOW, TABLET, analyze

ALL = SLOW + CRASHES + LOGIN + FAST + TABLET
LISTED = pd.DataFrame(
    {"部门": ["研发", None, None, "价格"], "问题点": ["软件闪退", "卡顿", "适配平板", "涨价"]}
).assign(关键词=["闪退", "很卡", "平板", None])


def counts(result):
    return {x.name: x.count for x in (*result.summary.issues, *result.summary.strengths)}


def in_view(result):
    """Return the headings and the issues that the page's first section shows unfolded."""
    section = render_analysis(result).partition('<section id="issues">')[2].partition("</section>")
    unfolded = section[0].partition('<details class="more"')[0]
    return re.findall(r'(?:<h3[^>]*>|class="name"><b>)([^<]+?) ?<', unfolded)


@pytest.mark.parametrize("listed", [None, LISTED])
@pytest.mark.parametrize("lang", ["zh", "en"])
def test_a_run_with_the_workbook_that_it_wrote_counts_the_same(tmp_path, listed, lang):
    first, path = analyze(ALL, codebook=listed, lang=lang), tmp_path / "codebook.xlsx"
    write_analysis(first, tmp_path)
    again = analyze(ALL, codebook=path, lang=lang)
    pd.testing.assert_frame_equal(again.opinions, first.opinions)
    assert again.codebook["id"].tolist() == first.codebook["id"].tolist()
    assert first.codebook["new"].any() and not again.codebook["new"].any()


@pytest.mark.parametrize("seed", range(2))
def test_the_counts_of_two_halves_add_up(seed):
    random = np.random.default_rng(seed)
    texts = list({"，".join(random.choice(ALL + BARE, 2)): None for _ in range(60)})
    whole = analyze(texts)
    halves = [analyze(texts[at::2], codebook=whole.codebook, discover=False) for at in (0, 1)]
    assert sum(map(Counter, map(counts, halves)), Counter()) == counts(whole) != {}


def test_edits_outlast_the_next_week_and_a_run_that_forgets_them(tmp_path):
    path = tmp_path / "codebook.xlsx"
    write_analysis(analyze(SLOW + CRASHES), tmp_path)
    book = openpyxl.load_workbook(path)
    book.active["C2"], book.active["H3"], book.active["K2"] = "送得慢", "是", "已转仓库"
    book.save(path)

    week = analyze(SLOW + CRASHES + LOGIN, codebook=path)
    write_analysis(week, tmp_path)
    assert [(x.name, x.is_new) for x in week.summary.issues] == [
        ("送得慢", False),
        ("登录不上", True),
    ]
    sheet, written = openpyxl.load_workbook(path).active, path.read_bytes()
    assert [sheet[at].value for at in ("C2", "H3", "K2", "C4")] == [
        "送得慢",
        "是",
        "已转仓库",
        "登录不上",
    ]
    with pytest.raises(OutputError, match="codebook="):
        write_analysis(analyze(SLOW), tmp_path, force=True)
    assert path.read_bytes() == written


def test_a_companys_list_leads_the_report_and_what_it_lacks_is_apart():
    result = analyze([*ALL, "闪退，还很卡"], codebook=LISTED)
    assert result.summary.own_topics == {"研发": len(CRASHES + TABLET) + 1, "价格": 0}
    assert set(result.opinions["topic"].dropna()) == {"研发"}
    assert in_view(result) == [
        *("研发", "软件闪退", "适配平板", "卡顿", "价格", "涨价"),
        *("清单之外的新问题", "配送慢", "登录不上"),
    ]


def test_a_list_that_nobody_raises_is_reported_with_its_zeros(tmp_path):
    listed = pd.DataFrame({"issue": ["卡顿", "实惠"], "kind": ["problem", "strength"]})
    result = analyze(FAST, codebook=listed, discover=False)
    write_analysis(result, tmp_path)
    assert (counts(result), in_view(result)) == ({"卡顿": 0, "实惠": 0}, ["卡顿"])
    assert "卡顿" not in str(json.loads((tmp_path / "summary.json").read_bytes())["findings"])


def test_a_question_gets_its_count_trend_and_comments_however_few(monkeypatch):
    monkeypatch.setattr("baobian.analysis.summary.trends._ISSUES_FOLLOWED", 1)
    monkeypatch.setattr("baobian.analysis.summary.scorecard._MOST_WITH_EXAMPLES", 1)
    export = pd.DataFrame({"评论": [*ALL, "太贵了"]})
    export["日期"] = pd.date_range("2026-03-01", periods=len(export))
    asked = pd.concat(
        [analyze(export).codebook, pd.DataFrame({"issue": ["涨价", "卡顿"], "words": ["贵", ""]})]
    )
    result = analyze(export, codebook=asked)
    *_, dear, unraised = result.summary.issues
    assert (dear.name, dear.topic, [x.text for x in dear.examples]) == ("涨价", "价格", ["太贵了"])
    assert (unraised.name, unraised.count) == ("卡顿", 0)
    assert result.summary.trend.periods[-1].issues["涨价"] == 1
    assert in_view(result)[-2:] == ["涨价", "卡顿"]


def test_the_command_counts_a_list_and_adds_nothing(run, tmp_path):
    pd.DataFrame({"评论": SLOW + CRASHES}).to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "b.csv").write_text("问题,关键词\n=闪退,闪退", "gbk")
    run("analyze", "a.csv", "-o", "out", "--codebook", "b.csv", "--no-discover")
    (issue,) = json.loads((tmp_path / "out/summary.json").read_bytes())["issues"]
    _, cell = openpyxl.load_workbook(tmp_path / "out/codebook.xlsx").active["C"]
    assert (issue["name"], cell.value, cell.data_type) == ("=闪退", "=闪退", "s")
    assert issue["count"] > 0
