"""The analysis report's charts: the whole trend, and each incident at its own scale."""

import numpy as np
from markupsafe import Markup

from baobian.analysis import Analysis
from baobian.analysis.issues.codebook import SIDES
from baobian.analysis.statistics.periods import UNITS, Periods
from baobian.analysis.summary.figures import Incident, Slice, Summary, Trend
from baobian.report.charts import Axis, Bar, Series, bar_chart, line_chart
from baobian.report.findings import Narrator, incident_view
from baobian.report.page import opens
from baobian.text.masking.spans import fold

_MOST_POINTS = 120
FEWEST_FOR_A_RATE = 10  # comments; one complaint out of one is no peak
_LONGEST_BY_DAY = 21  # days; a longer incident is drawn by the week
_BARS_BEFORE, _BARS_AFTER = 14, 7


def marked_periods(trend: Trend, summary: Summary) -> tuple[list[Slice], list[int], list[int]]:
    """Return the periods to draw, and the places of those with an incident, and of thin ones."""
    periods = trend.periods[-_MOST_POINTS:]
    spiking = {alert.name for alert in summary.alerts if alert.kind == "spike"}
    if trend.unit in UNITS:
        for incident in summary.incidents:
            days = np.arange(np.datetime64(incident.first), np.datetime64(incident.last) + 1)
            spiking |= set(Periods.of(days, trend.unit).names)
    thin = [at for at, period in enumerate(periods) if period.comments < FEWEST_FOR_A_RATE]
    return periods, [at for at, period in enumerate(periods) if period.name in spiking], thin


def trend_chart(trend: Trend, narrator: Narrator) -> Markup:
    say, (periods, flagged, thin) = narrator.say, marked_periods(trend, narrator.summary)
    line = Series(
        x=range(len(periods)),
        y=[period.rate for period in periods],
        low=[period.low for period in periods],
        high=[period.high for period in periods],
        dots=True,
        notes=[say("trend.point", **vars(period)) for period in periods],
        links=[
            opens(period.complaints, period=period.name, stance="complaint")
            or opens(period.comments, period=period.name)
            for period in periods
        ],
        flagged=flagged,
        doubtful=thin if len(periods) - len(thin) > 1 else (),
    )
    key = [say("trend.axis", unit=say(f"unit.{trend.unit}"))]
    key += [say("trend.latest", count=len(periods))] * (len(periods) < len(trend.periods))
    key += [say("trend.flagged")] * bool(line.flagged)
    key += [say("trend.thin", count=FEWEST_FOR_A_RATE)] * bool(line.doubtful)
    x = Axis.of_names(" · ".join(key), [period.name for period in periods], most=4)
    y = Axis.of_shares(say("trend.chart"), high=min(1, max(line.y) * 1.25 + 0.02))
    return line_chart([line], x, y, title=say("trend.rate"), width=460, height=290)


def incident_chart(analysis: Analysis, incident: Incident) -> Markup:
    """Count what rose in and around an incident, beside what its baseline would have given."""
    narrator, export = Narrator(analysis.summary), analysis.export
    tally, opinions = analysis.totals or analysis.history.tally, analysis.history.opinions
    name, view = incident.issue or incident.thing, incident_view(incident)
    marks = tally.issues[incident.issue] if incident.issue else tally.complaints
    if incident.thing:
        marks = tally.rows_of(opinions[opinions["kind"].isin(SIDES["problem"])])
        marks[marks] = [incident.thing in fold(export.masked[row]) for row in np.flatnonzero(marks)]
    days = tally.dates[tally.is_exact].astype("M8[D]").astype(int)
    start, stop = np.array([incident.first, incident.last], "M8[D]").astype(int) + np.array([0, 1])
    step = 1 if stop - start <= _LONGEST_BY_DAY else 7
    before = start - step * np.arange(_BARS_BEFORE, 0, -1)
    after = stop + step * np.arange(_BARS_AFTER + 1)
    edges = np.concatenate([before, np.arange(start, stop, step), after])
    edges = np.unique(edges.clip(min(days.min(), start), max(days.max() + 1, stop)))
    weights = (each[tally.is_exact].astype(int) for each in (tally.sizes, marks))
    sizes, counts = (np.histogram(days, edges - 0.5, weights=each)[0] for each in weights)

    firsts, lasts = (each.astype("M8[D]").astype(str) for each in (edges[:-1], edges[1:] - 1))
    say = narrator.say
    bars = [
        Bar(
            height=count,
            expected=size * incident.baseline,
            note=say("incident.bar", days=say.days(first, last), count=count, comments=size),
            link=opens(count, days=[first, last], **view),
            flagged=incident.first <= first <= incident.last,
        )
        for first, last, count, size in zip(firsts, lasts, counts, sizes, strict=True)
    ]
    what = say.quoted([name]) if name else say("stance.complaint")
    title = say("incident.chart", what=what, unit=say("unit.day" if step == 1 else "unit.week"))
    x = Axis.of_names(say("incident.key"), [first[5:] for first in firsts])
    y = Axis.of_counts(title, max(max(bar.height, bar.expected) for bar in bars))
    return bar_chart(bars, x, y, title=title)
