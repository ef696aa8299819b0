"""The patterns in `data/own_words.toml`, compiled on first use."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

_TERM = re.compile(r"\{([a-z_]+)\}")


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
            _compile(rule["pattern"]),
        )
        for rule in _read()["foreign"]
    ]


@cache
def pattern(section: str, name: str) -> re.Pattern[str]:
    return _compile(_read()[section][name])


def _compile(source: str) -> re.Pattern[str]:
    while _TERM.search(source):
        source = _TERM.sub(lambda term: _read()["terms"][term[1]], source)
    return re.compile(source, re.VERBOSE | re.IGNORECASE)


@cache
def _read() -> dict[str, Any]:
    return tomllib.loads((files("baobian.tables") / "data/own_words.toml").read_text("utf-8"))
