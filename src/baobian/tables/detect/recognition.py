"""Which column holds the comment, the label, the rating and the date."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from baobian.errors import InputError
from baobian.parsing.cells import (
    HAN,
    NUMBER,
    as_object,
    excerpt,
    filled,
    is_date,
    is_wording,
    share,
)
from baobian.parsing.labels import label_key, polarity
from baobian.parsing.ratings import parse_ratings
from baobian.tables.batch import Batch
from baobian.tables.detect import names
from baobian.tables.detect.layout import is_categorical

_SAMPLE_CELLS = 300
_SHOP_VOICE = re.compile("^(?:亲爱?的?[，,~ 顾]|尊敬的|您好|【)|感谢您|您的(?:支持|光临|反馈)")


@dataclass(frozen=True)
class Roles:
    """The columns of a table by what they hold. Only `text` is always found."""

    text: tuple[str, ...]
    follow_up: str | None = None  # a later remark (追评) that is not part of `text`
    label: str | None = None
    rating: str | None = None
    date: str | None = None
    group: str | None = None  # a shop, product, campaign or version to compare by
    before: tuple[str, ...] = ()  # read ahead of `text`: the review's own title
    after: tuple[str, ...] = ()  # read behind it: the follow-up

    @property
    def own_words(self) -> tuple[str, ...]:
        """The columns that the customer wrote, in the order in which they are read."""
        return (*self.before, *self.text, *self.after)


class Profile:
    """A sample of each column's values, and what they suggest.

    >>> rows = Batch({"星级": ["1"], "评价": ["太慢了"], "商家回复": ["抱歉让您久等了"]}, [2])
    >>> roles = Profile(rows, "orders.csv").roles()
    >>> roles.text, roles.rating
    (('评价',), '星级')
    """

    def __init__(self, rows: Batch, file_name: str) -> None:
        self.file_name = file_name
        self.samples: dict[str, list[str]] = {}
        self.filled_share: dict[str, float] = {}
        self.columns = list(rows.columns)
        for name in _paths(rows, self.columns):
            cells = [cell for cell in rows.cells(name) if cell is not None and cell != ""]
            cells = [as_object(cell) or cell for cell in cells[:: len(cells) // _SAMPLE_CELLS + 1]]
            scalars = (cell for cell in cells if not isinstance(cell, dict | list))
            self.samples[name] = [text[:200] for text in filled(scalars)]
            self.filled_share[name] = 1.0 if len(rows) > _SAMPLE_CELLS else len(cells) / len(rows)
            if cells and isinstance(cells[0], dict | list):
                self.filled_share[name] = 0.0

    def find(self, name: str) -> str | None:
        """Return the column that a user means by a name or by a number from 1, if any."""
        if name in self.samples:
            return name
        alike = [other for other in self.samples if names.plain(other) == names.plain(name)]
        if len(alike) == 1:
            return alike[0]
        if name.isdecimal() and 1 <= int(name) <= len(self.columns):
            return self.columns[int(name) - 1]
        return None

    def require(self, name: str, flag: str) -> str:
        if (found := self.find(name)) is None:
            raise InputError(
                f"{self.file_name} has no column {name!r}. "
                f"Its columns are {', '.join(self.columns)}. Choose one with {flag}."
            )
        return found

    def roles(self, text: Sequence[str] = ()) -> Roles:
        """Recognise the columns, taking the comment from `text` if that names any."""
        chosen = tuple(dict.fromkeys(self.require(name, "--text") for name in text))
        chosen = chosen or (self._text(),)
        free = [name for name in self.samples if name not in chosen and not _has(name, "added")]
        labels = self.labels(chosen)
        label = labels[0] if len(labels) == 1 else None
        free = [name for name in free if name != label or _rank(name, "label") == 2]
        ratings = self._named(free, "rating", _are_ratings) or [
            name for name in free if self._holds_ratings(name)
        ]
        if label and ratings and self.is_vague(label):
            label = None
        dates = self._named(free, "date", _may_be_dates) or [
            name for name in free if share(self.samples[name], is_date) > 0.8
        ]
        groups = self._named(free, "group", lambda cells: 1 < len(set(cells)) <= 0.8 * len(cells))
        follow_ups = self._named(free, "follow_up", _are_comments)
        return Roles(
            text=chosen,
            follow_up=next((name for name in follow_ups if not _has(name, "other")), None),
            label=label,
            rating=next(iter(ratings), None),
            date=next(iter(dates), None),
            group=next(iter(groups), None),
        )

    def labels(self, text: Sequence[str]) -> list[str]:
        """Return the columns with the best claim to hold labels."""
        free = [name for name in self.samples if name not in text and not _has(name, "added")]
        named = self._named(free, "label", lambda cells: True)
        if named and _rank(named[0], "label") != 2:
            return [name for name in named if self.samples[name]] or named[:1]
        unrated = [name for name in free if not _has(name, "rating")]
        if polar := [name for name in unrated if self._holds_sentiment(name)]:
            return [name for name in polar if name in named] or polar
        if named := [name for name in named if len(set(self.samples[name])) > 1]:
            return named
        # In a table of little else, the one column that repeats itself can only be the label.
        rest = [
            name
            for name in unrated
            if _are_classes(self.samples[name])
            and not any(_has(name, role) for role in ("other", "group", "date", "follow_up"))
            and not self._holds_ratings(name)
        ]
        return rest if len(free) <= 2 else []

    def _holds_sentiment(self, name: str) -> bool:
        return share(self.samples[name], polarity) > 0.9

    def is_vague(self, name: str) -> bool:
        """Whether a column such as 类别 may as well describe the product as the comment."""
        return _rank(name, "label") == 2 and not self._holds_sentiment(name)

    def describe(self, columns: Sequence[str]) -> str:
        """List columns, each with a sample, for a message."""
        return "".join(
            f"\n  {name}: {excerpt(self.samples[name][0]) if self.samples[name] else '(empty)'}"
            for name in columns[:30]
        )

    def _text(self) -> str:
        if len(self.samples) == 1 and not _has(self.columns[0], "label"):
            return self.columns[0]
        possible = [
            name
            for name in self.samples
            if not any(_has(name, role) for role in ("other", "follow_up", "added"))
        ]
        titled = [name for name in possible if _rank(name, "text") in (0, 1)]
        wordy = [
            name
            for name in possible
            if _are_comments(self.samples[name])
            and not any(_has(name, role) for role in ("label", "rating", "group"))
        ]
        candidates = (
            self._named(wordy, "text", lambda cells: True)
            or [name for name in titled if not self.samples[name] and self._is_scalar(name)][:1]
            or [name for name in titled if _rank(name, "text") == 0]
            or wordy
            or titled
        )
        if not candidates:
            scalars = list(filter(self._is_scalar, self.samples))
            raise InputError(
                f"No column of {self.file_name} looks like comments. "
                f"Choose one with --text:{self.describe(scalars)}"
            )
        wordiness = {name: self._wordiness(name) for name in candidates}
        rivals = [name for name in candidates if 2 * wordiness[name] >= max(wordiness.values())]
        if len(rivals) > 1:
            raise InputError(
                f"Several columns of {self.file_name} could be the comments. "
                f"Choose one with --text, or repeat it to join them:{self.describe(rivals)}"
            )
        return rivals[0]

    def _is_scalar(self, name: str) -> bool:
        return not any(other.startswith(f"{name}.") for other in self.samples)

    def _wordiness(self, name: str) -> float:
        """Measure the fresh wording in a typical row: titles repeat, and replies follow a form."""
        cells = self.samples[name]
        fresh = {cell for cell in cells if is_wording(cell) and not _SHOP_VOICE.search(cell)}
        letters = sum(len(cell) / 4 + len(HAN.findall(cell)) for cell in fresh)
        return letters / max(len(cells), 1) * self.filled_share[name]

    def _holds_ratings(self, name: str) -> bool:
        """Whether a column is ratings by its values alone: stars, or 1 to 5 with no name."""
        cells = self.samples[name]
        if share(cells, NUMBER.fullmatch) < 0.5:
            return _are_ratings(cells)
        values = set(map(label_key, cells))
        is_unnamed = name.startswith("column_") or _has(name, "text")
        counts_up = len(values) == len(cells) and cells == sorted(cells)
        return is_unnamed and not counts_up and values <= set("12345") and max(values) > "3"

    def _named(self, columns: list[str], role: str, test: Callable[[list[str]], bool]) -> list[str]:
        """Return the columns with the surest name for a role, of those whose values fit it."""
        ranks = {
            name: rank
            for name in columns
            if (rank := _rank(name, role)) is not None and test(self.samples[name])
        }
        return [name for name, rank in ranks.items() if rank == min(ranks.values())]


def _paths(rows: Batch, columns: list[str], depth: int = 3) -> Iterator[str]:
    """Yield the columns, and dotted names for what nested objects hold."""
    for name in columns:
        yield name
        objects = map(as_object, rows.cells(name)[:20])
        keys = list(dict.fromkeys(key for cell in objects for key in cell))[:50]
        if depth:
            yield from _paths(rows, [f"{name}.{key}" for key in keys], depth - 1)


def _rank(name: str, role: str) -> int | None:
    """Rank a name. The App Store's feed keeps each value under "label", which says nothing."""
    name = re.sub(r"(?<=.)\.(?:label|value)$", "", name)
    rank = names.rank(name, role)
    if rank is None and role == "rating" and "." in name:  # as in moment.review.score
        return names.rank(".".join(name.split(".")[-2:]), role)
    return rank


def _has(name: str, role: str) -> bool:
    return _rank(name, role) is not None


def _are_ratings(cells: list[str]) -> bool:
    stars = parse_ratings(cells).stars
    return sum(value is not None for value in stars) > 0.5 * len(cells)


def _are_comments(cells: list[str]) -> bool:
    stars = parse_ratings(cells).stars
    return share(cells, is_wording) >= 0.3 and stars.count(None) > 0.1 * len(cells)


def _are_classes(cells: list[str]) -> bool:
    keys = list(map(label_key, cells))
    return len(set(keys)) > 1 and (is_categorical(keys) or set(keys) <= {"-1", "0", "1"})


def _may_be_dates(cells: list[str]) -> bool:
    return share(cells, lambda cell: re.search(r"\d", cell) or is_date(cell)) > 0.5
