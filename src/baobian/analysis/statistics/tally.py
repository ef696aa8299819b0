"""The two frames of an analysis as row masks, which are what gets counted and tested."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from baobian.analysis.ingest.export import Export
from baobian.analysis.issues.codebook import SIDES
from baobian.analysis.statistics.alerts import Marks


class Tally:
    """Every attribute has an entry for each row. Topics and issues come the commonest first.

    In `Totals` a row stands for `sizes` comments, and a mark says how many of them have it. So
    what is given either kind must sum the marks, and never count rows.
    """

    def __init__(self, export: Export, comments: pd.DataFrame, opinions: pd.DataFrame) -> None:
        self._opinions = opinions
        self.sizes = self.counted = comments["stance"].notna().to_numpy()
        self.complaints = (comments["stance"] == "complaint").to_numpy()
        self.stars = np.where(self.counted, export.stars, np.nan)
        self.dates = np.where(self.counted, export.dates, np.datetime64("NaT", "s"))
        self.is_exact = ~np.isnat(self.dates) & ~export.dating.rough  # the day itself is known
        self.occasions, self.versions = export.occasions, export.versions
        self.groups = export.groups
        self.issues = self.marks(SIDES["problem"], "issue")
        self.topics = self.marks(["complaint"], "topic")
        self.praise_topics = self.marks(["praise"], "topic")
        self.complaining = self.complaints | self.holding("complaint")
        self.praising = (self.counted & ~self.complaints) | self.holding("praise")

    def marks(self, kinds: Sequence[str], column: str) -> Marks:
        side = self._opinions[self._opinions["kind"].isin(kinds)]
        marks = {name: self.rows_of(members) for name, members in side.groupby(column)}
        return {str(name): marks[name] for name in sorted(marks, key=lambda x: -marks[x].sum())}

    def holding(self, kind: str) -> np.ndarray:
        return self.rows_of(self._opinions[self._opinions["kind"] == kind])

    def rows_of(self, opinions: pd.DataFrame) -> np.ndarray:
        return np.bincount(opinions["row"], minlength=len(self.counted)) > 0
