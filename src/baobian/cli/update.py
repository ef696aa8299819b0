"""`baobian update`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from baobian._utils.memo import embedding_once
from baobian.cli import console, inputs, options
from baobian.cli.layout import print_table, share
from baobian.errors import InputError

if TYPE_CHECKING:
    from baobian.classifier import CommentClassifier
    from baobian.review.comparing import BeforeAndAfter
    from baobian.tables import Examples

_VERDICTS = {
    "better": "The update is better, by more than chance.",
    "worse": "The update is worse, by more than chance.",
    "unclear": "The difference could be chance.",
}


@embedding_once()
def update(
    files: options.Files,
    out: options.ModelOut,
    model: options.Model = None,
    test: Annotated[
        Path | None,
        Option("--test", metavar="FILE", help="Other labelled rows, to compare the models on."),
    ] = None,
    force: options.ForceUpdate = False,
    text: options.Text = None,
    label: options.Label = None,
    rating: options.Rating = None,
    three_classes: options.ThreeClasses = False,
    mapping: options.Map = None,
    sheet: options.Sheet = None,
) -> None:
    """Teach a model corrections, more rows or a new class.

    It keeps its classes, side columns and goal. A model that is clearly worse, is taught
    swapped labels or misses a new class is not written.

    \b
    Examples:
      baobian update corrections.csv -m shop.baobian -o newer.baobian --test test.csv
      baobian update week1.xlsx week2.xlsx -m shop.baobian -o newer.baobian
    """
    from baobian.classifier import load, single_label
    from baobian.review.comparing import BeforeAndAfter, added_recalls, cross_validate
    from baobian.review.vetting import check_update
    from baobian.tables.parsing.labels import has_three_classes

    inputs.check_model_path(out, *files, test)
    old = single_label(load(model))
    reading: dict[str, Any] = {"text": text, "label": label, "rating": rating, "sheet": sheet}
    reading |= {
        "mapping": mapping,
        "three_classes": three_classes or has_three_classes(old.classes_),
    }
    parts = inputs.training_files(files, **reading)
    X, labels = inputs.together(parts, old.side_names)
    new = old.update(X, labels)

    trial: BeforeAndAfter | None
    if test:
        rows = inputs.examples(test, **reading, classes=new.classes_.tolist())
        source, trial = rows.name, _on_unseen(old, new, rows)
    else:
        source, trial = "The new rows, cross-validated", cross_validate(old, new, X, labels)
    taught = BeforeAndAfter.of(old, new, X, labels)
    table = [["", "rows", "before", "after"], _line("The new rows, as taught", taught)]
    if trial:
        table.append(_line(source, trial))
        table += [line for label in _watched(old, new) for line in _of_class(trial, label)]
    recalls = added_recalls(old, new, X, labels, trial)
    table += [
        [f"Recall of {label}, cross-validated", f"{len(found):,}", "", share(float(found.mean()))]
        for label, found in recalls.items()
        if not trial or len(trial.found(label)) != len(found)
    ]
    print_table(table)
    print(
        _VERDICTS[trial.verdict]
        if trial
        else "Not measured on other comments: these rows cannot stand for them. Give --test FILE."
    )
    if not force:
        check_update(old, X, labels, trial, recalls)
    new.save(out)
    print(f"Saved {out}: {len(new.classes_)} classes, updated with {new.card_['rows']:,} rows.")


def _on_unseen(
    old: "CommentClassifier", new: "CommentClassifier", rows: "Examples"
) -> "BeforeAndAfter":
    from baobian.review.comparing import BeforeAndAfter

    X = rows.joined(old.side_names)
    unseen = (~new.has_seen(X)).nonzero()[0]
    if not len(unseen):
        raise InputError.of("nothing_held_out", file=rows.name)
    if left_out := len(X) - len(unseen):
        console.note(
            f"Rows of {rows.name} left out, as the model is trained on them: {left_out:,}."
        )
    return BeforeAndAfter.of(old, new, X.take(unseen), [rows.labels[row] for row in unseen])


def _line(name: str, trial: "BeforeAndAfter") -> list[str]:
    return [name, f"{len(trial.truth):,}", *map(share, trial.accuracies)]


def _watched(old: "CommentClassifier", new: "CommentClassifier") -> list[Any]:
    """Return the classes of which accuracy says little: those tuned for, and those just added."""
    classes, known = new.classes_.tolist(), old.classes_.tolist()
    focus = [new.card_["tuning"]["focus"]] if "tuning" in new.card_ else []
    point = new.operating_point_
    tuned = [classes[index] for index in [*point.sure_from, *point.thresholds]]
    added = [label for label in classes if label not in known]
    return list(dict.fromkeys([*focus, *tuned, *added]))


def _of_class(trial: "BeforeAndAfter", label: Any) -> list[list[str]]:
    def among(rows: Any, hits: Any) -> str:
        return share(float(hits[rows].mean()) if rows.any() else None)

    truly, *named = (column == label for column in trial)
    return [
        [f"  recall of {label}", f"{truly.sum():,}", *(among(truly, each) for each in named)],
        [f"  precision of {label}", "", *(among(each, truly) for each in named)],
    ]
