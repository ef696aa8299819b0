"""Which column holds the comment, and which its own label, rating and date."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from baobian.tables.detect import names
from baobian.tables.detect.comment_column import are_comments, find_comments
from baobian.tables.detect.layout import is_categorical
from baobian.tables.detect.profile import Profile, has, rank
from baobian.tables.parsing.cells import NUMBER, share
from baobian.tables.parsing.dates import china_now, parse_dates
from baobian.tables.parsing.labels import label_key, polarity
from baobian.tables.parsing.ratings import parse_ratings
from baobian.tables.parsing.written_date import is_date

_LIKE_A_DATE = re.compile(r"\D{0,10}(?:19|20)\d\d\D{1,3}[01]?\d\D{1,3}[0-3]?\d(?!\d).{0,20}")
_LIKE_STARS = re.compile(r".{0,10}(?:[★☆⭐]|[1-5一二三四五] ?[颗顆]?星(?!期)).{0,10}")
_LONG_NUMBER = re.compile(r"\d{8,16}(?:\.\d+)?")
_HOUR, _DECADE = np.timedelta64(1, "h"), np.timedelta64(3653, "D")


@dataclass(frozen=True)
class Roles:
    """The columns of a table by what they hold. Only `text` is always found."""

    text: tuple[str, ...]
    follow_up: str | None = None  # a later remark (追评) that is not part of `text`
    label: str | None = None
    rating: str | None = None
    date: str | None = None
    group: str | None = None  # a shop, product, campaign or version to compare by
    saved_at: str | None = None  # when the row was crawled
    before: tuple[str, ...] = ()  # read ahead of `text`: the review's own title
    after: tuple[str, ...] = ()  # read behind it: the follow-up

    @property
    def own_words(self) -> tuple[str, ...]:
        """The columns that the customer wrote, in the order in which they are read."""
        return (*self.before, *self.text, *self.after)


def recognise(profile: Profile, text: Sequence[str] = ()) -> Roles:
    """Recognise the columns, taking the comment from `text` if that names any.

    >>> from baobian.tables import Batch
    >>> rows = Batch({"星级": ["1"], "评价": ["太慢了"], "商家回复": ["抱歉让您久等了"]}, [2])
    >>> roles = recognise(Profile(rows, "orders.csv"))
    >>> roles.text, roles.rating
    (('评价',), '星级')
    """
    chosen = tuple(dict.fromkeys(profile.require(name, "--text") for name in text))
    chosen = chosen or (find_comments(profile),)
    labels = label_columns(profile, chosen)
    label = labels[0] if len(labels) == 1 else None
    free = [name for name in _free(profile, chosen) if name != label or rank(name, "label") == 2]
    own = [name for name in free if name not in profile.inherited]
    rating = _find_rating(profile, own)
    if label and rating and is_vague(profile, label):
        label = None
    groups = profile.named(free, "group", lambda cells: 1 < len(set(cells)) <= 0.8 * len(cells))
    follow_ups = profile.named(own, "follow_up", are_comments)
    return Roles(
        text=chosen,
        follow_up=next((name for name in follow_ups if not has(name, "other")), None),
        label=label,
        rating=rating,
        date=_find_date(profile, own, chosen[0]),
        group=next(iter(groups), None),
        saved_at=next(iter(profile.named(free, "saved_at", _are_dates)), None),
    )


def label_columns(profile: Profile, text: Sequence[str]) -> list[str]:
    """Return the columns with the best claim to hold labels."""
    samples, free = profile.samples, _free(profile, text)
    named = profile.named(free, "label")
    if named and rank(named[0], "label") != 2:
        return [name for name in named if samples[name]] or named[:1]
    unrated = [name for name in free if not has(name, "rating")]
    if polar := [name for name in unrated if _are_sentiments(samples[name])]:
        return [name for name in polar if name in named] or polar
    if named := [name for name in named if len(set(samples[name])) > 1]:
        return named
    # In a table of little else, the one column that repeats itself can only be the label.
    rest = [
        name
        for name in unrated
        if _are_classes(samples[name])
        and not has(name, "other", "group", "date", "follow_up")
        and not _looks_like_ratings(name, samples[name])
    ]
    return rest if len(free) <= 2 else []


def is_vague(profile: Profile, name: str) -> bool:
    """Whether a column such as 类别 may as well describe the product as the comment."""
    return rank(name, "label") == 2 and not _are_sentiments(profile.samples[name])


def possible_ratings(profile: Profile, roles: Roles) -> list[str]:
    """Return the columns that hold scores, whose names do not say what of."""
    return [
        name
        for name in _may_rate(profile, _free(profile, roles.own_words))
        if name not in profile.inherited
        and not has(name, "label")
        and len(set(profile.samples[name])) > 1
        and _are_ratings(profile.samples[name])
        and max(filter(None, parse_ratings(profile.samples[name]).stars), default=0) >= 4
        and not _is_average(profile, name)
    ]


def unreadable_rating(profile: Profile, roles: Roles) -> str | None:
    """Return a column that is named as a rating is, or shows stars, and yet cannot be read."""
    for name in _may_rate(profile, _free(profile, roles.own_words)):
        cells = [cell for cell in profile.samples[name] if cell.strip("0.")]  # 0 is "not rated"
        looks_like = rank(name, "rating") == 0 or share(cells, _LIKE_STARS.fullmatch) > 0.8
        if cells and looks_like and not (_are_ratings(cells) or has(name, "group", "other")):
            return name
    return None


def _free(profile: Profile, text: Sequence[str]) -> list[str]:
    return [name for name in profile.samples if name not in text and not has(name, "added")]


def _may_rate(profile: Profile, columns: list[str]) -> list[str]:
    """Leave out what is named as a shop's score, or as the answer to another question."""
    if sum(map(names.is_question, profile.samples)) > 1:
        columns = [name for name in columns if not has(name, "total")]
    return [name for name in columns if not (has(name, "others_rating") or names.is_question(name))]


