"""The comments that a report carries for its script: all of them, or a random sample that fits."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from baobian.analysis import Analysis
from baobian.analysis.issues.codebook import SIDES
from baobian.analysis.risks.finding import urgency
from baobian.analysis.statistics.periods import UNITS
from baobian.analysis.summary.routing import Routes
from baobian.analysis.summary.trends import choose_periods
from baobian.text.folding import FOLDED_PLANES
from baobian.text.masking import mask
from baobian.text.masking.spans import fold

LISTS = ("high_rated_complaints", "low_rated_praise", "best_praise")
ENOUGH = 20  # comments behind a figure; where the sample has fewer, extra ones make up for it
MOST_GROUPS = 15  # of each column, on the page

_SAMPLE_BYTES, _EXTRA_BYTES = 2_800_000, 700_000  # the rest of a page takes up to about 1 MB
_LONGEST = 20_000  # characters of a comment, lest one crowd out thousands
_RISKS_A_TURN = 100  # where every other figure gets one comment
_BATCH = 4000
_POINT = ["kind", "topic", "issue"]
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


@dataclass(frozen=True)
class Embedded:
    """What `templates/analysis/reader.js` reads.

    Attributes:
        rows: JSON, the oldest first. Each is a list, whose fields `reader.js` names.
        points: Each different `[kind, topic, issue]`. An opinion gives its position here.
        periods, sources: The names that rows give the positions of.
        folds: The characters that a search takes for another one in `rows`, such as 連 for 连.
        sampled: How many of the analysed comments were drawn at random, if not all.
    """

    rows: Markup
    points: list[list[str | None]]
    periods: list[str]
    sources: list[str]
    folds: dict[str, str]
    sampled: int | None


def embed(analysis: Analysis) -> Embedded:
    """Take comments in a random order while there is room, and then those that figures lack."""
    rows = _Rows(analysis)
    shuffled = np.random.default_rng(0).permutation(len(analysis.comments))
    drawn = analysis.totals.drawn if analysis.totals else len(shuffled)
    counted = shuffled[rows.counted[shuffled] & (shuffled < drawn)]
    sample = _within(_SAMPLE_BYTES, rows.encoded(counted, is_extra=False))
    wanted = rows.by_need(shuffled)
    wanted = wanted[~np.isin(wanted, list(sample))]
    chosen = sample | _within(_EXTRA_BYTES, rows.encoded(wanted, is_extra=True))
    by_date = np.argsort(analysis.export.dates.astype(np.int64), kind="stable").tolist()
    listed = f"[{','.join(chosen[row] for row in by_date if row in chosen)}]"
    used = set(fold("".join(set(listed))))
    forms = "".join(map(chr, range(FOLDED_PLANES)))
    pairs = zip(forms, fold(forms), strict=True)
    return Embedded(
        rows=Markup(listed),
        folds={old: new for old, new in pairs if old != new and new in used and old.isprintable()},
        points=rows.points,
        periods=rows.periods.names if rows.periods else [],
        sources=analysis.export.names if analysis.export.source_of(0) else [],
        sampled=len(sample) if len(sample) < len(counted) or analysis.totals else None,
    )


def _within(room: int, encoded: Iterator[tuple[int, str]]) -> dict[int, str]:
    taken = {}
    for row, text in encoded:
        room -= len(text.encode(errors="replace")) + 1
        if room < 0:
            break
        taken[row] = text
    return taken


class _Rows:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, export = analysis, analysis.export
        self.counted = analysis.comments["stance"].notna().to_numpy()
        trend = analysis.summary.trend
        unit = next((unit for unit in UNITS if trend and trend.unit == unit), None)
        dates = np.where(self.counted, export.dates, np.datetime64("NaT", "s"))
        self.periods = choose_periods(export, dates, self.counted, unit)
        self._period_codes = self.periods.codes if self.periods else np.full(len(dates), -1)
        routes = Routes.of(export, analysis.comments, analysis.opinions)
        self._lists = [np.array(getattr(routes, name), int) for name in LISTS]

    @property
    def points(self) -> list[list[str | None]]:
        named = self._spans.drop_duplicates("point").sort_values("point")[_POINT]
        return _nullable(named.to_numpy(object))

    def by_need(self, shuffled: np.ndarray) -> np.ndarray:
        """Order rows so that every figure gets its first comment, then its second, and so on."""
        need = np.full(len(shuffled), np.inf)
        for rows, depths in self._strata(shuffled):
            np.minimum.at(need, rows, depths)
        ordered = shuffled[np.argsort(need[shuffled], kind="stable")]
        return ordered[need[ordered] < ENOUGH]

    def encoded(self, rows: np.ndarray, is_extra: bool) -> Iterator[tuple[int, str]]:
        """Yield JSON for each row, in which no `<` can end the script element that holds it."""
        texts = self._analysis.export.blanked
        for first in range(0, len(rows), _BATCH):
            batch = rows[first : first + _BATCH]
            for row, *fields in zip(batch.tolist(), *self._fields(batch), strict=True):
                text = mask(texts[row]).rstrip()
                record = [text[:_LONGEST] + "…" * (len(text) > _LONGEST), *fields, int(is_extra)]
                yield row, _encode(record).replace("<", "\\u003c")

    @cached_property
    def _spans(self) -> pd.DataFrame:
        """The opinions by row, with each risk as one more kind, whose topic is its reason."""
        opinions, comments = self._analysis.opinions, self._analysis.comments
        said = opinions.assign(weight=(opinions["confidence"] + opinions["typicality"]) / 2)
        names = {"risk_start": "start", "risk_end": "end", "risk": "topic", "severity": "weight"}
        risks = comments[list(names)].dropna().assign(severity=urgency)
        risks = risks.rename(columns=names).reset_index(names="row")
        numbers = ["row", "start", "end", "weight"]
        spans = pd.concat([said[numbers + _POINT], risks.assign(kind="risk", issue=None)])
        spans["weight"] *= 100
        spans = spans.astype(dict.fromkeys(numbers, int)).sort_values("row", kind="stable")
        return spans.assign(point=spans.groupby(_POINT, dropna=False, sort=False).ngroup())

    def _fields(self, rows: np.ndarray) -> Iterator[Iterable[Any]]:
        """Yield a column for each field after the text."""
        export, listed = self._analysis.export, rows.tolist()
        spans = self._spans[["start", "end", "point", "weight"]].to_numpy()
        firsts, lasts = np.searchsorted(self._spans["row"], [rows, rows + 1]).tolist()
        yield (spans[first:last].tolist() for first, last in zip(firsts, lasts, strict=True))
        yield self._analysis.comments["stance"].to_numpy()[rows].tolist()
        dates = export.dates[rows]
        days, months = (dates.astype(unit).astype(str) for unit in ("M8[D]", "M8[M]"))
        yield np.select([np.isnat(dates), export.dating.rough[rows]], ["", months], days).tolist()
        yield self._period_codes[rows].tolist()
        yield ([column.cells[row] for column in export.groups] for row in listed)
        yield _nullable(export.stars[rows].round(2))
        yield _nullable(pd.array(export.likes[rows].round(), "Int64"))
        yield _nullable(export.answered[rows])
        yield export.file_codes[rows].tolist()
        yield [int(export.numbers[row]) for row in listed]
        bits = [np.isin(rows, each) << bit for bit, each in enumerate(self._lists)]
        yield np.sum(bits, axis=0).tolist()

    def _strata(self, shuffled: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield rows, and the place of each among the comments behind some figure."""
        summary, export = self._analysis.summary, self._analysis.export
        stances = pd.factorize(self._analysis.comments["stance"])[0]
        splits = [self._period_codes]
        cells = {column.name: column.cells for column in export.groups}
        for breakdown in summary.breakdowns:
            names = pd.Index([group.name for group in breakdown.groups[:MOST_GROUPS]])
            splits.append(names.get_indexer(cells[breakdown.column]))
        for incident in summary.incidents:
            first, last = np.datetime64(incident.first), np.datetime64(incident.last) + 1
            splits.append(((first <= export.dates) & (export.dates < last)) - 1)

        def places(rows: np.ndarray, *keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return rows, pd.Series(rows).groupby(list(keys), sort=False).cumcount().to_numpy()

        spans = self._spans.iloc[np.argsort(np.argsort(shuffled)[self._spans["row"]])]
        holders, points = spans["row"].to_numpy(), spans["point"].to_numpy()
        yield places(holders, points)
        faults = spans["kind"].isin(SIDES["problem"]).to_numpy()
        for codes in splits:
            members = shuffled[(codes[shuffled] >= 0) & self.counted[shuffled]]
            yield places(members, codes[members], stances[members])
            inside = faults & (codes[holders] >= 0)
            rows, depths = places(holders[inside], codes[holders[inside]], points[inside])
            yield rows, depths + 1  # there are thousands of these, so they come second
        for listed in self._lists:
            yield listed, np.arange(len(listed))
        risks = spans[spans["kind"] == "risk"].sort_values("weight", ascending=False)["row"]
        yield risks.to_numpy(), np.arange(len(risks)) // _RISKS_A_TURN


def _nullable(values: Any) -> list[Any]:
    return np.where(pd.isna(values), np.array(None), np.asarray(values, object)).tolist()
