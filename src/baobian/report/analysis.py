"""The analyst's three files: a page to forward, a workbook to work from, and the figures."""

import json
import os
from collections import Counter
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from baobian._utils import progress
from baobian._utils.files import replacing
from baobian.analysis import Analysis
from baobian.analysis.summary.examples import Excerpts
from baobian.analysis.summary.figures import Summary
from baobian.analysis.summary.quotes import Excerpt
from baobian.errors import OutputError
from baobian.report.findings import FEWEST_TO_TELL, Narrator
from baobian.report.page import render
from baobian.report.page_data import ENOUGH, LISTS, MOST_GROUPS, embed
from baobian.report.sheets import write_sheets
from baobian.report.timelines import incident_chart, trend_chart

FILES = ("report.html", "comments.xlsx", "summary.json")
_MOST_TOPICS = 12
_FEWEST_FOR_A_TREND = 12  # comments; below it the trend is in the workbook alone


def write_analysis(analysis: Analysis, folder: str | os.PathLike[str]) -> list[Path]:
    """Write the `FILES` into `folder` and return their paths. If one fails, none is replaced."""
    check_folder(folder)
    paths = [Path(folder) / name for name in FILES]
    findings = [asdict(finding) for finding in Narrator(analysis.summary).findings()]
    figures = analysis.summary.to_dict() | {"findings": findings}
    # The workbook is put in place first, since it is the one that Excel may be holding open.
    with replacing(paths[0]) as page, replacing(paths[2]) as summary:
        page.write_text(render_analysis(analysis), encoding="utf-8", errors="replace")
        text = json.dumps(figures, ensure_ascii=False, indent=1, allow_nan=False)
        summary.write_text(text + "\n", encoding="utf-8", errors="replace")
        with progress.task("Writing the workbook"):
            write_sheets(analysis.by_position(), paths[1])
    return paths


def check_folder(folder: str | os.PathLike[str]) -> None:
    if os.path.exists(folder) and not os.path.isdir(folder):  # noqa: PTH110, PTH112 (Path's raise)
        raise OutputError.of("not_a_folder_to_write", path=str(folder), files=len(FILES))


def render_analysis(analysis: Analysis) -> str:
    analysis = analysis.by_position()
    summary, narrator = analysis.summary, Narrator(analysis.summary)
    trend = summary.trend if summary.trend and len(summary.trend.periods) > 1 else None
    if summary.analysed < _FEWEST_FOR_A_TREND:
        trend = None
    embedded = embed(analysis)
    return render(
        "analysis",
        summary.lang,
        scripts=["analysis/reader.js"],
        summary=summary,
        narrator=narrator,
        trend=trend,
        chart=trend_chart(trend, narrator) if trend and len(trend.periods) > 2 else None,
        incident_chart=partial(incident_chart, analysis),
        topics=_largest_topics(summary),
        complaining=[] if summary.issues else _complaining(analysis),
        most_groups=MOST_GROUPS,
        fewest_to_tell=FEWEST_TO_TELL,
        embedded=embedded,
        reader={
            "points": embedded.points,
            "periods": embedded.periods,
            "sources": embedded.sources,
            "sampled": embedded.sampled,
            "columns": [column.name for column in analysis.export.groups],
            "lists": LISTS,
            "enough": ENOUGH,
            "wording": narrator.say.sections("reader", "list", "stance", "side", "reason"),
        },
    )


def _complaining(analysis: Analysis) -> list[Excerpt]:
    """Return some comments that complain, to show where there are too few for an issue."""
    comments = analysis.comments
    rows = np.flatnonzero(comments["stance"].isin(["complaint", "mixed"])).tolist()
    return Excerpts(analysis.export, comments, analysis.opinions).queue(rows, "complaint").examples


def _largest_topics(summary: Summary) -> dict[str, tuple[int, int]]:
    """Return how many comments complain of each of the largest topics, and how many praise it."""
    faulted, praised = (
        Counter({topic.name: topic.count for topic in side})
        for side in (summary.topics, summary.praise_topics)
    )
    largest = (faulted + praised).most_common(_MOST_TOPICS)
    return {name: (faulted[name], praised[name]) for name, _ in largest}
