"""The uploads that the server holds: where they are kept, their jobs, and their deletion."""

import asyncio
import secrets
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from fastapi import HTTPException

from baobian.classifier import CommentClassifier
from baobian.server.jobs import JobRequest, run_job
from baobian.server.limits import Limits
from baobian.server.refusals import too_busy
from baobian.server.upload_schemas import Job, Step, UploadState


@dataclass
class Upload:
    state: UploadState
    request: JobRequest
    task: asyncio.Task[None] | None = None  # its latest job, and then the wait for its deletion

    @property
    def is_busy(self) -> bool:
        return self.task is not None and self.state.job.state in ("waiting", "running")


class Workspace:
    """Used from the event loop alone, so it needs no locks."""

    def __init__(self, model: CommentClassifier, limits: Limits) -> None:
        self.model, self.limits = model, limits
        self._uploads: dict[str, Upload] = {}
        self._turns = asyncio.Semaphore(limits.running_jobs)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        """Hold uploads while the block runs, in a folder that only this user can read."""
        with tempfile.TemporaryDirectory(prefix="baobian-") as folder:
            self._folder = Path(folder)
            self._model_file = self._folder / "served.baobian"
            self.model.save(self._model_file)
            try:
                yield
            finally:
                await asyncio.gather(*map(self.delete, list(self._uploads.values())))

    async def add(self, name: str, chunks: AsyncIterator[bytes]) -> Upload:
        """Save a file as it arrives, and start on its preview."""
        self._check_queue()
        if len(self._uploads) >= self.limits.uploads:
            raise too_busy("uploads", self.limits.uploads)
        state = UploadState(id=secrets.token_urlsafe(24), name=name, job=Job(step="preview"))
        # Not named after the id, which would show in the messages about its files.
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        upload = Upload(state, JobRequest(folder=folder, name=name, model=self._model_file))
        self._uploads[state.id] = upload
        try:
            with upload.request.file.open("wb") as file:
                async for chunk in chunks:
                    file.write(chunk)
            self.start(upload, "preview")
        except BaseException:
            await self.delete(upload)
            raise
        return upload

    def find(self, id: str) -> Upload:
        if id not in self._uploads:
            raise HTTPException(
                404,
                f"There is no such upload. Each is deleted {self.limits.keep_seconds / 60:g} "
                "minutes after its last job, so upload the file again.",
            )
        return self._uploads[id]

    def start(self, upload: Upload, step: Step, **choices: object) -> None:
        """Queue a job. Its `choices` join those of the upload's earlier steps."""
        if upload.is_busy:
            raise HTTPException(409, "This upload's last job is not over. Wait until it is.")
        self._check_queue()
        if upload.task:
            upload.task.cancel()
        upload.request = upload.request.model_copy(update={"step": step, **choices})
        upload.state.job = Job(step=step)
        upload.task = asyncio.create_task(self._work_then_expire(upload))

    async def delete(self, upload: Upload) -> None:
        self._uploads.pop(upload.state.id, None)
        if upload.task and upload.task is not asyncio.current_task():
            upload.task.cancel()
            await asyncio.wait([upload.task])  # its process must be gone before its files go
        shutil.rmtree(upload.request.folder, ignore_errors=True)

    def _check_queue(self) -> None:
        most = self.limits.running_jobs + self.limits.waiting_jobs
        if sum(upload.is_busy for upload in self._uploads.values()) >= most:
            raise too_busy("jobs running or waiting", most)

    async def _work_then_expire(self, upload: Upload) -> None:
        async with self._turns:
            await run_job(upload.request, upload.state, self.limits.job_seconds)
        await asyncio.sleep(self.limits.keep_seconds)
        await self.delete(upload)
