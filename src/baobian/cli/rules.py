"""`baobian rules`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument

from baobian.cli import inputs, layout, options
from baobian.errors import InputError

_LONGEST_QUOTE = 80


def rules(
    file: Annotated[
        Path | None, Argument(metavar="FILE", help="Comments to quote under each rule.")
    ] = None,
    model: options.Model = None,
    text: options.Text = None,
    sheet: options.Sheet = None,
    lang: options.TextLang = "en",
    as_json: options.Json = False,
) -> None:
    """Print a model's IF-THEN rules, with their support and accuracy.

    \b
    Examples:
      baobian rules
      baobian rules export.csv -m shop.baobian --lang zh
    """
    from baobian.classifier import load

    classifier = load(model)
    examples = file and inputs.comments(file, text=text, sheet=sheet).joined(classifier.side_names)
    found = classifier.rules(examples, lang)
    if not found:
        raise InputError(
            f"A model trained with {classifier.algorithm} has no tree, so it has no rules. "
            "Use `baobian explain`, or train with fusion or c45."
        )
    if as_json:
        layout.print_json({"rules": [asdict(rule) for rule in found]})
        return
    for number, rule in enumerate(found, start=1):
        print(f"{number}. {rule}")
        for example in rule.examples:
            quote = " ".join("".join(c if c.isprintable() else " " for c in example).split())
            print(f"     {quote[:_LONGEST_QUOTE]}{'…' * (len(quote) > _LONGEST_QUOTE)}")
