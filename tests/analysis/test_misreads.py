"""Whose words, stars and dates an export holds, however it names them. All are model-written."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from baobian.analysis.ingest.export import Export
from baobian.errors import InputError
from baobian.tables import parse_ratings
from tests.stand_ins import analyze
from tests.tables.files import COMMENTS, read

A, B, C = COMMENTS
GOOD = ["非常满意，推荐", "很好吃，下次还点", "质量很好，很喜欢", "服务很热情，好评"]
BAD = ["太差了，差评", "难吃死了，再也不买", "质量很差，非常失望", "态度恶劣，垃圾"]
CHAT = ["还没发货", "马上为您安排", "杯子也是裂的", "给您补发一个"]
DAYS = pd.date_range("2025-03-07 09:30", periods=4)


def export(**columns):
    return Export(pd.DataFrame(columns))


def counted(found):
    return [text for text, reason in zip(found.texts, found.set_aside, strict=True) if not reason]


@pytest.mark.parametrize(
    "columns",
    [
        {"发送方": ["买家", "客服"]},
        {"發言人": ["顧客", "賣家"]},
        {"role": ["user", "assistant"]},
        {"sender_type": ["Customer", "Agent"]},
        {"谁": ["访客12", "坐席003"]},
        {"角色": ["买家", "卖家"], "会话": [1, 1]},
        {"昵称": ["客服去哪了", "山野旗舰店:小周"]},
        {"是否客服": ["否", "是"]},
        {"is_agent": [False, True]},
    ],
)
def test_the_shops_lines_of_a_chat_are_set_aside(columns):
    found = export(内容=CHAT, **{name: cells * 2 for name, cells in columns.items()})
    assert found.set_aside.tolist() == ["", "shop"] * 2


@pytest.mark.parametrize(
    "columns",
    [
        {"责任方": ["买家", "客服"]},
        {"投诉对象": ["用户", "客服"]},
        {"问题": ["物流", "客服"]},
        {"角色": ["用户", "商家"]},
        {"接待": ["客服A", "客服B"]},
    ],
)
def test_a_side_that_did_not_write_the_row_sets_nothing_aside(columns):
    found = export(内容=CHAT, **{name: cells * 2 for name, cells in columns.items()})
    assert counted(found) == CHAT


def test_a_chat_exported_without_its_lines_is_refused():
    with pytest.raises(InputError, match="发送方"):
        export(发送方=["买家", "客服", "买家"], 评分=[1, 5, 2])


@pytest.mark.parametrize("form", ["{}：{}", "【{}】{}", "[12:00:05] {}: {}"])
def test_a_chat_in_one_cell_is_read_for_the_customers_turns(form):
    turns = list(map(form.format, ["买家", "客服小周"] * 2, CHAT))
    for gap in ("\n", " "):
        assert Export([gap.join(turns)]).texts == ["\n".join(CHAT[::2])]


def test_a_pasted_chat_is_told_from_headings_that_customers_type():
    assert counted(Export(list(map("{}：{}".format, ["买家", "客服"] * 2, CHAT)))) == CHAT[::2]
    typed = ["客服：态度很差", "物流：太慢\n客服：不理人"]
    assert counted(Export(typed)) == typed


@pytest.mark.parametrize("problem", ["description", "问题描述", "Issue Description", "详细描述"])
@pytest.mark.parametrize(
    "answer", ["solution", "resolution", "处理方案", "agent_notes", "跟进记录"]
)
def test_a_ticket_is_the_customers_problem_and_not_what_was_done(problem, answer):
    done = [f"核对第{n}单的购买记录，登记换货，次日上门取件，并补偿代金券。" for n in range(3)]
    found = export(**{answer: done, problem: COMMENTS})
    assert (found.texts, found.warnings) == (COMMENTS, [])


@pytest.mark.parametrize("key", ["messages", "hot_comments", "跟帖", "floors"])
def test_signed_comments_under_a_post_are_read_whatever_their_keys(key):
    replies = [{"c_text": text, "c_user": "u", "c_time": "2025-03-08"} for text in (B, C)]
    posts = [{"content": A, "author": "v", "date": "2025-03-07", key: replies}]
    in_cells = pd.DataFrame([post | {key: json.dumps(post[key])} for post in posts])
    for source in (
        read(json.dumps(posts)),
        pd.DataFrame(posts),
        read(in_cells.to_csv(index=False)),
    ):
        found = Export(source)
        assert found.texts == COMMENTS
        assert [time.day for time in found.dates.tolist()] == [7, 8, 8]


def test_chats_nested_in_json_are_read_for_the_customers_turns():
    turns = [
        {"role": role, "content": text}
        for role, text in zip(["user", "agent"] * 2, CHAT, strict=True)
    ]
    chats = [{"id": 1, "messages": turns[:2]}, {"id": 2, "messages": turns[2:]}]
    assert counted(Export(read(json.dumps(chats)))) == CHAT[::2]


@pytest.mark.parametrize(
    "text",
    [
        *(
            "该用户觉得商品还可以",
            "此用户认为该商品超出预期，给出五星好评",
            "該用戶覺得商品不太滿意",
        ),
        *(
            "该用户给出了3星评价",
            "这个人很懒，什么都没留下",
            "该评论因违反社区规范已被隐藏 了解详情",
        ),
        *("此内容暂时无法查看", "评论已被博主删除点击查看原因", "“晚风”撤回了一条消息"),
        *(
            "暂时没有其他意见或建议，谢谢",
            "没啥好说的",
            "想不到",
            "不清楚",
            "This comment was deleted",
        ),
    ],
)
def test_filler_is_set_aside_whatever_its_wording(text):
    assert Export([text]).set_aside.tolist() == ["placeholder"]


@pytest.mark.parametrize(
    "text",
    [
        *(
            "该用户觉得商品太贵，要求退货",
            "用户觉得很差",
            "此评论被商家删除了三次",
            "不清楚怎么退款",
        ),
        *("该内容无法查看，垃圾软件", "此回复不存在任何诚意", "没想到这么难吃", "消息撤回不了"),
    ],
)
def test_a_remark_that_resembles_filler_counts(text):
    assert counted(Export([text])) == [text]


@pytest.mark.parametrize("name", ["标题", "subject", "帖子标题", "投诉标题"])
def test_a_title_of_its_own_is_read_with_an_unrated_text(name):
    titles = ["不错", "太慢", "挺好"]
    assert export(**{name: titles}, 内容=COMMENTS).texts == list(
        map("{}\n{}".format, titles, COMMENTS)
    )


def test_a_title_that_neighbours_share_is_not_theirs():
    titles = [f"第{row // 3}期" for row in range(900)]
    assert export(标题=titles, 内容=COMMENTS * 300).texts == COMMENTS * 300


def test_stars_are_told_from_counts_by_agreeing_with_the_words():
    columns = {"件": [1, 5, 2, 4] * 4, "x7": [5, 4] * 4 + [1, 2] * 4, "急": [1] * 8 + [5] * 8}
    assert export(评论=GOOD * 2 + BAD * 2, **columns).columns.rating == "x7"
    del columns["x7"]
    assert export(评论=GOOD * 2 + BAD * 2, **columns).columns.rating is None


@settings(derandomize=True)
@given(
    st.integers(1, 5),
    st.sampled_from(
        ["{}分 还可以", "{}星,满意", "{}-一般", "满意({})", "评分：{}", "Rated {} out of 5"]
    ),
)
def test_a_score_is_read_beside_a_word_for_it(stars, form):
    assert parse_ratings([form.format(stars)]).stars == [stars]


def test_a_number_of_something_else_is_no_score():
    assert set(parse_ratings(["5分钟", "3号店", "2 件", "1.男", "7分裤", "iphone 5"]).stars) == {
        None
    }


def test_a_score_that_never_varies_is_no_rating_but_files_of_one_score_each_are():
    good, bad = (pd.DataFrame({"评论": texts * 2, "评分": n}) for texts, n in ((GOOD, 5), (BAD, 1)))
    found = Export(good)
    assert (found.columns.rating, np.isnan(found.stars).all()) == (None, True)
    assert "评分" in found.warnings[0]
    assert Export([read(each.to_csv(index=False)) for each in (good, bad)]).stars.mean() == 3


@pytest.mark.parametrize(
    "form",
    [
        "%a %b %e %H:%M:%S %Y",
        "%Y--%m--%d  %H::%M",
        "%Y_%m_%d %H:%M",
        "%Y%m%d%H%M%S",
        "%Y\\%m\\%d %H:%M",
    ],
)
def test_dates_are_found_by_their_values(form):
    cells = [day.strftime(form.replace("%e", f"{day.day:2}")) for day in DAYS]
    assert export(评论=GOOD, 甲=cells).dates.tolist() == DAYS.tolist()


def test_unix_times_are_told_from_ids():
    seconds = [int(day.timestamp()) - 8 * 3600 for day in DAYS]
    assert export(评论=GOOD, ts=seconds).dates.tolist() == DAYS.tolist()
    for ids in ({"uid": seconds}, {"甲": range(1740000001, 1740000005)}):
        assert export(评论=GOOD, **ids).columns.date is None


@pytest.mark.parametrize(
    ("name", "form"),
    [("评分", "口味{}环境4"), ("甲", "味道{}星/环境4星"), ("日期", "第{}周"), ("甲", "2025|3|{}")],
)
def test_what_looks_like_stars_or_dates_and_cannot_be_read_is_pointed_out(name, form):
    [warning] = export(评论=GOOD, **{name: list(map(form.format, range(1, 5)))}).warnings
    assert f"“{name}”" in warning


def test_groups_that_look_the_same_are_one():
    shops = ["Caf\u00e9(东)", "Cafe\u0301(东)", "Caf\u00e9（东）\u200b", "Cafe(东)"]
    found = Export(pd.DataFrame({"评论": GOOD, "店铺": shops}), by=["店铺"])
    assert found.groups[0].cells == [shops[0]] * 3 + shops[3:]


def test_a_comment_of_two_million_characters_is_read_whole():
    long = f"{BAD[2]}。" * 200_000
    assert counted(Export(read(f"评论\n{A}\n{long}"))) == [A, long]


def test_comments_that_excel_destroyed_are_reported():
    found = Export(read(f"评论\n{A}\n#NAME?\n#NAME?"))
    assert (counted(found), "2 条" in found.warnings[0]) == ([A], True)


@pytest.mark.parametrize("column", ["买家ID", "订单号"])
def test_one_buyer_is_no_incident_and_ten_are(column):
    days = [*pd.date_range("2025-03-01", periods=60).repeat(2), *[pd.Timestamp("2025-04-20")] * 10]
    texts = GOOD * 30 + [f"第{n}件{BAD[0]}" for n in range(10)]
    frame = pd.DataFrame({"评论": texts, "日期": days, column: range(130)})
    assert len(analyze(frame).summary.incidents) == 1
    frame.loc[120:, column] = 777
    assert analyze(frame).summary.incidents == []
