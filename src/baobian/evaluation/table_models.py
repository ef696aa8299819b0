"""Getting the answers of a model of tables, such as a tree, for labelled rows."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from baobian._estimators.columns import as_table, with_numbers
from baobian._estimators.estimator import TableClassifier
from baobian._utils import folds, progress
from baobian.errors import InputError
from baobian.evaluation import cautions
from baobian.evaluation.outcomes import Outcomes
from baobian.evaluation.sample import code, column, labelled_rows, read_labels


def is_table_model(model: Any) -> bool:
    return isinstance(model[-1] if isinstance(model, Pipeline) else model, TableClassifier)


def answer(
    model: Any,
    X: Any,
    y: Any,
    cv: int | None,
    label_map: Mapping[Any, Any] | None,
    random_state: int,
) -> tuple[Outcomes, np.ndarray, list[cautions.Caution]]:
    """Return the outcomes, the positions of the rows that have a label, and any warnings."""
    if cv is None and not hasattr(model, "classes_"):
        raise InputError("This model is not trained. Call fit, or cross-validate it with cv=5.")
    classes = model.classes_.tolist() if cv is None else None
    table = as_table(X)
    if isinstance(table, pd.DataFrame) and cv is not None:
        table = with_numbers(table)  # now, since a fold may lack the ? that shows them as numbers
    cells = [None if pd.isna(cell) else cell for cell in column(y, "labels", table.shape[0])]
    given = read_labels(cells, classes, label_map) if classes or label_map else cells
    kept = labelled_rows(given)
    labels, truth = code([given[row] for row in kept], classes or _declared(y, given))

    probabilities, predicted = np.zeros((len(kept), len(labels))), np.zeros_like(truth)
    learned, positions = np.zeros(len(labels), dtype=bool), pd.Index(labels, dtype=object)
    table = _take(table, kept)
    parts = _parts(model, table, pd.Categorical.from_codes(truth, labels), cv, random_state)
    for fitted, rows in parts:
        columns, test = positions.get_indexer(fitted.classes_), _take(table, rows)
        probabilities[np.ix_(rows, columns)], learned[columns] = fitted.predict_proba(test), True
        predicted[rows] = positions.get_indexer(fitted.predict(test))  # which may weigh costs
    scores = {int(index): probabilities[:, index] for index in np.flatnonzero(learned)}
    confidence = probabilities[np.arange(len(kept)), predicted]
    outcomes = Outcomes(labels, truth, predicted, scores, confidence)
    return outcomes, kept, cautions.about_classes("unknown_class", labels, ~learned)


def _declared(y: Any, given: list[Any]) -> list[Any]:
    """Return the classes in a categorical's order, which breaks ties and lays out `costs`."""
    declared = getattr(getattr(y, "dtype", None), "categories", pd.Index([])).tolist()
    return declared if set(given) <= {None, *declared} else []


def _parts(
    model: Any, table: Any, y: pd.Categorical, cv: int | None, random_state: int
) -> Iterator[tuple[Any, np.ndarray]]:
    """Yield fitted models, each with its rows to score.

    Unlike copies of a comment, equal rows of a table are separate cases, and may part.
    """
    rows = np.arange(len(y))
    if cv is None:
        yield model, rows
        return
    splits = list(folds.split(y.codes, rows, cv, random_state))
    for training, test in progress.track(splits, "Cross-validating"):
        yield clone(model).fit(_take(table, training), y[training]), test


def _take(table: Any, rows: np.ndarray) -> Any:
    return table.take(rows) if isinstance(table, pd.DataFrame) else table[rows]
