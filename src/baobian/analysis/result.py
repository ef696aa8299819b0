"""An export that the models have read, and what counting it against a codebook gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from baobian._utils import progress
from baobian.analysis.ingest.export import Export
from baobian.analysis.issues.assigning import Assigner
from baobian.analysis.issues.codebook import Codebook, Entry, Kind
from baobian.analysis.issues.codebook_table import to_frame
from baobian.analysis.issues.naming import CandidateNamer, Namer
from baobian.analysis.issues.splitting import split_issue
from baobian.analysis.issues.vectors import PhraseVectors
from baobian.analysis.llm.coverage import Coverage
from baobian.analysis.opinions.predictions import Predictions
from baobian.analysis.opinions.stances import complaint_probability, decide_stances
from baobian.analysis.opinions.verdicts import OUTSIDE, Verdicts
from baobian.analysis.risks.finding import find_risks
from baobian.analysis.statistics.periods import Unit
from baobian.analysis.summary.comparing import Cohort, compare_rival
from baobian.analysis.summary.figures import Summary
from baobian.analysis.summary.summarising import summarise
from baobian.analysis.summary.totals import Totals
from baobian.text import fingerprints

AT_ONCE = 20_000  # comments that are drafted from, or assigned together


@dataclass(frozen=True)
class ExportReading:
    """All that is slow to learn of an export. Counting it with another codebook is quick."""

    export: Export
    verdicts: Verdicts
    predictions: Predictions
    embed: PhraseVectors
    period: Unit | None = None
    label_map: Mapping[str, str] | None = None
    since: np.datetime64 | None = None  # the first day to report on
    rival: "ExportReading | None" = None
    llm: Coverage | None = None

    @cached_property
    def keys(self) -> np.ndarray:
        return fingerprints(self.export.texts)

    @property
    def drawn(self) -> np.ndarray:
        """Mark the comments to draft from. They go by fingerprint, whatever the rows' order."""
        return self.keys <= np.sort(self.keys[self.verdicts.counted])[:AT_ONCE][-1]

    def sampled(self) -> Predictions:
        return self.predictions.among(self.drawn)

    def split(self, codebook: Codebook, issue_id: str, namer: Namer) -> Codebook:
        assigner = Assigner(self.sampled(), codebook, self.embed)
        return split_issue(assigner, codebook, issue_id, namer)

    def count(self, codebook: Codebook) -> "Analysis":
        export, verdicts = self.export, self.verdicts
        sample = history = self._sample(codebook)
        if self.since is not None:
            verdicts = verdicts.within(export.dates >= self.since)
            sample = self._annotate(history.opinions, verdicts)
        probability = complaint_probability(verdicts, self.predictions.stances)
        probability = self.llm.complaint_probability(probability) if self.llm else probability
        is_measured = verdicts.is_builtin and not self.llm
        rate = verdicts.rate(
            sample.tally.complaints, probability, export.audit, self.label_map, is_measured
        )
        summary = summarise(sample, codebook.masked, rate, self.period, history, self.since)
        if self.rival:
            against = compare_rival(sample, self.rival._sample(codebook), codebook.masked)
            summary = replace(summary, against=against)
        if self.llm:
            offered = sample.opinions[sample.opinions["issue_id"].isin(self.predictions.offered)]
            summary = replace(summary, llm=self.llm.figures(offered, verdicts))
        comments = sample.comments.set_axis(export.index)
        return Analysis(summary, comments, sample.opinions, codebook, self, history)

    def _sample(self, codebook: Codebook) -> Cohort:
        batches, found = np.arange(len(self.export.texts)) // AT_ONCE, []
        for batch in progress.track(range(batches[-1] + 1), "Assigning issues"):
            assigner = Assigner(self.predictions.among(batches == batch), codebook, self.embed)
            found.append(assigner.opinions(codebook, self.export.lang))
        return self._annotate(pd.concat(found, ignore_index=True), self.verdicts)

    def _annotate(self, opinions: pd.DataFrame, verdicts: Verdicts) -> Cohort:
        export, chances = self.export, self.predictions.stances
        risks = find_risks(self.predictions.clauses)
        opinions = opinions[verdicts.counted[opinions["row"]]].reset_index(drop=True)
        stances = decide_stances(verdicts, chances, opinions)
        stances = self.llm.overrule(stances, verdicts) if self.llm else stances
        comments = pd.DataFrame(
            {
                "source_row": export.numbers,
                "text": pd.Series(export.comments, dtype=object),
                "status": verdicts.status,
                "stance": pd.Series(stances, dtype=object),
                "predicted": pd.Series(verdicts.predicted, dtype=object),
                "confidence": verdicts.confidence,
                "label": pd.Series(verdicts.labels, dtype=object),
            }
        ).join(risks[verdicts.status[risks.index] != OUTSIDE])
        return Cohort(export, comments, opinions)


