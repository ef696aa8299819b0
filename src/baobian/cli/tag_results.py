"""A tagger's evaluation, as text."""

from typing import TYPE_CHECKING

from baobian.cli.layout import print_classes, print_table, share, span

if TYPE_CHECKING:
    from baobian.evaluation import TagEvaluation


def print_evaluation(result: "TagEvaluation") -> None:
    intervals = result.intervals
    print_table(
        [
            ["Rows", f"{result.rows:,}", "95% interval"],
            ["Micro F1", share(result.micro_f1), span(intervals["micro_f1"])],
            ["Macro F1", share(result.macro_f1), ""],
            ["Rows exactly right", share(result.exact_match), span(intervals["exact_match"])],
            ["Calibration error", f"{result.calibration['ece']:.4f}", ""],
        ]
    )
    print_classes(result, "Label", ["macro", "micro"])
    if result.by:
        groups = [
            [
                *(name or "(blank)", f"{each['rows']:,}", share(each["micro_f1"])),
                *(span(each["intervals"]["micro_f1"]), share(each["exact_match"])),
            ]
            for name, each in result.by.items()
        ]
        print_table([["Group", "Rows", "Micro F1", "95% interval", "Exactly right"], *groups])
