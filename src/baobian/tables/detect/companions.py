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
from baobian.tables.parsing.cells import filled, is_wording, share

_PATTERNS = Patterns("baobian.tables", "data/companions.toml")
_SHORT_TITLE, _LONGEST_HEADLINE = 20, 30  # typical lengths; products have longer titles
_NEIGHBOURS = 2000
_COUNT = re.compile(r"(\d+(?:\.\d+)?) ?([万萬w千k]?)", re.IGNORECASE)
_UNITS = {"": 1, "千": 1e3, "k": 1e3, "万": 1e4, "萬": 1e4, "w": 1e4}
_QUALIFIER = re.compile(r"[(（].*[)）]$|\.(?:label|value)$")


@dataclass(frozen=True)
class Companions:
    """The names of these columns, or None for those that a table lacks."""

    reply: str | None  # the shop's answer, or whether there is one
    author: str | None
    identifier: str | None  # the platform's own id for the comment
    order: str | None
    likes: str | None
    version: str | None

    @classmethod
    def of(cls, profile: Profile, roles: Roles) -> Self:
        def first(*kinds: str) -> str | None:
            return next(
                (name for kind in kinds for name in named_columns(profile, roles, kind)), None
            )

        return cls(
            reply=first("reply", "reply_status"),
            author=first("author"),
            identifier=first("identifier"),
            order=first("order"),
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
    if surely := named_columns(profile, roles, "title"):
        return surely[0]
    candidates = named_columns(profile, roles, "any_title")
    return next((name for name in candidates if _are_own_titles(profile, roles, name)), None)


def _are_own_titles(profile: Profile, roles: Roles, name: str) -> bool:
    """Tell the titles of reviews and posts from that of the video or product above them."""
    titles, texts = profile.samples[name], profile.samples[roles.text[0]]
    if name in profile.inherited or share(titles, is_wording) < 0.3:
        return False
    length = median(map(len, titles))
    heads_its_text = length <= min(median(map(len, texts or [""])), _LONGEST_HEADLINE)
    if roles.rating:  # many reviewers choose the same few words
        return len(set(titles)) > len(titles) / 2 and (length <= _SHORT_TITLE or heads_its_text)
    # The sample skips rows, and so would miss that neighbours share a title.
    neighbours = filled(profile.rows.cells(name)[:_NEIGHBOURS])
    return heads_its_text and len(set(neighbours)) >= 0.8 * len(neighbours)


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


def named_columns(profile: Profile, roles: Roles, kind: str) -> list[str]:
    """Return the columns with a name of this kind in `data/companions.toml`, the surest first."""
    stems = {name: plain(_QUALIFIER.sub("", name)) for name in profile.samples}
    nested = {name.rpartition(".")[0] for name in stems}
    return [
        name
        for form in _PATTERNS[kind]
        for name, stem in stems.items()
        if re.fullmatch(form, stem) and name not in roles.own_words and name not in nested
    ]
