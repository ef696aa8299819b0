"""`baobian evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from baobian.cli import answers, console, inputs, options, tag_results
from baobian.cli.layout import print_classes, print_json, print_table, share, span
from baobian.errors import InputError

if TYPE_CHECKING:
    from baobian.evaluation import Evaluation
    from baobian.tables import Comments

_MOST_IN_MATRIX = 12


def evaluate(
    file: options.File,
    model: options.Model = None,
    report: options.Report = None,
    as_json: options.Json = False,
    cv: Annotated[
        int | None,
        Option("--cv", min=2, metavar="K", help="Train and test in K folds of this one file."),
    ] = None,
    algorithm: Annotated[
        str | None, Option("--algorithm", metavar="NAME", help="What --cv trains. Default: fusion.")
    ] = None,
    settings: options.Set = None,
    side: options.With = None,
    encoder: options.EncoderName = None,
    encoder_share: options.EncoderShare = None,
    by: Annotated[
        str | None, Option("--by", metavar="COL", help="Results per shop, product or month.")
    ] = None,
    predicted: Annotated[
        str | None, Option("--predicted", metavar="COL", help="Another system's labels to score.")
    ] = None,
    score: Annotated[
        str | None, Option("--score", metavar="COL", help="That system's confidence or score.")
    ] = None,
    score_for: Annotated[
        str | None, Option("--score-for", metavar="LABEL", help="The class that --score is for.")
    ] = None,
    focus: options.Focus = None,
    beta: Annotated[float, Option("--beta", metavar="X", help="The beta of F-beta.")] = 1.0,
    text: options.Text = None,
    label: options.Label = None,
    multi_label: options.MultiLabel = False,
    separator: options.Separator = None,
    rating: options.Rating = None,
    three_classes: options.ThreeClasses = False,
    sheet: options.Sheet = None,
    mapping: options.Map = None,
    lang: options.FileLang = "zh",
    seed: options.Seed = 0,
) -> None:
    """Measure a model, or another system, on labelled rows.

    \b
    Examples:
      baobian evaluate test.csv -m shop.baobian --report report.html
      baobian evaluate labelled.csv --cv 5 --by 店铺
      baobian evaluate answers.csv --label 人工 --predicted 大模型
    """
    import baobian
    from baobian.evaluation import TagEvaluation, evaluate_predictions
    from baobian.tables import refuse_overwriting, refuse_replacing_table

    trains = bool(algorithm or settings or side or encoder)
    if predicted and (model or cv or encoder_share is not None):
        raise InputError.of("predictions_and_model")
    if (score or score_for) and not predicted:
        raise InputError.of("scores_without_predictions")
    if trains and (model or not cv):
        raise InputError.of("training_without_folds")
    if report:
        refuse_overwriting(report, file, model)
        refuse_replacing_table(report)

    columns: dict[str, Any] = {"text": text, "label": label, "rating": rating, "sheet": sheet}
    columns |= {"mapping": mapping, "three_classes": three_classes}
    asked: dict[str, Any] = {"focus": focus, "beta": beta}
    result: Evaluation | TagEvaluation
    if predicted:
        options.refuse_for_tagger({"--predicted": multi_label or separator})
        rows, labels = answers.read(file, predicted, score, **columns)
        result = evaluate_predictions(
            rows.column(predicted, "--predicted"),
            labels,
            scores=rows.column(score, "--score") if score else None,
            score_for=score_for,
            texts=rows.texts or None,
            label_map=options.pairs(mapping, "--map"),
            **asked | _places(rows, by),
        )
    else:
        saved = inputs.model_at_share(model, encoder_share) if model or not cv else None
        classes = saved.classes_.tolist() if saved else None
        if saved and multi_label and not saved.is_multi_label:
            raise InputError.of("only_for_tagger", option="--multi-label")
        if multi_label := multi_label or bool(saved and saved.is_multi_label):
            options.refuse_for_tagger(
                {"--algorithm": algorithm not in (None, "fusion"), "--focus": focus}
                | {"--encoder-share": encoder_share is not None}
            )
        columns |= {"multi_label": multi_label, "separator": separator}
        rows = inputs.examples(file, **columns, classes=classes, keep_filler=True)
        if saved is None:
            X, reading = inputs.for_training(rows, side)
            reading |= {
                "settings": options.settings(settings),
                "encoder": encoder,
                "random_state": seed,
            }
            tried = (
                baobian.CommentTagger(**reading)
                if multi_label
                else baobian.CommentClassifier(
                    algorithm or "fusion", encoder_share=encoder_share, **reading
                )
            )
        else:
            X, tried = rows.joined(saved.side_names), saved
        if saved and cv:
            console.note("Each fold trains afresh with the model's settings, and is not tuned.")
        asked |= _places(rows, by)
        result = baobian.evaluate(tried, X, rows.labels, cv=cv, random_state=seed, **asked)

    if report:
        from baobian.report import evaluation, page

        system = predicted or (Path(model).name if model else tried.algorithm if cv else "baobian")
        tune = ["-m", model or "MODEL"] if model or cv else []
        subject = f"{system} · {rows.name}"
        page.write(evaluation.evaluation_page(result, lang, subject=subject, tune=tune), report)
        console.note(f"Wrote {report}.")
    if as_json:
        print_json(result.to_dict())
    elif isinstance(result, TagEvaluation):
        tag_results.print_evaluation(result)
    else:
        _print(result)
    for caution in result.warnings:
        console.warn(console.advised(caution))


def _places(rows: "Comments", by: str | None) -> dict[str, Any]:
    """Return each row's group, and its number in the file."""
    groups = _groups(rows, rows.profile.require(by, "--by")) if by else None
    return {"by": groups, "row_ids": rows.rows.numbers}