def _find_rating(profile: Profile, columns: list[str]) -> str | None:
    rated = [
        name
        for name in _may_rate(profile, columns)
        if _are_ratings(profile.samples[name])
        and (has(name, "rating") or _looks_like_ratings(name, profile.samples[name]))
        and not _is_average(profile, name)
    ]
    return next(iter(profile.named(rated, "rating") or rated), None)


def _is_average(profile: Profile, name: str) -> bool:
    """Whether scores such as 4.7 never change, in the file or for a shop or product."""
    cells = profile.samples[name]
    if len(cells) < 3 or not any(re.search(r"\.0*[1-9]", cell) for cell in cells):
        return False
    subjects = [key for key in profile.samples if has(key, "group")]
    return len(set(cells)) == 1 or (
        any(re.search(r"\.[1-46-9]", cell) for cell in cells)
        and any(profile.is_fixed_by(name, key) for key in subjects)
    )


def _find_date(profile: Profile, columns: list[str], text: str) -> str | None:
    """Return the day of the comment: not that of the order, a reply, joining or crawling."""
    samples = profile.samples
    dated = [name for name in columns if has(name, "date") and _are_dates(samples[name])]
    # 追评内容 goes with 追评时间, and comment.text with comment.time.
    for name in dated:
        cuts = (at for at in range(2, len(name)) if text.startswith(name[:at]))
        if any(rank(name[at:], "date") in (0, 1) for at in cuts):
            return name
    columns = [name for name in columns if not has(name, "others_date", "saved_at")]
    found = (
        profile.named([name for name in dated if name in columns], "date")
        # So that the user hears that they cannot be read.
        or [name for name in columns if rank(name, "date") in (0, 1) and samples[name]][:1]
        or [name for name in columns if share(samples[name], is_date) > 0.8]
        or [name for name in columns if _are_timestamps(name, samples[name])][:1]
        or [name for name in columns if _look_like_dates(name, samples[name])][:1]
    )
    return _likeliest_date(profile, found) if len(found) > 1 else next(iter(found), None)


def _are_timestamps(name: str, cells: list[str]) -> bool:
    """Whether long numbers are Unix times or 20260301: all in a few past years, as ids are not."""
    if has(name, "other", "personal", "writer") or share(cells, _LONG_NUMBER.fullmatch) < 1:
        return False
    times = parse_dates(cells).values
    is_past = times <= np.datetime64(china_now()) + 24 * _HOUR
    return len(set(cells)) > 2 and bool(is_past.all() and _HOUR < np.ptp(times) < _DECADE)


def _look_like_dates(name: str, cells: list[str]) -> bool:
    is_open = has(name, "date") or not has(name, "other", "group", "text")
    return is_open and share(cells, _LIKE_A_DATE.fullmatch) > 0.8


def _likeliest_date(profile: Profile, columns: list[str]) -> str:
    """Choose by the values alone: people join and buy first, and a crawl takes a day."""

    def is_the_authors(name: str) -> bool:
        keys = (key for key in profile.samples if key not in columns)
        return any(
            profile.is_fixed_by(name, key)
            and not all(profile.is_fixed_by(other, key) for other in columns)
            for key in keys
        )

    def merit(name: str) -> tuple[bool, bool, bool, float]:
        times = parse_dates(profile.samples[name]).values
        days = times[~np.isnat(times)].astype("M8[D]").astype(int)
        is_filled = len(days) >= 0.8 * max(len(profile.samples[other]) for other in columns)
        return is_filled, np.ptp(days) > 1, not is_the_authors(name), float(np.median(days))

    return max(columns, key=merit)


def _looks_like_ratings(name: str, cells: list[str]) -> bool:
    """Whether a column is ratings by its values alone: stars, or 1 to 5 with no name."""
    if share(cells, NUMBER.fullmatch) < 0.5:
        return _are_ratings(cells)
    values = set(map(label_key, cells))
    is_unnamed = name.startswith("column_") or has(name, "text")
    counts_up = len(values) == len(cells) and cells == sorted(cells)
    return is_unnamed and not counts_up and values <= set("12345") and max(values) > "3"


def _are_ratings(cells: list[str]) -> bool:
    stars = parse_ratings(cells).stars
    return sum(value is not None for value in stars) > 0.5 * len(cells)


def _are_sentiments(cells: list[str]) -> bool:
    return share(cells, polarity) > 0.9


def _are_classes(cells: list[str]) -> bool:
    keys = list(map(label_key, cells))
    return len(set(keys)) > 1 and (is_categorical(keys) or set(keys) <= {"-1", "0", "1"})


def _are_dates(cells: list[str]) -> bool:
    return bool((~np.isnat(parse_dates(cells).values)).sum() > 0.5 * len(cells))
