"""Prometheus metrics. No label's value comes from a request, so their number is bounded."""

import time
from collections import Counter as Tally
from collections.abc import Iterator
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, InfoMetricFamily
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from baobian.server.deployment import Deployment
from baobian.server.schemas import shown
from baobian.tables.parsing.label_lists import labels_in

MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)


class ServerMetrics:
    """The figures of one application. Used from the event loop alone."""

    def __init__(self, deployment: Deployment) -> None:
        self._deployment, self._registry = deployment, CollectorRegistry()
        self.requests = Counter(
            "baobian_requests", "Requests answered.", ["route", "code"], registry=self._registry
        )
        self.seconds = Histogram(
            "baobian_request_seconds",
            "Time to answer.",
            ["route"],
            registry=self._registry,
            buckets=_BUCKETS,
        )
        self._comments: Tally[tuple[Any, str]] = Tally()
        self._confidence = 0.0
        self._registry.register(self)

    def count(self, answers: list[dict[str, Any]]) -> None:
        for answer in answers:
            for label in labels_in(answer["predicted"]) or [None]:
                self._comments[label, answer["status"]] += 1
            self._confidence += answer["confidence"] or 0

    def exposition(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        served, failures = self._deployment.current, self._deployment.failures
        yield InfoMetricFamily("baobian_model", "The model being served.", {"model": served.name})
        yield CounterMetricFamily("baobian_reload_failures", "New models turned away.", failures)
        yield CounterMetricFamily("baobian_confidence", "Summed over comments.", self._confidence)
        comments = CounterMetricFamily(
            "baobian_comments", "Comments classified.", labels=["predicted", "status"]
        )
        # The labels of earlier models are not exported, or they would pile up.
        for label in [None, *served.model.classes_.tolist()]:
            blank = label is None
            name = "" if blank else shown(str(label), len(str(label)))
            answered = ("ok", "unsure") if served.model.is_multi_label or not blank else ()
            for status in (*answered, *("empty", "placeholder", "unknown") * blank):
                comments.add_metric([name, status], self._comments[label, status])
        yield comments


class Metering:
    """ASGI middleware. It goes by a route's name, since a path may hold an upload's id."""

    def __init__(self, app: ASGIApp, metrics: ServerMetrics) -> None:
        self.app, self.metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = time.perf_counter()

        async def send_counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "name", "other")
                self.metrics.requests.labels(route, message["status"]).inc()
                self.metrics.seconds.labels(route).observe(time.perf_counter() - start)
            await send(message)

        await self.app(scope, receive, send_counted)
