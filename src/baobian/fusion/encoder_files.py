"""Where an encoder's files are: in a folder that the user named, or in the hub's cache.

A model file is untrusted, so it holds no path. It holds a digest of the weights, and this machine
keeps a note, under that digest, of the folder in which its user last pointed them out.
"""

import hashlib
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

from baobian._utils.files import cache_folder, replacing
from baobian.errors import InputError, OutputError

logger = logging.getLogger(__name__)

COMMIT = re.compile("[0-9a-f]{40}")
DIGEST = re.compile("[0-9a-f]{64}")

_HUB_NAME = re.compile(r"\w+([.-]\w+)*/\w+([.-]\w+)*", re.ASCII)
_SETTINGS = ["*.json", "*.txt", "*.model"]  # no Python files, and no pickles
_WEIGHTS = ["*.safetensors", "[0-9]_*/*.safetensors"]
_MODULES = "modules.json"
_OTHER_RUNTIMES = ["onnx/*", "openvino/*"]


def is_hub_name(name: str) -> bool:
    """Whether `name` is OWNER/MODEL, and so cannot lead out of the hub's cache."""
    return len(name) <= 96 and bool(_HUB_NAME.fullmatch(name)) and not name.endswith(".git")


def as_folder(name: str | os.PathLike[str]) -> Path | None:
    """Return the full path of the folder called `name`, if there is one that can be entered."""
    with suppress(OSError, RuntimeError):
        if (folder := Path(name).expanduser()).is_dir():
            return folder.absolute()
    return None


def digest_of(folder: Path) -> str | None:
    """Return a SHA-256 of the weights in a folder, or None if it has none that can be read."""
    try:
        files = sorted(file for pattern in _WEIGHTS for file in folder.glob(pattern))
        parts = [_sha256(file, file.stat().st_size, file.stat().st_ctime_ns) for file in files]
    except OSError:
        return None
    return hashlib.sha256(b"".join(parts)).hexdigest() if parts else None


@lru_cache(maxsize=64)
def _sha256(file: Path, *stamp: int) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def places(name: str, revision: str | None, digest: str) -> Iterator[Path]:
    """Yield the folders that may hold an encoder, without using the network."""
    if (given := os.environ.get("BAOBIAN_ENCODER")) and (folder := as_folder(given)):
        yield folder
    if os.access(note := _note(digest), os.R_OK):
        yield Path(os.fsdecode(note.read_bytes()))
    if revision and (folder := cached(name, revision)):
        yield folder


def remember(folder: Path, digest: str) -> None:
    """Note where the user keeps an encoder."""
    try:
        with replacing(_note(digest)) as draft:
            draft.write_bytes(os.fsencode(folder))
    except OutputError:
        logger.warning(
            "%s cannot be written, so set BAOBIAN_ENCODER=%s whenever you use this encoder.",
            _note(digest).parent,
            folder,
        )


def _note(digest: str) -> Path:
    return cache_folder() / "encoders" / digest


def cached(name: str, revision: str | None) -> Path | None:
    """Return the folder of a download, which is named for its commit. It may lack files."""
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(name, "config.json", _cache(), revision)
    return Path(found).parent if isinstance(found, str) and digest_of(Path(found).parent) else None


def whole(name: str, revision: str | None) -> Path:
    """Return the folder of an encoder on the hub, fetching whatever the cache lacks.

    `transformers` caches the weights without the list of modules, which says how to pool them.
    """
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError

    def knows_modules(folder: Path) -> bool:  # the cache also notes files that the hub has not
        return try_to_load_from_cache(name, _MODULES, _cache(), folder.name) is not None

    if (folder := cached(name, revision)) and knows_modules(folder):
        return folder
    folder = download(name, revision)  # offline, this is the same folder again
    if not knows_modules(folder):
        with _fetching(name), suppress(EntryNotFoundError):
            hf_hub_download(name, _MODULES, revision=folder.name, cache_dir=_cache())
    if not knows_modules(folder):
        raise InputError.of("encoder_not_fetched", name=name, cause=f"no {_MODULES}")
    return folder


def download(name: str, revision: str | None) -> Path:
    """Fetch an encoder from the hub, or from the mirror that HF_ENDPOINT names."""
    from huggingface_hub import snapshot_download

    logger.info("Downloading the encoder %s.", name)
    with _fetching(name):
        for patterns in (_SETTINGS, _WEIGHTS):  # so a folder that has its weights is complete
            folder = snapshot_download(
                name,
                revision=revision,
                cache_dir=_cache(),
                allow_patterns=patterns,
                ignore_patterns=_OTHER_RUNTIMES,
            )
            revision = Path(folder).name
    return Path(folder)


@contextmanager
def _fetching(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub's client passes on those of its HTTP library
        raise InputError.of("encoder_not_fetched", name=name, cause=type(error).__name__) from error


def _cache() -> str | None:
    return os.environ.get("SENTENCE_TRANSFORMERS_HOME")
