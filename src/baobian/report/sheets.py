"""The analyst's workbook: the figures, then the lists to hand on, and every row."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from baobian._utils import progress
from baobian.analysis import Analysis
from baobian.analysis.issues.codebook import SIDES
from baobian.analysis.summary.routing import Routes
from baobian.report.figure_sheets import figure_sheets
from baobian.report.findings import Narrator
from baobian.report.words import Wording
from baobian.tables import Batch, Sheet, free_name, write_table, write_workbook
from baobian.tables.batch import BATCH_ROWS
from baobian.tables.formats.workbook import EXCEL_CELL_CHARACTERS, EXCEL_ROWS
from baobian.tables.parsing.labels import NEGATIVE, NEUTRAL, POSITIVE

log = logging.getLogger(__name__)

_LONGEST_CELL = EXCEL_CELL_CHARACTERS // 2 - 1  # Excel counts an emoji as two


def write_sheets(analysis: Analysis, path: str | os.PathLike[str]) -> list[Path]:
    """Write the workbook. Return the new CSV files, beside it, of lists too long for Excel."""
    narrator, beside = Narrator(analysis.summary), []

    def lists() -> Iterator[Sheet]:
        for sheet, length in _lists(analysis, narrator.say):
            with progress.long_task(f"Writing {sheet.name}", length) as advance:
                batches = _in_batches(sheet, advance)
                if length < EXCEL_ROWS:
                    yield replace(sheet, rows=chain.from_iterable(batches))
                else:
                    beside.append(_write_beside(Path(path), sheet, batches))
                    yield Sheet(sheet.name, [narrator.say("sheet.beside")], [[beside[-1].name]])

    write_workbook(path, chain(figure_sheets(narrator), lists()))
    return beside


def _in_batches(sheet: Sheet, advance: progress.Advance) -> Iterator[list[Sequence[Any]]]:
    rows = iter(sheet.rows)
    while batch := list(islice(rows, BATCH_ROWS)):
        yield batch
        advance(len(batch))


def _write_beside(workbook: Path, sheet: Sheet, batches: Iterator[list[Sequence[Any]]]) -> Path:
    """A CSV file has no seal to show that it is ours, so it takes a name that is free."""
    taken = [file.stem for file in workbook.parent.glob("*.csv")]
    path = workbook.with_name(free_name(f"{workbook.stem}-{sheet.name}", taken) + ".csv")
    columns = (dict(zip(sheet.columns, zip(*x, strict=True), strict=True)) for x in batches)
    write_table(path, lambda: (Batch(x, range(len(x[sheet.columns[0]]))) for x in columns))
    return path


def _lists(analysis: Analysis, say: Wording) -> Iterator[tuple[Sheet, int]]:
    """Yield each list, and its length."""
    export, comments, opinions = analysis.export, analysis.comments, analysis.opinions
    routes, table = Routes.of(export, comments, opinions), _Table(analysis, say)

    def evidence(spans: pd.DataFrame) -> list[str]:
        return [_fitted(export.comments[row][at:to]) for row, at, to in spans.to_numpy().tolist()]

    risks = comments.loc[routes.urgent].reset_index(names="row")
    replies = {True: say("list.answered"), False: say("list.unanswered")}
    columns = {
        say("column.risk"): [say(f"reason.{reason}") for reason in risks["risk"]],
        say("column.evidence"): evidence(risks[["row", "risk_start", "risk_end"]]),
        say("column.severity"): risks["severity"].round(2).tolist(),
        say("column.answered"): [replies.get(each) for each in export.answered[routes.urgent]],
    }
    yield table.sheet(say("sheet.urgent"), routes.urgent, columns)

    faults = _complaints_by_topic(analysis, say)
    columns = {
        say("column.under_topic"): _marked(faults["topic"].fillna(say("no_topic")), faults, say),
        say("column.evidence"): evidence(faults[["row", "start", "end"]]),
        say("column.issue"): faults["issue"].fillna("").tolist(),
        say("column.issue_id"): _ids(faults),
    }
    yield table.sheet(say("sheet.complaints"), faults["row"].tolist(), columns)

    asked = _each_once(opinions[opinions["kind"].isin(["request", "question"])], "kind")
    asked = asked.sort_values(["kind", "issue"], ascending=False)
    columns = {
        say("column.side"): _marked([say(f"side.{kind}") for kind in asked["kind"]], asked, say),
        say("column.clause"): evidence(asked[["row", "start", "end"]]),
        say("column.request"): asked["issue"].fillna("").tolist(),
        say("column.issue_id"): _ids(asked),
    }
    yield table.sheet(say("sheet.asked"), asked["row"].tolist(), columns)

    high, low = routes.high_rated_complaints, routes.low_rated_praise
    reasons = [say("list.high_rated_complaints")] * len(high)
    reasons += [say("list.low_rated_praise")] * len(low)
    yield table.sheet(say("sheet.mismatches"), high + low, {say("column.mismatch"): reasons})
    doubts = comments["confidence"][routes.unsure].round(3).tolist()
    yield table.sheet(say("sheet.unsure"), routes.unsure, {say("column.confidence"): doubts})
    yield table.sheet(
        say("sheet.praise"), routes.best_praise if analysis.summary.is_feedback else [], {}
    )
    yield table.every_row(say("sheet.all"))


def _each_once(opinions: pd.DataFrame, heading: str) -> pd.DataFrame:
    """Keep the opinions that list each comment once under each issue, and each `heading`.

    So a filter on either column gives the report's count. A comment with two issues under one
    heading needs two rows, of which the second `is_repeat`.
    """
    clearest = opinions.sort_values("typicality", ascending=False, kind="stable")
    ranked = clearest.sort_values("issue", key=pd.isna, kind="stable")
    issues = ranked["issue"].mask(ranked.duplicated(["row", "kind", "issue"]))
    marked = ranked.assign(issue=issues, is_repeat=ranked.duplicated(["row", heading]))
    return marked[marked["issue"].notna() | ~marked["is_repeat"]]


def _marked(headings: Iterable[str], listed: pd.DataFrame, say: Wording) -> list[str]:
    pairs = zip(headings, listed["is_repeat"], strict=True)
    return [say("repeated", name=name) if is_repeat else name for name, is_repeat in pairs]


def _ids(listed: pd.DataFrame) -> list[str]:
    return listed["issue_id"].where(listed["issue"].notna(), "").tolist()


def _complaints_by_topic(analysis: Analysis, say: Wording) -> pd.DataFrame:
    """List every comment that complains, under each of its topics and issues or else once.

    A request counts for its issue but not for a topic, so it stands under a heading of its own.
    """
    opinions = analysis.opinions
    asked = opinions[opinions["kind"] == "request"].dropna(subset="issue")
    faults = _each_once(opinions[opinions["kind"] == "complaint"], "topic")
    faults = pd.concat([faults, asked.assign(topic=say("as_request"), is_repeat=False)])
    faults = faults[faults["issue"].isna() | ~faults.duplicated(["row", "issue"])]
    is_named = faults[["topic", "issue"]].notna().any(axis=1)
    faults = faults[is_named | ~faults["row"].duplicated(keep=False)]
    bare = np.setdiff1d(np.flatnonzero(analysis.comments["stance"] == "complaint"), faults["row"])
    ranks = {topic.name: rank for rank, topic in enumerate(analysis.summary.topics)}
    placed = faults.assign(rank=faults["topic"].map(ranks)).sort_values(["rank", "issue"])
    unplaced = pd.DataFrame({"row": bare, "start": 0, "end": 0, "is_repeat": False})
    return pd.concat([placed, unplaced], ignore_index=True)


def _fitted(cell: Any) -> Any:
    """Shorten a text that Excel might not hold, so that one such comment costs no report."""
    if not isinstance(cell, str) or len(cell) <= _LONGEST_CELL:
        return cell
    log.warning(
        "A text of %d characters was analysed whole, but is cut in the workbook.", len(cell)
    )
    return cell[:_LONGEST_CELL] + "…"


class _Table:
    """The user's own columns and ours, from which each sheet takes some rows."""

    def __init__(self, analysis: Analysis, say: Wording) -> None:
        export, comments, opinions = analysis.export, analysis.comments, analysis.opinions
        self.own = {name: list(map(_fitted, cells)) for name, cells in export.cells().items()}
        rows, comma = range(len(comments)), say("comma")

        def listed(column: str, *kinds: str) -> list[str]:
            found = opinions.loc[opinions["kind"].isin(kinds), ["row", column]].dropna()
            names = defaultdict(list)
            for row, name in found.drop_duplicates().to_numpy().tolist():
                names[row].append(name)
            return [comma.join(names.get(row, ())) for row in rows]

        def worded(column: str, section: str, keys: Iterable[str]) -> list[Any]:
            words = {key: say(f"{section}.{key}") for key in keys}
            return [words.get(cell, cell) for cell in comments[column].tolist()]

        self.verdicts = {
            say(f"column.{column}"): worded(column, "label", (NEGATIVE, NEUTRAL, POSITIVE))
            for column in ("label", "predicted")
            if comments[column].notna().any()
        }
        self.added = {
            say("column.confidence"): comments["confidence"].round(3).tolist(),
            say("column.status"): worded("status", "status", set(comments["status"])),
            say("column.complaint_topics"): listed("topic", "complaint"),
            say("column.praise_topics"): listed("topic", "praise"),
            say("column.stance"): worded("stance", "stance", analysis.summary.stances),
            say("column.issues"): listed("issue", *SIDES["problem"]),
            say("column.issue_id"): listed("issue_id", *SIDES["problem"]),
        }
        self.place: dict[str, Sequence[Any]] = {say("column.row"): export.numbers}
        if export.source_of(0):
            self.place[say("column.file")] = list(map(export.source_of, rows))
        self.coloured, self.length = list(self._renamed(self.verdicts)), len(rows)

    def every_row(self, name: str) -> tuple[Sheet, int]:
        columns = self.own | self._renamed(self.verdicts | self.added | self.place)
        cells = zip(*columns.values(), strict=True)
        return Sheet(name, list(columns), cells, coloured=self.coloured), self.length

    def sheet(self, name: str, rows: list[int], leading: dict[str, Any]) -> tuple[Sheet, int]:
        """List `rows` with all the user's columns, after any `leading` ones that say why."""
        columns = self.own | self._renamed(self.verdicts | self.place)
        picked = (map(cells.__getitem__, rows) for cells in columns.values())
        names = [*self._renamed(leading), *columns]
        cells = zip(*leading.values(), *picked, strict=True)
        return Sheet(name, names, cells, coloured=self.coloured), len(rows)

    def _renamed(self, columns: dict[str, Any]) -> dict[str, Any]:
        return {free_name(name, self.own): cells for name, cells in columns.items()}
