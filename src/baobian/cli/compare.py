"""`baobian compare`."""

from copy import copy
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from baobian.cli import console, inputs, options
from baobian.cli.layout import print_json, print_table, share, span
from baobian.errors import InputError

if TYPE_CHECKING:
    from baobian import CommentClassifier
    from baobian.evaluation import Comparison

_USUAL_ALGORITHMS = ["fusion", "imputed-c45", "nb", "svm"]


def compare(
    file: options.File,
    test: Annotated[
        Path | None, Option("--test", metavar="FILE", help="Score on this file, not on folds.")
    ] = None,
    algorithms: Annotated[
        list[str] | None,
        Option(
            "--algorithm",
            metavar="NAME",
            help=f"An algorithm to train, or all. Default: {', '.join(_USUAL_ALGORITHMS)}.",
        ),
    ] = None,
    features: Annotated[
        list[str] | None,
        Option(
            "--features",
            metavar='"KEY=VALUE ..."',
            help="A set of settings to try with each algorithm (by default, nb).",
        ),
    ] = None,
    side: Annotated[
        list[str] | None,
        Option("--with", metavar="COL", help="A side column. Each is tried with and without them."),
    ] = None,
    models: Annotated[
        list[str] | None,
        Option("--model", "-m", metavar="MODEL", help="A saved model, or builtin, as it stands."),
    ] = None,
    settings: options.Set = None,
    encoder: options.EncoderName = None,
    encoder_share: options.EncoderShare = None,
    cv: Annotated[
        int | None, Option("--cv", min=2, metavar="K", help="The number of folds. Default: 5.")
    ] = None,
    metric: Annotated[
        Literal["accuracy", "balanced_accuracy", "macro_f1"],
        Option("--metric", help="What to rank and test by."),
    ] = "accuracy",
    focus: options.Focus = None,
    report: options.Report = None,
    as_json: options.Json = False,
    text: options.Text = None,
    label: options.Label = None,
    rating: options.Rating = None,
    three_classes: options.ThreeClasses = False,
    sheet: options.Sheet = None,
    mapping: options.Map = None,
    lang: options.FileLang = "zh",
    seed: options.Seed = 0,
) -> None:
    """Rank algorithms, feature sets or saved models on the same rows.

    \b
    Examples:
      baobian compare train.csv --test test.csv --algorithm fusion --algorithm nb
      baobian compare labelled.csv --features tokens=words --features tokens=characters
      baobian compare test.csv -m old.baobian -m new.baobian --report models.html
    """
    import baobian
    from baobian.classifier import single_label
    from baobian.classifier.catalog import ALGORITHMS
    from baobian.tables import refuse_overwriting, refuse_replacing_table

    if test and cv:
        raise InputError.of("test_and_folds")
    if report:
        refuse_overwriting(report, file, test, *(models or ()))
        refuse_replacing_table(report)
    if encoder_share is not None and encoder is None:
        raise InputError.of("model_without_encoder")
    if not algorithms and (features or side or settings or encoder or not models):
        algorithms = ["fusion"] if encoder else ["nb"] if features else _USUAL_ALGORITHMS
    elif algorithms and "all" in algorithms:
        algorithms = list(ALGORITHMS)
    if encoder and algorithms and "fusion" not in algorithms:
        raise InputError.of("encoder_needs_fusion", algorithm=algorithms[0])
    taken = [*ALGORITHMS, *(Path(path).name for path in models or ())]
    saved = {
        Path(path).name if taken.count(Path(path).name) == 1 else f"-m {path}": single_label(
            baobian.load(path)
        )
        for path in models or ()
    }

    reading: dict[str, Any] = {"text": text, "label": label, "rating": rating, "sheet": sheet}
    reading |= {"mapping": mapping, "keep_filler": True, "three_classes": three_classes}
    classes = list(
        dict.fromkeys(name for each in saved.values() for name in each.classes_.tolist())
    )
    rows = inputs.examples(file, classes=classes or None, **reading)
    side = inputs.for_training(rows, side)[1].get("side_columns", [])
    candidates = _candidates(algorithms or [], features or [""], side, settings or [], seed)
    candidates |= _with_encoder(candidates, encoder, encoder_share) | saved
    read = list(dict.fromkeys(name for each in candidates.values() for name in each.side_names))

    held_out = None
    if test:
        held = inputs.examples(test, classes=sorted({*classes, *rows.labels}, key=str), **reading)
        held_out = held.joined(read), held.labels
    comparison = baobian.compare(
        candidates,
        rows.joined(read),
        rows.labels,
        test=held_out,
        cv=cv or 5,
        metric=metric,
        focus=focus,
        random_state=seed,
    )

    if report:
        from baobian.report import evaluation, page

        subject = f"{rows.name} → {held.name}" if test else rows.name
        page.write(evaluation.comparison_page(comparison, lang, subject=subject), report)
        console.note(f"Wrote {report}.")
    if as_json:
        print_json(comparison.to_dict())
    else:
        _print(comparison)
    for caution in comparison.warnings:
        console.warn(f"{', '.join(caution['models'])}: {console.advised(caution)}")


def _candidates(
    algorithms: list[str], features: list[str], side: list[str], shared: list[str], seed: int
) -> dict[str, "CommentClassifier"]:
    """Return an untrained model for each algorithm, set of features and use of side columns."""
    from baobian import CommentClassifier

    candidates = {}
    for algorithm, own, columns in product(algorithms, features, [[], side] if side else [[]]):
        options.pairs(own.split(), "--features")
        name = " ".join([algorithm, *own.split(), *(f"+{column}" for column in columns)])
        candidates[name] = CommentClassifier(
            algorithm,
            side_columns=columns or None,
            settings=options.settings(shared + own.split()),
            random_state=seed,
        )
    return candidates


def _with_encoder(
    candidates: dict[str, "CommentClassifier"], encoder: str | None, share: float | None
) -> dict[str, "CommentClassifier"]:
    """Return a twin that has the encoder for each candidate that can have one."""
    return {
        f"{name} +encoder": copy(model).set_params(encoder=encoder, encoder_share=share)
        for name, model in candidates.items()
        if encoder and model.algorithm == "fusion"
    }


def _print(comparison: "Comparison") -> None:
    metric = comparison.metric
    table = [["Model", metric, "95% interval", "Gap", "p", "Verdict", "Train s", "Predict s", "MB"]]
    for each in comparison.results:
        p_value, seconds = each["p_value"], each["train_seconds"]
        table.append(
            [
                *(each["name"], share(each[metric]), span(each["intervals"][metric])),
                "" if p_value is None else f"{100 * each['difference']:.2f}",
                "" if p_value is None else "<0.001" if p_value < 0.001 else f"{p_value:.3f}",
                each["verdict"],
                "-" if seconds is None else f"{seconds:.2f}",
                *(f"{each['predict_seconds']:.2f}", f"{each['model_bytes'] / 1e6:.2f}"),
            ]
        )
    print_table(table, left=(0, 5))
    print(comparison.conclusion)
