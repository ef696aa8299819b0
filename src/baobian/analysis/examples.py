"""The topics and lists of a summary, each with the comments that stand for it."""

import numpy as np
import pandas as pd

from baobian.analysis.export import Export
from baobian.analysis.quotes import Excerpt, excerpt, most_typical, quote
from baobian.analysis.reading import Annotations
from baobian.analysis.summary import Queue, Topic

QUOTES = 3
_SHOWN = 30  # comments for each topic or list; the workbook has them all
_SHOWN_URGENT = 200
_CANDIDATES = 400
_MOST_TOPICS_WITH_EXAMPLES = 60


class Excerpts:
    """Cuts excerpts from the comments, with each one's date, group and rating."""

    def __init__(self, reading: Annotations, export: Export) -> None:
        self.reading, self.export = reading, export
        self._by_row = np.bincount(reading.opinions["row"])
        self._by_clause = np.bincount(reading.opinions["clause"])

    def topics(self, complains: bool, total: int) -> list[Topic]:
        """Describe the topics of one side, the commonest first, as shares of `total`."""
        side = self.reading.opinions[self.reading.opinions["complains"] == complains]
        by_size = sorted(side.groupby("topic"), key=lambda pair: -len(pair[1]))
        return [
            self._topic(name, opinions, total, _SHOWN * (rank < _MOST_TOPICS_WITH_EXAMPLES))
            for rank, (name, opinions) in enumerate(by_size)
        ]

    def urgent(self, rows: list[int]) -> Queue:
        threats = self.reading.threats.drop_duplicates("row").set_index("row")
        shown = threats.loc[rows[:_SHOWN_URGENT], ["clause", "reason"]]
        return Queue(len(rows), [self._excerpt(*threat) for threat in shown.itertuples()])

    def queue(self, rows: list[int], complains: bool) -> Queue:
        """List `rows`, with each one's clearest opinion, or else strongest clause, as evidence."""
        opinions = self.reading.opinions
        listed = opinions[
            opinions["row"].isin(rows[:_SHOWN]) & (opinions["complains"] == complains)
        ]
        clearest = listed.groupby("row")["clause"].first()
        examples = []
        for row in rows[:_SHOWN]:
            first, last = np.searchsorted(self.reading.clauses.rows, [row, row + 1])
            scores = self.reading.negativity[first:last] * (1 if complains else -1)
            strongest = first + scores.argmax() if len(scores) else None
            examples.append(self._excerpt(row, clearest.get(row, strongest)))
        return Queue(len(rows), examples)

    def _topic(self, name: str, opinions: pd.DataFrame, total: int, shown: int) -> Topic:
        clauses = self.reading.clauses
        candidates = opinions.iloc[:: len(opinions) // _CANDIDATES + 1]
        rows, places = candidates["row"].tolist(), candidates["clause"].tolist()
        side = 1 if opinions["complains"].iloc[0] else -1
        two_sided = np.zeros(len(self.reading.shown), bool)
        two_sided[clauses.rows[side * (self.reading.negativity - 0.5) < -0.3]] = True
        quotes = [
            quote(self.reading.shown[row], start, end, one_sided=not two_sided[row])
            for row, (start, end) in zip(rows, clauses.spans[places].tolist(), strict=True)
        ]
        texts = [clauses.texts[at] for at in places]
        # A quote about one thing is clearer than a list of grievances.
        mentions = [
            self._by_row[row] if text == self.reading.shown[row] else self._by_clause[place]
            for text, row, place in zip(quotes, rows, places, strict=True)
        ]
        clarity = candidates["strength"].to_numpy() - 0.2 * np.minimum(mentions, 3)
        order = most_typical(quotes, texts, clarity, QUOTES)
        return Topic(
            name=name,
            count=len(opinions),
            share=len(opinions) / total,
            discovered=name in self.reading.discovered,
            quotes=list(dict.fromkeys(quotes[at] for at in order))[:QUOTES],
            examples=[self._excerpt(rows[at], places[at]) for at in order[:shown]],
        )

    def _excerpt(self, row: int, clause: int | None, reason: str | None = None) -> Excerpt:
        span = [0, 0] if clause is None else self.reading.clauses.spans[clause].tolist()
        text, start, end = excerpt(self.reading.shown[row], *span)
        export = self.export
        return Excerpt(
            row=int(export.numbers[row]),
            text=text,
            start=start,
            end=end,
            date=None if np.isnat(export.dates[row]) else str(export.dates[row].astype("M8[D]")),
            group=export.groups[0].cells[row][:30] or None if export.groups else None,
            rating=None if np.isnan(export.stars[row]) else float(export.stars[row]),
            reason=reason,
            source=export.source_of(row),
        )
