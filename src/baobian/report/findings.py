"""What an analysis found, in sentences that a manager can repeat, and the small print."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from baobian.analysis.statistics.alerts import Alert
from baobian.analysis.summary.figures import Incident, Issue, Summary, Trend
from baobian.report.comparisons import Comparisons
from baobian.report.page import opens
from baobian.report.words import Wording, percent

_MOST_FINDINGS, _MOST_INCIDENTS, _MOST_REASONS = 6, 2, 2
_SEVERE = 0.45  # milder risks are too often misread to make a headline, and are only listed
_MOST_TIED = 3
_TIED = 0.9  # of the largest count. A smaller lead is within the error of counting
_FEW_COMMENTS = 30
_OPENING = 15  # characters of a pasted text, which is often spam that nobody wants to forward
FEWEST_TO_TELL = 5  # comments behind an issue
_FEWEST_FOR_NEWS, _NEWS_SHARE = 10, 0.02  # behind a strength, a request or a list of mismatches
_BARE_PRAISE = re.compile("(好[吃喝用玩看听评]?|不错|棒|赞|满意|喜欢|美味|可以)$")
_QUOTED = re.compile("(“[^“”]+”)")
_NOTABLE_COST, _NOTABLE_VOLUME, _MOSTLY = 0.5, 2, 0.9
_HAN_BESIDE_DIGIT = re.compile(r"(?<=[在为，])(?=\d{4}-)|(?<=-\d\d)(?=为)")


@dataclass(frozen=True)
class Finding:
    headline: str
    detail: str
    section: str  # where on the page to read more
    # What a quoted name opens, where that is not the whole issue of that name.
    links: dict[str, Markup] = field(default_factory=dict)


class Narrator:
    """Puts a summary into words, in its own language."""

    def __init__(self, summary: Summary) -> None:
        self.summary = summary
        self.say = Wording("analysis", summary.lang)
        self._links = self.links("problem")
        self.comparisons = Comparisons(summary, self.say)

    def links(self, kind: str) -> dict[str, Markup]:
        """Return what each name opens, among the issues, the strengths or the requests."""
        summary = self.summary
        issues = {
            "problem": summary.issues,
            "praise": summary.strengths,
            "request": summary.requests,
        }
        return {x.name: opens(x.count, kind=kind, issue=x.name) for x in issues[kind]}

    def linked(self, text: str, links: dict[str, Markup] | None = None) -> Markup:
        """Escape a sentence, and let each issue that it quotes open its comments."""
        known = self._links | (links or {})
        pieces: list[str] = _QUOTED.split(text)
        for at in range(1, len(pieces), 2):
            if link := known.get(pieces[at][1:-1]):
                pieces[at] = Markup("<span{}>{}</span>").format(link, pieces[at])
        return Markup().join(pieces)

    def named_among(self, issues: list[Issue]) -> list[Issue]:
        """Return the analyst's own, and those that a finding or the order of fixing names."""
        told = _text(self.findings()) + self.say.quoted(self.summary.to_fix)
        return [issue for issue in issues if issue.is_own or self.say.quoted([issue.name]) in told]

    def overview(self) -> str:
        summary = self.summary
        counts = {"count": summary.analysed, "complaints": summary.complaints}
        raw = percent(summary.complaint_rate.raw)
        return self.say("overview", raw=raw, range=self.rate_range(), **counts).strip()

    def findings(self) -> list[Finding]:
        """Return what matters most: what is urgent, what is wrong, what changed, and where."""
        summary, say = self.summary, self.say
        if not summary.is_feedback:
            detail = say("finding.not_feedback_detail")
            return [Finding(say("finding.not_feedback"), detail, "notes"), *self._urgent()]
        ranked = [
            *self._urgent(),
            *(Finding(*told) for told in self.comparisons.findings()),
            *self._issues(),
            *self._changes(),
            *self._groups(),
        ]
        return [*ranked, *self._rest(_text(ranked))][:_MOST_FINDINGS]

    def incident(self, incident: Incident) -> Finding:
        say, days = self.say, self.say.days(incident.first, incident.last)
        key = "issue" if incident.issue else "thing" if incident.thing else "complaints"
        headline = say(f"incident.{key}", days=days, name=incident.issue or incident.thing)
        shares = {
            "rate": percent(incident.count / incident.comments),
            "baseline": percent(incident.baseline),
        }
        key = "incident.detail" if incident.baseline else "incident.first_time"
        detail = say(key, count=incident.count, comments=incident.comments, **shares)
        if incident.volume >= _NOTABLE_VOLUME:
            detail += say("incident.volume", times=incident.volume)
        risen = dict(zip(incident.issues, incident.issue_counts, strict=True))
        if names := self._named({k: n for k, n in risen.items() if k != incident.issue}):
            detail += say("incident.others" if incident.issue else "incident.issues", names=names)
        elif not incident.issue and incident.quotes:
            detail += say("incident.such_as", quote=say.quoted(incident.quotes[:2]))
        if incident.things:
            detail += say("finding.things", names=self._named(incident.things))
        for key in ("version", "group"):
            if name := getattr(incident, key):
                detail += say(f"incident.{key}", name=name)
        span, view = [incident.first, incident.last], incident_view(incident)
        links = {
            x: opens(
                n,
                days=span,
                **{"kind": "problem"} | view | {"words": f"{x} {incident.thing or ''}".strip()},
            )
            for x, n in incident.things.items()
        }
        links |= {x: opens(n, days=span, kind="problem", issue=x) for x, n in risen.items()}
        if incident.thing:
            links[incident.thing] = opens(incident.count, days=span, **view)
        return Finding(headline, detail, "trend", links)

    def alert(self, alert: Alert, key: str | None = None) -> Finding:
        """Tell of a bad group or file, or with the key "standout" of a group's own issue."""
        key = key or alert.kind + ("_topic" if alert.topic else "")
        headline = self.say(f"alert.{key}", column=alert.within, name=alert.name, topic=alert.topic)
        shares = {"rate": percent(alert.rate), "baseline": percent(alert.baseline)}
        detail = self.say(
            "alert.group_detail", count=alert.count, comments=alert.comments, **shares
        )
        if alert.drivers:
            detail += self.say("alert.drivers", names=self.say.join(alert.drivers))
        # A topic may share its name with an issue, so each name is told what to open.
        links = dict.fromkeys([alert.name, *alert.drivers], Markup())
        if alert.topic:
            view = {"kind": "problem", "issue": alert.topic}
            view = view if key == "standout" else {"kind": "complaint", "topic": alert.topic}
            is_file = alert.kind == "spike"
            place = {"period": alert.name} if is_file else {"group": [alert.within, alert.name]}
            links[alert.topic] = opens(alert.count, **view, **place)
        return Finding(headline, detail, "trend" if alert.kind == "spike" else "groups", links)

    def latest(self) -> Finding | None:
        if not (latest := self.summary.latest):
            return None
        detail = "".join(
            self.say(f"latest.{key}", names=self.say.quoted(getattr(latest, key)[:5]))
            for key in ("new", "growing", "gone")
            if getattr(latest, key)
        )
        headline = self.say("finding.latest", source=latest.source)
        return Finding(headline, detail, "trend") if detail else None

    def change(self, trend: Trend) -> Finding | None:
        if not (change := trend.change):
            return None
        way = "up" if change.latest.rate > change.previous.rate else "down"
        detail = self.say(
            "change.detail",
            latest=self.period(trend.unit, change.latest.name),
            previous=self.period(trend.unit, change.previous.name),
            rate=percent(change.latest.rate),
            before=percent(change.previous.rate),
        )
        headline = self.say(f"change.{way if change.significant else 'title'}")
        return Finding(headline, _spaced(detail), "trend")

    def period(self, unit: str, name: str) -> str:
        return self.say("week_of", name=name) if unit == "week" else name

    def tally(self, counts: dict[str, int], wording: str | None = None, most: int = 5) -> str:
        """List counts by name, which are keys under `wording` if that is given."""
        named = [
            self.say("counted", name=self.say(f"{wording}.{key}") if wording else key, count=count)
            for key, count in counts.items()
            if count
        ]
        return self.say.join(named[:most])

    def rate_range(self) -> str:
        rate = self.summary.complaint_rate
        decimals = 1 if rate.method == "audit" else 0
        shares = {key: percent(getattr(rate, key), decimals) for key in ("estimate", "low", "high")}
        labelled = self.summary.labelled
        by_whom = self.say("rate.labelled", count=labelled) if labelled else ""
        return by_whom + self.say(f"rate.{rate.method}", count=rate.audited, **shares)

    def is_worth_telling(self, issue: Issue) -> bool:
        """A few clauses can be alike by chance."""
        return issue.count >= min(FEWEST_TO_TELL, self.summary.analysed / 10)

    def leading_incidents(self, most: int) -> list[Incident]:
        """Return the surest, and then the latest, which may still be going on."""
        incidents = self.summary.incidents
        return [*incidents[:1], *sorted(incidents[1:], key=lambda x: x.last, reverse=True)][:most]

    def notes(self) -> list[str]:
        summary, say = self.summary, self.say
        notes = []
        if summary.analysed < _FEW_COMMENTS:
            notes.append(say("notes.few"))
        if llm := summary.llm:
            rest = summary.analysed - llm.read
            note = say("notes.llm", model=llm.model, read=llm.read)
            note += say("notes.llm_sample") * (rest > llm.failed)
            note += say("notes.llm_failed", count=llm.failed) * bool(llm.failed)
            note += say("notes.llm_rest", count=rest) * bool(rest)
            notes.append(note + say("notes.llm_others", count=llm.others) * bool(llm.others))
        if reasons := self.tally(summary.set_aside, "aside"):
            counts = {"rows": summary.rows, "analysed": summary.analysed}
            notes.append(say("notes.set_aside", reasons=reasons, **counts))
        for pasted in summary.pasted[:3]:
            opening, rest = pasted["text"][:_OPENING], pasted["text"][_OPENING:]
            quote = say("quoted", text=opening + "…" * bool(rest))
            notes.append(say("notes.pasted", quote=quote, count=pasted["count"]))
        if summary.unsure:
            notes.append(say("notes.unsure", count=summary.unsure))
        if (dates := summary.dates) and dates.blank + dates.unreadable:
            notes.append(say("notes.bad_dates", **vars(dates)))
        if not summary.trend:
            notes.append(say("notes.no_dates"))
        if summary.complaint_rate.method != "audit":
            notes.append(say("rate.narrow"))
        return notes

    def _urgent(self) -> Iterator[Finding]:
        summary, say = self.summary, self.say
        if sure := {x.reason for x in summary.urgent.examples if (x.severity or 0) >= _SEVERE}:
            counts = dict(sorted(summary.urgent_reasons.items(), key=lambda x: x[0] != "safety"))
            detail = self.tally(counts, "reason", most=8) + say("stop")
            if summary.urgent_unanswered:
                detail += say("finding.unanswered", count=summary.urgent_unanswered)
            named = [say(f"reason.{x}") for x in counts if x in sure][:_MOST_REASONS]
            key = "finding.urgent_many" if len(counts) > len(named) else "finding.urgent"
            headline = say(key, count=summary.urgent.count, reasons=say.join(named))
            yield Finding(headline, detail, "urgent")

    def _issues(self) -> Iterator[Finding]:
        summary, say = self.summary, self.say
        if issues := list(filter(self.is_worth_telling, summary.issues)):
            first, rest = issues[0], {issue.name: issue.count for issue in issues[1:]}
            tied = [issue.name for issue in issues if issue.count > _TIED * first.count]
            headline, detail = say("finding.issue", name=first.name), self._describe(first)
            if len(tied) > 1:
                key = "finding.tied_many" if len(tied) > _MOST_TIED else "finding.tied"
                headline = say(key, names=say.quoted(tied[:_MOST_TIED]))
                detail = say("finding.of", name=first.name) + detail
                detail += say("finding.beside", names=self._named(rest))
            elif rest:
                detail += say("finding.next", names=self._named(rest))
            if summary.to_fix and summary.to_fix[0] not in tied:
                detail += say("finding.fix_first", name=summary.to_fix[0])
            view = {"kind": "problem", "issue": first.name}
            links = {x: opens(count, words=x, **view) for x, count in first.things.items()}
            yield Finding(headline, detail, "issues", links | self._links)
        elif summary.complaints:
            headline = say("finding.no_issue", count=summary.complaints)
            yield Finding(headline, say("finding.no_issue_detail"), "issues")
        else:
            detail = say("finding.none_detail", count=summary.analysed)
            yield Finding(say("finding.none"), detail, "notes")

    def _describe(self, issue: Issue) -> str:
        """Say how many raise an issue, at what cost, and where."""
        say, analysed, rows = self.say, self.summary.analysed, self.summary.rows
        aside = say("finding.aside", count=rows - analysed) if rows > analysed else ""
        share = percent(issue.share)
        detail = say("finding.size", count=issue.count, share=share, analysed=analysed, aside=aside)
        if issue.complaints <= _MOSTLY * issue.count:
            detail += say("finding.remarks", count=issue.count - issue.complaints)
        if issue.things:
            detail += say("finding.things", names=self._named(issue.things))
        if (issue.star_cost or 0) >= _NOTABLE_COST:
            detail += say("finding.cost", stars=issue.stars, cost=issue.star_cost)
        if issue.since and issue.name != self.summary.incidents[0].issue:  # that one has a finding
            detail += say("finding.since", day=issue.since)
        for alert in [each for each in self._standouts() if each.topic == issue.name][:1]:
            detail += say("finding.where", column=alert.within, name=alert.name, count=alert.count)
        return detail

    def _changes(self) -> Iterator[Finding]:
        summary, trend = self.summary, self.summary.trend
        told = list(map(self.incident, self.leading_incidents(_MOST_INCIDENTS)))
        told += [self.alert(alert) for alert in summary.alerts if alert.kind == "spike"][:1]
        told += filter(None, [self.latest()])
        if not (told or summary.since) and trend and trend.change and trend.change.significant:
            told += filter(None, [self.change(trend)])
        if short := self.comparisons.without_baseline():
            told.append(Finding(*short, "notes"))
        yield from told

    def _groups(self) -> Iterator[Finding]:
        commonest = [issue.name for issue in self.summary.issues[:1]]  # its own finding says where
        bad = [alert for alert in self.summary.alerts if alert.kind == "group" and not alert.topic]
        standouts = [alert for alert in self._standouts() if alert.topic not in commonest]
        yield from [*map(self.alert, bad[:1]), *(self.alert(x, "standout") for x in standouts)][:1]

    def _rest(self, told: str) -> Iterator[Finding]:
        """Yield what is less pressing, if many say it and it is not yet `told`."""
        summary, say = self.summary, self.say
        fewest = max(_FEWEST_FOR_NEWS, _NEWS_SHARE * summary.analysed)
        news = [x for x in summary.to_advertise if not _BARE_PRAISE.search(x)]
        strengths = [x for x in summary.strengths if x.name in news[:1]]
        for kind, leading in (("praise", strengths), ("request", summary.requests[:1])):
            for each in leading:
                if each.count >= fewest and self.say.quoted([each.name]) not in told:
                    size = say("finding.share", count=each.count, share=percent(each.share))
                    headline = say(f"finding.{kind}", name=each.name)
                    section = "praise" if kind == "praise" else "requests"
                    yield Finding(headline, size, section, self.links(kind))
        if (count := summary.high_rated_complaints.count) >= fewest:
            headline = say("finding.hidden", count=count)
            yield Finding(headline, say("finding.hidden_detail"), "mismatches")

    def _standouts(self) -> list[Alert]:
        return [alert for breakdown in self.summary.breakdowns for alert in breakdown.standouts]

    def _named(self, counts: dict[str, int], most: int = 3) -> str:
        named = [self.say("named", name=name, count=count) for name, count in counts.items()]
        return self.say.join(named[:most])


def incident_view(incident: Incident) -> dict[str, Any]:
    """Return the view of what an incident counts, on any day: see `reader.js`."""
    if incident.thing:
        return {"kind": "problem", "words": incident.thing}
    return (
        {"kind": "problem", "issue": incident.issue} if incident.issue else {"stance": "complaint"}
    )


def _text(findings: list[Finding]) -> str:
    return "".join(finding.headline + finding.detail for finding in findings)


def _spaced(sentence: str) -> str:
    """Set a date apart from the Chinese around it."""
    return _HAN_BESIDE_DIGIT.sub(" ", sentence)