def _groups(rows: "Comments", column: str) -> list[str]:
    """Return a column's cells, or their months if they are dates."""
    from baobian.tables.parsing.dates import parse_dates
    from baobian.tables.parsing.written_date import is_date

    cells = rows.rows.texts(column)
    written = [cell for cell in cells if cell.strip()]
    if column == rows.roles.date or all(map(is_date, written)):
        dates = parse_dates(cells).values.astype("datetime64[M]").astype(str).tolist()
        if len(dates) - dates.count("NaT") > len(written) / 2:
            console.note(f"Grouping the dates in column {column!r} by month.")
            return ["" if month == "NaT" else month for month in dates]
    return cells


def _print(result: "Evaluation") -> None:
    intervals = result.intervals
    overall = [
        ["Rows", f"{result.rows:,}", "95% interval"],
        ["Accuracy", share(result.accuracy), span(intervals["accuracy"])],
        ["Majority baseline", share(result.majority_baseline), ""],
        [
            "Balanced accuracy",
            share(result.balanced_accuracy),
            span(intervals["balanced_accuracy"]),
        ],
        ["Macro F1", share(result.macro_f1), span(intervals["macro_f1"])],
    ]
    others = {"mcc": "MCC", "average_precision": "Average precision", "roc_auc": "ROC AUC"}
    for key, name in others.items():
        if result[key] is not None:
            overall.append([name, f"{result[key]:.4f}", span(intervals.get(key), ".3f")])
    if result.calibration:
        overall.append(["Calibration error", f"{result.calibration['ece']:.4f}", ""])
    print_table(overall)
    print_classes(result, "Class", ["macro", "weighted", "micro"])
    _print_confusion(result)
    if result.by:
        heading = ["Group", "Rows", "Accuracy", "95% interval", f"Recall of {result.focus}"]
        groups = [
            [
                *(name or "(blank)", f"{each['rows']:,}", share(each["accuracy"])),
                *(span(each["interval"]), share(each["recall"]), share(each["precision"])),
            ]
            for name, each in result.by.items()
        ]
        print_table([[*heading, "Precision"], *groups])


def _print_confusion(result: "Evaluation") -> None:
    if len(result.labels) <= _MOST_IN_MATRIX:
        rows = zip(result.labels, result.confusion, strict=True)
        counts = [[label, *(f"{count:,}" for count in row)] for label, row in rows]
        print_table([["True \\ predicted", *result.labels], *counts])
    else:
        pairs = [[each["label"], each["predicted"], each["rows"]] for each in result.most_confused]
        print_table([["Most confused", "Taken for", "Rows"], *pairs], left=(0, 1))
