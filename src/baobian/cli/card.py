"""`baobian card`."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from baobian.cli import layout, options
from baobian.errors import InputError

if TYPE_CHECKING:
    from baobian.classifier import CommentClassifier, CommentTagger

_LISTED = 12
_FORECAST = ("recall", "precision")


def card(
    file: Annotated[str | None, Argument(metavar="MODEL", help="The same as -m.")] = None,
    model: options.Model = None,
    as_json: options.Json = False,
) -> None:
    """Print what a model is, and how it was trained and tuned.

    \b
    Examples:
      baobian card shop.baobian
      baobian card -m shop.baobian --json
    """
    from baobian.classifier.model import load, model_file
    from baobian.persistence import identify

    if file and model and file != model:
        raise InputError.of("two_models", first=file, second=model)
    classifier, path = load(model or file), model_file(model or file)
    name = identify(path.name, path.read_bytes())
    if as_json:
        layout.print_json(
            {
                "model": name,
                "labels": classifier.classes_.tolist(),
                **classifier.card_,
                "settings": classifier.settings or {},
                "operating_point": asdict(classifier.operating_point_),
                "has_profile": classifier.profile_ is not None,
            }
        )
        return
    facts = [("Model", name), *_training(classifier), *_tuning(classifier.card_)]
    facts.append(("Drift profile", "yes" if classifier.profile_ else "no"))
    layout.print_table([fact for fact in facts if fact[1]], left=(0, 1))


def _training(model: "CommentClassifier | CommentTagger") -> Iterator[tuple[str, str]]:
    from baobian.classifier.update.corrected import Corrected
    from baobian.classifier.update.preparing import before_updates

    card, first = model.card_, before_updates(model.card_)
    kind = "a tagger" if model.is_multi_label else card["algorithm"]
    yield "Algorithm", f"{kind}, saved by baobian {card['baobian']}"
    yield "Labels", _listed(model.classes_.tolist())
    yield "Side columns", _listed([f"{name} ({of})" for name, of in card["side_columns"].items()])
    if encoder := card.get("encoder"):
        yield "Encoder", " at ".join(filter(None, (encoder["name"], encoder["revision"])))
    yield "Settings", _listed([f"{key}={value}" for key, value in (model.settings or {}).items()])
    if base := first.get("started_from"):
        base = before_updates(base)
        yield "Started from", f"{base.get('name', 'a model')}, trained on {_rows(base['rows'])}"
    counts = sorted(first["class_counts"].items(), key=lambda each: -each[1])
    yield "Trained on", f"{_rows(first['rows'])}: {_listed([f'{k} {n:,}' for k, n in counts])}"
    yield "Corpora", _listed(first.get("corpora", []))
    if isinstance(model.model_, Corrected):
        times = "once" if card["updates"] == 1 else f"{card['updates']} times"
        yield "Updated", f"{times}, with {_rows(model.model_.rows)} in all"
        yield "Last update", f"{_rows(card['rows'])} (sampling: {card['sampling']})"


def _tuning(card: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if not (tuning := card.get("tuning")):
        return
    goals = [_goal(name.replace("_", " "), value) for name, value in tuning["goal"].items()]
    yield "Tuned for", "; ".join(goals)
    yield "Thresholds", _listed([f"{k} {least:.4g}" for k, least in tuning["thresholds"].items()])
    if "unsure_below" in tuning:
        yield "Unsure below", f"{tuning['unsure_below']:.4g}"
    if expected := tuning["expected"]:
        for label, own in [*expected["per_class"].items()][:_LISTED]:
            figures = (f"{score} {layout.share(own[score])}" for score in _FORECAST)
            yield f"Expected of {label}", ", ".join(figures)
        is_stale = any(each["code"] == "updated" for each in tuning["warnings"])
        yield "Measured on", _rows(tuning["rows"]) + ", before the last update" * is_stale


def _goal(name: str, value: Any) -> str:
    match value:
        case dict():
            return f"{name} {_listed([f'{label}={x:g}' for label, x in value.items()])}"
        case True | list():  # a flag, or a matrix of costs
            return name
    return f"{name} {value:g}"


def _rows(count: int) -> str:
    return f"{count:,} row{'s' * (count != 1)}"


def _listed(items: list[Any]) -> str:
    more = f" and {len(items) - _LISTED} more" * (len(items) > _LISTED)
    return ", ".join(layout.quote(str(item)) for item in items[:_LISTED]) + more
