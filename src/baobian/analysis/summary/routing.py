"""The lists to hand on: what to answer first, ratings that mislead, and praise to quote."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from baobian.analysis.ingest.export import Export
from baobian.analysis.risks.finding import most_urgent_first
from baobian.analysis.summary.quotes import is_repetitive
from baobian.text.masking import mask
from baobian.text.quoting import is_printable

_TOP_RATING, _LOW_RATING = 4.75, 2
# Contradicting a customer's own rating takes more than a best guess.
_SURE = 0.9
_BEST_PRAISE = 100
_QUOTABLE_LENGTHS = range(12, 71)


@dataclass(frozen=True)
class Routes:
    """Rows, the most pressing or most useful first."""

    urgent: list[int]
    questions: list[int]
    high_rated_complaints: list[int]
    low_rated_praise: list[int]
    unsure: list[int]
    best_praise: list[int]

    @classmethod
    def of(cls, export: Export, comments: pd.DataFrame, opinions: pd.DataFrame) -> "Routes":
        confidence = comments["confidence"].where(comments["label"].isna(), 1)

        def count(chosen: pd.Series) -> np.ndarray:
            return np.bincount(opinions["row"][chosen], minlength=len(comments))

        def surest(marks: pd.Series) -> list[int]:
            return _highest_first(confidence[marks])

        kinds, stance, stars = opinions["kind"], comments["stance"], export.stars
        sure, clear = confidence >= _SURE, opinions["confidence"] >= 0.7
        complaint = (stance == "complaint") & sure & (count((kinds == "complaint") & clear) > 0)
        praise = (stance == "praise") & sure & (count(clear) > 0) & (count(kinds != "praise") == 0)
        spotless = praise & comments["risk"].isna() & ~(stars < _TOP_RATING)
        questions = opinions[kinds == "question"].groupby("row")["confidence"].max()
        return cls(
            urgent=most_urgent_first(comments.dropna(subset="risk")).index.tolist(),
            questions=_highest_first(questions),
            high_rated_complaints=surest(complaint & (stars >= _TOP_RATING)),
            low_rated_praise=surest(praise & (stars <= _LOW_RATING)),
            unsure=surest(comments["status"] == "unsure")[::-1],
            best_praise=_most_specific(surest(spotless), count(opinions["topic"].notna()), export),
        )


def _highest_first(scores: pd.Series) -> list[int]:
    return scores.sort_values(ascending=False, kind="stable").index.tolist()


def _most_specific(rows: list[int], praised: np.ndarray, export: Export) -> list[int]:
    """Prefer praise that says what was good, and keep each wording once."""
    best: dict[str, int] = {}
    for row in sorted(rows, key=lambda row: -min(int(praised[row]), 2)):
        if len(best) == _BEST_PRAISE or not praised[row]:
            break
        text = export.texts[row]
        if len(text) in _QUOTABLE_LENGTHS and is_printable(mask(text)) and not is_repetitive(text):
            best.setdefault(text[:10], row)
    return list(best.values())
