"""A frozen sentence encoder, which a model file identifies but does not hold."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, Self

import numpy as np

from baobian._utils.memo import current_memo
from baobian._utils.progress import Watcher, task
from baobian.errors import InputError, MissingExtraError
from baobian.fusion import encoder_files as files

_PROBE = "包装不错，但是 Wi-Fi 用了 3 天就連不上了！" * 40  # long enough to be cut short
_SAME_PROBE = 0.01  # the distance between unit vectors that rounding may explain
_LONGEST = 20_000  # characters, which is more than any small encoder reads
_BATCH, _PADDING = 32, 48  # the most texts, and wasted characters, in a batch
_OLDEST_SAFE_VERSION = 6  # before it, sentence-transformers ran any code in a local folder

_turn = threading.Lock()  # a tokeniser cannot be shared, and PyTorch has its own threads
_open_folders: dict[tuple[str, bytes], Path] = {}


@dataclass(frozen=True, eq=False)
class SentenceEncoder:
    """Nothing is read until it is used, and then only from this machine, once it is recognised.

    Attributes:
        name: Its name on the hub, or that of its folder without the path.
        revision: Its commit on the hub, or None if it came from a folder.
        digest: A SHA-256 of its weights, which is checked before they are loaded.
        probe: Its vector for a fixed text, which also checks its tokeniser and pooling.
    """

    name: str
    revision: str | None
    digest: str = field(repr=False)
    probe: np.ndarray = field(repr=False)

    @classmethod
    def named(cls, name: Any) -> Self:
        """Open what a user names: a folder, or `NAME[@REVISION]` on the hub, fetched if need be."""
        if isinstance(name, cls):
            return name
        if not isinstance(name, str | os.PathLike) or not name:
            raise InputError.of("no_encoder", name=repr(name)[:80])
        if folder := files.as_folder(name):
            encoder = cls._in(folder, folder.resolve().name, None)
            files.remember(folder, encoder.digest)
            return encoder
        hub_name, _, revision = str(name).partition("@")
        hub_name = hub_name if "/" in hub_name else f"sentence-transformers/{hub_name}"
        if not isinstance(name, str) or not files.is_hub_name(hub_name):
            raise InputError.of("no_encoder", name=str(name))
        _check_extra()
        folder = files.whole(hub_name, revision or None)
        return cls._in(folder, hub_name, folder.name)

    @classmethod
    def _in(cls, folder: Path, name: str, revision: str | None) -> Self:
        _check_extra()
        digest = _required_digest(folder)
        encoder = cls(name, revision, digest, _probe_of(folder, digest))
        _open_folders[encoder._identity] = folder
        return encoder

    def find(self, folder: str | os.PathLike[str] | None = None, *, download: bool = False) -> Path:
        """Return the folder that it is loaded from: `folder` if given, or else wherever it is."""
        if folder is None and self._identity in _open_folders:
            return _open_folders[self._identity]
        _check_extra()
        if folder is not None:
            _required_digest(found := files.as_folder(folder) or Path(folder))
            files.remember(self._among([found]), self.digest)
            return found
        try:
            return self._among(list(files.places(self.name, self.revision, self.digest)))
        except InputError:
            if not (download and self.revision):
                raise
        return self._among([files.download(self.name, self.revision)])

    def embed(self, texts: Sequence[str], announce: Watcher = task) -> np.ndarray:
        """Return a unit vector for each text. `announce` opens the task that shows progress."""
        folder, memo = self.find(), current_memo()
        known, own = memo.vectors, self.digest + str(folder)
        distinct = dict.fromkeys(texts)
        memo.seconds_saved += sum(known[own, text][1] for text in distinct if (own, text) in known)
        new = [text for text in distinct if (own, text) not in known]
        with announce("Embedding", len(new)) as advance:
            for batch in _batches(new):
                started = time.process_time()
                vectors = _encode(folder, self.digest, batch)
                seconds = (time.process_time() - started) / len(batch)
                for text, vector in zip(batch, vectors, strict=True):
                    known[own, text] = vector, seconds
                advance(len(batch))
        return np.array([known[own, text][0] for text in texts]).reshape(-1, len(self.probe))

    @property
    def _identity(self) -> tuple[str, bytes]:
        return self.digest, self.probe.tobytes()

    def _among(self, folders: list[Path]) -> Path:
        """Return the first folder that holds this very encoder, and use that from now on."""
        digests = {folder: files.digest_of(folder) for folder in folders}
        for folder in (folder for folder in folders if digests[folder] == self.digest):
            probe = _probe_of(folder, self.digest)
            if probe.shape == self.probe.shape and np.linalg.norm(probe - self.probe) < _SAME_PROBE:
                _open_folders[self._identity] = folder
                return folder
        if others := [str(folder) for folder in folders if digests[folder]]:
            raise InputError.of("other_encoder", name=str(self), folders=others)
        if self.revision:
            raise InputError.of("encoder_not_here", name=str(self))
        raise InputError.of("encoder_folder_lost", name=self.name)

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}" if self.revision else self.name

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        is_pinned = self.revision is None or (
            files.is_hub_name(self.name) and files.COMMIT.fullmatch(self.revision)
        )
        if not (is_pinned and self.name.isprintable() and files.DIGEST.fullmatch(self.digest)):
            raise ValueError("its encoder has no valid name, revision and digest")
        if self.probe.ndim != 1:
            raise ValueError("its encoder's probe has the wrong shape")


def _batches(texts: list[str]) -> Iterator[list[str]]:
    """Group texts of like length, since a batch is padded to its longest.

    >>> [len(batch) for batch in _batches(["好"] * 40 + ["好" * 100])]
    [1, 32, 8]
    """
    batch: list[str] = []
    for text in sorted(texts, key=len, reverse=True):
        padding = sum(len(batch[0]) - len(each) for each in [*batch, text]) if batch else 0
        if len(batch) == _BATCH or padding > _PADDING:
            yield batch
            batch = []
        batch.append(text)
    if batch:
        yield batch


def _required_digest(folder: Path) -> str:
    if not (digest := files.digest_of(folder)):
        raise InputError.of("encoder_without_weights", folder=str(folder))
    return digest


def _check_extra() -> None:
    try:
        major = int(version("sentence-transformers").partition(".")[0])
    except PackageNotFoundError:
        major = 0
    if major < _OLDEST_SAFE_VERSION:
        raise MissingExtraError.of("no_encoder_extra")


def _probe_of(folder: Path, digest: str) -> np.ndarray:
    try:
        return _encode(folder, digest, [_PROBE])[0]
    except Exception as error:  # three libraries read the folder, each with errors of its own
        cause = str(error).partition("\n")[0][:300] or type(error).__name__
        raise InputError.of("unusable_encoder", folder=str(folder), cause=cause) from error


def _encode(folder: Path, digest: str, texts: list[str]) -> np.ndarray:
    texts = [text[:_LONGEST].encode(errors="replace").decode() for text in texts]  # surrogates
    with _turn:
        vectors = _load(folder, digest).encode(
            texts, batch_size=_BATCH, normalize_embeddings=True, show_progress_bar=False
        )
    return vectors.astype(np.float32)


@lru_cache(maxsize=4)
def _load(folder: Path, digest: str) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging as their_logging

    if files.digest_of(folder) != digest:  # it left this cache, and has been replaced since
        raise InputError.of("other_encoder", name=digest[:12], folders=[str(folder)])
    had_bars = their_logging.is_progress_bar_enabled()
    their_logging.disable_progress_bar()
    try:
        return SentenceTransformer(
            str(folder),
            local_files_only=True,
            trust_remote_code=False,
            model_kwargs={"use_safetensors": True, "dtype": "float32"},
        )
    finally:
        if had_bars:
            their_logging.enable_progress_bar()
