"""What a column's name says of it, by the wording in `data/columns.toml`."""

import re
import unicodedata
from functools import lru_cache

from baobian._utils.patterns import Patterns

PATTERNS = Patterns("baobian.tables", "data/columns.toml")

_SIMPLIFIED = str.maketrans(
    "評論價內標籤簽類別時間發佈體級數號單訂戶稱覆復題鏈連結簡鋪舖產動遊戲門買賣註傾極緒圖見饋議總滿後創記錄點讚給帳會員暱顧處決訴說話",
    "评论价内标签签类别时间发布体级数号单订户称复复题链连结简铺铺产动游戏门买卖注倾极绪图见馈议总满后创记录点赞给账会员昵顾处决诉说话",
)
_LOOSE = {"text": 2, "rating": 1, "date": 2}
_LONGEST_NAME = 120


def plain(name: str) -> str:
    """Fold a name's width, case and script, and drop its punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).lower().translate(_SIMPLIFIED))


@lru_cache(maxsize=2**14)
def rank(name: str, role: str) -> int | None:
    """Return how surely a name announces a role, 0 being the surest, or None if it does not.

    >>> rank("評論內容", "text"), rank("Review", "text"), rank("订单号", "text")
    (0, 1, None)
    """
    if len(name) > _LONGEST_NAME:
        return None
    stem = plain(re.sub(r"[(（].*[)）]$|_\d+$", "", name))
    forms = map(PATTERNS.compile, PATTERNS["names"][role])
    return next((tier for tier, form in enumerate(forms) if form.fullmatch(stem)), None)


def is_familiar(name: str) -> bool:
    """Whether a cell is so usual a column name that its row is likely to be the header."""
    return any(
        (tier := rank(name, role)) is not None and tier != _LOOSE.get(role)
        for role in ("text", "label", "rating", "date", "group", "usual")
    )


def is_question(name: str) -> bool:
    """Whether a column is a survey's question, such as 3、您多久来一次."""
    return bool(PATTERNS.pattern("forms", "question").fullmatch(name))


def numbered(name: str) -> tuple[str, int] | None:
    """Return the name and the number of one of the comments that lie side by side in a row.

    >>> numbered("评论2内容"), numbered("评论2时间"), numbered("评论")
    (('评论内容', 2), ('评论时间', 2), None)
    """
    found = PATTERNS.pattern("forms", "numbered").fullmatch(name)
    return (found["stem"] + found["field"], int(found["number"])) if found else None
