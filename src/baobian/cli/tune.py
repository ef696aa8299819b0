"""`baobian tune`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from baobian.cli import console, inputs, options
from baobian.cli.layout import print_json, print_table, share, span
from baobian.errors import InputError
from baobian.tables.parsing.labels import find_class

if TYPE_CHECKING:
    from baobian.classifier import CommentClassifier

_CLASS_FIGURES = {"recall": "Recall of", "precision": "Precision of", "flagged": "Rows labelled"}
_FIGURES = {
    "accuracy": "Accuracy",
    "unsure": "Rows marked unsure",
    "accuracy_when_sure": "Accuracy on the rest",
}


def _per_label(flag: str, help: str) -> Any:
    return Option(flag, metavar="LABEL=X", help=help)


def tune(
    out: Annotated[Path, Option("--out", "-o", metavar="MODEL", help="The tuned model to write.")],
    file: Annotated[
        Path | None,
        Argument(metavar="FILE", help="Labelled rows. --threshold alone needs none."),
    ] = None,
    model: options.Model = None,
    min_recall: Annotated[
        list[str] | None, _per_label("--min-recall", "Find at least this share of a class.")
    ] = None,
    min_precision: Annotated[
        list[str] | None, _per_label("--min-precision", "Be right this often on naming a class.")
    ] = None,
    lower_bound: Annotated[
        bool,
        Option("--lower-bound", help="Hold each --min goal on the lower end of its 95% interval."),
    ] = False,
    threshold: Annotated[
        list[str] | None, _per_label("--threshold", "Name a class from this probability up.")
    ] = None,
    f_beta: Annotated[
        float | None,
        Option("--f-beta", metavar="X", help="Seek the best F-beta; 2 favours recall."),
    ] = None,
    cost: Annotated[
        list[str] | None,
        Option(
            "--cost",
            metavar="COST",
            help="LABEL=X for missing a class, TRUE:PREDICTED=X for one mistake, or a file with a "
            "row for each true class and a column for each predicted one. Other mistakes cost 1.",
        ),
    ] = None,
    capacity: Annotated[
        int | None,
        Option("--capacity", min=1, metavar="N", help="How many rows the team can read a day."),
    ] = None,
    daily_rows: Annotated[
        int | None,
        Option("--daily-rows", min=1, metavar="N", help="How many rows arrive in a day."),
    ] = None,
    min_accuracy: Annotated[
        str | None,
        Option("--min-accuracy", metavar="X", help="Mark rows unsure until the rest reach this."),
    ] = None,
    prevalence: Annotated[
        list[str] | None, _per_label("--prevalence", "A class's share where the model is used.")
    ] = None,
    focus: options.Focus = None,
    cv: Annotated[
        int | None,
        Option("--cv", min=2, metavar="K", help="Tune on the model's training file, in K folds."),
    ] = None,
    as_json: options.Json = False,
    text: options.Text = None,
    label: options.Label = None,
    separator: options.Separator = None,
    rating: options.Rating = None,
    three_classes: options.ThreeClasses = False,
    sheet: options.Sheet = None,
    mapping: options.Map = None,
    seed: options.Seed = 0,
) -> None:
    """Set a model to a goal, such as 97% recall.

    FILE holds labelled rows that the model was not trained on. A tagger has a threshold for each
    label, and a goal that names none is for them all.

    \b
    Examples:
      baobian tune held.csv -m shop.baobian -o tuned.baobian --min-recall negative=0.97
      baobian tune held.csv -o tuned.baobian --cost negative=10 --prevalence negative=0.05
      baobian tune -m shop.baobian -o tuned.baobian --threshold negative=0.3
    """
    import baobian

    inputs.check_model_path(out, file, *(Path(each) for each in cost or () if "=" not in each))
    if (capacity is None) != (daily_rows is None):
        raise InputError.of("half_a_capacity")
    saved: Any = baobian.load(model)
    if saved.is_multi_label:
        others = {"--cost": cost, "--capacity": capacity, "--prevalence": prevalence}
        options.refuse_for_tagger(others | {"--min-accuracy": min_accuracy})
    classes = saved.classes_.tolist()
    goal: dict[str, Any] = {
        "min_recall": _shares(min_recall, "--min-recall"),
        "min_precision": _shares(min_precision, "--min-precision"),
        "prevalence": _shares(prevalence, "--prevalence"),
        "threshold": _shares(threshold, "--threshold"),
        "lower_bound": lower_bound,
        "f_beta": f_beta,
        "costs": _costs(cost, classes) if cost else None,
        "max_flagged": min(capacity / daily_rows, 1) if capacity and daily_rows else None,
        "min_accuracy": _number(min_accuracy, "--min-accuracy") if min_accuracy else None,
    }
    X, labels = None, None
    if file:
        columns: dict[str, Any] = {"text": text, "label": label, "rating": rating, "sheet": sheet}
        columns |= {"multi_label": saved.is_multi_label, "separator": separator}
        rows = inputs.examples(
            file, **columns, mapping=mapping, three_classes=three_classes, classes=classes
        )
        X, labels = rows.joined(saved.side_names), rows.labels
    tuned = baobian.tune(saved, X, labels, focus=focus, cv=cv, random_state=seed, **goal)
    tuned.save(out)
    console.note(f"Wrote {out}.")

    tuning = tuned.card_["tuning"]
    if as_json:
        print_json(tuning)
    elif tuned.is_multi_label:
        _print_thresholds(tuning)
    else:
        _print(tuned, daily_rows)
    for caution in tuning["warnings"]:
        console.warn(console.advised(caution))


def _number(written: str, flag: str) -> float:
    try:
        return float(written[:-1]) / 100 if written.endswith("%") else float(written)
    except ValueError:
        raise InputError.of("not_a_number", flag=flag, value=written) from None


def _shares(values: list[str] | None, flag: str) -> dict[str, float] | float | None:
    """Read LABEL=X, or a lone X for the focus class."""
    if values and len(values) == 1 and values[0][:1] in set(".0123456789") and "=" not in values[0]:
        return _number(values[0], flag)
    return {label: _number(x, flag) for label, x in options.pairs(values, flag).items()} or None


def _costs(values: list[str], classes: list[Any]) -> dict[Any, float]:
    written: dict[Any, str] = {}
    for value in values:
        mistake, equals, cost = value.rpartition("=")
        if not equals:
            written |= _cost_matrix(Path(value), classes)
        elif ":" in mistake and find_class(mistake, classes) is None:
            written[tuple(mistake.split(":", 1))] = cost
        else:
            written[mistake] = cost
    return {mistake: _number(cost, "--cost") for mistake, cost in written.items()}


def _cost_matrix(path: Path, classes: list[Any]) -> dict[tuple[str, str], str]:
    from baobian.tables import open_table

    if not path.is_file():
        raise InputError.of("unreadable_cost", value=str(path))
    with open_table(path, expected=list(map(str, classes))) as table:
        cells = table.read()
    grid = list(zip(*map(cells.texts, cells.columns), strict=True))
    # A row of labels can pass for data, in which case the reader has made up a header.
    has_header = find_class(list(cells.columns)[-1], classes) is not None
    header = list(cells.columns) if has_header else grid.pop(0)
    return {
        (true, predicted): cost
        for true, *costs in grid
        for predicted, cost in zip(header[1:], costs, strict=True)
        if cost.strip()
    }


def _print(tuned: "CommentClassifier", daily_rows: int | None) -> None:
    tuning, point, labels = tuned.card_["tuning"], tuned.operating_point_, tuned.classes_
    for index, least in point.thresholds.items():
        print(f"A row is {labels[index]} when that has a probability of {least:.4g} or more.")
    if len(point.thresholds) > 1:
        print("If several do, or every class falls short, the highest for its threshold wins.")
    elif not point.thresholds:
        choice = "label with the lowest expected cost" if point.costs else "likeliest label"
        print(f"A row gets the {choice}.")
    print(f"It is unsure when its confidence is below {tuning['unsure_below']:.4g}.")
    for index, least in point.sure_from.items():
        needed = max(least, tuning["unsure_below"])
        print(f"{labels[index]} is sure from {needed:.4g}, and its figures count only sure rows.")
    if tuning["expected"]:
        print()
        _print_forecast(tuning, daily_rows)


def _print_thresholds(tuning: dict[str, Any]) -> None:
    thresholds = [[label, f"{least:.4g}"] for label, least in tuning["thresholds"].items()]
    print_table([["Label", "Given from a probability of"], *thresholds])
    if tuning["expected"]:
        _print_forecast(tuning, None)


def _print_forecast(tuning: dict[str, Any], daily_rows: int | None) -> None:
    def line(name: str, key: str, old: dict[str, Any], new: dict[str, Any]) -> list[str]:
        return [name, share(old[key]), share(new[key]), span(new["intervals"][key])]

    before, after = tuning["untuned"], tuning["expected"]
    intervals = after.get("intervals", {})
    table = [["", "Untuned", "Expected on new rows", "95% interval"]]
    for label, own in after["per_class"].items():
        for key, name in _CLASS_FIGURES.items():
            table.append(line(f"{name} {label}", key, before["per_class"][label], own))
    table += [line(name, key, before, after) for key, name in _FIGURES.items() if key in after]
    if "cost" in after:
        costs = f"{before['cost']:.4f}", f"{after['cost']:.4f}"
        table.append(["Cost per row", *costs, span(intervals["cost"], ".4f")])
    if daily_rows:
        old, new = (figures["per_class"][tuning["focus"]] for figures in (before, after))
        daily = (f"{daily_rows * figures['flagged']:,.0f}" for figures in (old, new))
        ends = [daily_rows * end for end in new["intervals"]["flagged"]]
        table.append(["Rows to read a day", *daily, span(ends, ",.0f")])
    print_table(table)
