"""The analyst's three files: a page to forward, a workbook to work from, and the figures."""

import json
import os
from dataclasses import asdict
from pathlib import Path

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
_MOST_POINTS = 26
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
        raise OutputError(
            f"{folder} is a file. Give a folder, in which to write {len(FILES)} files."
        )


def render_analysis(summary: Summary) -> str:
    narrator = Narrator(summary)
    trend = summary.trend if summary.trend and len(summary.trend.periods) > 1 else None
    if summary.analysed < _FEWEST_FOR_A_TREND:
        trend = None
    chart = _chart(trend, narrator) if trend and len(trend.periods) > 2 else None
    return render(
        "analysis", summary.lang, summary=summary, narrator=narrator, trend=trend, chart=chart
    )


def _chart(trend: Trend, narrator: Narrator) -> Markup:
    say, periods = narrator.say, trend.periods[-_MOST_POINTS:]
    spikes = [each for each in narrator.summary.alerts if each.kind == "spike"]
    spiking = {spike.name for spike in spikes}
    if trend.unit in UNITS:
        spiking = set(Periods.of(np.array(sorted(spiking), "M8[D]"), trend.unit).names)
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
