"""Editing an analysis's issues, after stand-in stages."""

import pandas as pd
import pytest

from baobian.analysis.issues.codebook_workbook import write_codebook
from baobian.errors import InputError
from tests.stand_ins import CRASHES, FAST, LOGIN, SLOW, KeywordNamer, analyze

TEXTS = [*CRASHES, *LOGIN, *SLOW, *FAST, "广告太多", "全是广告"]


@pytest.fixture(scope="module")
def found():
    return analyze(TEXTS)


def counts(analysis):
    return {issue.name: issue.count for issue in analysis.summary.issues}


def id_of(analysis, name):
    return next(issue.id for issue in analysis.book.issues if issue.issue == name)


def test_a_split_parts_what_was_merged_and_leaves_the_rest(found):
    merged = found.merge([id_of(found, "闪退"), id_of(found, "登录不上")], "不能用")
    parted = merged.split(id_of(merged, "不能用"), KeywordNamer())
    assert counts(parted) == counts(found) == {"配送慢": 6, "闪退": 5, "登录不上": 4}
    assert id_of(parted, "配送慢") == id_of(found, "配送慢")
    assert id_of(merged, "不能用") not in set(parted.codebook["id"])


@pytest.mark.parametrize("examples", [["闪退\n登录不上"], ["闪退", "登录不上", "无法登录"]])
def test_a_split_issue_leaves_the_workbook_that_it_was_read_from(examples, tmp_path):
    path = tmp_path / "codebook.xlsx"
    pd.DataFrame({"问题": "不能用", "例句": examples}).to_excel(path, index=False)
    whole = analyze(TEXTS, codebook=path, discover=False)
    write_codebook(whole.split(id_of(whole, "不能用"), KeywordNamer()).book, path, "zh")
    again = analyze(TEXTS, codebook=path, discover=False)
    assert counts(again) == {"闪退": 5, "登录不上": 4}


def test_an_issue_that_is_one_thing_or_goes_by_words_is_not_split(found):
    with pytest.raises(InputError, match="too few or too alike"):
        found.split(id_of(found, "配送慢"), KeywordNamer())
    worded = analyze(TEXTS, codebook=pd.DataFrame({"issue": ["不能用"], "words": ["闪退 登"]}))
    with pytest.raises(InputError, match="goes by its words"):
        worded.split(id_of(worded, "不能用"), KeywordNamer())


def test_a_merge_keeps_what_issues_with_only_a_name_held():
    listed = analyze(TEXTS, codebook=pd.DataFrame({"issue": ["闪退", "登录不上"]}), discover=False)
    assert counts(listed.merge(listed.codebook["id"].tolist(), "故障")) == {"故障": 9}


def test_a_hidden_issue_takes_no_visible_one_with_it(found):
    crashes, login = id_of(found, "闪退"), id_of(found, "登录不上")
    book = found.book.hide(crashes)
    for ids, name in ([crashes, login], "故障"), ([login], "闪退"), ([crashes], "登录不上"):
        with pytest.raises(InputError, match="'闪退' is hidden"):
            book.merge(ids, name)
    assert book.rename(crashes, "崩溃").find(crashes).hidden
    assert book.hide(login).merge([crashes, login], "故障").find(login).hidden


def test_a_clause_moves_to_an_added_issue_and_back(found):
    added = found.add("广告多")
    assert counts(added) == counts(found) | {"广告多": 2}
    moved = added.move("总是闪退", id_of(added, "广告多"))
    assert counts(moved) == counts(found) | {"闪退": 4, "广告多": 3}
    assert counts(moved.move("总是闪退", id_of(added, "闪退"))) == counts(added)
