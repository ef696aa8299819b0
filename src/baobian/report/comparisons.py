"""This period against its baseline, and ours against theirs: the findings and the sheets."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from baobian.analysis.summary.figures import CohortComparison, Scope, Summary
from baobian.report.words import Wording, percent
from baobian.tables import Sheet

_MOST_NAMED = 3
_FEWEST_DAYS = 14  # for a week to have a week before it


class Comparisons:
    """Words `summary.since` and `summary.against`, whose names are the `key`s here."""

    def __init__(self, summary: Summary, say: Wording) -> None:
        self._summary, self._say = summary, say

    def scope(self) -> str:
        """Say which comments the figures cover, if that is not the whole export."""
        summary, say = self._summary, self._say
        where = [
            say("scope.value", column=column, values=say.quoted(values))
            for column, values in summary.where.items()
        ]
        said = say("scope.where", conditions=say.join(where)) if where else ""
        if since := summary.since:
            said += say("scope.since", days=self._days(since.ours), count=since.ours.comments)
            said += say("scope.history") if since.other.comments else ""
        return said.strip()

    def findings(self) -> Iterator[tuple[str, str, str]]:
        """Yield the headline, detail and section of each."""
        since, against = self._summary.since, self._summary.against
        if since:
            has_changed = any(x.state for x in (since.complaints, *since.issues))
            if has_changed or not self._summary.incidents:  # "no change" would contradict one
                yield *self.told("since", since), "since"
        if against:
            yield *self.told("against", against), "against"

    def without_baseline(self) -> tuple[str, str] | None:
        """Say so if the whole export is too short to show what changed."""
        summary, dates = self._summary, self._summary.dates
        is_compared = summary.since or summary.incidents or summary.latest
        if is_compared or not (dates and dates.first and dates.last):
            return None
        days = int((np.datetime64(dates.last) - np.datetime64(dates.first)).astype(int)) + 1
        told = self._say("since.short", count=days), self._say("since.short_detail")
        return told if days < _FEWEST_DAYS else None

    def told(self, key: str, found: CohortComparison) -> tuple[str, str]:
        """Return a headline and its detail."""
        say, rate = self._say, found.complaints
        fields = {"day": found.ours.first, "name": self.sides(key, found)[1]}
        if not found.is_tested:
            count = found.other.comments
            detail = say(f"{key}.untested_detail" if count else "since.no_history", count=count)
            return say(f"{key}.untested", **fields), detail
        shares = {"rate": percent(rate.share), "other": percent(rate.other_share)}
        detail = say(f"{key}.rates", **shares, **fields)
        detail += "" if rate.state else say("comparison.noise")
        differing = [x for x in found.issues + found.strengths if x.state]
        for state in ("new", "growing", "falling", "gone", "worse", "better"):
            named = [
                say(
                    "against.praised" if x in found.strengths else f"{key}.named",
                    name=x.name,
                    a=percent(x.share),
                    b=percent(x.other_share),
                )
                for x in differing
                if x.state == state
            ]
            if named:
                names = say.join(named[:_MOST_NAMED]) + "…" * (len(named) > _MOST_NAMED)
                detail += say("comparison.listed", state=say(f"state.{state}"), names=names)
        way = rate.state or ("differs" if differing else "alike")
        return say(f"{key}.{way}", **fields), detail

    def sides(self, key: str, found: CohortComparison) -> tuple[str, str]:
        """Return what to call each side."""
        other = self._say.join(found.other.sources) if key == "against" else ""
        return self._say(f"{key}.ours"), other or self._say(f"{key}.other")

    def covers(self, scope: Scope) -> str:
        count = self._say("comparison.comments", count=scope.comments)
        return f"{self._days(scope)} · {count}" if scope.first else count

    def sheets(self) -> Iterator[Sheet]:
        for key in ("since", "against"):
            if found := getattr(self._summary, key):
                yield self._sheet(key, found)

    def _sheet(self, key: str, found: CohortComparison) -> Sheet:
        say, scopes = self._say, (found.ours, found.other)
        figures = [say(f"column.{figure}") for figure in ("count", "share", "quotes")]
        sided = [f"{side} · {each}" for side in self.sides(key, found) for each in figures]
        sizes = [cell for x in scopes for cell in (x.comments, None, self._days(x))]
        rows: list[list[Any]] = [[say("tile.analysed"), None, None, None, *sizes]]
        for kind, listed in (
            ("stance.complaint", [found.complaints]),
            ("column.issue", found.issues),
            ("column.strength", found.strengths),
        ):
            rows += [
                [
                    *(say(kind), x.name, x.id, x.state and say(f"state.{x.state}")),
                    *(x.count, x.share, "\n".join(x.quotes)),
                    *(x.other_count, x.other_share, "\n".join(x.other_quotes)),
                ]
                for x in listed
            ]
        headings = [say(f"column.{each}") for each in ("side", "item", "id", "verdict")]
        formats = dict.fromkeys(sided[1::3], "0.0%")
        return Sheet(say(f"{key}.title"), headings + sided, rows, formats=formats)

    def _days(self, scope: Scope) -> str:
        return self._say.days(scope.first, scope.last) if scope.first and scope.last else ""
