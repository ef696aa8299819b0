"""Some comments beside others: a week and its baseline, ours and a rival's, or the latest file.

Shares are compared by Fisher's exact test. The issues share one allowance for a false alarm
(Bonferroni), and the complaint rate has its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from baobian.analysis.ingest.export import Export
from baobian.analysis.issues.codebook import SIDES, Codebook, Kind
from baobian.analysis.statistics.alerts import FALSE_ALARMS
from baobian.analysis.statistics.bursts import SMALLEST_BASELINE, baseline_start
from baobian.analysis.statistics.tally import Tally
from baobian.analysis.summary.examples import Excerpts
from baobian.analysis.summary.figures import CohortComparison, Contrast, Latest, Scope

# In a large file nearly any difference is real, so it must also be large enough to matter.
_SMALLEST_ODDS_RATIO, _SMALLEST_ISSUE_ODDS_RATIO = 1.25, 1.5
_NEXT_TO_NONE = 0.1  # of the other side's share
# What to call a share that is higher, and one that is lower.
_CHANGES = ("growing", "falling")
_VERDICTS = {"problem": ("worse", "better"), "strength": ("better", "worse")}


@dataclass(frozen=True)
class Cohort:
    """The comments of an export that count, or those of them `among` some rows."""

    export: Export
    comments: pd.DataFrame
    opinions: pd.DataFrame
    among: np.ndarray | bool = True

    @cached_property
    def tally(self) -> Tally:
        return Tally(self.export, self.comments, self.opinions)

    @cached_property
    def excerpts(self) -> Excerpts:
        return Excerpts(self.export, self.comments, self.opinions)

    @cached_property
    def rows(self) -> np.ndarray:
        return self.tally.counted & self.among

    def scope(self) -> Scope:
        days = self.tally.dates[self.rows].astype("M8[D]")
        known = np.unique(days[~np.isnat(days)]).astype(str).tolist() or [None]
        files = set(self.export.file_codes[self.rows].tolist())
        names = [name for file, name in enumerate(self.export.names) if file in files]
        return Scope(names, known[0], known[-1], int(self.rows.sum()))

    def raising(self, issue_id: str | None) -> pd.DataFrame:
        """Return the opinions of an issue."""
        opinions = self.opinions[self.opinions["issue_id"] == issue_id]
        return opinions[self.rows[opinions["row"]]]

    def marks(self, issue_id: str | None) -> np.ndarray:
        """Mark the rows that raise an issue, or else those that are complaints."""
        if issue_id is None:
            return self.tally.complaints & self.rows
        return self.tally.rows_of(self.raising(issue_id))

    def witnesses(self, marks: np.ndarray) -> int:
        """One buyer's remark under the ten items of an order is one piece of evidence."""
        return len(np.unique(self.export.occasions[marks]))


def compare_since(history: Cohort, day: np.datetime64, codebook: Codebook) -> CohortComparison:
    """Set the comments from `day` on beside their baseline, which is an incident's too."""
    dates = history.tally.dates
    if undated := int(np.isnat(dates[history.rows]).sum()):
        history.export.warn(
            zh=f"有 {undated:,} 条评论没有可用的日期，本期和此前都没有计入。",
            en=f"Comments with no date count neither in this period nor before it: {undated:,}.",
        )
    now = replace(history, among=dates >= day)
    before = replace(history, among=(baseline_start(dates, day) <= dates) & (dates < day))
    found = _changes(now, before, codebook)
    length = dates[now.rows].max().astype("M8[D]") - day + 1
    just_before = replace(history, among=(day - length <= dates) & (dates < day))

    def is_old_news(issue: Contrast) -> bool:
        """Whether it fell in an earlier period, as what is left of an old incident has."""
        usual = issue.other_share * just_before.rows.sum()
        return issue.share < issue.other_share and just_before.marks(issue.id).sum() < usual / 2

    issues = [replace(x, state=None) if is_old_news(x) else x for x in found.issues]
    return replace(found, ours=replace(found.ours, first=str(day)), issues=_in_order(issues))


def compare_rival(ours: Cohort, theirs: Cohort, codebook: Codebook) -> CohortComparison:
    """Say where we are better or worse: in complaints, and in each issue and strength."""
    return _compare(ours, theirs, codebook, _VERDICTS)


def compare_latest(sample: Cohort, codebook: Codebook) -> Latest | None:
    """Say what is new, growing and gone, if there are several files and one follows the others."""
    if (file := latest_file(sample)) is None:
        return None
    inside = sample.export.file_codes == file
    found = _changes(replace(sample, among=inside), replace(sample, among=~inside), codebook)
    states = ("new", "growing", "gone")
    return Latest(sample.export.names[file], *(found.named(state) for state in states))


