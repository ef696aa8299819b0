"""Results as text: aligned tables, and JSON."""

import json
from collections.abc import Sequence
from typing import Any

from baobian.cli import streams, windows


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, ensure_ascii=windows.may_garble_stdout(), allow_nan=False, indent=2))


def print_table(rows: Sequence[Sequence[object]], left: Sequence[int] = (0,)) -> None:
    """Print rows in columns, of which those numbered in `left` are text and the rest numbers."""
    from rich.cells import cell_len  # a Chinese character is two cells wide

    cells = [[streams.inert(" ".join(str(cell).split())) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = (
            cell + gap if index in left else gap + cell
            for index, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        )
        print("  ".join(padded).rstrip())
    print()


def print_classes(result: Any, heading: str, means: Sequence[str]) -> None:
    """Print the scores of each class of an evaluation, and then their `means`."""
    scores = {"precision": "Precision", "recall": "Recall", "f1": "F1"}
    if result.beta != 1:
        scores["f_beta"] = f"F{result.beta:g}"
    counts = {"support": "Rows", "tp": "TP", "fp": "FP", "fn": "FN", "tn": "TN"}
    table = [[heading, *scores.values(), *counts.values()]]
    for label, each in result.per_class.items():
        shares = [share(each[key]) for key in scores]
        table.append([label, *shares, *(f"{each[key]:,}" for key in counts)])
    for mean in means:
        shares = [share(result[f"{mean}_{key}"]) for key in scores]
        table.append([f"({mean} mean)", *shares, *[""] * len(counts)])
    print_table(table)


def one_line(text: str) -> str:
    """Return a user's text with no line break, and nothing that a terminal would obey."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def quote(comment: str, length: int = 80) -> str:
    line = one_line(comment)
    return line[:length] + "…" * (len(line) > length)


def share(value: float | None) -> str:
    return "-" if value is None else f"{value:.2%}"


def span(interval: Sequence[float] | None, style: str = ".1%") -> str:
    return "" if interval is None else " to ".join(format(end, style) for end in interval)
