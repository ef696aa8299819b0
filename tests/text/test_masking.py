import pytest
from hypothesis import given, settings, strategies as st

from baobian.text.masking import presentable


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
