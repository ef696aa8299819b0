"""`baobian rules`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from baobian.cli import inputs, layout, options
from baobian.errors import InputError

if TYPE_CHECKING:
    from baobian.explanation import Rule

_WORDS = {
    "en": {
        "summary": "These rules summarise the model, which weighs far more than they show.\n"
        "Read from the top, and stop at the first that fits.",
        "agreement": "So applied, they give the model's label to {agreement:.1%} of {rows:,} "
        "training rows.\n",
        "changed": "The model has been updated or tuned since, so it may answer otherwise.\n",
        "phrases": "\nStrongest phrases",
        "label": "  {}: {}",
        "comma": ", ",
    },
    "zh": {
        "summary": "以下规则是对模型的概括，模型实际考虑的远不止这些。\n"
        "请从上往下看，以第一条适用的为准。",
        "agreement": "在 {rows:,} 条训练数据中，这样判断与模型一致的占 {agreement:.1%}。\n",
        "changed": "模型后来经过了更新或调校，实际的判断可能与规则不同。\n",
        "phrases": "\n各类别最有代表性的词语",
        "label": "  {}：{}",
        "comma": "、",
    },
}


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
    """Print a model's rules in words, and its strongest phrases.

    \b
    Examples:
      baobian rules
      baobian rules export.csv -m shop.baobian --lang zh
    """
    from baobian.classifier import load, single_label

    classifier = single_label(load(model))
    examples = file and inputs.comments(file, text=text, sheet=sheet).joined(classifier.side_names)
    found = classifier.rules(examples, lang)
    if not found:
        raise InputError.of("no_rules", algorithm=classifier.algorithm)
    summary, phrases = _summary(found), classifier.strongest_phrases()
    if as_json:
        listed = [{"label": label, "phrases": own} for label, own in phrases.items()]
        rows = list(map(asdict, found))
        layout.print_json({"rules": rows, "summary": summary, "strongest_phrases": listed})
        return
    words = _WORDS[lang]
    if found[0].summarises:
        print(words["summary"])
        print(words["agreement"].format_map(summary) if summary else words["changed"])
    for number, rule in enumerate(found, start=1):
        print(f"{number}. {layout.one_line(str(rule))}")
        for example in rule.examples:
            print(f"     {layout.quote(example)}")
    if any(phrases.values()):
        print(words["phrases"])
        for label, own in phrases.items():
            print(words["label"].format(label, words["comma"].join(own) or "-"))


def _summary(found: "list[Rule]") -> dict[str, float] | None:
    """Return how well the whole list imitates the model, if that is known."""
    counted = [(rule.support or 0, rule.agreement) for rule in found if rule.agreement is not None]
    rows, agreeing = sum(size for size, _ in counted), sum(size * own for size, own in counted)
    return {"rows": rows, "agreement": agreeing / rows} if counted else None
