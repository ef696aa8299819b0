"""`baobian drift`."""

from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from baobian.cli import inputs, layout, options

if TYPE_CHECKING:
    from baobian.classifier.drift.checks import Drift, DriftCheck
    from baobian.classifier.drift.new_phrases import NewPhrase

_CHECKS = {
    "wording": "Comments in unfamiliar wording",
    "phrases": "Comments with a new phrase",
    "confidence": "Mean confidence",
}
_CLASSES_SHOWN = 6


def drift(
    file: options.File,
    model: options.Model = None,
    text: options.Text = None,
    sheet: options.Sheet = None,
    fail: Annotated[bool, Option("--fail", help="Exit with 3 if the file has drifted.")] = False,
    as_json: options.Json = False,
) -> None:
    """Say whether a file is unlike a model's training rows.

    It compares the wording, the model's confidence and the mix of classes, and needs no labels.

    \b
    Examples:
      baobian drift this_week.csv -m shop.baobian
      baobian drift this_week.csv -m shop.baobian --fail --json
    """
    import baobian

    classifier = baobian.load(model)
    comments = inputs.comments(file, text=text, sheet=sheet).joined(classifier.side_names)
    result = baobian.drift(classifier, comments)
    if as_json:
        layout.print_json(result.to_dict())
    else:
        _print(result)
    if fail and result.drifted:
        raise Exit(3)


def _print(result: "Drift") -> None:
    verdict = f"Drifted in {', '.join(result.reasons)}" if result.drifted else "No drift"
    print(f"{verdict}, going by {result.rows:,} different comments.\n")
    moved = sorted(
        result.classes.items(),
        key=lambda each: (not each[1].drifted, -abs(each[1].found - each[1].expected)),
    )
    rows = [_row(_CHECKS[name], check) for name, check in result.checks.items()]
    rows += [_row(f"Class {label}", check) for label, check in moved[:_CLASSES_SHOWN]]
    layout.print_table([["", "Here", "Expected", ""], *rows], left=(0, 3))
    if "confidence" not in result.checks:
        print("The model has no record of its usual confidence and classes to compare.\n")
    if result.new_phrases:
        rows = [_phrase_row(new) for new in result.new_phrases]
        layout.print_table([["New phrase", "Here", "Expected", "Example"], *rows], left=(0, 3))
    if result.drifted:
        print("Label some of these comments, and measure with `baobian evaluate`.")


def _row(name: str, check: "DriftCheck") -> list[str]:
    return [name, f"{check.found:.1%}", f"{check.expected:.1%}", "drifted" * check.drifted]


def _phrase_row(new: "NewPhrase") -> list[str]:
    shares = f"{new.share:.1%}", f"{new.expected:.1%}"
    return [layout.quote(new.phrase), *shares, layout.quote(new.examples[0], 40)]
