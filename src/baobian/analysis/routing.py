"""The lists to hand on: what to answer first, ratings that mislead, and praise to quote."""

import re
from dataclasses import dataclass

import numpy as np

from baobian.analysis.quotes import is_printable, is_repetitive
from baobian.analysis.reading import Annotations
from baobian.analysis.verdicts import Verdicts

_TOP_RATING, _LOW_RATING = 4.75, 2
# Contradicting a customer's own rating takes more than a best guess.
_SURE = 0.85
_BEST_PRAISE = 100
_QUOTABLE_LENGTHS = range(12, 71)
_BUT = re.compile("但|不过|就是|可惜|虽然|希望|建议|一般|还行|还可以|有点|还没|不知")


@dataclass(frozen=True)
class Routes:
    """Rows, the most pressing or most useful first."""

    urgent: list[int]
    high_rated_complaints: list[int]
    low_rated_praise: list[int]
    unsure: list[int]
    best_praise: list[int]


def route(verdicts: Verdicts, reading: Annotations, stars: np.ndarray, dates: np.ndarray) -> Routes:
    def surest(marks: np.ndarray) -> list[int]:
        rows = np.flatnonzero(marks)
        return rows[np.argsort(-verdicts.confidence[rows], kind="stable")].tolist()

    # With a user's own classes, not being a complaint does not make a comment praise.
    clause_rows, total = reading.clauses.rows, len(stars)
    warmth = np.bincount(clause_rows, 0.5 - reading.negativity, total)
    sure = verdicts.confidence >= _SURE
    praise = verdicts.counted & ~verdicts.complaints & sure & (warmth > 0)

    threats = reading.threats.drop_duplicates("row")
    rows = threats["row"].to_numpy()
    age = -np.maximum(dates[rows].astype(np.int64), 0)
    # None is dropped on the model's word, but a threat inside clear praise can wait its turn.
    urgent = rows[np.lexsort((age, threats["reason"].factorize()[0], praise[rows]))].tolist()

    praise[clause_rows[reading.negativity > 0.8]] = False
    praise[reading.faulted] = False
    spotless = praise & ~(stars < 4)
    spotless[[*urgent, *verdicts.copies]] = False
    return Routes(
        urgent=urgent,
        high_rated_complaints=surest(verdicts.complaints & sure & (stars >= _TOP_RATING)),
        low_rated_praise=surest(praise & (stars <= _LOW_RATING)),
        unsure=surest(verdicts.status == "unsure")[::-1],
        best_praise=_most_specific(surest(spotless), reading),
    )


def _most_specific(rows: list[int], reading: Annotations) -> list[int]:
    """Prefer praise that says what was good, and keep each wording once."""
    opinions = reading.opinions
    praised = np.bincount(opinions["row"][~opinions["complains"]], minlength=len(reading.shown))
    praised[opinions["row"][opinions["complains"]]] = 0
    best: dict[str, int] = {}
    for row in sorted(rows, key=lambda row: -min(int(praised[row]), 2)):
        text = reading.shown[row]
        if len(best) == _BEST_PRAISE or not praised[row]:
            break
        is_plain = is_printable(text) and not (_BUT.search(text) or is_repetitive(text))
        if is_plain and len(text) in _QUOTABLE_LENGTHS:
            best.setdefault(text[:10], row)
    return list(best.values())
