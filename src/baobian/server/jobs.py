"""Running one job in a process of its own.

A thread would share the interpreter's lock with classifying, could not be stopped, and would
take the server with it if a file exhausted the memory or crashed a reader.
"""

import asyncio
import logging
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

from pydantic import BaseModel

from baobian.analysis.llm.endpoint import LLM
from baobian.errors import BaobianError
from baobian.server.analyze_schemas import AnalyzeForm
from baobian.server.limits import MEGABYTE
from baobian.server.schemas import Label
from baobian.server.upload_schemas import (
    AnalysisRequest,
    EditingRequest,
    ImportKind,
    Job,
    JobResult,
    Step,
    UploadState,
)

logger = logging.getLogger(__name__)

# With -P, a file in the server's working folder cannot stand in for a module.
WORKER = (sys.executable, "-P", "-m", "baobian.server.worker")


class JobRequest(BaseModel):
    """All that a worker is told."""

    folder: Path
    name: str
    model: Path
    llm: LLM | None = None  # the operator's
    step: Step = "preview"
    sheet: str | None = None
    analysis: AnalysisRequest = AnalysisRequest()
    editing: EditingRequest = EditingRequest(codebook=[])
    form: AnalyzeForm = AnalyzeForm(file=[])
    labels: dict[int, Label] = {}  # by row
    held_back: list[int] = []
    imported_kind: ImportKind = "labels"
    imported_name: str = ""

    @property
    def file(self) -> Path:
        return self.folder / "upload"

    @property
    def imported_file(self) -> Path:
        return self.folder / "import"

    @property
    def retrained_model(self) -> Path:
        return self.folder / "model.baobian"

    @property
    def answer(self) -> Path:
        return self.folder / "answer.json"

    def part(self, field: str, position: int = 0) -> Path:
        """Return where a file of the `form` is."""
        return self.folder / f"{field}-{position}"


class JobUpdate(BaseModel):
    """One line of a worker's output, unless that is blank."""

    job: Job
    result: JobResult | None = None
    fault: str | None = None  # where a bug struck, without the message, which may quote a comment


class Spare:
    """A worker started ahead of the next edit, which takes less time than its imports do."""

    def __init__(self) -> None:
        self._worker: Popen[bytes] | None = None

    def prepare(self) -> None:
        with suppress(OSError):  # the edit will try for itself
            self._worker = self._worker or _start("--ahead")

    def take(self) -> Popen[bytes] | None:
        if self._worker and self._worker.poll() is not None:
            self.dismiss()
        worker, self._worker = self._worker, None
        return worker

    def dismiss(self) -> None:
        if self._worker:
            with self._worker as worker:
                worker.kill()
        self._worker = None


async def run_job(request: JobRequest, state: UploadState, seconds: float, spare: Spare) -> None:
    """Carry out `request`, keeping `state` up to date. If cancelled, stop its process."""
    state.job.state = "running"
    try:
        async with asyncio.timeout(seconds):
            last = await _follow(request, state, spare)
    except TimeoutError:
        last = _failure(request, "job_too_slow", minutes=seconds / 60)
    except Exception as error:  # whatever it was, the job must not be left running
        logger.error("A job's process could not be started or heard: %s.", type(error).__name__)
        last = _failure(request, "job_not_run")
    if last.fault:
        logger.error("A job failed with %s", last.fault)
    if last.result:
        setattr(state, request.step, last.result)
    state.job = last.job


async def _follow(request: JobRequest, state: UploadState, spare: Spare) -> JobUpdate:
    """Pass on a worker's progress, and return its last word.

    A thread waits on the pipes, since asyncio's selector loop has no subprocesses on Windows.
    """
    last, thread = _failure(request, "job_died"), ThreadPoolExecutor(1)
    on_thread = partial(asyncio.get_running_loop().run_in_executor, thread)
    worker = (spare.take() if request.step == "editing" else None) or _start()
    assert worker.stdout
    try:
        await on_thread(_instruct, worker, request)
        while line := await on_thread(worker.stdout.readline, 32 * MEGABYTE):
            if line.isspace():
                continue
            update = JobUpdate.model_validate_json(line)
            if update.job.state != "running":
                last = update
                break  # its files are written, and Python takes a second to shut down
            state.job = update.job
    finally:
        worker.kill()
        reaped = on_thread(worker.__exit__, None, None, None)  # closes the pipes, and waits
        thread.shutdown(wait=False)
        await asyncio.shield(reaped)
    if request.step in ("analysis", "editing"):
        spare.prepare()
    return last


def _start(*arguments: str) -> Popen[bytes]:
    # Its warnings and tracebacks may quote comments, so they go nowhere.
    return Popen([*WORKER, *arguments], stdin=PIPE, stdout=PIPE, stderr=DEVNULL)


def _instruct(worker: Popen[bytes], request: JobRequest) -> None:
    assert worker.stdin
    with suppress(OSError), worker.stdin as pipe:  # if it has died, its silence will say so
        pipe.write(request.model_dump_json(exclude_unset=True).encode())


def _failure(request: JobRequest, code: str, **values: float) -> JobUpdate:
    return JobUpdate(job=Job.failed(request.step, BaobianError.of(code, **values)))
