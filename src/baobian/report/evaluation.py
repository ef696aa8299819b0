"""The pages of `evaluate` and `compare`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from baobian._utils.quoting import command_line
from baobian.evaluation import Comparison, Evaluation, TagEvaluation
from baobian.evaluation.cautions import LABELS_NAMED, Caution
from baobian.explanation import Language, Phrase
from baobian.report.charts import Axis, Series, line_chart
from baobian.report.page import highlight, render
from baobian.report.words import Wording
from baobian.tables.parsing.labels import NEGATIVE, POSITIVE
from baobian.text.masking import mask, mask_label, mask_names

SLIDER_STEPS = 1000

_MOST_IN_MATRIX = 10  # classes; beyond this, the worst come first and the matrix is an extract
_MOST_IN_SLIDER = 150
_MOST_GROUPS = 300
_MOST_CURVES = 8
_FEWEST_IN_BIN = 10  # rows; an emptier bin is all noise, and would draw the eye
_MOST_TAKEN_FOR = 3
_LARGE_CALIBRATION_ERROR = 0.05
_LONGEST_QUOTE = 400  # characters


def evaluation_page(
    result: Evaluation | TagEvaluation,
    lang: Language = "zh",
    *,
    subject: str = "",
    tune: Sequence[str] = ("FILE", "-m", "MODEL"),
) -> str:
    """Return the report as HTML.

    Args:
        subject: What was measured, under the title.
        tune: The arguments that give `baobian tune` the same model, and perhaps rows.
    """
    if isinstance(result, TagEvaluation):
        return _tagging_page(result, lang, subject)
    say = _Wording("evaluation", lang)
    is_many = len(result.labels) > _MOST_IN_MATRIX
    classes = list(result.per_class.items())
    # By the most that a class's F1 could be, so that a class of two rows does not head the list.
    worst = sorted(classes, key=lambda item: item[1]["intervals"]["f1"][1])
    slider = _slider(result, [label for label, _ in worst], say)
    groups = list((result.by or {}).items())
    return render(
        "evaluation",
        lang,
        scripts=["evaluation/slider.js"] if slider else [],
        say=say,
        result=result,
        subject=mask_label(subject),
        is_many=is_many,
        classes=worst if is_many else classes,
        weakest=worst[0],
        matrix=_matrix_classes(result),
        taken_for=_taken_for(result),
        slider=slider,
        command=_command(result, tune),
        is_miscalibrated=result.calibration and _is_miscalibrated(result.calibration),
        curve=slider and _curves({"": result}, slider["classes"][0]["label"], say),
        reliability=result.calibration and _reliability(result.calibration["bins"], say),
        groups=_largest(groups),
        groups_left_out=max(len(groups) - _MOST_GROUPS, 0),
        quote=_quote,
    )


def _tagging_page(result: TagEvaluation, lang: Language, subject: str) -> str:
    return render(
        "tagging",
        lang,
        say=_Wording("tagging", lang),
        shared=Wording("evaluation", lang),
        result=result,
        subject=mask_label(subject),
        groups=_largest(list((result.by or {}).items())),
        groups_left_out=max(len(result.by or ()) - _MOST_GROUPS, 0),
    )


def comparison_page(comparison: Comparison, lang: Language = "zh", *, subject: str = "") -> str:
    """Return the report as HTML. `subject` says what was measured, under the title."""
    say, focus = _Wording("comparison", lang), comparison.focus
    ranked = {each["name"]: comparison.evaluations[each["name"]] for each in comparison.results}
    drawn = [item for item in ranked.items() if item[1].per_class[focus]["roc_auc"] is not None]
    return render(
        "comparison",
        lang,
        say=say,
        comparison=comparison,
        subject=mask_label(subject),
        curves=drawn and _curves(dict(drawn[:_MOST_CURVES]), focus, say, zoomed=True),
        curves_drawn=min(len(drawn), _MOST_CURVES),
    )


class _Wording(Wording):
    """Adds what both pages say alike: labels and warnings."""

    def __init__(self, page: str, lang: Language) -> None:
        super().__init__(page, lang)
        self._shared = Wording("evaluation", lang)

    def label(self, label: Any) -> str:
        return self._shared(f"label.{label}") if label in (POSITIVE, NEGATIVE) else str(label)

    def caution(self, caution: Caution) -> str:
        labels = caution.get("labels", [])
        named = self.join([self.label(label) for label in labels[:LABELS_NAMED]])
        if len(labels) > LABELS_NAMED:
            named = self._shared("among_others", labels=named, count=len(labels))
        fields = caution | {"labels": named, "label": self.label(caution.get("label"))}
        return self._shared(f"caution.{caution['code']}", **fields)


def _matrix_classes(result: Evaluation) -> list[int]:
    """Return every class, or if there are too many to read, those most often confused."""
    if len(result.labels) <= _MOST_IN_MATRIX:
        return list(range(len(result.labels)))
    confused = (pair[side] for pair in result.most_confused for side in ("label", "predicted"))
    return [result.labels.index(label) for label in dict.fromkeys(confused)][:_MOST_IN_MATRIX]


def _taken_for(result: Evaluation) -> dict[Any, list[tuple[Any, int]]]:
    """Return for each class the wrong labels that it gets most often, and how often."""
    taken = {}
    for label, counts in zip(result.labels, result.confusion, strict=True):
        wrong = Counter(dict(zip(result.labels, counts, strict=True)) | {label: 0})
        taken[label] = (+wrong).most_common(_MOST_TAKEN_FOR)
    return taken


def _is_miscalibrated(calibration: dict[str, Any]) -> bool:
    """Few rows give a large error by chance, so half of it must lie outside the bins' intervals."""
    rows, claimed, intervals = (
        np.array([each[key] for each in calibration["bins"]])
        for key in ("rows", "confidence", "interval")
    )
    beyond_chance = np.average(np.abs(claimed - claimed.clip(*intervals.T)), weights=rows)
    return bool(min(calibration["ece"], 2 * beyond_chance) >= _LARGE_CALIBRATION_ERROR)


