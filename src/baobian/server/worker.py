"""A job's process: it reads a `JobRequest` from standard input, and writes lines of `JobUpdate`."""

import os
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from baobian._utils import progress
from baobian.errors import BaobianError
from baobian.server.jobs import JobRequest, JobUpdate
from baobian.server.steps import STEPS
from baobian.server.upload_schemas import Job, Stage

# The page words each stage itself, and knows the library's tasks by their first word.
_STAGES: dict[str, Stage] = {
    "Reading": "reading",
    "Analysing": "analysing",
    "Writing": "writing",
    "Picking": "picking",
    "Training": "training",
}
_HEARTBEAT_SECONDS = 0.5
_SENDING = threading.Lock()


class Reporter:
    """Tells the server of the outermost task's progress."""

    def __init__(self, request: JobRequest) -> None:
        self.job = Job(step=request.step, state="running")

    def tell(self, **changes: object) -> None:
        self.job = self.job.model_copy(update=changes)
        _send(JobUpdate(job=self.job))

    @contextmanager
    def __call__(self, description: str, total: float | None) -> Iterator[progress.Advance]:
        def advance(steps: float) -> None:
            if total:
                self.tell(progress=min(1, (self.job.progress or 0) + steps / total))

        stage = _STAGES.get(description.split()[0], self.job.stage)
        self.tell(stage=stage, progress=0 if total else None)
        with progress.watched_by(None):
            yield advance


def carry_out(request: JobRequest) -> JobUpdate:
    """Do a job, and return how it ended."""
    try:
        result = STEPS[request.step](request)
    except BaobianError as error:
        return JobUpdate(job=Job.failed(request.step, error))
    except Exception as error:
        kind, place = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
        failure = Job.failed(request.step, BaobianError.of("job_crashed", kind=kind))
        return JobUpdate(job=failure, fault=f"{kind}:\n{place}")
    return JobUpdate(job=Job(step=request.step, state="done", progress=1), result=result)


def main() -> None:
    if "--ahead" in sys.argv:
        import_module("baobian.server.editing")
    request = JobRequest.model_validate_json(sys.stdin.buffer.read())
    tempfile.tempdir = str(request.folder)  # so that a stopped job's scratch files are deleted too
    reporter = Reporter(request)
    with _ending_with_the_server(), progress.watched_by(reporter):
        last = carry_out(request)
    last.job.stage = reporter.job.stage
    _send(last)


@contextmanager
def _ending_with_the_server() -> Iterator[None]:
    """Send blank lines, and exit when one cannot be sent: a killed server stops no workers."""
    done = threading.Event()

    def beat() -> None:
        while not done.wait(_HEARTBEAT_SECONDS):
            _send_line("")

    heart = threading.Thread(target=beat)
    heart.start()
    try:
        yield
    finally:
        done.set()
        heart.join()


def _send(update: JobUpdate) -> None:
    _send_line(update.model_dump_json())


def _send_line(line: str) -> None:
    try:
        with _SENDING:
            sys.stdout.buffer.write(f"{line}\n".encode())
            sys.stdout.buffer.flush()
    except OSError:
        os._exit(1)


if __name__ == "__main__":
    main()
