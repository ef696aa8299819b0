import re

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from baobian.text import Normaliser, fingerprints, normalise
from baobian.text.folding import character_folds
from baobian.text.markup import blank_out

FOLDS = dict(character_folds().tolist())
PIECES = [*"好好這Ａa0 \n，@<>&/:\u200b\ud800😀𠀀", "www.", "http://", "<br>", "&amp;", "000"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=15).map("".join)


def plainly(text):
    folded = blank_out(text).translate(FOLDS).replace("\0", "")
    return re.sub(r"([^0])\1{3,}", r"\1\1\1", " ".join(folded.split()))


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("ＶＥＲＹ　Good！", "very good!"),
        ("質量太差，等著退貨", "质量太差,等着退货"),
        ("看 https://t.cn/A6x?y=1好用", "看 🔗好用"),
        ("WWW.shop.com 上买的", "🔗 上买的"),
        ("回复@爱吃鱼的猫:同意", "回复@:同意"),
        ("@张三", "@"),
        ("@客服你们的东西实在太差了", "@客服你们的东西实在太差了"),
        ("写信到 a@b.cn", "写信到 a@b.cn"),
        ("好<br />很好&hellip;&#39;", "好 很好…'"),
        ("价格<100 质量>预期", "价格<100 质量>预期"),
        ("哈哈哈哈哈66666，花了10000", "哈哈哈666,花了10000"),
        ("👍🏻❤️[微笑]", "👍❤[微笑]"),
        (" \u200b\n", ""),
    ],
)
def test_normalising(raw, expected):
    assert normalise(raw) == expected


@given(st.lists(TEXTS, max_size=4))
@settings(derandomize=True, deadline=None, max_examples=300)
def test_the_kernel_agrees_with_a_plain_version(texts):
    assert Normaliser().normalise(texts) == list(map(plainly, texts))


@given(TEXTS)
@settings(derandomize=True, deadline=None)
def test_offsets_point_at_the_original_characters(text):
    normalised, origins = Normaliser().trace(text)
    assert np.all(np.diff(origins) > 0)
    assert "".join(blank_out(text)[at] for at in origins).translate(FOLDS) == normalised


def test_fingerprints_ignore_punctuation_width_and_script():
    first, same, other = fingerprints(["這個APP，很好！", "这个ａｐｐ很好", "这个app不好"])
    assert first == same != other


def test_fingerprints_are_fnv_1a_because_saved_models_hold_them():
    assert fingerprints(["foobar"]).tolist() == [0x85944171F73967E8]
