"""Each comment's rating, which is found by its values where no column's name tells."""

import numpy as np
from scipy.stats import spearmanr

from baobian.analysis.ingest.dating import Warn
from baobian.classifier import load
from baobian.tables import Comments, parse_ratings
from baobian.tables.detect.recognition import possible_ratings
from baobian.tables.parsing.labels import POSITIVE

_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 300, 500
# Counts, levels and priorities run from 1 to 5 too, but only stars rise with the words' warmth.
_LEAST_CORRELATION, _UNLIKELY, _FEWEST_ROWS = 0.4, 0.01, 6
_FEWEST_TO_VARY = 5
_MOST_UNREADABLE = 0.2


def find_by_values(table: Comments) -> str | None:
    """Return the column of scores that agrees with what the comments say, if there is one."""
    if not (candidates := possible_ratings(table.profile, table.roles)):
        return None
    rows = np.flatnonzero([bool(text.strip()) for text in table.texts])
    rows = rows[:: len(rows) // _SAMPLE_ROWS + 1]
    model = load()
    chances = model.predict_proba([table.texts[row][:_SAMPLE_CHARACTERS] for row in rows])
    warmth = chances[:, model.classes_.tolist().index(POSITIVE)]
    correlations = {}
    for name in candidates:
        stars = np.array(parse_ratings(table.rows.cells(name)).stars, float)[rows]
        rated = ~np.isnan(stars)
        if rated.sum() >= _FEWEST_ROWS and np.ptp(stars[rated]) and np.ptp(warmth[rated]):
            correlation, chance = spearmanr(stars[rated], warmth[rated], alternative="greater")
            if correlation >= _LEAST_CORRELATION and chance < _UNLIKELY / len(candidates):
                correlations[name] = correlation
    return max(correlations, key=correlations.__getitem__, default=None)


def rate_rows(name: str, cells: list[str], files: np.ndarray, warn: Warn) -> np.ndarray:
    """Read the column called `name` as stars out of five, or NaN, given each row's file."""
    texts, stars = np.array(cells, object), np.full(len(cells), np.nan)
    for file in np.unique(files):  # each may have a scale of its own
        stars[files == file] = np.array(parse_ratings(texts[files == file]).stars, float)
    rated = ~np.isnan(stars)
    unreadable = texts[~rated & np.array([bool(cell.strip("0.-")) for cell in cells])]
    if not rated.any():
        warn_of_unreadable(name, warn)
    elif rated.sum() >= _FEWEST_TO_VARY and not np.ptp(stars[rated]):
        warn(
            zh=f"“{name}”列的分数全都一样，可能只是默认值，本报告没有用到评分。",
            en=f"Every score in “{name}” is the same, as a default would be, so none is used.",
        )
        stars[:] = np.nan
    elif len(unreadable) > _MOST_UNREADABLE * len(cells):
        count, cell = len(unreadable), unreadable[0][:20]
        warn(
            zh=f"“{name}”列有 {count:,} 个评分无法识别（如“{cell}”），平均分不含这些评论。",
            en=f"{count:,} ratings in “{name}”, such as “{cell}”, could not be read.",
        )
    return stars


def warn_of_unreadable(name: str, warn: Warn) -> None:
    warn(
        zh=f"“{name}”列里没有能识别的评分，本报告没有用到评分。",
        en=f"Column “{name}” holds no ratings that could be read.",
    )
