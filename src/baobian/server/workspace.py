"""The uploads that the server holds: where they are kept, their jobs, and their deletion."""

import asyncio
import secrets
import shutil
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from baobian.analysis.llm.endpoint import LLM
from baobian.classifier import CommentClassifier, single_label
from baobian.server.deployment import Deployment
from baobian.server.jobs import JobRequest, Spare, run_job
from baobian.server.limits import Limits
from baobian.server.refusals import refuse
from baobian.server.scratch import private_folder
from baobian.server.upload_schemas import Job, Step, UploadState


@dataclass
class Upload:
    state: UploadState
    request: JobRequest
    model: CommentClassifier  # the one served when it came, which all its steps use
    task: asyncio.Task[None] | None = None  # its latest job, and then the wait for its deletion
    touched: float = 0
    is_borrowed: bool = False  # by a request that waits for its job

    @property
    def is_busy(self) -> bool:
        return self.task is not None and self.state.job.state in ("waiting", "running")

    @property
    def idle_seconds(self) -> float:
        return time.monotonic() - self.touched

    def touch(self) -> None:
        self.touched = time.monotonic()


class Workspace:
    """Used from the event loop alone, so it needs no locks."""

    def __init__(self, deployment: Deployment, limits: Limits, llm: LLM | None = None) -> None:
        self.deployment, self.limits, self._llm = deployment, limits, llm
        self._uploads: dict[str, Upload] = {}
        self._turns = asyncio.Semaphore(limits.running_jobs)
        self._spare = Spare()

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        """Hold uploads while the block runs, in a folder that only this user can read."""
        with private_folder() as self._folder:
            try:
                yield
            finally:
                await asyncio.gather(*map(self.delete, list(self._uploads.values())))

    async def add(
        self, name: str, chunks: AsyncIterator[bytes], sheet: str | None = None
    ) -> Upload:
        """Save a file as it arrives, and start on its preview."""
        async with self._admitted(name) as upload:
            with upload.request.file.open("wb") as file:
                async for chunk in chunks:
                    file.write(chunk)
            self.start(upload, "preview", sheet=sheet)
        return upload

    @asynccontextmanager
    async def borrowed(self) -> AsyncIterator[Upload]:
        """Yield an empty upload for one request's job, and then stop and delete it."""
        async with self._admitted("") as upload:
            upload.is_borrowed = True
            yield upload
            await self.delete(upload)

    async def copy(self, upload: Upload, sheet: str | None) -> Upload:
        """Start on a sheet of an upload's file as a new upload, which costs it no results."""
        content = upload.request.file.read_bytes()

        async def chunks() -> AsyncIterator[bytes]:
            yield content

        upload.touch()
        return await self.add(upload.state.name, chunks(), sheet)

    def find(self, id: str) -> Upload:
        if id not in self._uploads:
            raise refuse(404, "no_upload", minutes=self.limits.keep_seconds / 60)
        return self._uploads[id]

    def check_ready(self, upload: Upload) -> None:
        """Refuse a job that `start` would refuse."""
        if upload.is_busy:
            raise refuse(409, "job_running")
        self._check_queue()

    def start(self, upload: Upload, step: Step, **choices: object) -> UploadState:
        """Queue a job. If it succeeds, its `choices` join those of the upload's earlier steps."""
        self.check_ready(upload)
        if upload.task:
            upload.task.cancel()
        request = upload.request.model_copy(update={"step": step, **choices})
        earlier = upload.state
        upload.state = earlier.starting(step)
        upload.task = asyncio.create_task(self._work_then_expire(upload, request, earlier))
        return upload.state

    async def delete(self, upload: Upload) -> None:
        self._uploads.pop(upload.state.id, None)
        if upload.task and upload.task is not asyncio.current_task():
            upload.task.cancel()
            await asyncio.wait([upload.task])  # its process must be gone before its files go
        shutil.rmtree(upload.request.folder, ignore_errors=True)
        if not self._uploads:
            self._spare.dismiss()

    @asynccontextmanager
    async def _admitted(self, name: str) -> AsyncIterator[Upload]:
        """Make room for an upload, which is deleted if the block fails."""
        served = self.deployment.current
        model = single_label(served.model)
        self._check_queue()
        while len(self._uploads) >= self.limits.uploads:
            await self.delete(self._least_missed())
        state = UploadState(id=secrets.token_urlsafe(24), name=name, job=Job(step="preview"))
        # Not named after the id, which would show in the messages about its files.
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        llm = replace(self._llm, cache=str(folder / "llm-cache.db")) if self._llm else None
        request = JobRequest(folder=folder, name=name, model=folder / "served.baobian", llm=llm)
        upload = self._uploads[state.id] = Upload(state, request, model)
        try:
            request.model.write_bytes(served.content)
            yield upload
        except BaseException:
            await self.delete(upload)
            raise

    def _check_queue(self) -> None:
        most = self.limits.running_jobs + self.limits.waiting_jobs
        if sum(upload.is_busy for upload in self._uploads.values()) >= most:
            raise refuse(429, "too_many_jobs", limit=most)

    def _least_missed(self) -> Upload:
        """Return an unreadable upload, or else one never analysed, or else one that was left."""
        spare = [
            each
            for each in self._uploads.values()
            if each.task and not (each.is_busy or each.is_borrowed)
            if not each.state.analysis or each.idle_seconds >= self.limits.idle_seconds
        ]
        if not spare:
            raise refuse(429, "too_many_uploads", limit=self.limits.uploads)
        return min(
            spare,
            key=lambda each: (bool(each.state.analysis), bool(each.state.preview), each.touched),
        )

    async def _work_then_expire(
        self, upload: Upload, request: JobRequest, earlier: UploadState
    ) -> None:
        async with self._turns:
            await run_job(request, upload.state, self.limits.job_seconds, self._spare)
        if upload.state.job.state == "done":
            upload.request = request
        else:  # a job that fails costs none of the earlier results
            upload.state = earlier.model_copy(update={"job": upload.state.job})
        upload.touch()
        while (left := self.limits.keep_seconds - upload.idle_seconds) > 0:
            await asyncio.sleep(left)
        await self.delete(upload)
