"""Running one job in a process of its own.

A thread would share the interpreter's lock with classifying, could not be stopped, and would
take the server with it if a file exhausted the memory or crashed a reader.
"""

import asyncio
import logging
import sys
from asyncio.subprocess import DEVNULL, PIPE
from pathlib import Path

from pydantic import BaseModel

from baobian.errors import BaobianError
from baobian.server.limits import MEGABYTE
from baobian.server.schemas import Label
from baobian.server.upload_schemas import (
    AnalysisRequest,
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
    step: Step = "preview"
    sheet: str | None = None
    analysis: AnalysisRequest = AnalysisRequest()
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


class JobUpdate(BaseModel):
    """One line of a worker's output."""

    job: Job
    result: JobResult | None = None
    fault: str | None = None  # where a bug struck, without the message, which may quote a comment


async def run_job(request: JobRequest, state: UploadState, seconds: float) -> None:
    """Carry out `request`, keeping `state` up to date. If cancelled, stop its process."""
    state.job.state = "running"
    try:
        async with asyncio.timeout(seconds):
            last = await _follow(request, state)
    except TimeoutError:
        last = _failure(request, "job_too_slow", minutes=seconds / 60)
    except (OSError, ValueError) as error:
        logger.error("A job's process could not be started or heard: %s.", type(error).__name__)
        last = _failure(request, "job_not_run")
    if last.fault:
        logger.error("A job failed with %s", last.fault)
    if last.result:
        setattr(state, request.step, last.result)
    state.job = last.job


async def _follow(request: JobRequest, state: UploadState) -> JobUpdate:
    """Pass on a worker's progress, and return its last word."""
    # Its warnings and tracebacks may quote comments, so they go nowhere.
    worker = await asyncio.create_subprocess_exec(
        *WORKER, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, limit=32 * MEGABYTE
    )
    assert worker.stdin and worker.stdout
    last = _failure(request, "job_died")
    try:
        worker.stdin.write(request.model_dump_json(exclude_unset=True).encode())
        worker.stdin.close()
        async for line in worker.stdout:
            update = JobUpdate.model_validate_json(line)
            if update.job.state == "running":
                state.job = update.job
            else:
                last = update
        await worker.wait()
    finally:
        if worker.returncode is None:
            worker.kill()
            await worker.wait()
    return last


def _failure(request: JobRequest, code: str, **values: float) -> JobUpdate:
    return JobUpdate(job=Job.failed(request.step, BaobianError.of(code, **values)))
