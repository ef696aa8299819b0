"""The patterns in `data/own_words.toml`, compiled on first use."""

import re
from functools import cache
from typing import NamedTuple

from baobian._utils.patterns import Patterns

_PATTERNS = Patterns("baobian.tables", "data/own_words.toml")
pattern = _PATTERNS.pattern


class ForeignRule(NamedTuple):
    """One kind of text in a cell that the customer did not write."""

    kind: str  # reply, quote, tag, heading, markup, or emphasis, which may stand within a word
    signs: re.Pattern[str]  # quick to search for, and in every cell that `pattern` matches
    pattern: re.Pattern[str]


@cache
def foreign_rules() -> list[ForeignRule]:
    return [
        ForeignRule(
            rule["kind"],
            re.compile("|".join(map(re.escape, rule["signs"]))),
            _PATTERNS.compile(rule["pattern"]),
        )
        for rule in _PATTERNS["foreign"]
    ]
