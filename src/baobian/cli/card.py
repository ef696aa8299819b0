"""`baobian card`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from baobian.cli import layout, options


def card(model: options.Model = None, as_json: options.Json = False) -> None:
    """Print what a model is, and how it was trained and tuned.

    \b
    Examples:
      baobian card
      baobian card -m shop.baobian --json
    """
    from baobian.classifier.model import load, model_file
    from baobian.persistence import identify

    classifier, file = load(model), model_file(model)
    facts = {
        "model": identify(file.name, file.read_bytes()),
        "labels": classifier.classes_.tolist(),
        **classifier.card_,
        "settings": classifier.settings or {},
        "operating_point": asdict(classifier.operating_point_),
        "has_profile": classifier.profile_ is not None,
    }
    if as_json:
        layout.print_json(facts)
        return
    if classifier.operating_point_ == type(classifier.operating_point_)():
        del facts["operating_point"]
    print(*_lines(facts), sep="\n")


def _lines(facts: dict[Any, Any], indent: str = "") -> Iterator[str]:
    for name, value in facts.items():
        if isinstance(value, dict) and value:
            yield f"{indent}{_shown(name)}:"
            yield from _lines(value, indent + "  ")
        elif value is not None and value != {}:
            yield f"{indent}{_shown(name)}: {_shown(value)}"


def _shown(value: Any) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.4g}"
        case list() | tuple():
            return f"[{', '.join(map(_shown, value))}]"
    return layout.quote(str(value), 200)
