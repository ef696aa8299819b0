"""Which rows count, and what is known of them. The examples are model-written."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from baobian.analysis.ingest.export import Export
from baobian.analysis.ingest.set_aside import is_advert
from baobian.tables import read_comments
from baobian.text.masking import mask
from tests.tables.files import COMMENTS, read, workbook

DAY = "2026-03-01"
TEMPLATE = "宝贝收到了，质量非常好，和描述的完全一致，物流很快，值得推荐给大家"
GRIEVANCE = "买了三天就坏了，客服一直不理人，退货还要自己出运费，太差了"


def reasons(**columns):
    return Export(pd.DataFrame(columns)).set_aside.tolist()


@pytest.mark.parametrize(
    ("columns", "is_repeat"),
    [
        ({"昵称": ["甲", "甲"], "时间": DAY}, True),
        ({"昵称": ["甲", "乙"], "时间": DAY}, False),
        ({"昵称": ["甲", "甲"], "时间": [DAY, "2026-03-09"]}, False),
        ({"昵称": "匿名用户", "时间": DAY}, False),
        ({"时间": DAY}, False),
        ({"评论ID": [7, 7]}, True),
        ({"评论ID": [7, 8], "时间": DAY}, False),
        ({}, False),
    ],
)
def test_a_short_comment_repeats_only_if_the_export_shows_it_is_the_same_one(columns, is_repeat):
    assert reasons(评论=["好吃", "好吃"], **columns) == ["", "duplicate" if is_repeat else ""]


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.lists(st.integers(0, 11), min_size=1), min_size=1, max_size=3))
def test_each_comment_counts_once_however_files_overlap(files):
    rows = [f"用户{n // 2},{COMMENTS[n % 3]},2026-03-0{n % 4 + 1}" for n in range(12)]
    tables = [read("\n".join(["昵称,评论,时间", *(rows[n] for n in file)])) for file in files]
    saved = np.concatenate(files)
    assert sorted(saved[Export(tables).set_aside == ""]) == sorted(set(saved))


def test_pages_saved_twice_are_found_without_authors_or_dates():
    page = [text for n in range(6) for text in (f"第{n}次买了，{GRIEVANCE}", "好吃")][:-1]
    assert reasons(评论=page * 2).count("") <= len(page)


def test_pasted_praise_is_counted_apart_and_a_pasted_complaint_counts_once():
    export = Export([*[TEMPLATE] * 4, *[GRIEVANCE] * 3, "好吃"])
    assert export.set_aside.tolist() == [*["pasted"] * 4, "", "pasted", "pasted", ""]
    assert export.pasted == {0: 4, 4: 3}


def test_a_blank_is_told_from_a_non_answer():
    assert reasons(评论=[" ", "没有", "系统默认好评", "没有发货"]) == [
        *("empty", "placeholder", "placeholder", "")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "招兼职，一部手机就行，加我微信",
        "手机兼'职➕'微'信abc12345",
        "空闲时间做兼职赚钱，关注公.众.号某某",
        "线上娱乐首存100送18，就在8888点com",
        "代开发票 13800138000",
    ],
)
def test_an_advert_is_found(text):
    assert is_advert(text)


@pytest.mark.parametrize(
    "text",
    [
        "关注公众号免费领了一杯，味道不错",
        "说是扫码免费领，提现失败",
        "接单快，佣金高，做兼职能赚钱",
        "贷款放款都很快",
        "天天有人加我微信拉我刷单，骗子",
        "用vivox200接单很流畅",
        "返利一直不到账，电话13800138000",
    ],
)
def test_a_customer_who_speaks_of_offers_is_no_advertiser(text):
    assert not is_advert(text)


def test_replies_likes_and_versions_are_read_where_the_export_shows_them():
    rich = read("评论,商家回复,点赞数,版本\n太慢了,抱歉,1.2万,2.1\n太贵了,暂无回复,,2.2")
    inline = read("评论\n太少了【商家回复】抱歉\n太咸了")
    export = Export([rich, inline, read("评论\n太淡了")])
    assert export.answered.tolist() == [True, False, True, False, pd.NA]
    assert export.likes.tolist() == pytest.approx([12000, 0, *[np.nan] * 3], nan_ok=True)
    assert export.versions == ["2.1", "2.2", "", "", ""]


def test_a_list_of_texts_keeps_its_positions():
    export = Export(["口感味道：太咸"])
    assert (export.comments, export.blanked) == (["口感味道：太咸"], ["     太咸"])


def test_a_number_that_markup_splits_is_masked():
    export = Export(["电话138<b>0013</b>8000"])
    assert "8000" not in mask(export.texts[0]) + mask(export.blanked[0])


def test_a_sheet_left_unread_is_a_warning_and_a_row_names_its_own(tmp_path):
    path, rows = tmp_path / "a.xlsx", [["评论"], *zip(COMMENTS)]
    path.write_bytes(workbook(说明=[["导出于三月"]], 一月=rows, 二月=rows))
    export = Export(path)
    [warning] = export.warnings
    assert "二月" in warning and "说明" not in warning
    assert export.source_of(0) == "a.xlsx [一月]"

    both = Export([read_comments(path, sheet=sheet) for sheet in ("一月", "二月")])
    assert (both.warnings, both.source_of(3), both.numbers[3]) == ([], "a.xlsx [二月]", 2)
    assert Export(read(workbook(一月=rows, Sheet2=[]))).source_of(0) is None


def test_replies_and_follow_ups_left_unread_are_warnings():
    reviews = [{"content": text, "score": 1, "replies": [{"content": "抱歉"}]} for text in COMMENTS]
    assert "replies" in Export(read(json.dumps(reviews))).warnings[0]
    frame = pd.DataFrame({"评论": COMMENTS, "追评": ["用了两天就坏了", "", ""]})
    assert "追评" in Export(frame, text=["评论"]).warnings[0]
    assert Export(frame).warnings == []
