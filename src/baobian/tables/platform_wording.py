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
    context: re.Pattern[str]  # what else the cell must hold
    pattern: re.Pattern[str]

    def applies_to(self, text: str) -> bool:
        return bool(self.signs.search(text) and self.context.search(text))


@cache
def foreign_rules() -> list[ForeignRule]:
    return [
        ForeignRule(
            rule["kind"],
            re.compile("|".join(map(re.escape, rule["signs"]))),
            _PATTERNS.compile(rule.get("context", "")),
            _PATTERNS.compile(rule["pattern"]),
        )
        for rule in _PATTERNS["foreign"]
    ]
