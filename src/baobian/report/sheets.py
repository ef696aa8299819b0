"""The analyst's workbook: the figures, then the lists to hand on, and every row."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from baobian.analysis import Analysis
from baobian.analysis.summary.routing import Routes
from baobian.report.figure_sheets import figure_sheets
from baobian.report.findings import Narrator
from baobian.report.words import Wording
from baobian.tables import Sheet, free_name, write_workbook
from baobian.tables.formats.workbook import EXCEL_CELL_CHARACTERS

log = logging.getLogger(__name__)

_LONGEST_CELL = EXCEL_CELL_CHARACTERS // 2 - 1  # Excel counts an emoji as two


def write_sheets(analysis: Analysis, path: str | os.PathLike[str]) -> None:
    narrator = Narrator(analysis.summary)
    write_workbook(path, [*figure_sheets(narrator), *_lists(analysis, narrator.say)])


def _lists(analysis: Analysis, say: Wording) -> Iterator[Sheet]:
    export, comments, opinions = analysis.export, analysis.comments, analysis.opinions
    routes, table = Routes.of(export, comments, opinions), _Table(analysis, say)

    def evidence(spans: pd.DataFrame) -> list[str]:
        return [_fitted(export.comments[row][at:to]) for row, at, to in spans.to_numpy().tolist()]

    risks = comments.loc[routes.urgent].reset_index(names="row")
    replies = {True: say("list.answered"), False: say("list.unanswered")}
    columns = {
        "reason": [say(f"reason.{reason}") for reason in risks["risk"]],
        "evidence": evidence(risks[["row", "risk_start", "risk_end"]]),
        say("column.severity"): risks["severity"].round(2).tolist(),
        say("column.answered"): [replies.get(each) for each in export.answered[routes.urgent]],
    }
    yield table.sheet(say("sheet.urgent"), routes.urgent, columns)

    faults = _complaints_by_topic(analysis)
    columns = {
        "topic": faults["topic"].fillna(say("no_topic")).tolist(),
        "evidence": evidence(faults[["row", "start", "end"]]),
        say("column.issue"): faults["issue"].fillna("").tolist(),
    }
    yield table.sheet(say("sheet.complaints"), faults["row"].tolist(), columns)

    asked = opinions[opinions["kind"].isin(["request", "question"])]
    asked = asked.sort_values(["kind", "issue"], ascending=False).drop_duplicates(["row", "kind"])
    columns = {
        say("column.side"): [say(f"side.{kind}") for kind in asked["kind"]],
        say("column.clause"): evidence(asked[["row", "start", "end"]]),
        say("column.request"): asked["issue"].fillna("").tolist(),
    }
    yield table.sheet(say("sheet.asked"), asked["row"].tolist(), columns)

    high, low = routes.high_rated_complaints, routes.low_rated_praise
    reasons = [say("list.high_rated_complaints")] * len(high)
    reasons += [say("list.low_rated_praise")] * len(low)
    yield table.sheet(say("sheet.mismatches"), high + low, {"reason": reasons})
    doubts = [table.added["confidence"][row] for row in routes.unsure]
    yield table.sheet(say("sheet.unsure"), routes.unsure, {"confidence": doubts})
    yield table.sheet(
        say("sheet.praise"), routes.best_praise if analysis.summary.is_feedback else [], {}
    )
    yield table.every_row(say("sheet.all"))


def _complaints_by_topic(analysis: Analysis) -> pd.DataFrame:
    """Return an opinion for each comment and topic, and then one for each complaint with none."""
    faults = analysis.opinions[analysis.opinions["kind"] == "complaint"]
    faults = faults.sort_values("typicality", ascending=False, kind="stable")
    ranks = {topic.name: rank for rank, topic in enumerate(analysis.summary.topics)}
    placed = faults.dropna(subset="topic").drop_duplicates(["row", "topic"])
    placed = placed.assign(rank=placed["topic"].map(ranks)).sort_values(["rank", "issue"])
    rest = np.setdiff1d(np.flatnonzero(analysis.comments["stance"] == "complaint"), placed["row"])
    unplaced = pd.DataFrame({"row": rest}).merge(faults.drop_duplicates("row"), how="left")
    unplaced[["start", "end"]] = unplaced[["start", "end"]].fillna(0).astype(int)
    return pd.concat([placed, unplaced])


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

        def listed(kind: str, column: str) -> list[str]:
            found = opinions.loc[opinions["kind"] == kind, ["row", column]].dropna()
            names = defaultdict(list)
            for row, name in found.drop_duplicates().to_numpy().tolist():
                names[row].append(name)
            return [comma.join(names.get(row, ())) for row in rows]

        stances = {stance: say(f"stance.{stance}") for stance in analysis.summary.stances}
        self.added: dict[str, Sequence[Any]] = {
            "predicted": comments["predicted"].tolist(),
            "confidence": comments["confidence"].round(3).tolist(),
            "status": comments["status"].tolist(),
            "complaint_topics": listed("complaint", "topic"),
            "praise_topics": listed("praise", "topic"),
        }
        self.place: dict[str, Sequence[Any]] = {"row": export.numbers}
        if export.source_of(0):
            self.place["file"] = list(map(export.source_of, rows))
        self.translated: dict[str, Sequence[Any]] = {
            say("column.stance"): list(map(stances.get, comments["stance"].tolist())),
            say("column.issues"): listed("complaint", "issue"),
        }

    def every_row(self, name: str) -> Sheet:
        columns = self.own | self._renamed(self.added | self.place | self.translated)
        coloured = [free_name("predicted", self.own)]
        return Sheet(name, list(columns), zip(*columns.values(), strict=True), coloured=coloured)

    def sheet(self, name: str, rows: list[int], leading: dict[str, Any]) -> Sheet:
        """List `rows` with all the user's columns, after any `leading` ones that say why."""
        columns = self.own | self._renamed({"predicted": self.added["predicted"]} | self.place)
        picked = ([cells[row] for row in rows] for cells in columns.values())
        names = [*self._renamed(leading), *columns]
        cells = zip(*leading.values(), *picked, strict=True)
        return Sheet(name, names, cells, coloured=[free_name("predicted", self.own)])

    def _renamed(self, columns: dict[str, Any]) -> dict[str, Any]:
        return {free_name(name, self.own): cells for name, cells in columns.items()}
