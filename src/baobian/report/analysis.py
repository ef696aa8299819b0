"""The analyst's three files: a page to forward, a workbook to work from, and the figures."""

import json
import os
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup

from baobian._utils import progress
from baobian._utils.files import replacing
from baobian.analysis import Analysis
from baobian.analysis.periods import UNITS, Periods
from baobian.analysis.summary import Summary, Trend
from baobian.errors import OutputError
from baobian.report.charts import Axis, Series, line_chart
from baobian.report.findings import Narrator
from baobian.report.page import render
from baobian.report.sheets import write_sheets

FILES = ("report.html", "comments.xlsx", "summary.json")
_MOST_POINTS, _MOST_TOPICS = 26, 12
_FEWEST_FOR_A_TREND = 12  # comments; below it the trend is in the workbook alone


def write_analysis(analysis: Analysis, folder: str | os.PathLike[str]) -> list[Path]:
    """Write the `FILES` into `folder` and return their paths. If one fails, none is replaced."""
    check_folder(folder)
    paths = [Path(folder) / name for name in FILES]
    findings = [asdict(finding) for finding in Narrator(analysis.summary).findings()]
    figures = analysis.summary.to_dict() | {"findings": findings}
    # The workbook is put in place first, since it is the one that Excel may be holding open.
    with replacing(paths[0]) as page, replacing(paths[2]) as summary:
        page.write_text(render_analysis(analysis.summary), encoding="utf-8", errors="replace")
        text = json.dumps(figures, ensure_ascii=False, indent=1, allow_nan=False)
        summary.write_text(text + "\n", encoding="utf-8", errors="replace")
        with progress.task("Writing the workbook"):
            write_sheets(analysis, paths[1])
    return paths


def check_folder(folder: str | os.PathLike[str]) -> None:
    if Path(folder).exists() and not Path(folder).is_dir():
        raise OutputError.of("not_a_folder_to_write", path=str(folder), files=len(FILES))


def render_analysis(summary: Summary) -> str:
    narrator = Narrator(summary)
    trend = summary.trend if summary.trend and len(summary.trend.periods) > 1 else None
    if summary.analysed < _FEWEST_FOR_A_TREND:
        trend = None
    chart = _chart(trend, narrator) if trend and len(trend.periods) > 2 else None
    parts: dict[str, Any] = {"trend": trend, "chart": chart, "topics": _largest_topics(summary)}
    return render("analysis", summary.lang, summary=summary, narrator=narrator, **parts)


def _largest_topics(summary: Summary) -> dict[str, tuple[int, int]]:
    """Return how many comments complain of each of the largest topics, and how many praise it."""
    faulted, praised = (
        Counter({topic.name: topic.count for topic in side})
        for side in (summary.topics, summary.praise_topics)
    )
    largest = (faulted + praised).most_common(_MOST_TOPICS)
    return {name: (faulted[name], praised[name]) for name, _ in largest}


def _chart(trend: Trend, narrator: Narrator) -> Markup:
    say, periods = narrator.say, trend.periods[-_MOST_POINTS:]
    spiking = {alert.name for alert in narrator.summary.alerts if alert.within == "file"}
    if trend.unit in UNITS:
        for incident in narrator.summary.incidents:
            days = np.arange(np.datetime64(incident.first), np.datetime64(incident.last) + 1)
            spiking |= set(Periods.of(days, trend.unit).names)
    line = Series(
        x=range(len(periods)),
        y=[period.rate for period in periods],
        low=[period.low for period in periods],
        high=[period.high for period in periods],
        dots=True,
        notes=[say("trend.point", **vars(period)) for period in periods],
        flagged=[at for at, period in enumerate(periods) if period.name in spiking],
    )
    across = say("trend.axis", unit=say(f"unit.{trend.unit}"))
    x = Axis.of_names(across, [period.name for period in periods], most=5)
    y = Axis.of_shares(say("trend.chart"), high=min(1, max(line.y) * 1.25 + 0.02))
    return line_chart([line], x, y, title=say("trend.chart"), width=500, height=300)