def _command(result: Evaluation, arguments: Sequence[str]) -> str | None:
    """Return a tuning command but for its threshold, or None for the answers of another system."""
    if result.seen_in_training is None:
        return None
    return command_line(["baobian", "tune", *map(mask_label, arguments), "-o", "tuned.baobian"])


def _slider(result: Evaluation, labels: list[Any], say: _Wording) -> dict[str, Any] | None:
    """Count the rows at each step of the slider, which is all that its script needs."""
    in_order = dict.fromkeys([result.focus, *labels])
    ranked = [label for label in in_order if result.per_class[label]["roc_auc"] is not None]
    if not ranked:
        return None
    classes = []
    for label in ranked[:_MOST_IN_SLIDER]:
        ranking = result.ranking(label)
        # Another system's scores need not be probabilities.
        low = float(min(ranking.own[0], ranking.others[0], 0))
        high = float(max(ranking.own[-1], ranking.others[-1], 1))
        thresholds = low + (high - low) * (np.arange(SLIDER_STEPS + 1) / SLIDER_STEPS)
        flagged, right = ranking.flagged(thresholds), result.right_at(thresholds, label)
        own, others = (-np.diff(counts, append=0) for counts in flagged)
        scores = result.per_class[label]
        current = {name: scores[name] for name in ("tp", "fp", "fn", "tn")}
        # The handle rests where the rows are most nearly those that the model flags now.
        gaps = np.abs(flagged[0] - current["tp"]) + np.abs(flagged[1] - current["fp"])
        current["step"] = int(np.median(np.flatnonzero(gaps == gaps.min())))
        classes.append(
            {"label": label, "name": say.label(label), "low": low, "high": high}
            | {"goal": command_line([f"{label}="])}
            | {"own": own.tolist(), "others": others.tolist()}
            | {"gains": None if right is None else np.diff(right, prepend=0).tolist()}
            | {"current": current | {"accuracy": result.accuracy}}
        )
    return {"classes": classes, "steps": SLIDER_STEPS, **_costs(result, ranked[0])}


def _costs(result: Evaluation, label: Any) -> dict[str, float]:
    """Return the costs that a model of two classes was tuned for, or else 1 each."""
    if not result.tuning or len(costs := result.tuning["goal"].get("costs", ())) != 2:
        return {"miss": 1.0, "alarm": 1.0}
    own = result.labels.index(label)
    return {"miss": costs[own][1 - own], "alarm": costs[1 - own][own]}


def _curves(
    results: dict[str, Evaluation], label: Any, say: Wording, *, zoomed: bool = False
) -> str:
    curves = {name: result.ranking(label).curve() for name, result in results.items()}
    series = [
        Series([0, *recall], [precision[0], *precision], mask_label(name))
        for name, (recall, precision) in curves.items()
    ]
    lowest = min(min(line.y) for line in series) if zoomed else 0
    axes = Axis.of_shares(say("recall")), Axis.of_shares(say("precision"), low=min(lowest, 0.95))
    width, height = (620, 380) if zoomed else (440, 320)
    return line_chart(series, *axes, title=say("curve.title"), width=width, height=height)


def _reliability(bins: list[dict[str, Any]], say: Wording) -> str:
    bins = [each for each in bins if each["rows"] >= _FEWEST_IN_BIN] or bins
    measured = Series(
        [each["confidence"] for each in bins],
        [each["accuracy"] for each in bins],
        say("calibration.measured"),
        low=[each["interval"][0] for each in bins],
        high=[each["interval"][1] for each in bins],
        dots=True,
        notes=[say("rows", count=each["rows"]) for each in bins],
    )
    x = Axis.of_shares(say("confidence"), low=min(measured.x[0], 0.5))
    y = Axis.of_shares(say("accuracy"), low=min(*measured.low, x.low))
    ideal = Series([x.low, 1], [x.low, 1], say("calibration.ideal"), reference=True)
    return line_chart([measured, ideal], x, y, title=say("calibration.title"))


def _largest(groups: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    largest = sorted(groups, key=lambda group: -group[1]["rows"])[:_MOST_GROUPS]
    largest.sort(key=lambda group: group[0])
    names = mask_names([name for name, _ in largest])
    return [(name, scores) for name, (_, scores) in zip(names, largest, strict=True)]


def _quote(mistake: dict[str, Any]) -> str:
    phrases = [Phrase(**phrase) for phrase in mistake["phrases"] if phrase["end"] <= _LONGEST_QUOTE]
    text = mask(mistake["text"])
    return highlight(text[:_LONGEST_QUOTE] + "…" * (len(text) > _LONGEST_QUOTE), phrases)
