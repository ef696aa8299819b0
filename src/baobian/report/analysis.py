"""The analyst's files: a page to forward, a workbook to work from, the figures and the codebook."""

import json
import os
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from baobian._utils import progress
from baobian._utils.files import check_writable, together
from baobian.analysis import Analysis
from baobian.analysis.issues.codebook import Codebook
from baobian.analysis.issues.codebook_workbook import refuse_losing_codebook, write_codebook
from baobian.analysis.summary.examples import Excerpts
from baobian.analysis.summary.figures import Summary
from baobian.errors import OutputError
from baobian.report.findings import FEWEST_TO_TELL, Narrator, incident_view
from baobian.report.page import render, write
from baobian.report.page_data import ENOUGH, LISTS, MOST_GROUPS, embed
from baobian.report.sheets import write_sheets
from baobian.report.timelines import incident_chart, trend_chart
from baobian.tables import refuse_losing_work
from baobian.tables.seal import is_sealed

FILES = ("report.html", "comments.xlsx", "summary.json")
CODEBOOK, SLIDES = "codebook.xlsx", "slides.pptx"
# Nobody works in these two, so it is enough to know that they are ours. The others have a seal.
_SIGNS = {"report.html": b'id="complaints"', "summary.json": b'"complaint_rate"'}
_MOST_TOPICS = 12
_FEWEST_FOR_A_TREND = 12  # comments; below it the trend is in the workbook alone


def write_analysis(
    analysis: Analysis, folder: str | os.PathLike[str], *, force: bool = False, slides: bool = False
) -> list[Path]:
    """Write the `FILES` and the `CODEBOOK` into `folder`, all or none. Return the former's paths.

    A list that is too long for Excel goes to a new CSV file, whose path follows those.
    With `slides`, the deck `SLIDES` is written with them, and its path comes last.
    So is one that an earlier run left, unless it was edited: it would pass for this run's.

    Raises:
        OutputError: If one cannot be written, or would replace somebody's work without `force`.
            A codebook with other work is never replaced, and the one that was read is amended.
    """
    check_folder(folder, force=force, codebook=analysis.book, slides=slides)
    return write_files(analysis, Path(folder), slides=slides)


def write_files(analysis: Analysis, folder: Path, *, slides: bool) -> list[Path]:
    """As `write_analysis`, for a folder that nobody works in."""
    page, workbook, summary = paths = [folder / name for name in FILES]
    figures = summary_json(analysis.summary)
    with together():
        write(render_analysis(analysis), page)
        write(json.dumps(figures, ensure_ascii=False, indent=1, allow_nan=False) + "\n", summary)
        write_codebook(analysis.book, folder / CODEBOOK, analysis.summary.lang)
        with progress.task("Writing the workbook"):
            paths += write_sheets(analysis.by_position(), workbook)
        if slides or is_sealed(folder / SLIDES):
            from baobian.report.slides import write_slides  # python-pptx is slow to import

            paths.append(folder / SLIDES)
            write_slides(analysis.summary, paths[-1])
    return paths


def summary_json(summary: Summary) -> dict[str, Any]:
    findings = [
        {"headline": each.headline, "detail": each.detail, "section": each.section}
        for each in Narrator(summary).findings()
    ]
    return summary.to_dict() | {"findings": findings}


def check_folder(
    folder: str | os.PathLike[str],
    *,
    force: bool = False,
    codebook: Codebook | None = None,
    slides: bool = False,
) -> None:
    """Raise now the `OutputError` that `write_analysis` would raise for what `folder` holds."""
    if os.path.exists(folder) and not os.path.isdir(folder):  # noqa: PTH110, PTH112 (Path's raise)
        raise OutputError.of("not_a_folder_to_write", path=str(folder), files=len(FILES) + 1)
    for path in (Path(folder) / name for name in FILES + (SLIDES,) * slides):
        check_writable(path)
        if not (force or _is_earlier_result(path)):
            refuse_losing_work(path)
    check_writable(Path(folder) / CODEBOOK)
    refuse_losing_codebook(codebook, Path(folder) / CODEBOOK)


def _is_earlier_result(path: Path) -> bool:
    return path.name in _SIGNS and path.is_file() and _SIGNS[path.name] in path.read_bytes()


def render_analysis(analysis: Analysis) -> str:
    analysis = analysis.by_position()
    summary, narrator = analysis.summary, Narrator(analysis.summary)
    trend = summary.trend if summary.trend and len(summary.trend.periods) > 1 else None
    if summary.analysed < _FEWEST_FOR_A_TREND:
        trend = None
    embedded, comments, opinions = embed(analysis), analysis.comments, analysis.opinions
    excerpts = Excerpts(analysis.export, comments, opinions)
    complaining = np.flatnonzero(comments["stance"].isin(["complaint", "mixed"])).tolist()
    asked = opinions[opinions["kind"] == "request"].sort_values("specific", ascending=False)
    return render(
        "analysis",
        summary.lang,
        scripts=["analysis/reader.js"],
        summary=summary,
        narrator=narrator,
        trend=trend,
        chart=trend_chart(trend, narrator) if trend and len(trend.periods) > 2 else None,
        incident_chart=partial(incident_chart, analysis),
        incident_view=incident_view,
        topics=_largest_topics(summary),
        complaining=excerpts.queue(complaining, "complaint").examples,
        asking=excerpts.queue(asked["row"].unique().tolist(), "request").examples,
        most_groups=MOST_GROUPS,
        fewest_to_tell=FEWEST_TO_TELL,
        embedded=embedded,
        reader={
            "points": embedded.points,
            "periods": embedded.periods,
            "sources": embedded.sources,
            "sampled": embedded.sampled,
            "columns": [column.name for column in analysis.export.groups],
            "folds": embedded.folds,
            "since": summary.since and summary.since.ours.first,
            "lists": LISTS,
            "enough": ENOUGH,
            "wording": narrator.say.sections("reader", "list", "stance", "side", "reason"),
        },
    )


def _largest_topics(summary: Summary) -> dict[str, tuple[int, int]]:
    """Return how many comments complain of each of the largest topics, and how many praise it."""
    faulted, praised = (
        Counter({topic.name: topic.count for topic in side})
        for side in (summary.topics, summary.praise_topics)
    )
    largest = (faulted + praised).most_common(_MOST_TOPICS)
    return {name: (faulted[name], praised[name]) for name, _ in largest}
