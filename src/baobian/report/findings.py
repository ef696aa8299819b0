"""What an analysis found, in sentences that a manager can repeat, and the small print."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from baobian.analysis.statistics.alerts import Alert
from baobian.analysis.summary.figures import Incident, Issue, Summary, Trend
from baobian.report.words import Wording, percent

_MOST_FINDINGS, _MOST_INCIDENTS, _MOST_REASONS = 6, 2, 2
_MOST_TIED = 3
_FEW_COMMENTS = 30
_OPENING = 15  # characters of a pasted text, which is often spam that nobody wants to forward
FEWEST_TO_TELL = 5  # comments behind an issue, a request, a strength or a list of mismatches
_NOTABLE_COST, _NOTABLE_VOLUME = 0.5, 2
_HAN_BESIDE_DIGIT = re.compile(r"(?<=[在为，])(?=\d{4}-)|(?<=-\d\d)(?=为)")


@dataclass(frozen=True)
class Finding:
    headline: str
    detail: str
    section: str  # where on the page to read more


class Narrator:
    """Puts a summary into words, in its own language."""

    def __init__(self, summary: Summary) -> None:
        self.summary = summary
        self.say = Wording("analysis", summary.lang)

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
            *self._issues(),
            *self._changes(),
            *self._groups(),
            *self._rest(),
        ]
        return ranked[:_MOST_FINDINGS]

    def incident(self, incident: Incident) -> Finding:
        say, days = self.say, self.days(incident.first, incident.last)
        headline = say(
            "incident.issue" if incident.issue else "incident.complaints",
            days=days,
            name=incident.issue,
        )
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
            detail += say("incident.such_as", quote=self.quoted(incident.quotes[:2]))
        for key in ("version", "group"):
            if name := getattr(incident, key):
                detail += say(f"incident.{key}", name=name)
        return Finding(headline, detail, "trend")

    def days(self, first: str, last: str) -> str:
        return first if first == last else self.say("span", first=first, last=last)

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
        return Finding(headline, detail, "trend" if alert.kind == "spike" else "groups")

    def latest(self) -> Finding | None:
        if not (latest := self.summary.latest):
            return None
        detail = "".join(
            self.say(f"latest.{key}", names=self.quoted(getattr(latest, key)[:5]))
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

    def quoted(self, texts: list[str]) -> str:
        return self.say("between_quotes").join(self.say("quoted", text=text) for text in texts)

    def rate_range(self) -> str:
        rate = self.summary.complaint_rate
        decimals = 1 if rate.method == "audit" else 0
        shares = {key: percent(getattr(rate, key), decimals) for key in ("estimate", "low", "high")}
        labelled = self.summary.labelled
        by_whom = self.say("rate.labelled", count=labelled) if labelled else ""
        return by_whom + self.say(f"rate.{rate.method}", count=rate.audited, **shares)

    def notes(self) -> list[str]:
        summary, say = self.summary, self.say
        notes = []
        if summary.analysed < _FEW_COMMENTS:
            notes.append(say("notes.few"))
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
        if count := summary.urgent.count:
            detail = self.tally(summary.urgent_reasons, "reason", most=8) + say("stop")
            if summary.urgent_unanswered:
                detail += say("finding.unanswered", count=summary.urgent_unanswered)
            reasons = [say(f"reason.{reason}") for reason in summary.urgent_reasons]
            key = "finding.urgent_many" if len(reasons) > _MOST_REASONS else "finding.urgent"
            headline = say(key, count=count, reasons=say.join(reasons[:_MOST_REASONS]))
            yield Finding(headline, detail, "urgent")

    def _issues(self) -> Iterator[Finding]:
        summary, say = self.summary, self.say
        if summary.issues:
            first = summary.issues[0]
            headline, detail = self._lead("issue", summary.issues, self._describe(first))
            rest = [issue for issue in summary.issues if issue.count < first.count]
            if names := self._named({issue.name: issue.count for issue in rest}):
                detail += say("finding.next", names=names)
            yield Finding(headline, detail, "issues")
        elif summary.complaints:
            headline = say("finding.no_issue", count=summary.complaints)
            yield Finding(headline, say("finding.no_issue_detail"), "issues")
        else:
            detail = say("finding.none_detail", count=summary.analysed)
            yield Finding(say("finding.none"), detail, "notes")

    def _lead(self, key: str, issues: list[Issue], detail: str) -> tuple[str, str]:
        """Return a headline for the largest issue and its `detail`, or both for all that tie."""
        say, first, names = self.say, issues[0], _commonest(issues)
        if len(names) == 1:
            return say(f"finding.{key}", name=first.name), detail
        key = f"tied_many.{key}" if len(names) > _MOST_TIED else f"tied.{key}"
        detail = say("finding.size_each", count=first.count, share=percent(first.share))
        return say(key, names=self.quoted(names[:_MOST_TIED])), detail

    def _describe(self, issue: Issue) -> str:
        """Say how many raise an issue, at what cost, and where."""
        say = self.say
        detail = say("finding.size", count=issue.count, share=percent(issue.share))
        if (issue.star_cost or 0) >= _NOTABLE_COST:
            detail += say("finding.cost", stars=issue.stars, cost=issue.star_cost)
        if issue.since:
            detail += say("finding.since", day=issue.since)
        for alert in [each for each in self._standouts() if each.topic == issue.name][:1]:
            detail += say("finding.where", column=alert.within, name=alert.name, count=alert.count)
        return detail

    def _changes(self) -> Iterator[Finding]:
        summary, trend = self.summary, self.summary.trend
        # The surest incident, and then the latest, which is the one that may still be going on.
        latest_first = sorted(summary.incidents[1:], key=lambda each: each.last, reverse=True)
        told = list(map(self.incident, [*summary.incidents[:1], *latest_first][:_MOST_INCIDENTS]))
        told += [self.alert(alert) for alert in summary.alerts if alert.within == "file"][:1]
        told += filter(None, [self.latest()])
        if not told and trend and trend.change and trend.change.significant:
            told += filter(None, [self.change(trend)])
        yield from told

    def _groups(self) -> Iterator[Finding]:
        commonest = _commonest(self.summary.issues)  # if just one, its own finding says where
        bad = [alert for alert in self.summary.alerts if alert.kind == "group" and not alert.topic]
        standouts = [alert for alert in self._standouts() if [alert.topic] != commonest]
        yield from [*map(self.alert, bad[:1]), *(self.alert(x, "standout") for x in standouts)][:1]

    def _rest(self) -> Iterator[Finding]:
        summary, say = self.summary, self.say

        def size(issue: Issue) -> str:
            return say("finding.size", count=issue.count, share=percent(issue.share))

        for strength in summary.strengths:
            if strength.name in summary.to_advertise[:1]:
                yield Finding(
                    say("finding.advertise", name=strength.name), size(strength), "praise"
                )
        for request in summary.requests[:1]:
            if request.count >= FEWEST_TO_TELL:
                yield Finding(*self._lead("request", summary.requests, size(request)), "requests")
        if (count := summary.high_rated_complaints.count) >= FEWEST_TO_TELL:
            headline = say("finding.hidden", count=count)
            yield Finding(headline, say("finding.hidden_detail"), "mismatches")

    def _standouts(self) -> list[Alert]:
        return [alert for breakdown in self.summary.breakdowns for alert in breakdown.standouts]

    def _named(self, counts: dict[str, int], most: int = 3) -> str:
        named = [self.say("named", name=name, count=count) for name, count in counts.items()]
        return self.say.join(named[:most])


def _commonest(issues: list[Issue]) -> list[str]:
    return [issue.name for issue in issues if issue.count == issues[0].count]


def _spaced(sentence: str) -> str:
    """Set a date apart from the Chinese around it."""
    return _HAN_BESIDE_DIGIT.sub(" ", sentence)
