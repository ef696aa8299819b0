"""The columns that go with a comment: its title, author and likes, and the shop's reply."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Self

from baobian._utils.patterns import Patterns
from baobian.tables.batch import Batch
from baobian.tables.detect.names import plain
from baobian.tables.detect.profile import Profile
from baobian.tables.detect.recognition import Roles
from baobian.tables.own_words import holds_reply
from baobian.tables.parsing.cells import is_wording, share

_PATTERNS = Patterns("baobian.tables", "data/companions.toml")
_LONGEST_TYPICAL_TITLE = 20  # products and videos have longer ones
_COUNT = re.compile(r"(\d+(?:\.\d+)?) ?([万萬w千k]?)", re.IGNORECASE)
_UNITS = {"": 1, "千": 1e3, "k": 1e3, "万": 1e4, "萬": 1e4, "w": 1e4}
_QUALIFIER = re.compile(r"[(（].*[)）]$|\.(?:label|value)$")


@dataclass(frozen=True)
class Companions:
    """The names of these columns, or None for those that a table lacks."""

    reply: str | None  # the shop's answer, or whether there is one
    author: str | None
    identifier: str | None  # the platform's own id for the comment
    likes: str | None
    version: str | None

    @classmethod
    def of(cls, profile: Profile, roles: Roles) -> Self:
        def first(*kinds: str) -> str | None:
            return next((name for kind in kinds for name in _named(profile, roles, kind)), None)

        return cls(
            reply=first("reply", "reply_status"),
            author=first("author"),
            identifier=first("identifier"),
            likes=first("likes"),
            version=first("version"),
        )

    def answered(self, rows: Batch, roles: Roles) -> Sequence[bool | None]:
        """Say which rows have a reply, in its column or within the comment's cell, if any show."""
        columns = [map(holds_reply, rows.texts(name)) for name in roles.own_words]
        if self.reply:
            columns.append(map(_is_reply, rows.texts(self.reply)))
        marks = list(map(any, zip(*columns, strict=True)))
        return marks if self.reply or any(marks) else [None] * len(rows)


def find_title(profile: Profile, roles: Roles) -> str | None:
    """Return the column of titles that the customers gave their own reviews, if any."""
    if surely := _named(profile, roles, "title"):
        return surely[0]
    # Rated reviews have titles of their own. Comments under a post or a video carry its title.
    for name in _named(profile, roles, "any_title") if roles.rating else ():
        titles = profile.samples[name]
        if (
            share(titles, is_wording) >= 0.3
            and len(set(titles)) > len(titles) / 2
            and median(map(len, titles)) <= _LONGEST_TYPICAL_TITLE
        ):
            return name
    return None


def read_authors(cells: Sequence[str]) -> list[str]:
    """Blank the names that stand for many people.

    >>> read_authors(["晚风", "匿名用户", "🍊"])
    ['晚风', '', '🍊']
    """
    anonymous = _values("anonymous").fullmatch
    return ["" if anonymous(cell) else cell for cell in cells]


def read_likes(cells: Sequence[str]) -> list[float]:
    """Read counts as platforms shorten them. Where nobody has liked, they show a word or nothing.

    >>> read_likes(["1,204", "1.2万", "10w+", "有用(3)", "赞", ""])
    [1204.0, 12000.0, 100000.0, 3.0, 0.0, 0.0]
    """
    found = (_COUNT.search(cell.replace(",", "")) for cell in cells)
    return [float(count[1]) * _UNITS[count[2].lower()] if count else 0.0 for count in found]


def _is_reply(cell: str) -> bool:
    return not _values("unanswered").fullmatch(cell.strip())


def _values(meaning: str) -> re.Pattern[str]:
    return _PATTERNS.compile(rf"[(（\[]?(?:{_PATTERNS['values'][meaning]})[)）\]]?")


def _named(profile: Profile, roles: Roles, kind: str) -> list[str]:
    stems = {name: plain(_QUALIFIER.sub("", name)) for name in profile.samples}
    nested = {name.rpartition(".")[0] for name in stems}
    return [
        name
        for form in _PATTERNS[kind]
        for name, stem in stems.items()
        if re.fullmatch(form, stem) and name not in roles.own_words and name not in nested
    ]
