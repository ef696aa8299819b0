"""The filler a platform shows where the customer wrote nothing."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

_LONGEST = 48
_SIMPLIFIED = str.maketrans(
    "該這個戶買賣顧會員沒寫評價論內統認動時為暫無過經後發刪隱轉圖視頻覺錯較體驗僅給裡對滿預",
    "该这个户买卖顾会员没写评价论内统认动时为暂无过经后发删隐转图视频觉错较体验仅给里对满预",
)
_WHO = "(?:(?:此|该|这位|这个)?(?:用户|买家|卖家|顾客|客户|会员|评价方)|您)"
_WHAT = "(?:任何)?(?:文字|文本)?(?:评价|评论|点评|追评|评语)(?:内容|文字|详情|信息|心得)?"
_LATE = "(?:[0-9]+天内|超时|超期|逾期|过期)"
_NOT = "(?:暂时?|尚|并|还)?(?:未|没有?)(?:及时|按时|在规定时间内)?"
_WRITE = "(?:填写|填|[做作]出|作|进行|发表|留下|写)"
_DEFAULT = "(?:(?:系统)?默认|系统自动)(?:给出|给予|为)?(?:[五5]星)?(?:好评|评价|评论)"
# A platform words each number of stars differently, but from these few characters.
_VERDICT = (
    "[感到表示非常很较比太挺还稍有点些略微不十分极超出乎于低"
    "一般好差棒赞错满意足符合预期可以行待改进糟糕失望值得推荐]{1,10}"
)
_GOODS = "(?:(?:这[个件款次]|[该此]|本次)?(?:商品|宝贝|产品|服务|订单|购物|店铺|商家)(?:体验)?)"
_STARS = "(?:并?(?:[给打][出予]?了?)(?:[1-5一二两三四五][星分](?:[好中差]评|评价)?|[好中差]评))"
_FILLER = re.compile(
    "|".join(
        [
            f"(?:{_WHO}{_LATE}?|{_LATE}{_WHO}?){_NOT}{_WRITE}?(?:{_WHAT}|内容)(?:{_DEFAULT})?",
            f"(?:暂时?|尚)?未(?:及时)?(?:{_WRITE}(?:{_WHAT}|内容)?|{_WHAT})(?:{_DEFAULT})?",
            f"没有填写(?:{_WHAT}|内容)",
            _DEFAULT,
            f"暂?无(?:{_WHAT}|内容)",
            f"{_WHO}(?:觉得|认为|对){_GOODS}?{_VERDICT}{_STARS}",
            f"(?=[此该这]){_WHO}(?:(?:觉得|认为|对){_GOODS}?{_VERDICT}|(?:[对给为]{_GOODS})?{_STARS})",
            "(?:此|该|这)条?(?:评论|评价|内容|微博|留言)已经?被?(?:作者)?(?:删除|隐藏|折叠|屏蔽)",
            "(?:评论|评价)已被?(?:删除|隐藏|折叠)",
            f"{_WHO}[仅只](?:打分|评分){_NOT}{_WRITE}?{_WHAT}",
            "转发微博|图片评论",
        ]
    )
)
# Every form above starts with one of these and holds one of those, so most comments fail at once.
_HINT = re.compile(
    r"[\W_]*+(?=[此该該这這用买買卖賣顾顧客会會评評您超逾过過暂暫尚未没沒系默无無转轉图圖0-9])"
    r".*?[评評填容微留觉覺认認对對给給打]",
    re.DOTALL,
)
_PUNCTUATION = re.compile(r"[\W_]+")


def is_placeholder(texts: Iterable[object]) -> NDArray[np.bool_]:
    """Mark the texts that are filler and nothing else.

    >>> is_placeholder(["此用戶未填寫評價內容。", "系统默认好评", "别信默认好评，很难吃"]).tolist()
    [True, True, False]
    """
    hint, texts = _HINT.match, list(texts)
    marks = np.zeros(len(texts), dtype=bool)
    for row, text in enumerate(texts):
        if isinstance(text, str) and len(text) <= _LONGEST and hint(text):
            marks[row] = _matches(text)
    return marks


@lru_cache(maxsize=1024)  # a third of an export can be the same filler
def _matches(text: str) -> bool:
    # A review joined to its follow-up has a line for each, and both may be filler.
    lines = [_PUNCTUATION.sub("", line) for line in text.translate(_SIMPLIFIED).splitlines()]
    return bool(_FILLER.fullmatch("".join(lines))) or all(
        _FILLER.fullmatch(line) for line in lines if line
    )
