"""Which comments a language model read, and what that says of the counts in all of them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from baobian.analysis.opinions.verdicts import Verdicts
from baobian.analysis.summary.figures import Reader
from baobian.evaluation.intervals import proportion

_FEWEST_FOR_A_RANGE = 5  # comments of an issue, in the sample


@dataclass(frozen=True)
class Coverage:
    """`stances` has the model's for each row, or None. `is_sent` includes the rows that failed."""

    model: str
    stances: np.ndarray
    is_sent: np.ndarray
    total: int  # that it read, with those of a rival

    def overrule(self, stances: np.ndarray, verdicts: Verdicts) -> np.ndarray:
        return np.where(
            pd.notna(self.stances) & verdicts.counted & ~verdicts.by_hand, self.stances, stances
        )

    def complaint_probability(self, ours: np.ndarray) -> np.ndarray:
        """The model gives none, so its answer stands for one."""
        return np.where(pd.notna(self.stances), self.stances == "complaint", ours)

    def figures(self, opinions: pd.DataFrame, verdicts: Verdicts) -> Reader:
        """A range is for the count that the model would have reached, had it read every row."""
        is_read, analysed = pd.notna(self.stances) & verdicts.counted, int(verdicts.counted.sum())
        read, ranges = int(is_read.sum()), {}
        failed = int((self.is_sent & verdicts.counted).sum()) - read
        if analysed > read + failed:
            unread = analysed - read
            trials = read * unread / analysed  # the unread rows vary too, as well as the sample
            counts = opinions[is_read[opinions["row"]]].groupby("issue_id")["row"].nunique()
            for issue_id, count in counts[counts >= _FEWEST_FOR_A_RANGE].items():
                shares = proportion(trials * count / read, trials)
                ranges[issue_id] = [round(count + unread * share) for share in shares]
        return Reader(self.model, read, failed, ranges, self.total - read)
