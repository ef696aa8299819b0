"""A chat endpoint on loopback, and a stand-in for its model that goes by keywords."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.stand_ins import point_of


class Request(NamedTuple):
    headers: dict
    body: dict

    @property
    def system(self):
        return self.body["messages"][0]["content"]

    @property
    def texts(self):
        return json.loads(self.body["messages"][1]["content"])


def completion(content, finish_reason="stop", **more):
    choice = {"message": {"content": content, **more}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}


@contextmanager
def serving(respond):
    """Yield the address and the requests so far. `respond` gives a status, a body and headers."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(request := Request(dict(self.headers), body))
            status, reply, *headers = respond(request)
            self.send_response(status)
            for header in [("Content-Type", "application/json"), ("Retry-After-Ms", "1"), *headers]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()


def by_keywords(request, undrafted=()):
    """Return the JSON that a model which knows only `stand_ins.POINTS` would."""
    texts, system = request.texts, request.system
    if "Draft a codebook" in system:
        found = [x for text in texts.values() for x in _opinions(text) if x[0] != "risk"]
        named = {name: kind for kind, name, _ in found if name and name not in undrafted}
        answer = {"issues": [_entry(name, kind == "praise") for name, kind in named.items()]}
    elif "one proposal" in system:
        lines = {at: text.split() for at, text in texts.items()}
        answer = {
            "issues": [
                _entry(f"{name}问题", kind == "strength") | {"from": [at]}
                for at, (kind, name, *_) in lines.items()
            ]
        }
    elif "The classes" in system:
        names = re.findall(r'^"(.+?)": ', system, re.MULTILINE)
        found = {at: point_of(text).name for at, text in texts.items()}
        answer = {at: [x, True] if x in names else [names[0], False] for at, x in found.items()}
    else:
        answer = {at: _reading(text) for at, text in texts.items()}
    return json.dumps(answer | {"end": re.search('"end": "(.+?)"', system)[1]}, ensure_ascii=False)


def _entry(name, is_strength):
    kind = "strength" if is_strength else "problem"
    return {"name": name, "description": f"说到{name}", "kind": kind, "topic": point_of(name).topic}


def _opinions(text):
    for clause in re.findall("[^，。！,!]+", text):
        if (point := point_of(clause)).kind and clause.strip():
            yield [point.kind, point.name if point.kind != "question" else "", clause]
            yield from [["risk", point.risk, clause]] * bool(point.risk)


def _reading(text):
    opinions = list(_opinions(text))
    stance = next((x[0] for x in opinions if x[0] in ("complaint", "praise")), "neutral")
    return {"stance": stance, "opinions": opinions}
