"""The sheets of the workbook that hold a summary's figures, in the summary's language."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from baobian.analysis.summary.examples import QUOTES
from baobian.analysis.summary.figures import Incident, Issue, Slice, Topic
from baobian.report.findings import Narrator
from baobian.report.words import percent
from baobian.tables import Sheet

_FORMATS = {
    **dict.fromkeys(["share", "rate", "low", "high", "baseline", "others"], "0.0%"),
    **dict.fromkeys(["stars", "cost"], "0.0"),
}


def figure_sheets(narrator: Narrator) -> Iterator[Sheet]:
    summary, say = narrator.summary, narrator.say
    formats = {say(f"column.{key}"): style for key, style in _FORMATS.items()}
    quotes = [say("column.quote", number=at + 1) for at in range(QUOTES)]
    topics = [topic.name for topic in summary.topics]

    def sheet(name: str, keys: str, rows: Iterable[Any], more: Sequence[str] = ()) -> Sheet:
        headings = [say(f"column.{key}") for key in keys.split()]
        return Sheet(say(f"sheet.{name}"), [*headings, *more], rows, formats=formats)

    def listing(name: str, keys: str, rows: list[Any], more: Sequence[str] = ()) -> Iterator[Sheet]:
        """Like `sheet`, without the columns that have nothing in them; or nothing, if none has."""
        whole = sheet(name, keys, rows, more)
        kept = [at for at in range(len(whole.columns)) if any(row[at] is not None for row in rows)]
        if kept:
            columns = [whole.columns[at] for at in kept]
            yield replace(whole, columns=columns, rows=[[row[at] for at in kept] for row in rows])

    def issue(each: Issue, *own: Any) -> list[Any]:
        about = each.name, each.id, each.description or None, each.topic
        return [*about, each.count, each.share, each.likes, *own, *_quotes(each)]

    def part(each: Slice) -> list[Any]:
        counts = [each.topics.get(name, 0) for name in topics]
        return [each.name, each.comments, each.complaints, each.rate, each.low, each.high, *counts]

    yield sheet("summary", "item value note", _overview(narrator))
    yield from narrator.comparisons.sheets()

    states = {
        name: say(f"state.{state}")
        for state in ("new", "growing", "gone")
        for name in getattr(summary.latest, state, ())
    }
    fix, advertise = _ranks(summary.to_fix), _ranks(summary.to_advertise)
    size = "id description topic count share likes"
    rows = [
        issue(
            x,
            x.complaints,
            x.asking,
            narrator.tally(x.things) or None,
            x.stars,
            x.star_cost,
            fix.get(x.name),
            x.since,
            states.get(x.name),
        )
        for x in summary.issues
    ]
    keys = f"issue {size} whole_complaints asking things stars cost fix since change"
    yield from listing("issues", keys, rows, quotes)
    rows = [issue(each, advertise.get(each.name)) for each in summary.strengths]
    yield from listing("strengths", f"strength {size} advertise", rows, quotes)
    yield from listing("requests", f"request {size}", list(map(issue, summary.requests)), quotes)
    if summary.dates:
        rows = [
            [
                *(x.id, x.first, x.last, x.issue or x.thing or say("stance.complaint")),
                *(x.count, x.comments),
                *(x.count / x.comments, x.baseline, say.join(x.issues), x.version, x.group),
                narrator.tally(x.things) or None,
                *_quotes(x),
            ]
            for x in summary.incidents
        ]
        keys = "id first last item count comments share baseline risen version group things"
        yield from listing("incidents", keys, rows, quotes)

    rows = [
        [say(f"side.{side}"), topic.name, topic.count, topic.share, *_quotes(topic)]
        for side, listed in (("complaint", summary.topics), ("praise", summary.praise_topics))
        for topic in listed
    ]
    yield sheet("topics", "side topic count share", rows, quotes)
    rates = "comments complaints rate low high"
    if summary.trend:
        yield sheet("trend", f"period {rates}", map(part, summary.trend.periods), topics)
    if groups := [(each.column, group) for each in summary.breakdowns for group in each.groups]:
        rows = [[column, *part(group)] for column, group in groups]
        yield sheet("groups", f"dimension group {rates}", rows, topics)
        rows = [
            [column, x.name, topic, x.praise_topics.get(topic, 0), x.topics.get(topic, 0)]
            for column, x in groups
            for topic in x.topics | x.praise_topics
        ]
        yield sheet("scorecard", "dimension group topic praise_count complaint_count", rows)
        rows = [
            [x.within, x.name, x.topic, x.count, x.rate, x.baseline]
            for each in summary.breakdowns
            for x in each.standouts
        ]
        yield from listing("standouts", "dimension group issue count share others", rows)


def _ranks(names: list[str]) -> dict[str, int]:
    return {name: rank for rank, name in enumerate(names, start=1)}


def _quotes(each: Issue | Topic | Incident) -> list[str]:
    return each.quotes + [""] * (QUOTES - len(each.quotes))


def _overview(narrator: Narrator) -> Iterator[tuple[str, Any, str]]:
    summary, say = narrator.summary, narrator.say
    for warning in filter(None, [narrator.comparisons.scope(), *summary.warnings]):
        yield say("column.warning"), warning, ""
    for number, finding in enumerate(narrator.findings(), start=1):
        yield say("column.finding", number=number), finding.headline, finding.detail
    yield say("column.rows"), summary.rows, say.join(summary.sources)
    for status, count in summary.set_aside.items():
        yield say(f"aside.{status}"), count, ""
    yield say("tile.analysed"), summary.analysed, ""
    for stance, count in summary.stances.items():
        yield say(f"stance.{stance}"), count, percent(count / summary.analysed)
    yield say("tile.rate"), percent(summary.complaint_rate.raw), narrator.rate_range()
    if stars := summary.stars:
        low = say("tile.stars_note", share=percent(stars.low_share))
        yield say("tile.stars"), round(stars.mean, 2), low
    reasons = narrator.tally(summary.urgent_reasons, "reason", most=8)
    yield say("tile.urgent"), summary.urgent.count, reasons
    yield say("list.high_rated_complaints"), summary.high_rated_complaints.count, ""
    yield say("list.low_rated_praise"), summary.low_rated_praise.count, ""
    yield say("sheet.unsure"), summary.unsure, ""
    for told in (*map(narrator.incident, summary.incidents), *map(narrator.alert, summary.alerts)):
        yield say("alert.tag"), told.headline, told.detail
