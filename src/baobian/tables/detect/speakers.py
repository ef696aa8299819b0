"""Which rows of a chat or a thread the shop wrote."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from baobian.tables.detect.companions import named_columns
from baobian.tables.detect.profile import Profile, has
from baobian.tables.detect.recognition import Roles
from baobian.tables.own_words import holds_reply
from baobian.tables.parsing.cells import share
from baobian.tables.platform_wording import pattern

_NEARLY_ALL = 0.8
_YES = re.compile("是|1|true|y|yes", re.IGNORECASE)
_SPEAKER = re.compile(r"\s*([^:：\n]{1,20})[:：][^\n]*\s*")


def shop_rows(profile: Profile, roles: Roles) -> np.ndarray:
    """Mark the rows that the shop, its agent or its robot wrote, where the table says who did.

    >>> from baobian.tables import Batch
    >>> chat = Batch({"发送方": ["买家", "客服小周"], "消息": ["还没发货", "马上安排"]}, [2, 3])
    >>> shop_rows(Profile(chat, "chat.csv"), Roles(text=("消息",))).tolist()
    [False, True]
    """
    rows, is_shop = profile.rows, pattern("speakers", "shop").fullmatch
    named = named_columns(profile, roles, "speaker") + named_columns(profile, roles, "author")
    sides = [
        name
        for name, cells in profile.samples.items()
        # 责任方 and 投诉对象 name the same sides, but not as the writer.
        if not has(name, "party", "label", "group")
        and _are_sides(cells)
        and any(map(pattern("speakers", "chat").search, [*profile.columns, *cells]))
    ]
    found = [_marks(rows.texts(name), is_shop) for name in {*named, *sides}]
    for name in named_columns(profile, roles, "from_shop"):
        found.append(_marks(rows.texts(name), _YES.fullmatch))
    if _are_sides(_speakers(profile.samples[roles.text[0]])):
        found.append(_marks(_speakers(rows.texts(roles.text[0])), is_shop))
    # A column that has the shop on every row names whom the customer dealt with.
    return np.any([np.zeros(len(rows), bool), *(each for each in found if not each.all())], axis=0)


def _are_sides(cells: Sequence[str]) -> bool:
    """Whether nearly every cell names the customer or the shop, and both are named."""
    shares = [share(cells, pattern("speakers", side).fullmatch) for side in ("customer", "shop")]
    return all(shares) and sum(shares) >= _NEARLY_ALL


def _speakers(lines: Sequence[str]) -> list[str]:
    """Return who speaks in each line of a pasted chat, such as 客服：马上安排."""
    turns = (_SPEAKER.fullmatch(line) for line in lines)
    return [turn[1] if turn and not holds_reply(turn[0]) else "" for turn in turns]


def _marks(cells: Sequence[str], test: Callable[[str], object]) -> np.ndarray:
    passing = {cell for cell in set(cells) if test(cell.strip())}
    return np.array([cell in passing for cell in cells], bool)
