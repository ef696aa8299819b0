"""baobian classify"""

import gc
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from baobian.cli import console, inputs, options
from baobian.tables.parsing.label_lists import labels_in


def classify(
    file: options.File,
    model: options.Model = None,
    out: Annotated[
        Path | None,
        Option(
            "--out",
            "-o",
            metavar="OUT",
            help="A .csv, .xlsx, .jsonl or .parquet file. Default: CSV on standard output.",
        ),
    ] = None,
    top: Annotated[
        int, Option("--top", min=1, metavar="K", help="Give K labels: predicted_2 and so on.")
    ] = 1,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add a column probability_LABEL for each class.")
    ] = False,
    encoder_share: options.EncoderShare = None,
    text: options.Text = None,
    sheet: options.Sheet = None,
    raw: Annotated[
        bool, Option("--raw", help="In CSV, put no apostrophe before text that Excel would run.")
    ] = False,
    jobs: Annotated[
        int | None,
        Option("--jobs", "-j", min=1, max=64, metavar="N", help="Threads. Default: up to four."),
    ] = None,
    force: options.Force = False,
) -> None:
    """Label every row of a file.

    Each row comes back with all its columns, plus predicted, confidence and status. A tagger's
    labels are joined by semicolons.

    \b
    Example:
      baobian classify comments.csv -o labelled.xlsx
    """
    from baobian.classifier.streaming import classify_file

    # A batch is thousands of short-lived lists. At its usual threshold of 700, the garbage
    # collector spends a tenth of the run searching them for cycles that they never have.
    gc.set_threshold(100_000)
    to_file = out is not None and str(out) != "-"
    target = out if out and to_file else sys.stdout.buffer
    tally = classify_file(
        inputs.model_at_share(model, encoder_share),
        file,
        target,
        text=text,
        sheet=sheet,
        raw=raw,
        jobs=jobs,
        top=top,
        probabilities=probabilities,
        force=force,
    )
    console.note(_summary(tally) + (f" Wrote {out}." if to_file else ""))


def _summary(tally: Counter[tuple[Any, str]]) -> str:
    labels: Counter[Any] = Counter()
    statuses: Counter[str] = Counter()
    for (predicted, status), count in tally.items():
        statuses[status] += count
        for label in labels_in(predicted):
            labels[label] += count
    shown = [f"{label} {count:,}" for label, count in labels.most_common(6)]
    shown += ["…"] * (len(labels) > len(shown))
    by_label = f": {', '.join(shown)}" if shown else ""
    by_status = ", ".join(f"{status} {count:,}" for status, count in statuses.most_common())
    rows = "row" if tally.total() == 1 else "rows"
    return f"Classified {tally.total():,} {rows}{by_label}. Status: {by_status}."
