import pytest
from hypothesis import given, settings, strategies as st

from baobian.analysis.clauses import Clauses
from baobian.analysis.masking import presentable
from baobian.analysis.urgent import find_threats


def reasons(text):
    return find_threats(Clauses.of([text]))["reason"].tolist()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("很好吃，就是里面有异物", "contamination"),
        ("没想到过敏了", "health"),
        ("吃下去就過敏了", "health"),
        ("不知道是不是过敏了", "health"),
        ("以前从不过敏，用了这个就过敏", "health"),
        ("用了不到一天就起火", "safety"),
        ("玩游戏的时候手机突然冒烟", "safety"),
        ("结果烫伤了手", "safety"),
        ("不得不打12315", "regulator"),
        ("不退款就打１２３１５", "regulator"),
        ("再不处理就起诉", "legal"),
    ],
)
def test_a_threat_is_found(text, reason):
    assert reasons(text) == [reason]


@pytest.mark.parametrize(
    "text",
    [
        *("没有过敏", "不过敏", "没有出现任何过敏现象", "没有刺痛或过敏", "没有红肿过敏"),
        *("过敏现象没有出现", "不会起火", "未发现异物", "吃了也没拉肚子", "本来还担心过敏"),
        *("我是过敏体质", "好吃到爆炸", "紧挨着火车站", "订单号9912315004", "这游戏的技能会爆炸"),
    ],
)
def test_a_denial_or_a_figure_of_speech_is_no_threat(text):
    assert reasons(text) == []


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
