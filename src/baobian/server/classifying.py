"""The routes for programs, and how their requests share the model."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict
from functools import cache, lru_cache, partial
from typing import Any

from fastapi import APIRouter
from fastapi.responses import JSONResponse

from baobian._utils.memo import embedding_once
from baobian.base.algorithm import JoinedComments
from baobian.classifier.common import CommentModel
from baobian.classifier.update.preparing import added_classes
from baobian.errors import InputError
from baobian.explanation import Explanation
from baobian.server.deployment import Deployment, Served
from baobian.server.limits import Limits
from baobian.server.metrics import ServerMetrics
from baobian.server.refusals import described, refuse
from baobian.server.schemas import ClassifyRequest, ModelDescription, Results
from baobian.tables.parsing.labels import NEGATIVE, find_class

Answer = dict[str, Any]

# Up to here, classifying takes about as long as handing the work to a thread would.
_FEW_TEXTS, _FEW_CHARACTERS = 32, 2000


class QuickLane:
    """Scores the small requests of one turn of the event loop together, on the loop itself.

    One call to the model costs much the same for one comment as for thirty. No timer is
    involved, so a request that comes alone does not wait.
    """

    def __init__(self, model: CommentModel) -> None:
        self.model = model
        self._texts: list[str | None] = []
        self._batch: asyncio.Task[Callable[..., list[Answer]]] | None = None

    def admits(self, request: ClassifyRequest) -> bool:
        return (
            not (request.explain or request.side)
            and len(request.texts) <= _FEW_TEXTS
            and sum(map(len, filter(None, request.texts))) <= _FEW_CHARACTERS
        )

    async def answer(self, request: ClassifyRequest) -> list[Answer]:
        self._batch = self._batch or asyncio.create_task(self._score())
        start = len(self._texts)
        self._texts += request.texts
        rows = (await self._batch)(top=request.top, probabilities=request.probabilities)
        return rows[start : start + len(request.texts)]

    async def _score(self) -> Callable[..., list[Answer]]:
        """Return the answers, to be laid out once for all the requests that ask alike."""
        texts, self._texts, self._batch = self._texts, [], None
        return cache(partial(self.model.decide(texts).rows, self.model.classes_))


class SlowLane:
    """Scores other requests on a thread, one at a time: more would crowd out the quick lane."""

    def __init__(self, most_waiting: int) -> None:
        self.most_waiting = most_waiting
        self._turn, self._waiting = asyncio.Lock(), 0

    async def answer(self, model: CommentModel, request: ClassifyRequest) -> list[Answer]:
        if self._waiting >= self.most_waiting:
            raise refuse(429, "too_many_batches", limit=self.most_waiting)
        self._waiting += 1
        try:
            async with self._turn:
                return await asyncio.to_thread(answer, model, request)
        finally:
            self._waiting -= 1


def add_routes(
    router: APIRouter, deployment: Deployment, limits: Limits, metrics: ServerMetrics
) -> None:
    quick_lane_of, slow = lru_cache(1)(QuickLane), SlowLane(limits.waiting_batches)

    @router.post("/v1/classify", response_model=Results, responses=described(400, 408, 413, 429))
    async def classify(request: ClassifyRequest) -> JSONResponse:
        """Label one comment or a batch, as `CommentClassifier.classify` and `explain` do."""
        served = deployment.current
        if (quick := quick_lane_of(served.model)).admits(request):
            results = await quick.answer(request)
        else:
            results = await slow.answer(served.model, request)
        metrics.count(results)
        return JSONResponse({"results": results, "model": served.name})

    @router.get("/v1/model")
    async def describe_model() -> ModelDescription:
        """Give the model's name, labels, side columns and card."""
        return _description(deployment.current)

    @router.post("/v1/model/reload", responses=described(409))
    async def reload_model() -> ModelDescription:
        """Read the served file again, and describe its model. A bad file changes nothing."""
        return _description(await deployment.reload())


def _description(served: Served) -> ModelDescription:
    labels = served.model.classes_.tolist()
    is_in_doubt = added_classes(served.model.card_, labels)  # so the page asks
    return ModelDescription(
        model=served.name,
        labels=labels,
        complaint=None if is_in_doubt else find_class(NEGATIVE, labels),
        side_columns=served.model.side_names,
        card=served.model.card_,
    )


def warm_up(model: CommentModel) -> None:
    """Load or compile the kernels now, so that no request waits for them."""
    for explain in (False, True):
        answer(model, ClassifyRequest(texts=["味道不错，但是送得太慢了", ""], explain=explain))


@embedding_once()
def answer(model: CommentModel, request: ClassifyRequest) -> list[Answer]:
    X = _comments(model, request)
    rows = model.decide(X).rows(
        model.classes_, top=request.top, probabilities=request.probabilities
    )
    if request.explain:
        for row, explanation in zip(rows, model.explain(X, request.lang), strict=True):
            row |= _explained(explanation)
    return rows


def _comments(model: CommentModel, request: ClassifyRequest) -> JoinedComments:
    texts = [text or "" for text in request.texts]
    names = model.side_names
    side = {}
    if request.side:
        if unknown := set().union(*request.side).difference(names):
            raise InputError.of("no_side_column", column=min(unknown), columns=names or "none")
        side = {name: [row.get(name) for row in request.side] for name in names}
    return JoinedComments(texts, side, is_raw=True)


def _explained(explanation: Explanation) -> Answer:
    result = asdict(explanation)
    del result["text"]
    if evidence := result.get("evidence"):
        for each in evidence.values():
            del each["filled"], each["rule"]
    if rule := result["rule"]:
        del rule["examples"], rule["lang"]
        rule["text"] = str(explanation.rule)
    return result
