"""NAME=VALUE, as the command and the server's form take it."""

import re
from collections.abc import Iterable

from baobian.errors import InputError

EQUALS = "[=＝]+"


def values_by_name(pairs: Iterable[str], flag: str) -> dict[str, list[str]]:
    """Gather each name's values, written with either equals sign.

    >>> values_by_name(["店铺＝甲", "店铺 == 乙"], "--where")
    {'店铺': ['甲', '乙']}
    """
    found: dict[str, list[str]] = {}
    for pair in pairs:
        name, *value = re.split(EQUALS, pair, maxsplit=1)
        if not value:
            raise InputError.of("not_a_pair", flag=flag, value=pair)
        found.setdefault(name.strip(), []).append(value[0].strip())
    return found
