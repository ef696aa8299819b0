"""What to know about labelled rows before learning from them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from baobian.errors import InputError
from baobian.tables.examples import Examples
from baobian.tables.parsing.cells import excerpt
from baobian.text import fingerprints

_CLASSES_SHOWN = 12


@dataclass(frozen=True)
class Quality:
    """Texts count as the same if they differ only in punctuation, case, width or script."""

    rows: int
    class_counts: Counter[Any]
    duplicates: int  # rows that repeat an earlier row's text
    conflicts: list[tuple[str, list[int | str]]]  # texts with several labels, and their row numbers

    @classmethod
    def of(cls, *parts: Examples) -> Self:
        texts = [text for part in parts for text in part.texts]
        labels = [label for part in parts for label in part.labels]
        numbers = [
            f"{number} of {part.name}" if len(parts) > 1 else number
            for part in parts
            for number in part.rows.numbers
        ]
        marks = fingerprints(texts)
        _, groups, sizes = np.unique(marks, return_inverse=True, return_counts=True)
        repeats: dict[int, list[int]] = {}
        for row in np.flatnonzero(sizes[groups] > 1).tolist():
            repeats.setdefault(groups[row], []).append(row)
        conflicts = []
        for rows in repeats.values():
            firsts = sorted({labels[row]: row for row in rows[::-1]}.values())
            if len(firsts) > 1:
                conflicts.append((texts[rows[0]], [numbers[row] for row in firsts]))
        counts = Counter(label for part in parts for label in part.each_label())
        return cls(len(texts), counts, len(marks) - len(sizes), conflicts)

    def summary(self) -> str:
        counts, total = self.class_counts.most_common(), self.rows
        lines = [f"Classes: {len(counts):,}"]
        lines += [
            f"  {count:>7,} {count / total:6.1%}  {label}"
            for label, count in counts[:_CLASSES_SHOWN]
        ]
        if rest := counts[_CLASSES_SHOWN:]:
            lines.append(
                f"  and {len(rest):,} more, of {rest[-1][1]:,} to {rest[0][1]:,} rows each"
            )
        lines.append(f"Duplicate texts: {self.duplicates:,}" + " (kept)" * bool(self.duplicates))
        lines.append(f"Texts with conflicting labels: {len(self.conflicts):,}")
        lines += [
            f"  {excerpt(text)} (rows {', '.join(map(str, numbers[:4]))})"
            for text, numbers in self.conflicts[:3]
        ]
        return "\n".join(lines)

    def require_classes(self, column: str) -> None:
        """Stop if the labels are nearly all different, as order numbers and sentences are."""
        classes, rows = len(self.class_counts), self.class_counts.total()
        if rows >= 10 and classes > 0.9 * rows:
            raise InputError.of("labels_all_differ", column=column, classes=classes, rows=rows)
