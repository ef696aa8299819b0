"""Bring an object of an older model file to today's form. No other module knows the old ones.

Formats 1 and 2 share a step, since 0.2.0 saved a model of format 1 again as it had found it.
"""

from typing import Any

State = dict[str, Any]

# These formats wrote `module:Class`, of which only the class matters.
_RENAMED_CLASSES = {
    "baobian:Encoder": "SentenceEncoder",
    "baobian:Profile": "TrainingProfile",
    "baobian:Summary": "ModelSummary",
    "baobian:Tagger": "CommentTagger",
    "baobian.fusion.inheritance:Inheritance": "BaseModelSource",
    "baobian.fusion.readings:Reader": "LinearScorer",
    "baobian.fusion.side:SideEvidence": "SideSource",
    "baobian.fusion.streams:Tokeniser": "StreamTokeniser",
    "baobian.pipeline.model:Pipeline": "TermPipeline",
}
_RENAMED_IN_FUSION = {
    "encoder": "encoder_source",
    "inheritance": "base_model",
    "leaves_": "stacker_",
    "readers_": "scorers_",
    "side_": "side_source_",
}


def migrate(name: str, state: State, version: int) -> tuple[str, State]:
    """Return an object's class name and attributes, given those in a file of format `version`."""
    return _to_format_3(name, state) if version < 3 else (name, state)


def _to_format_3(name: str, state: State) -> tuple[str, State]:
    name = _RENAMED_CLASSES.get(name, name.rpartition(":")[2])
    match name:
        case "Fusion" | "Cascade" | "TagFusion":
            renamed = {_RENAMED_IN_FUSION.get(key, key): item for key, item in state.items()}
            state = {"encoder_source": None} | renamed
        case "BaseModelSource":
            state["transition_matrix"] = state.pop("translation")
        case "OperatingPoint":
            target, threshold = state.pop("target"), state.pop("threshold")
            first = {} if target is None else {target: threshold}
            state["thresholds"] = first | dict(state.get("thresholds", ()))
            state["sure_from"] = {}
        case "RuleList":
            del state["quantiles"]
        case "CommentClassifier":
            state = dict.fromkeys(["encoder", "encoder_share", "profile_", "summary_"]) | state
            _tune_by_class(state["card_"])
            _reject_for_precision(state)
        case "CommentTagger":
            state = dict.fromkeys(["encoder", "profile_"]) | state
        case "NaiveBayesImputer" if chosen := state.get("_sklearn_output_config"):
            state["_output"] = chosen["transform"]
    return name, state


def _tune_by_class(card: State) -> None:
    """Put the focus class's threshold and figures under its label, where format 2 repeated them."""
    if earlier := card.get("started_from"):
        _tune_by_class(earlier)
    if not (tuning := card.get("tuning")):
        return
    focus, threshold = tuning["focus"], tuning.pop("threshold")
    tuning.setdefault("thresholds", {} if threshold is None else {focus: threshold})
    for figures in filter(None, (tuning["untuned"], tuning["expected"])):
        own = {score: figures.pop(score) for score in ("recall", "precision", "flagged")}
        own["intervals"] = {score: figures["intervals"].pop(score) for score in own}
        figures.setdefault("per_class", {focus: own})


def _reject_for_precision(model: State) -> None:
    """Among many classes, a row under a precision's threshold was given an unlikely class."""
    classes, tuning = model["classes_"].tolist(), model["card_"].get("tuning")
    if not tuning or len(classes) <= 2:
        return
    goal, focus = tuning["goal"], {tuning["focus"]}
    rejecting = set(goal.get("min_precision", ())) - (focus if "max_flagged" in goal else set())
    unmoved = rejecting - set(goal.get("min_recall", ())) - (focus if "f_beta" in goal else set())
    model["operating_point_"] = model["operating_point_"].rejecting(
        sorted(map(classes.index, rejecting)), set(map(classes.index, unmoved))
    )
