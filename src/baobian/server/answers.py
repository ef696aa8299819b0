"""From a request's comments to their results, as JSON holds them."""

from dataclasses import asdict
from typing import Any

from baobian.base.algorithm import JoinedComments
from baobian.classifier import CommentClassifier
from baobian.errors import InputError
from baobian.explanation import Explanation
from baobian.server.schemas import ClassifyRequest

Answer = dict[str, Any]


def answer(model: CommentClassifier, request: ClassifyRequest) -> list[Answer]:
    X = _comments(model, request)
    if request.explain:
        return list(map(_explained, model.explain(X, request.lang)))
    return decide(model, X)


def decide(model: CommentClassifier, X: Any) -> list[Answer]:
    return model.decide(X).rows(model.classes_)


def _comments(model: CommentClassifier, request: ClassifyRequest) -> JoinedComments:
    texts = [text or "" for text in request.texts]
    if not request.side:
        return JoinedComments(texts)
    names = model.side_names
    if unknown := set().union(*request.side).difference(names):
        raise InputError(
            f"The model has no side column {min(unknown)!r}. "
            f"It has {', '.join(names) or 'none'}, so leave that one out."
        )
    return JoinedComments(texts, {name: [row.get(name) for row in request.side] for name in names})


def _explained(explanation: Explanation) -> Answer:
    result = asdict(explanation)
    del result["text"]
    if rule := result["rule"]:
        del rule["examples"], rule["lang"]
        rule["text"] = str(explanation.rule)
    return result
