"""Which model is being served, and taking a new one from the same file.

A request or an upload keeps the model that it began with. A new one is loaded and tried on a
thread, and then takes over in one assignment, so nothing waits for it and nothing is dropped.
"""

import asyncio
import logging
import os
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from baobian.classifier.common import CommentModel
from baobian.classifier.model import load, model_file
from baobian.errors import BaobianError, ModelFileError
from baobian.persistence import identify
from baobian.server.refusals import RefusedError, refuse
from baobian.server.schemas import shown

logger = logging.getLogger(__name__)

ModelSource = CommentModel | str | os.PathLike[str]

WATCH_SECONDS = 1.0


@dataclass(frozen=True, eq=False)
class Served:
    model: CommentModel
    name: str
    content: bytes  # of its file, which jobs get a copy of: the original may be replaced

    @classmethod
    def of(cls, model: CommentModel, file: Path) -> "Served":
        content = file.read_bytes()
        return cls(model, identify(shown(file.name, 255), content), content)


class Deployment:
    """Holds the `current` model. `warm_up` tries each one before it is served."""

    def __init__(self, source: ModelSource, warm_up: Callable[[CommentModel], None]) -> None:
        self._warm_up, self._turn = warm_up, asyncio.Lock()
        self.failures = 0
        self.file: Path | None = None
        if isinstance(source, CommentModel):
            warm_up(source)
            with tempfile.TemporaryDirectory() as folder:
                source.save(file := Path(folder, "model.baobian"))
                self.current = Served.of(source, file)
        else:
            self.file = model_file(source).absolute()  # not resolved: a link may be repointed
            self.current = self._read(self.file)

    async def reload(self) -> Served:
        """Read the file again. If that fails, refuse, and go on serving the old model."""
        if self.file is None:
            raise refuse(409, "no_file_to_reload")
        async with self._turn:
            try:
                newer = await asyncio.to_thread(self._read, self.file)
            except Exception as error:  # whatever is wrong with the new model, the old one works
                self.failures += 1
                cause = str(error) if isinstance(error, BaobianError) else type(error).__name__
                refusal = refuse(409, "model_kept", model=self.current.name, cause=cause)
                logger.warning("%s", refusal.error)
                raise refusal from error
            if newer.name != self.current.name:
                self.current = newer
                logger.info("Now serving %s.", newer.name)
            return self.current

    @asynccontextmanager
    async def watched(self) -> AsyncIterator[None]:
        """Reload whenever the file changes, while the block runs."""
        task = asyncio.create_task(self._watch())
        try:
            yield
        finally:
            task.cancel()

    async def _watch(self) -> None:
        while self.file:
            await asyncio.sleep(WATCH_SECONDS)
            if _stamp(self.file) != self._tried:
                with suppress(RefusedError):
                    await self.reload()

    def _read(self, file: Path) -> Served:
        self._tried = _stamp(file)
        served = Served.of(load(file), file)
        if _stamp(file) != self._tried:
            raise ModelFileError.of("model_being_written", file=file.name)
        self._warm_up(served.model)
        return served


def _stamp(file: Path) -> tuple[int, ...] | None:
    """Return something that changes when the file does."""
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
