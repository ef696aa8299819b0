"""Counting rows by label on the cluster, and matching the labels found on the driver."""

from __future__ import annotations

import logging
import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from baobian.classifier.common import MAX_CLASSES
from baobian.errors import InputError
from baobian.evaluation.sample import read_labels
from baobian.spark import frames
from baobian.tables.batch import Batch
from baobian.tables.parsing.labels import label_key

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

logger = logging.getLogger(__name__)

_MAX_SPELLINGS = 10 * MAX_CLASSES
_MINIATURE_ROWS = 1_000_000


def count_by_label(
    frame: DataFrame,
    names: Sequence[str],
    label: str,
    sort: Callable[[Batch], Sequence[int | None]],
    n_groups: int = 1,
) -> frames.Counts:
    """Count each (label as written, group). `sort` gives each row a group, or None to skip it.

    Rows that are skipped or have no label are counted under (None, None).
    """
    if label in names:
        raise InputError(
            f"Column {label!r} cannot be both the label and what the model reads. "
            "Name them with text= and label=."
        )

    def pairs(rows: Batch) -> frames.Counts:
        counts: frames.Counts = Counter()
        for (cell, group), size in Counter(zip(rows.cells(label), sort(rows), strict=True)).items():
            counts[(cell, group) if group is not None and label_key(cell) else (None, None)] += size
        return counts

    keys = {"label": frames.type_of(frame, label), "group": pa.int32()}
    totals = frames.count(frame, [*names, label], pairs, keys)
    found = totals.limit(_MAX_SPELLINGS * n_groups + 1).collect()
    if len({row.label for row in found}) > _MAX_SPELLINGS:
        raise InputError(
            f"Column {label!r} holds over {_MAX_SPELLINGS:,} different labels, and the limit is "
            f"{MAX_CLASSES:,}. Check that this is the column of labels."
        )
    return Counter({(cell, group): size for cell, group, size in found})


def match(
    counts: frames.Counts, classes: Sequence[Any] | None, label_map: Mapping[Any, Any] | None
) -> dict[Any, Any]:
    """Map each label as written to its class, omitting those whose rows are left out."""
    sizes: Counter[Any] = Counter()
    for (cell, _), size in counts.items():
        sizes[cell] += size
    # Matching goes by how common each spelling is, so it is shown the column in miniature.
    scale = min(1, _MINIATURE_ROWS / max(sizes.total(), 1))
    cells = [cell for cell in sorted(sizes, key=str) for _ in range(math.ceil(sizes[cell] * scale))]
    matched = zip(cells, read_labels(cells, classes, label_map), strict=True)
    names = {cell: name for cell, name in matched if name is not None}
    if not names:
        raise InputError("No row has both a comment and a label. Check text= and label=.")
    if left_out := sizes.total() - sum(sizes[cell] for cell in names):
        logger.warning("Left out %d of %d rows: no comment or no label.", left_out, sizes.total())
    return names
