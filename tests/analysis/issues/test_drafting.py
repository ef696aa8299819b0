from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from baobian.analysis.issues import drafting
from baobian.analysis.issues.codebook import Codebook, Entry
from baobian.analysis.issues.drafting import Drafter, join_namesakes
from baobian.analysis.issues.vectors import PhraseVectors
from tests.stand_ins import (
    BARE,
    CRASHES,
    FAST,
    LOGIN,
    PIPELINE,
    SLOW,
    TABLET,
    KeywordModel,
    analyze,
)

MANY = [f"第{number}单很慢" for number in range(1200)]


def drafted(source, **options):
    return [issue.issue for issue in analyze(source, **options).book.issues]


def test_each_point_is_drafted_on_its_side_and_bare_verdicts_are_not():
    issues = analyze(TABLET + LOGIN + BARE * 4 + CRASHES + FAST).book.issues
    assert [(x.issue, x.kind) for x in issues] == [
        *(("闪退", "problem"), ("登录不上", "problem"), ("支持平板", "problem")),
        ("配送快", "strength"),
    ]
    assert all(issue.is_new for issue in issues)


def test_an_issue_needs_three_comments_however_often_one_says_it():
    assert drafted(["，".join(CRASHES), CRASHES[0], *LOGIN[:3]]) == ["登录不上"]


@pytest.mark.parametrize("name", ["闪退", "软件崩溃"])
def test_what_the_codebook_has_is_not_drafted_again(name):
    book = Codebook().add([Entry(name, examples=tuple(CRASHES[:3]))])
    for known in book, book.hide(book.entries[0].id):
        extended = PIPELINE.draft(analyze(CRASHES + LOGIN, discover=False).reading, known)
        assert [(x.issue, x.is_new) for x in extended.issues] == [(name, False), ("登录不上", True)]


def test_namesakes_join_the_first_of_them_and_leave_a_known_entry_as_it_is():
    entries = [Entry(name, examples=(name,)) for name in ("闪退", "物流慢", "崩溃", "贵", "送得慢")]
    embed = PhraseVectors(KeywordModel())
    joined = [(x.issue, x.examples) for x in join_namesakes(entries, embed)]
    assert joined == [("闪退", ("闪退", "崩溃")), ("物流慢", ("物流慢", "送得慢")), ("贵", ("贵",))]
    assert [(x.issue, x.examples) for x in join_namesakes(entries, embed, known=1)] == joined[1:]
    assert join_namesakes(entries, embed, known=len(entries)) == []


def test_a_group_that_gets_no_name_is_no_issue():
    class Speechless:
        def name(self, groups, kind, embed):
            return [None] * len(groups)

    summary = analyze(CRASHES, pipeline=replace(PIPELINE, namer=Speechless())).summary
    assert (summary.issues, summary.scattered_complaints) == ([], len(CRASHES))


@pytest.mark.parametrize(
    ("days", "names"), [([100] * 6, ["配送慢", "闪退"]), (range(0, 120, 20), ["配送慢"])]
)
def test_a_small_issue_of_a_large_file_is_drafted_only_if_it_bursts(monkeypatch, days, names):
    monkeypatch.setitem(drafting._SHARES, "problem", 0.001)
    dates = np.datetime64("2026-01-01") + np.array([*np.arange(len(MANY)) // 10, *days])
    assert drafted(pd.DataFrame({"评论": [*MANY, *CRASHES, "又闪退了"], "日期": dates})) == names


def test_issues_drafted_from_a_sample_are_counted_in_every_row(monkeypatch):
    monkeypatch.setattr(drafting, "_SAMPLE", 30)
    issues = analyze(MANY[:100] + [f"第{number}次闪退" for number in range(50)]).summary.issues
    assert [(issue.name, issue.count) for issue in issues] == [("配送慢", 100), ("闪退", 50)]


def test_a_complaint_of_those_who_give_five_stars_is_taken_for_a_misreading():
    stars = [1] * len(CRASHES) + [5] * len(SLOW + FAST)
    export = pd.DataFrame({"评论": CRASHES + SLOW + FAST, "评分": stars})
    assert drafted(export) == ["闪退", "配送快"]


@pytest.mark.parametrize(
    ("theirs", "others", "is_belied"),
    [
        ([5, 5, 5], [5, 5], True),
        ([5, 5, 4], [5, 4], True),
        ([5, 5, 4], [5, 5], False),  # they rate lower
        ([3, 3, 3], [3, 3], False),  # nobody rates highly
        ([5, 5], [5, 5], False),  # too few to tell
        ([5, 5, 5, *[np.nan] * 4], [5, 5], False),  # most gave no rating
        ([5, 5, 5], [np.nan], False),  # nobody to compare with
    ],
)
def test_stars_belie_an_issue_only_if_they_are_high_and_no_lower_than_others(
    theirs, others, is_belied
):
    drafter, rows = Drafter(*[None] * 5, np.array(theirs + others, float)), np.arange(len(theirs))
    assert drafter._is_belied(rows, rows) == is_belied
    assert not drafter._is_belied(rows, complaining=rows[:0])  # a request, or a strength
