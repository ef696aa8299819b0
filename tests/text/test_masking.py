import re

import pytest
from hypothesis import given, settings, strategies as st

from baobian.text.masking import mask, mask_names, presentable, without_contacts


@pytest.mark.parametrize(
    "secret",
    [
        *("13800138000", "138-0013-8000", "138 0013 8000", "+86 13800138000", "010-12345678"),
        *("１３８００１３８０００", "11010519491231002X", "110105 19491231 002X"),
        *("li.lei@example.com", "li＠example.com", "138\n0013\n8000"),
    ],
)
def test_contact_details_are_masked(secret):
    masked = presentable(f"联系{secret}谢谢")
    assert masked.startswith("联系") and masked.endswith("*谢谢")
    assert sum(map(str.isalnum, masked[2:-2])) <= 3


@pytest.mark.parametrize(
    "text", ["打12315", "2026-03-05下的单", "花了1999.50元", "生产日期20260305"]
)
def test_other_numbers_are_kept(text):
    assert presentable(text) == text


@settings(derandomize=True, deadline=None)
@given(st.text("a0 -好@"), st.from_regex(r"1[3-9][0-9]{9}", fullmatch=True), st.text("a0 -好"))
def test_a_phone_number_is_masked_wherever_it_stands(before, phone, after):
    assert phone not in presentable(before + phone + after)


PLANTED = [
    "骑手{张伟}态度很差",
    "我叫{欧阳晓峰}，",
    "多亏了{李师傅}",
    "前台{姓刘}，",
    "客服{小美}不理人",
    "我家在{幸福路18号2栋1单元603室}，",
    "微信号{lin_2088}，",
    "門禁密碼是{７７４１０２}，",
    "订单号{TB2031X9Y8Z7W6}，",
    "卡号{6217 0011 2233 4455}，",
    "车牌{沪B·K2468}，",
    "电话一三九{二四六八一三五七}，",
    "见https://example.com/{p?token=k3J9x7Qa} ",
]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PLANTED, "太慢了", "花了59.9元", "😀", "\n"]), max_size=6))
def test_planted_details_are_masked_and_nothing_else(phrases):
    text = "。".join(phrases)
    expected = re.sub("{(.*?)}", lambda detail: "*" * len(detail[1]), text)
    assert mask(re.sub("[{}]", "", text)) == expected


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from([*"王李姓总1ａ8-@ ，栋室İ😀\ud800", "骑手", "师傅", "密码", "138"]))
)
def test_masking_keeps_every_place_and_leaves_two_stars_or_more(pieces):
    masked = mask(text := "".join(pieces))
    assert all(new in (old, "*") for old, new in zip(text, masked, strict=True))
    assert "*" not in re.sub(r"\*\*+", "", masked)


@pytest.mark.parametrize(
    "text",
    [
        "康师傅和王老吉都涨价了，李宁的鞋也是",
        "杨国福麻辣烫送得太慢",
        "iPhone15ProMax更新到17.4.1就闪退",
        "这家店位于南京东路300号，离人民广场很近",
        "客服电话400-820-8820打不通",
    ],
)
def test_brands_products_and_public_places_are_kept(text):
    assert mask(text) == text


def test_masked_groups_stay_distinct():
    people = ["王建国", "李秀英", "张伟 QQ24681357", "王建国"]
    assert mask_names(people) == ["***", "***_2", "** **********", "***"]


@pytest.mark.parametrize(
    "groups", ["朝阳店 张江店 黄山店", "北京 上海 金华 杭州 常德 深圳", "黄金 白银 钻石 高级 普通"]
)
def test_shops_cities_and_grades_stay_readable_as_groups(groups):
    assert mask_names(groups.split()) == groups.split()


def test_a_training_comment_without_contacts_is_left_as_it_is():
    assert without_contacts("康师傅涨到5元了") == "康师傅涨到5元了"
