"""`baobian review`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from baobian.cli import console, inputs, options
from baobian.errors import InputError
from baobian.parsing.labels import NEUTRAL, find_class, polarity

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from baobian.classifier import CommentClassifier
    from baobian.tables import Comments, Examples

_DEFAULT_COUNT = 200
_PLAIN = re.compile(r"[\w./:-]+")


def review(
    file: options.File,
    out: Annotated[Path, Option("--out", "-o", metavar="OUT", help="The sheet to write.")],
    model: options.Model = None,
    count: Annotated[
        int | None,
        Option(
            "--count",
            "-n",
            min=1,
            metavar="N",
            help="At most so many. Default: 200 to label.",
        ),
    ] = None,
    random: Annotated[
        bool, Option("--random", help="Draw a fair sample, to evaluate on or audit a rate with.")
    ] = False,
    text: options.Text = None,
    label: options.Label = None,
    sheet: options.Sheet = None,
    lang: options.FileLang = "zh",
    seed: options.Seed = 0,
) -> None:
    """Pick the rows most worth labelling, or checking.

    Fill in the label column of the sheet, then give it to train. If most rows of FILE have a
    label already, the sheet lists the labels that are probably wrong instead.

    \b
    Examples:
      baobian review export.csv -o to-label.xlsx
      baobian review export.csv --random -o sample.xlsx
      baobian review labelled.xlsx -o to-check.xlsx
    """
    import numpy as np

    from baobian import tables
    from baobian.classifier import load
    from baobian.review.picking import pick_rows

    tables.output_format(out)
    tables.refuse_overwriting(out, file, model)
    classifier = load(model)
    comments = inputs.comments(file, text=text, sheet=sheet)
    column = comments.profile.require(label, "--label") if label else _labels(comments, classifier)
    labelled = np.array(
        [bool(cell.strip()) for cell in comments.rows.texts(column)] if column else []
    )
    if column and not random and labelled.mean() > 0.5:
        examples = tables.select_examples(comments, label=column)
        console.note(examples.summary())
        _list_suspects(examples, classifier if model else None, out, count, lang, seed)
        return

    if column and not random:
        done = labelled.tolist()
        comments.texts = [
            "" if skip else own for own, skip in zip(comments.texts, done, strict=True)
        ]
    X = comments.joined(classifier.side_names)
    rows = pick_rows(classifier, X, count or _DEFAULT_COUNT, random=random, random_state=seed)
    if len(rows) == 0:
        raise InputError(f"{comments.name} has no comment left to label. Check --text.")
    # The model's guess is not shown, because people tend to agree with what they are shown.
    column = column if column and not random else tables.free_name("label", comments.frame.columns)
    frame = _sheet_of(comments, rows, {column: None})
    name = {"zh": "待标注", "en": "To label"}[lang]
    tables.write_frame(out, frame, name=name, choices={column: _choices(classifier, random)})

    reading = [word for own in text or () for word in ("--text", own)]
    using = ["-m", model] if model else []
    print(f"Wrote {len(rows):,} rows to {out}. Fill in column {column!r}, then run:")
    if random:
        _suggest("analyze", file, out, "--audit", column, *reading, *using, "-o", "report")
        _suggest("evaluate", out, *reading, "--label", column, *using)
    else:
        start = ["--start-from", model or "builtin"]
        _suggest("train", out, *reading, "--label", column, *start, "-o", "adapted.baobian")


def _labels(comments: "Comments", classifier: "CommentClassifier") -> str | None:
    """Return the column of labels. The file may have none, so a weak guess is not enough."""
    from baobian.tables.detect import names

    if (column := comments.roles.label) is None:
        return None
    values, classes = set(comments.profile.samples[column]), classifier.classes_.tolist()
    known = sum(bool(polarity(value)) or find_class(value, classes) is not None for value in values)
    if names.rank(column, "label") in (0, 1) or known > len(values) / 2:
        console.note(f"Labels: column {column!r} (change with --label).")
        return column
    console.note(f"If column {column!r} holds labels to check, name it with --label.")
    return None


def _choices(classifier: "CommentClassifier", random: bool) -> list[Any]:
    """Return the drop-down's labels. A sample is fair only if every row can be given one."""
    classes = classifier.classes_.tolist()
    two_sided = {polarity(name) for name in classes} == {"positive", "negative"}
    return [*classes, NEUTRAL] if random and two_sided else classes


def _suggest(*words: object) -> None:
    """Print a command to paste. Double quotes suit the shells of both Unix and Windows."""
    print("  baobian", *(word if _PLAIN.fullmatch(str(word)) else f'"{word}"' for word in words))


def _list_suspects(
    examples: "Examples",
    start_from: "CommentClassifier | None",
    out: Path,
    count: int | None,
    lang: str,
    seed: int,
) -> None:
    from baobian import tables
    from baobian.review.picking import suspect_labels

    if start_from and (start_from.side_ or start_from.has_seen(examples.texts).mean() > 0.02):
        console.note("The model has seen these rows or needs side columns, so it is not used.")
        start_from = None
    found = suspect_labels(
        examples.texts, examples.labels, start_from=start_from, random_state=seed
    )
    rows, column = found.rows[:count], examples.label_column
    suggested, confidence = (
        tables.free_name(name, examples.frame.columns) for name in ("predicted", "confidence")
    )
    added = {
        column: [examples.labels[row] for row in rows],
        suggested: found.suggested[:count],
        confidence: found.confidence[:count].round(4),
    }
    tables.write_frame(
        out,
        _sheet_of(examples, rows, added),
        name={"zh": "待核对", "en": "To check"}[lang],
        choices={column: sorted(set(examples.labels))},
        coloured=[column, suggested],
    )
    print(
        f"{len(found.rows):,} of {len(examples.labels):,} labels look wrong. "
        f"Wrote {len(rows):,} to {out}, the likeliest first. Correct them in {examples.name}."
    )


def _sheet_of(comments: "Comments", rows: "np.ndarray", added: dict[str, Any]) -> "pd.DataFrame":
    """Lead with the row's number in its file, its comment, and the `added` columns."""
    from baobian.tables import free_name

    frame = comments.frame.iloc[rows].copy()
    number = free_name("row", frame.columns)
    for name, cells in {number: [comments.rows.numbers[row] for row in rows], **added}.items():
        frame[name] = cells
    return frame[list(dict.fromkeys([number, *comments.roles.text, *added, *frame.columns]))]
