"""The comments that stand for a topic, an issue or a list, masked and cut to be shown."""

from dataclasses import replace

import numpy as np
import pandas as pd

from baobian.analysis.ingest.export import Export
from baobian.analysis.summary.figures import Queue
from baobian.analysis.summary.quotes import Excerpt, excerpt, most_typical, quote
from baobian.text import fingerprints

QUOTES = 3
SHOWN = 20  # comments for each issue, topic or list; the workbook has them all
_SHOWN_URGENT = 200
_CANDIDATES = 5  # for each comment that is shown


class Excerpts:
    """Cuts excerpts from the comments, with each one's date, group and rating."""

    def __init__(self, export: Export, comments: pd.DataFrame, opinions: pd.DataFrame) -> None:
        self._export, self._comments, self._opinions = export, comments, opinions
        self._mentions = np.bincount(opinions["row"], minlength=len(comments))
        self._kinds = np.bincount(opinions.drop_duplicates(["row", "kind"])["row"])

    def typical(
        self, opinions: pd.DataFrame, shown: int = SHOWN
    ) -> tuple[list[str], list[Excerpt]]:
        """Return quotes that show what some opinions say, and the comments behind them."""
        if opinions.empty:
            return [], []
        clarity = (opinions["confidence"] + opinions["typicality"]) / 2
        clearest = opinions.assign(clarity=clarity).nlargest(len(opinions), "clarity")
        clearest = clearest.drop_duplicates("row")
        # From the clearer half, but not its very top, where all are the same few words.
        most = _CANDIDATES * (QUOTES + shown)
        candidates = clearest.iloc[:: len(clearest) // (2 * most) + 1][:most]
        spans = candidates[["row", "start", "end"]].to_numpy().tolist()
        quotes, clauses = [], []
        for row, start, end in spans:
            text = self._text(row)
            quotes.append(" ".join(quote(text, start, end, self._kinds[row] == 1).split()))
            clauses.append(text[start:end])
        # A quote about one thing is clearer than a list of grievances.
        others = np.minimum(self._mentions[candidates["row"]] - 1, 2)
        order = most_typical(
            quotes, clauses, candidates["clarity"].to_numpy() - others / 10, QUOTES
        )
        chosen = list(dict.fromkeys(quotes[at] for at in order))[:QUOTES]
        return chosen, [self._excerpt(*spans[at]) for at in order[:shown]]

    def urgent(self, rows: list[int]) -> Queue:
        """List the risks, with those that are raised in the same words as one entry."""
        risks = self._comments.loc[rows]
        wording = risks.groupby(fingerprints(risks["text"].tolist()), sort=False)["risk"]
        risks = risks.assign(repeats=wording.transform("size"))[wording.cumcount() == 0]
        examples = [
            replace(
                self._excerpt(row, risk["risk_start"], risk["risk_end"]),
                reason=risk["risk"],
                severity=risk["severity"],
                repeats=risk["repeats"],
            )
            for row, risk in risks[:_SHOWN_URGENT].to_dict("index").items()
        ]
        return Queue(len(rows), examples)

    def queue(self, rows: list[int], kind: str) -> Queue:
        """List `rows`, with each one's clearest opinion of that kind as evidence."""
        opinions, shown = self._opinions, rows[:SHOWN]
        listed = opinions[opinions["row"].isin(shown) & (opinions["kind"] == kind)]
        clearest_last = listed.sort_values("confidence")[["row", "start", "end"]].to_numpy()
        spans = {row: (start, end) for row, start, end in clearest_last.tolist()}
        return Queue(len(rows), [self._excerpt(row, *spans.get(row, (0, 0))) for row in shown])

    def _text(self, row: int) -> str:
        return self._export.masked[row].replace("\n", " ").rstrip()

    def _excerpt(self, row: int, start: int, end: int) -> Excerpt:
        export = self._export
        return Excerpt(
            int(export.numbers[row]),
            *excerpt(self._text(row), start, end),
            date=None if np.isnat(export.dates[row]) else str(export.dates[row].astype("M8[D]")),
            group=export.groups[0].cells[row][:30] or None if export.groups else None,
            rating=None if np.isnan(export.stars[row]) else float(export.stars[row]),
            source=export.source_of(row),
            likes=None if np.isnan(export.likes[row]) else int(export.likes[row]),
            answered=None if pd.isna(export.answered[row]) else bool(export.answered[row]),
        )
