"""A job's process: it reads a `JobRequest` from standard input, and writes lines of `JobUpdate`."""

import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from baobian._utils import progress
from baobian.errors import BaobianError
from baobian.server import steps
from baobian.server.jobs import JobRequest, JobUpdate
from baobian.server.schemas import shown
from baobian.server.upload_schemas import Job, Stage

# The page words each stage itself, and knows the library's tasks by their first word.
_STAGES: dict[str, Stage] = {
    "Reading": "reading",
    "Analysing": "analysing",
    "Writing": "writing",
    "Picking": "picking",
    "Training": "training",
}


class Reporter:
    """Tells the server of the outermost task's progress, and of how the job ended."""

    def __init__(self, request: JobRequest) -> None:
        self.job = Job(step=request.step, state="running")

    def tell(self, result: Any = None, fault: str | None = None, **changes: Any) -> None:
        self.job = self.job.model_copy(update=changes)
        update = JobUpdate(job=self.job, result=result, fault=fault)
        sys.stdout.buffer.write(update.model_dump_json().encode() + b"\n")
        sys.stdout.buffer.flush()

    @contextmanager
    def __call__(self, description: str, total: float | None) -> Iterator[progress.Advance]:
        def advance(steps: float) -> None:
            if total:
                self.tell(progress=min(1, (self.job.progress or 0) + steps / total))

        stage = _STAGES.get(description.split()[0], self.job.stage)
        self.tell(stage=stage, progress=0 if total else None)
        with progress.watched_by(None):
            yield advance


def main() -> None:
    request = JobRequest.model_validate_json(sys.stdin.buffer.read())
    tempfile.tempdir = str(request.folder)  # so that a stopped job's scratch files are deleted too
    reporter = Reporter(request)
    step = {"preview": steps.preview, "analysis": steps.analyse, "retraining": steps.retrain}
    try:
        with progress.watched_by(reporter):
            reporter.tell(step[request.step](request), state="done", progress=1)
    except BaobianError as error:
        reporter.tell(state="failed", error=shown(error.worded("en"), 2000))
    except Exception as error:
        kind, place = type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
        advice = f"The work failed unexpectedly ({kind}). Save the file as xlsx and try again."
        reporter.tell(fault=f"{kind}:\n{place}", state="failed", error=advice)


if __name__ == "__main__":
    main()
