"""The report as a short deck for a meeting. A slide with nothing to say is left out."""

from dataclasses import replace
from pathlib import Path

from baobian._utils.files import replacing
from baobian.analysis.summary.figures import CohortComparison, Contrast, Incident, Issue, Summary
from baobian.analysis.summary.quotes import quote
from baobian.report.deck import ACCENT, BAD, GOOD, HEIGHT, LEFT, MUTED, TOP, WIDTH, Cell, Deck, Text
from baobian.report.findings import FEWEST_TO_TELL, Narrator
from baobian.report.timelines import FEWEST_FOR_A_RATE, marked_periods
from baobian.report.words import Wording, number, percent
from baobian.text.quoting import is_printable

_MOST_BARS, _MOST_CONTRASTS, _MOST_INCIDENTS, _MOST_WARNINGS = 8, 6, 3, 3
_BODY = (LEFT, TOP, WIDTH, HEIGHT)
_TREND_WIDTH = 540


def write_slides(summary: Summary, path: Path) -> None:
    """Write a .pptx file in the summary's language, whole or not at all."""
    with replacing(path) as draft:
        draft.write_bytes(_Slides(summary).draw())


class _Slides:
    def __init__(self, summary: Summary) -> None:
        self.summary, self.narrator = summary, Narrator(summary)
        self.say, self.own = self.narrator.say, Wording("slides", summary.lang)
        self.deck = Deck(self.say("title"), summary.lang)

    def draw(self) -> bytes:
        self._cover()
        self._findings()
        if self.summary.is_feedback:
            self._issues()
            self._trend()
            self._comparison("since", self.summary.since)
            self._comparison("against", self.summary.against)
            self._actions()
        return self.deck.sealed()

    def _cover(self) -> None:
        summary, say, deck, dates = self.summary, self.say, self.deck, self.summary.dates
        deck.slide(say("title"), size=40, box=(LEFT, 70, WIDTH, 70))
        more = f" {say('more_files', count=len(summary.sources))}" * (len(summary.sources) > 3)
        days = ""
        if dates and dates.first and dates.last:
            days = self.say.days(dates.first, dates.last)
        about = [Text(days, 20, ACCENT), Text(say.join(summary.sources[:3]) + more, 16, MUTED)]
        about.append(Text(self.narrator.comparisons.scope(), 12, MUTED, space_before=6))
        deck.text(about, (LEFT, 140, WIDTH, 115))
        complaints = say("tile.rate_note", count=summary.complaints)
        tiles = [
            ("analysed", number(summary.analysed), say("tile.analysed_note", count=summary.rows)),
            ("rate", percent(summary.complaint_rate.raw), complaints),
        ]
        if stars := summary.stars:
            low = say("tile.stars_note", share=percent(stars.low_share))
            tiles.append(("stars", number(stars.mean, 1), low))
        if summary.urgent.count:
            tiles.append(("urgent", number(summary.urgent.count), say("tile.urgent_note")))
        row = [
            [Text(say(f"tile.{key}"), 16), Text(figure, 40, ACCENT, True), Text(note, 12, MUTED)]
            for key, figure, note in tiles
        ]
        deck.table([row], [WIDTH / len(row)] * len(row), (LEFT, 265, WIDTH, 125))
        warnings = [Text(each, 12, BAD) for each in summary.warnings[:_MOST_WARNINGS]]
        notes = [self.narrator.rate_range(), *self.narrator.notes()[:1], self.own("masked")]
        deck.text([*warnings, *(Text(x, 12, MUTED) for x in notes)], (LEFT, 392, WIDTH, 110))

    def _findings(self) -> None:
        rows = [
            [
                [Text(str(at), 22, BAD if told.section == "urgent" else ACCENT, True)],
                [Text(told.headline, 20, bold=True), Text(told.detail, 15, MUTED)],
            ]
            for at, told in enumerate(self.narrator.findings(), start=1)
        ]
        self.deck.slide(self.own("findings"))
        self.deck.table(rows, [48, WIDTH - 48], _BODY)

    def _issues(self) -> None:
        summary, say = self.summary, self.say
        issues = [
            x for x in summary.issues if (x.is_own and x.count) or self.narrator.is_worth_telling(x)
        ]
        if issues := issues[:_MOST_BARS]:
            told = (x.headline for x in self.narrator.findings() if x.section == "issues")
            note = say("issues.note", count=summary.analysed)
            if totals := self.narrator.tally(summary.own_topics or {}, most=_MOST_BARS):
                note = self.own("topics", totals=totals) + note
            self.deck.slide(next(told, say("issues.title")), note)
            beside = [[self._quote(x.quotes), Text(self._facts(x), 11, MUTED)] for x in issues]
            counts = [(say("column.count"), [x.count for x in issues])]
            self.deck.bars([x.name for x in issues], counts, beside, "#,##0")
        elif topics := [x for x in summary.topics[:_MOST_BARS] if self._quote(x.quotes).words]:
            self.deck.slide(say("issues.title"))
            rows = [[[Text(x.name, 18, bold=True)], [self._quote(x.quotes, 16)]] for x in topics]
            self.deck.table(rows, [220, WIDTH - 220], _BODY)

    def _trend(self) -> None:
        summary, say, trend = self.summary, self.say, self.summary.trend
        periods, flagged, thin = marked_periods(trend, summary) if trend else ([], [], [])
        if not trend or len(periods) - len(thin) < 3:
            return  # the findings tell of any incident
        incidents = self.narrator.leading_incidents(_MOST_INCIDENTS)
        note = self.own("trend", unit=say(f"unit.{trend.unit}"))
        note += self.own("thin", count=FEWEST_FOR_A_RATE) * bool(thin)
        if left_out := len(summary.incidents) - len(incidents):
            note += self.own("more_incidents", count=left_out)
        note += self.own("this_period") * bool(summary.since)
        title = self.own("incidents", count=len(summary.incidents))
        self.deck.slide(title if incidents else say("trend.rate"), note)
        rates = [None if at in thin else period.rate for at, period in enumerate(periods)]
        series = [(say("tile.rate"), rates)]
        if set(flagged) - set(thin):
            marks = [rate if at in flagged else None for at, rate in enumerate(rates)]
            series.append((self.own("flagged"), marks))
        names = [period.name for period in periods]
        if trend.unit in ("day", "week") and names[0][:4] == names[-1][:4]:
            names = [name[5:] for name in names]
        width = _TREND_WIDTH if incidents else WIDTH
        self.deck.line(names, series, (LEFT, TOP, width, HEIGHT))
        if rows := [[self._incident(x)] for x in sorted(incidents, key=lambda x: x.first)]:
            self.deck.table(rows, [WIDTH - width], (LEFT + width, TOP, WIDTH - width, HEIGHT))

    def _incident(self, incident: Incident) -> Cell:
        told = self.narrator.incident(incident)
        said = self._quote([x for x in incident.quotes if x not in told.detail])
        detail = Text(told.detail, 14, MUTED, space_before=4)
        return [Text(told.headline, 16, BAD, True), detail, replace(said, space_before=4)]

    def _comparison(self, key: str, found: CohortComparison | None) -> None:
        if not (found and found.is_tested):
            return  # the findings say that there is too little to compare with
        say, words = self.say, self.narrator.comparisons
        named = {x.id: self.own("praised", name=x.name) for x in found.strengths if x.state}
        listed = [*found.issues, *(x for x in found.strengths if x.state)]
        listed = [x for x in listed if max(x.count, x.other_count) >= FEWEST_TO_TELL]
        listed = [found.complaints, *sorted(listed, key=lambda x: not x.state)[:_MOST_CONTRASTS]]
        ours, other = say(f"{key}.ours"), say(f"{key}.other")
        covers = {"ours": words.covers(found.ours), "other": words.covers(found.other)}
        note = self.own("sides", a=ours, b=words.sides(key, found)[1], **covers) + self.own(
            "shares"
        )
        told = (headline for headline, _, section in words.findings() if section == key)
        self.deck.slide(next(told, say(f"{key}.title")), note)
        names = [named.get(x.id) or x.name or say("tile.rate") for x in listed]
        shares = [(ours, [x.share for x in listed]), (other, [x.other_share for x in listed])]
        self.deck.bars(names, shares, [self._verdict(key, x) for x in listed], "0.0%")

    def _verdict(self, key: str, found: Contrast) -> Cell:
        """Say how the sides differ, in the words of the side that says it more."""
        if not found.state:
            return [Text(self.own("no_difference"), 13, MUTED)]
        colour = BAD if found.state in ("new", "growing", "worse") else GOOD
        is_ours = found.share > found.other_share
        said = self._quote(found.quotes if is_ours else found.other_quotes).words
        side = self.say(f"{key}.ours" if is_ours else f"{key}.other")
        said = said and self.own("said", side=side, quote=said)
        return [Text(self.say(f"state.{found.state}"), 14, colour, True), Text(said, 12)]

    def _actions(self) -> None:
        summary, own = self.summary, self.own
        steps = []
        if urgent := summary.urgent.count:
            quotes = [quote(x.text, x.start, x.end) for x in summary.urgent.examples]
            why = self.narrator.tally(summary.urgent_reasons, "reason", most=8)
            steps.append((Text(own("check", count=urgent), 18, BAD, True), why, quotes))
        issues = {x.name: x for x in summary.issues}
        for issue in (issues[name] for name in summary.to_fix):
            step = Text(own("fix", name=issue.name), 18, bold=True)
            why = " · ".join(filter(None, [issue.topic, self._facts(issue)]))
            # The issues' slide has the first quote.
            steps.append((step, why, [*issue.quotes[1:], *issue.quotes[:1]]))
        if not steps:
            return
        note = own("unchecked") * bool(urgent) + own("order") * (len(summary.to_fix) > 1)
        self.deck.slide(own("actions"), note)
        rows = [
            [[Text(str(at), 22, ACCENT, True)], [step, Text(why, 13, MUTED)], [self._quote(said)]]
            for at, (step, why, said) in enumerate(steps, start=1)
        ]
        self.deck.table(rows, [48, 462, WIDTH - 510], _BODY)

    def _facts(self, issue: Issue) -> str:
        say = self.say
        facts = [self.own("size", count=issue.count, share=percent(issue.share))]
        if (issue.star_cost or 0) >= 0.05:
            facts.append(say("issues.cost", cost=issue.star_cost))
        if issue.since:
            facts.append(self.own("rose", day=issue.since))
        if self.summary.own_topics is not None and not issue.is_own:
            facts.insert(0, self.own("not_on_list"))
        return " · ".join(facts)

    def _quote(self, quotes: list[str], size: float = 14) -> Text:
        """Return the first that is fit for a meeting, if one is."""
        return Text(self.say.quoted(list(filter(is_printable, quotes))[:1]), size)
