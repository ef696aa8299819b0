"""The analyst's workbook: the figures, the lists to hand on, and every row."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from baobian.analysis import Analysis
from baobian.analysis.summary import Slice
from baobian.report.findings import Narrator
from baobian.report.words import percent
from baobian.tables import Sheet, free_name, write_workbook
from baobian.tables.formats.workbook import EXCEL_CELL_CHARACTERS

log = logging.getLogger(__name__)

_LONGEST_CELL = EXCEL_CELL_CHARACTERS // 2 - 1  # Excel counts an emoji as two


def write_sheets(analysis: Analysis, path: str | os.PathLike[str]) -> None:
    narrator = Narrator(analysis.summary)
    write_workbook(path, [*_figures(narrator), *_comments(analysis, narrator)])


def _figures(narrator: Narrator) -> Iterator[Sheet]:
    summary, say = narrator.summary, narrator.say

    def headings(*keys: str) -> list[str]:
        return [say(f"column.{key}") for key in keys]

    shares = dict.fromkeys(headings("share", "rate", "low", "high"), "0.0%")
    yield Sheet(say("sheet.summary"), headings("item", "value", "note"), _overview(narrator))

    quotes = [say("column.quote", number=number) for number in (1, 2, 3)]
    topics = [
        [say(f"side.{side}"), topic.name, topic.count, topic.share, *[*topic.quotes, "", ""][:3]]
        for side, listed in (("complaint", summary.topics), ("praise", summary.praise_topics))
        for topic in listed
    ]
    columns = headings("side", "topic", "count", "share") + quotes
    yield Sheet(say("sheet.topics"), columns, topics, formats=shares)

    names = [topic.name for topic in summary.topics]
    columns = headings("comments", "complaints", "rate", "low", "high") + names

    def cells(part: Slice) -> list[Any]:
        counts = [part.topics.get(name, 0) for name in names]
        return [part.name, part.comments, part.complaints, part.rate, part.low, part.high, *counts]

    if summary.trend:
        periods = map(cells, summary.trend.periods)
        yield Sheet(say("sheet.trend"), headings("period") + columns, periods, formats=shares)
    if summary.breakdowns:
        groups = [
            [each.column, *cells(part)] for each in summary.breakdowns for part in each.groups
        ]
        columns = headings("dimension", "group") + columns
        yield Sheet(say("sheet.groups"), columns, groups, formats=shares)


def _overview(narrator: Narrator) -> Iterator[tuple[str, Any, str]]:
    summary, say = narrator.summary, narrator.say
    rate = summary.complaint_rate
    for warning in summary.warnings:
        yield say("column.warning"), warning, ""
    for number, finding in enumerate(narrator.findings(), start=1):
        yield say("column.finding", number=number), finding.headline, finding.detail
    yield say("column.rows"), summary.rows, say.join(summary.sources)
    for status, count in summary.set_aside.items():
        yield say(f"aside.{status}"), count, ""
    yield say("tile.analysed"), summary.analysed, ""
    raw = say("tile.complaints_note", rate=percent(rate.raw))
    yield say("tile.complaints"), summary.complaints, raw
    interval = say("tile.rate_note", low=percent(rate.low), high=percent(rate.high))
    yield say("tile.rate"), percent(rate.estimate), interval + say("stop") + narrator.rate_note()
    yield say("tile.urgent"), summary.urgent.count, narrator.tally(summary.urgent_reasons, "reason")
    yield say("mismatch.high"), summary.high_rated_complaints.count, ""
    yield say("mismatch.low"), summary.low_rated_praise.count, ""
    yield say("sheet.unsure"), summary.unsure, ""
    for told in map(narrator.alert, summary.alerts):
        yield say("alert.tag"), told.headline, told.detail


def _comments(analysis: Analysis, narrator: Narrator) -> Iterator[Sheet]:
    say, routes, reading = narrator.say, analysis.routes, analysis.reading
    table = _Table(analysis, narrator)

    def evidence(clause: int) -> str:
        start, end = reading.clauses.spans[clause]
        return reading.shown[reading.clauses.rows[clause]][start:end]

    threats = reading.threats.drop_duplicates("row").set_index("row").loc[routes.urgent]
    reasons = [say(f"reason.{reason}") for reason in threats["reason"]]
    clauses = list(map(evidence, threats["clause"]))
    yield table.sheet(say("sheet.urgent"), routes.urgent, reason=reasons, evidence=clauses)

    ranks = {topic.name: rank for rank, topic in enumerate(analysis.summary.topics)}
    opinions = reading.opinions[reading.opinions["complains"]]
    opinions = opinions.sort_values("topic", key=lambda names: names.map(ranks), kind="stable")
    vague = np.setdiff1d(np.flatnonzero(analysis.verdicts.complaints), opinions["row"]).tolist()
    yield table.sheet(
        say("sheet.complaints"),
        opinions["row"].tolist() + vague,
        topic=opinions["topic"].tolist() + [say("no_topic")] * len(vague),
        evidence=list(map(evidence, opinions["clause"])) + [""] * len(vague),
    )

    high, low = routes.high_rated_complaints, routes.low_rated_praise
    reasons = [say("mismatch.high")] * len(high) + [say("mismatch.low")] * len(low)
    yield table.sheet(say("sheet.mismatches"), high + low, reason=reasons)
    doubts = [table.added["confidence"][row] for row in routes.unsure]
    yield table.sheet(say("sheet.unsure"), routes.unsure, confidence=doubts)
    yield table.sheet(say("sheet.praise"), routes.best_praise)
    yield table.every_row(say("sheet.all"))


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

    def __init__(self, analysis: Analysis, narrator: Narrator) -> None:
        export, verdicts = analysis.export, analysis.verdicts
        self.own = {name: list(map(_fitted, cells)) for name, cells in export.cells().items()}
        rows = range(len(export.texts))
        topics: dict[tuple[int, bool], list[str]] = defaultdict(list)
        opinions = analysis.reading.opinions.sort_values("clause")[["row", "complains", "topic"]]
        for row, complains, topic in opinions.itertuples(index=False):
            topics[row, complains].append(topic)
        comma = narrator.say("comma")
        self.added: dict[str, Sequence[Any]] = {
            "predicted": verdicts.predicted.tolist(),
            "confidence": verdicts.confidence.round(3).tolist(),
            "status": verdicts.status.tolist(),
            "complaint_topics": [comma.join(topics.get((row, True), ())) for row in rows],
            "praise_topics": [comma.join(topics.get((row, False), ())) for row in rows],
        }
        self.place: dict[str, Sequence[Any]] = {"row": export.numbers}
        if export.source_of(0):
            self.place["file"] = list(map(export.source_of, rows))

    def every_row(self, name: str) -> Sheet:
        columns = self.own | self._renamed(self.added | self.place)
        coloured = [free_name("predicted", self.own)]
        return Sheet(name, list(columns), zip(*columns.values(), strict=True), coloured=coloured)

    def sheet(self, name: str, rows: list[int], **leading: list[Any]) -> Sheet:
        """List `rows` with all the user's columns, after any `leading` ones that say why."""
        columns = self.own | self._renamed({"predicted": self.added["predicted"]} | self.place)
        picked = ([cells[row] for row in rows] for cells in columns.values())
        names = [*self._renamed(leading), *columns]
        cells = zip(*leading.values(), *picked, strict=True)
        return Sheet(name, names, cells, coloured=[free_name("predicted", self.own)])

    def _renamed(self, columns: dict[str, Any]) -> dict[str, Any]:
        return {free_name(name, self.own): cells for name, cells in columns.items()}
