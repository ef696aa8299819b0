"""Which rows are not one customer's opinion, and why."""

import re
from typing import NamedTuple

import numpy as np

from baobian.analysis.ingest.duplicates import Repeats
from baobian.classifier import load
from baobian.tables.parsing.labels import NEGATIVE
from baobian.tables.platform_wording import pattern
from baobian.text.placeholders import is_placeholder

REASONS = ("empty", "placeholder", "duplicate", "advert", "pasted", "shop")
_PITCH = 150  # characters; adverts are padded with song lyrics to get past filters
_DISGUISE = re.compile(r"(?<![!-~])['. ]+")  # 兼'职, 公.众.号


class SetAside(NamedTuple):
    reasons: np.ndarray  # for each row, one of `REASONS`, or "" if it counts
    pasted: dict[int, int]  # the first row of each pasted text: how often it appears


def set_aside(
    repeats: Repeats, blank: np.ndarray, by_shop: np.ndarray, stars: np.ndarray
) -> SetAside:
    """Judge each row by its words in `repeats`, whether it is `blank`, its writer and rating."""
    texts = repeats.texts
    reasons = np.full(len(texts), "", object)
    trimmed = [text.strip() for text in texts]
    silent = np.array([not text for text in trimmed]) | is_placeholder(trimmed)
    reasons[silent] = "placeholder"
    reasons[by_shop] = "shop"
    reasons[blank] = "empty"
    silent |= by_shop

    adverts = ~silent & ~(stars <= 2) & np.array(list(map(is_advert, trimmed)))
    reasons[adverts] = "advert"
    duplicates = repeats.duplicates(~silent & ~adverts)
    reasons[duplicates] = "duplicate"

    remaining = ~silent & ~adverts & ~duplicates
    pasted = repeats.pasted(remaining)
    for rows in pasted:
        reasons[rows] = "pasted"
    # Whoever first wrote a complaint meant it, so it counts once, as does a text left alone.
    firsts = np.array([rows[0] for rows in pasted], int)
    if pasted and sum(map(len, pasted)) < remaining.sum():
        complains = load().predict([texts[row] for row in firsts]) == NEGATIVE
        firsts = firsts[complains | (stars[firsts] <= 2)]
    reasons[firsts] = ""
    return SetAside(reasons, {int(rows[0]): len(rows) for rows in pasted})


def is_advert(text: str) -> bool:
    """Whether a text touts something else. One that complains of such touting does not.

    >>> is_advert("在家兼职，日赚三百，加微信 abc123"), is_advert("天天有人加微信让我刷单，骗子")
    (True, False)
    """
    pitch = _DISGUISE.sub("", text[:_PITCH])
    rackets, offers = (set(pattern("advert", kind).findall(pitch)) for kind in ("racket", "offer"))
    if not (rackets or offers) or pattern("complaint", "words").search(pitch):
        return False
    if pattern("advert", "contact").search(pitch):
        return True
    if pattern("advert", "channel").search(pitch):
        return bool(rackets) or len(offers) > 1
    # 接单快，佣金高，能赚钱 is what a courier says of an app, so offers alone are never enough.
    return bool(rackets) and len(rackets | offers) > 2
