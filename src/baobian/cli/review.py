"""`baobian review`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from baobian._utils.quoting import command_line
from baobian.cli import console, inputs, options

_DEFAULT_COUNT = 200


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
    force: options.Force = False,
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
    from baobian import tables
    from baobian.classifier import load, single_label
    from baobian.review import sheets

    tables.output_format(out)
    tables.refuse_overwriting(out, file, model)
    if not force:
        sheets.refuse_losing_labels(out)
    classifier = single_label(load(model))
    named = options.one_label(label)
    comments = inputs.comments(file, text=text, sheet=sheet)
    given = (
        comments.profile.require(named, "--label")
        if named
        else sheets.find_labels(comments, classifier)
    )
    given = None if random else given  # a fair sample is drawn from every row, and labelled afresh
    if given and sheets.is_ready_to_check(comments, given):
        examples = tables.select_examples(comments, label=given)
        console.note(examples.summary())
        suspects, found = sheets.sheet_to_check(
            examples, classifier if model else None, count, seed
        )
        suspects.write(out, lang)
        print(
            f"{found:,} of {len(examples.labels):,} labels look wrong. "
            f"Wrote {len(suspects.rows):,} to {out}, the likeliest first. "
            f"Correct them in {examples.name}."
        )
        return

    picked = sheets.sheet_to_label(
        comments, classifier, given, count or _DEFAULT_COUNT, random=random, random_state=seed
    )
    picked.write(out, lang)
    column = picked.column
    reading = [word for own in text or () for word in ("--text", own)]
    using = ["-m", model] if model else []
    print(f"Wrote {len(picked.rows):,} rows to {out}. Fill in column {column!r}, then run:")
    if random:
        _suggest("analyze", file, out, "--audit", column, *reading, *using, "-o", "report")
        _suggest("evaluate", out, *reading, "--label", column, *using)
    else:
        start = ["--start-from", model or "builtin"]
        _suggest("train", out, *reading, "--label", column, *start, "-o", "adapted.baobian")


def _suggest(*words: object) -> None:
    print("  baobian", command_line(words))
