"""`baobian serve` under 32 clients on loopback: rate, errors and memory, and beside an analysis.

python -m benchmarks.server DATA
"""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle, islice, repeat

import httpx
import numpy as np
import pandas as pd
import psutil

from benchmarks.common import show
from builtin.sources import arguments, corpus

HOST, CLIENTS, ROUNDS = "127.0.0.1", 32, 10
HEALTH = f"GET /health HTTP/1.1\r\nHost: {HOST}\r\n\r\n".encode()


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    errors: int = 0
    seconds: float = 0
    cpu_seconds: float = 0  # the server's, without its jobs'

    def row(self) -> dict[str, float]:
        count = len(self.latencies)
        return {
            "requests": count,
            "errors": self.errors,
            "a second": count / self.seconds,
            "server CPU (ms each)": 1e3 * self.cpu_seconds / count,
            "median (ms)": 1e3 * np.median(self.latencies),
            "99th percentile (ms)": 1e3 * np.percentile(self.latencies, 99),
        }


@dataclass
class Server:
    process: psutil.Process
    port: int

    def load(self, requests: Iterable[bytes], tally: Tally) -> None:
        async def run_clients(shared: Iterator[bytes]) -> None:
            await asyncio.gather(*(self._client(shared, tally) for _ in range(CLIENTS)))

        tally.seconds -= time.perf_counter()
        tally.cpu_seconds -= sum(self.process.cpu_times()[:2])
        asyncio.run(run_clients(iter(requests)))
        tally.seconds += time.perf_counter()
        tally.cpu_seconds += sum(self.process.cpu_times()[:2])

    async def _client(self, requests: Iterator[bytes], tally: Tally) -> None:
        """Speak HTTP by hand: a client library is slower than the server, and would hide it."""
        reader, writer = await asyncio.open_connection(HOST, self.port)
        for request in requests:
            start = time.perf_counter()
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            tally.latencies.append(time.perf_counter() - start)
            tally.errors += not (head.startswith(b"HTTP/1.1 200") and b'"status"' in body)
        writer.close()


@contextmanager
def started() -> Iterator[Server]:
    command = [sys.executable, "-m", "baobian", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            line = next(line for line in process.stderr or () if "http://" in line)
            yield Server(psutil.Process(process.pid), int(re.findall(r":(\d+)", line)[0]))
        finally:
            process.terminate()


def classify(text: str) -> bytes:
    body = json.dumps({"texts": [text]}, ensure_ascii=False).encode()
    head = f"POST /v1/classify HTTP/1.1\r\nHost: {HOST}\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body


def beside_an_analysis(server: Server, export: bytes, comments: Iterator[bytes]) -> Tally:
    """Classify for as long as the analysis of `export` takes."""
    tally = Tally()
    with httpx.Client(base_url=f"http://{HOST}:{server.port}", trust_env=False) as client:
        path = f"/v1/uploads/{client.post('/v1/uploads', content=export).json()['id']}"

        def is_busy() -> bool:
            job = client.get(path).json()["job"]
            assert job["state"] != "failed", job["refusal"]
            return job["state"] != "done"

        while is_busy():
            time.sleep(0.2)
        client.post(f"{path}/analysis", json={}).raise_for_status()
        while is_busy():
            server.load(islice(comments, 1000), tally)
    return tally


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--requests", type=int, default=20_000, help="for each route")
    parser.add_argument("--rows", type=int, default=20_000, help="in the analysed file, or 0")
    options = parser.parse_args()
    comments = cycle(map(classify, corpus(options.data, "takeaway", "train")["text"]))
    health, single, each = Tally(), Tally(), options.requests // ROUNDS
    with started() as server:
        server.load(islice(comments, each), Tally())
        memory = [server.process.memory_info().rss]
        for _ in range(ROUNDS):  # by turns, so that both meet the same noise
            server.load(repeat(HEALTH, each), health)
            server.load(islice(comments, each), single)
            memory.append(server.process.memory_info().rss)
        print(f"Rate against /health: {health.seconds / single.seconds:.2f}", end=", ")
        print(f"by the server's CPU time {health.cpu_seconds / single.cpu_seconds:.2f}")
        print("Memory after each round (MB):", *(f"{size / 2**20:.1f}" for size in memory))
        show(pd.DataFrame([health.row(), single.row()], ["/health", "one comment"]))
        if options.rows:
            export = corpus(options.data, "shopping", "train")[["text"]][: options.rows]
            beside = beside_an_analysis(server, export.to_csv(index=False).encode(), comments)
            show(pd.DataFrame([beside.row()], ["one comment, during an analysis"]))


if __name__ == "__main__":
    main()