@dataclass(frozen=True, repr=False)
class Analysis:
    """What `analyze` returns.

    Attributes:
        summary: The figures, as in `summary.json`.
        comments: A row for each comment: `source_row`, `text`, `status`, `stance`, `predicted` and
            `confidence`; your own `label`, if you gave one; and for an urgent one its `risk`,
            `severity`, `risk_start` and `risk_end`. It has the index of the frame you gave.
        opinions: A row for each opinion, or two if it raises two issues: `row`, its comment's
            position in `comments`; `start` and `end` in that `text`; `kind`, `topic`, `issue` and
            `issue_id`; the `confidence` in its kind, how `specific` it is, and its `typicality`,
            the probability that it raises that issue.
        book: What the opinions were counted against. `codebook` is the same as a frame.
        history: Its `comments` and `opinions` count the days before `since` too.
        totals: On Spark, the counts of all rows, of which `comments` then holds only some.
    """

    summary: Summary
    comments: pd.DataFrame
    opinions: pd.DataFrame
    book: Codebook
    reading: ExportReading
    history: Cohort
    totals: Totals | None = None

    @property
    def export(self) -> Export:
        """The rows as they were read."""
        return self.reading.export

    @property
    def codebook(self) -> pd.DataFrame:
        return to_frame(self.book)

    def by_position(self) -> "Analysis":
        """Return the same analysis with `comments` indexed from 0, as `opinions.row` counts."""
        return replace(self, comments=self.comments.reset_index(drop=True))

    def rename(self, issue_id: str, name: str) -> "Analysis":
        """Return the analysis with an issue renamed. Nothing is read again."""
        return self.reading.count(self.book.rename(issue_id, name))

    def merge(self, issue_ids: Sequence[str], name: str) -> "Analysis":
        """Return the analysis with several issues as one, which keeps the id that came first."""
        return self.reading.count(self.book.merge(issue_ids, name))

    def split(self, issue_id: str, namer: Namer | None = None) -> "Analysis":
        """Return the analysis with an issue drafted again as several, each with a new id."""
        return self.reading.count(
            self.reading.split(self.book, issue_id, namer or CandidateNamer())
        )

    def add(self, name: str, description: str = "", kind: Kind = "problem") -> "Analysis":
        """Return the analysis with one more issue to count."""
        return self.reading.count(self.book.add([Entry(name, None, description, kind=kind)]))

    def move(self, clause: str, issue_id: str) -> "Analysis":
        """Return the analysis with a clause as an example of this issue, and so counted there."""
        return self.reading.count(self.book.move(clause, issue_id))

    def hide(self, issue_id: str, hidden: bool = True) -> "Analysis":
        """Return the analysis without an issue. Its opinions join no other."""
        return self.reading.count(self.book.hide(issue_id, hidden))

    def __repr__(self) -> str:
        return repr(self.summary).replace("Summary", "Analysis")

    def _repr_html_(self) -> str:
        return self.summary._repr_html_()