def latest_file(sample: Cohort) -> int | None:
    """Return the file that follows the others. Without dates, it is the last that was given."""
    files = np.unique(sample.export.file_codes[sample.rows])
    if len(files) < 2 or not sample.export.names:
        return None
    dates = pd.Series(sample.tally.dates).dropna()
    if dates.empty:
        return int(files[-1])
    codes = sample.export.file_codes[dates.index]
    latest = int(dates.groupby(codes).median().idxmax())
    overlaps = dates[codes == latest].quantile(0.25) <= dates[codes != latest].quantile(0.75)
    return None if overlaps else latest


def warn_of_pooling(sample: Cohort) -> None:
    """Give each file's own rate, unless their dates show that they are one product's periods."""
    export, codes = sample.export, sample.export.file_codes[sample.rows]
    rates = pd.Series(sample.tally.complaints[sample.rows]).groupby(codes).mean()
    in_turn = latest_file(sample) is not None and not np.isnat(export.dates).all()
    if len(rates) > 1 and export.names and not in_turn:
        each = [f"{export.names[file]} {rate:.1%}" for file, rate in rates.items()]
        each[5:] = ["…"] * (len(each) > 5)
        export.warn(
            zh=f"本报告把 {len(rates)} 个文件合在一起统计。分开看，差评率是：{'、'.join(each)}。",
            en=f"This report pools {len(rates)} files. Apart, their complaint rates are: "
            f"{', '.join(each)}.",
        )


def _changes(now: Cohort, before: Cohort, codebook: Codebook) -> CohortComparison:
    found = _compare(now, before, codebook, {"problem": _CHANGES})

    def sharpened(issue: Contrast) -> Contrast:
        low, high = sorted([issue.share, issue.other_share])
        if issue.state and low <= _NEXT_TO_NONE * high:
            return replace(issue, state="new" if issue.state == "growing" else "gone")
        return issue

    return replace(found, issues=list(map(sharpened, found.issues)))


def _compare(ours: Cohort, other: Cohort, codebook: Codebook, states: dict) -> CohortComparison:
    """`states` names a higher and a lower share, for each kind of issue that is to be compared."""
    samples = ours, other
    sizes = [each.witnesses(each.rows) for each in samples]
    is_tested = min(sizes) > 0 and sizes[1] >= SMALLEST_BASELINE
    raised = {
        x for each in samples for x in each.opinions["issue_id"][each.rows[each.opinions.row]]
    }
    entries = [x for x in codebook.issues if x.id in raised and x.kind in states]

    def contrast(issue_id: str | None, name: str | None, kind: Kind) -> Contrast:
        marks = [each.marks(issue_id) for each in samples]
        a, b = (each.witnesses(rows) for each, rows in zip(samples, marks, strict=True))
        table = sum(sizes), a + b, sizes[0]
        p_value = min(2 * hypergeom.sf(a - 1, *table), 2 * hypergeom.cdf(a, *table), 1)
        odds = a * (sizes[1] - b), b * (sizes[0] - a)
        tests, ratio = (
            (len(entries), _SMALLEST_ISSUE_ODDS_RATIO) if issue_id else (1, _SMALLEST_ODDS_RATIO)
        )
        differs = is_tested and p_value < FALSE_ALARMS / tests and max(odds) >= ratio * min(odds)

        def sides() -> Iterator:
            for each, rows in zip(samples, marks, strict=True):
                yield from (int(rows.sum()), float(rows.sum() / max(each.rows.sum(), 1)))
                yield each.excerpts.typical(each.raising(issue_id), 0)[0] if differs else []

        state = states[kind][odds[0] < odds[1]] if differs else None
        return Contrast(issue_id, name, state, float(p_value), *sides())

    issues, strengths = (
        _in_order([contrast(x.id, x.issue, kind) for x in entries if x.kind == kind])
        for kind in SIDES
    )
    rate = contrast(None, None, "problem")
    return CohortComparison(ours.scope(), other.scope(), is_tested, rate, issues, strengths)


def _in_order(issues: list[Contrast]) -> list[Contrast]:
    """Put first those that differ, by how much, and then the others, by how many we have."""
    gaps = {x.id: abs(x.share - x.other_share) if x.state else 0 for x in issues}
    return sorted(issues, key=lambda x: (-gaps[x.id], -x.count, -x.other_count))
