"""The real grouping, naming and counting, after a stand-in for the clause model."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from baobian.analysis.issues.grouping import MergingGrouper
from baobian.analysis.pipeline import Pipeline
from baobian.errors import InputError
from tests import stand_ins
from tests.stand_ins import BARE, CRASHES, FAST, LOGIN, SLOW, TABLET, KeywordModel, namer_of

NAMER = namer_of("闪退", "登录不上", "物流慢", "支持平板")
PHRASES = CRASHES + LOGIN + SLOW + FAST + TABLET + BARE + ["太贵了", "今天周三", "充电时起火了"]
analyze = partial(stand_ins.analyze, pipeline=Pipeline(KeywordModel(), MergingGrouper(), NAMER))


def export(seed, size=60):
    random = np.random.default_rng(seed)
    texts = ["，".join(random.choice(PHRASES, random.integers(1, 3))) for _ in range(size)]
    days = np.datetime64("2026-01-01") + random.integers(60, size=size)
    return pd.DataFrame({"评论": texts, "日期": days, "评分": random.integers(1, 6, size)})


def counts(result):
    return {x.name: x.count for x in (*result.summary.issues, *result.summary.strengths)}


@pytest.fixture(scope="module", params=range(3))
def drawn(request):
    frame = export(request.param)
    result = analyze(frame)
    assert len(result.summary.issues) >= 3
    return frame, result


@pytest.fixture(scope="module")
def result():
    return analyze(SLOW + CRASHES + LOGIN)


def test_the_order_of_the_rows_changes_nothing(drawn):
    frame, result = drawn
    shuffled = analyze(frame.sample(frac=1, random_state=0))
    assert shuffled.book == result.book
    assert list(counts(shuffled).items()) == list(counts(result).items())
    assert shuffled.summary.to_fix == result.summary.to_fix
    assert shuffled.comments["stance"].sort_index().equals(result.comments["stance"])


def test_a_run_with_its_own_codebook_counts_the_same_and_adds_nothing(drawn):
    frame, result = drawn
    again = analyze(frame, codebook=result.codebook)
    pd.testing.assert_frame_equal(again.opinions, result.opinions)
    assert [(x.id, x.is_new) for x in again.book.issues] == [
        (x.id, False) for x in result.book.issues
    ]


def test_an_issue_counts_the_comments_that_raise_it(drawn):
    _, result = drawn
    assert counts(result) == result.opinions.groupby("issue")["row"].nunique().to_dict()


@pytest.mark.parametrize("size", [1, 2, 60])
@pytest.mark.parametrize("text", ["总是闪退", "物流很快", "差评", "今天周三"])
def test_few_comments_and_many_alike_are_analysed(text, size):
    result = analyze([text] * size)
    has_issue = size == 60 and text in CRASHES + FAST
    assert (result.summary.analysed, list(counts(result).values())) == (size, [size] * has_issue)


def test_without_discovery_only_the_codebook_counts(result):
    found = analyze(SLOW[:1] + TABLET, codebook=result.codebook, discover=False)
    assert {name: count for name, count in counts(found).items() if count} == {"物流慢": 1}


def test_renaming_keeps_the_id_and_the_count_and_reads_nothing(result, monkeypatch):
    monkeypatch.delattr(KeywordModel, "read")
    before = result.summary.issues[0]
    after = result.rename(before.id, "太贵").summary.issues[0]
    assert (after.name, after.id, after.count) == ("太贵", before.id, len(SLOW))
    assert result.summary.issues[0].name == "物流慢"


def test_the_new_name_of_an_issue_with_three_examples_draws_in_no_opinion():
    result = analyze(["总是闪退", "老是闪退", "又闪退了", "太贵了"])
    assert counts(result.rename(result.summary.issues[0].id, "太贵了")) == {"太贵了": 3}


def test_a_comment_that_raises_both_counts_once_in_a_merged_issue():
    result = analyze([*CRASHES, *LOGIN, "总是闪退，无法登录"])
    assert counts(result.merge([x.id for x in result.summary.issues], "用不了")) == {"用不了": 10}


def test_renaming_hiding_or_keeping_a_merged_issue_keeps_the_merge(result):
    _, crashes, login = (issue.id for issue in result.summary.issues)
    merged = result.merge([login, crashes], "用不了")
    assert (merged.summary.issues[0].id, counts(merged)) == (crashes, {"用不了": 9, "物流慢": 6})
    for edited, expected in (
        (merged.rename(crashes, "打不开"), {"打不开": 9, "物流慢": 6}),
        (merged.hide(crashes), {"物流慢": 6}),
    ):
        assert counts(edited) == expected
        assert counts(analyze(SLOW + CRASHES + LOGIN, codebook=edited.codebook)) == expected
        assert edited.summary.complaints == result.summary.complaints


def test_an_unknown_id_or_a_blank_name_is_refused(result):
    with pytest.raises(InputError, match="P00000"):
        result.hide("P00000")
    with pytest.raises(InputError, match="name"):
        result.rename(result.summary.issues[0].id, " ")


def test_a_list_of_texts_comes_back_unchanged_and_positions_count_in_it():
    texts = ["", "  😀<br>快递太慢了\n商家回复：我们的服务很差", "电话13800138000，客服态度很差"]
    result = analyze(texts)
    assert result.comments["text"].tolist() == texts
    spans = result.opinions.query("kind == 'complaint'")[["row", "start", "end"]].to_numpy()
    assert [texts[row][at:to] for row, at, to in spans] == ["快递太慢了", "客服态度很差"]


def test_a_path_a_frame_and_texts_give_the_same_opinions(tmp_path):
    frame = pd.DataFrame({"评论": ["味道不错，就是送得太慢", "包装破了，差评"]})
    frame.to_csv(path := tmp_path / "in.csv", index=False)
    first, *others = (analyze(x).opinions for x in (frame, path, str(path), frame["评论"]))
    assert len(first) and all(first.equals(other) for other in others)


@pytest.mark.parametrize(("label", "message"), [("甲店", "甲店"), (None, "label")])
def test_a_bad_audit_is_refused_before_the_clauses_are_read(label, message):
    frame = pd.DataFrame({"评论": CRASHES, "抽检": label})
    with pytest.raises(InputError, match=message):
        analyze(frame, audit="抽检", pipeline=replace(stand_ins.PIPELINE, clause_model=None))
