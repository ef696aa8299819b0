"""A page's sentences in both languages, and how numbers are written in them."""

import math
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, get_args

from baobian.errors import InputError
from baobian.explanation import Language

NO_VALUE = "–"


class Wording:
    """Looks up a page's sentences, then those in `common.toml`, and fills in their fields.

    In a wording file each key has `zh` and `en`, which are `str.format` templates, and may have
    `en_one` for when the field `count` is 1. The result is plain text, so templates escape it.

    >>> say = Wording("common", "en")
    >>> say("rows", count=1), say("rows", count=1200), say.join(["a", "b"])
    ('1 row', '1,200 rows', 'a, b')
    """

    def __init__(self, page: str | Path, lang: Language) -> None:
        if lang not in get_args(Language):
            raise InputError(f"There is no wording in {lang!r}. Choose 'zh' or 'en'.")
        self.lang = lang
        self._entries = _read("common") | _read(page)

    def __call__(self, key: str, /, **fields: Any) -> str:
        entry = self._entries
        for part in key.split("."):
            entry = entry[part]
        sentence = entry[self.lang]
        if fields.get("count") == 1:
            sentence = entry.get(f"{self.lang}_one", sentence)
        return sentence.format(**fields)

    def sections(self, *names: str) -> dict[str, str]:
        """Return whole sections by key, for a script to fill in. A singular's key ends `_one`."""
        return {
            f"{name}.{key}{form}": entry[self.lang + form]
            for name in names
            for key, entry in self._entries[name].items()
            for form in ("", "_one")
            if self.lang + form in entry
        }

    def join(self, items: list[Any]) -> str:
        return self("comma").join(map(str, items))

    def quoted(self, texts: list[str]) -> str:
        return self("between_quotes").join(self("quoted", text=text) for text in texts)

    def days(self, first: str, last: str) -> str:
        return first if first == last else self("span", first=first, last=last)


def percent(share: float | None, decimals: int = 1) -> str:
    """
    >>> percent(0.1234), percent(None)
    ('12.3%', '–')
    """
    return NO_VALUE if share is None or math.isnan(share) else f"{share:.{decimals}%}"


def number(value: float | None, decimals: int = 0) -> str:
    """
    >>> number(12345), number(0.5, 2)
    ('12,345', '0.50')
    """
    return NO_VALUE if value is None or math.isnan(value) else f"{value:,.{decimals}f}"


@cache
def _read(page: str | Path) -> dict[str, Any]:
    ours = Path(__file__).parent / "wording" / f"{page}.toml"
    return tomllib.loads(
        (page / "wording.toml" if isinstance(page, Path) else ours).read_text("utf-8")
    )
