"""The zip file itself: writing it whole, and saying what is wrong with one that cannot be read."""

import hashlib
import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from baobian._utils.files import replacing
from baobian.errors import ModelFileError
from baobian.persistence.values import decode, encode

FORMAT = "baobian-model"
FORMAT_VERSION = 3
MAX_UNPACKED_BYTES = 8 * 2**30

_MANIFEST = "model.json"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, MemoryError, RuntimeError),
    *(LookupError, ValueError, TypeError, AttributeError),
)


def save(model: object, path: str | os.PathLike[str]) -> None:
    """Write `model` atomically. Equal models give equal bytes."""
    arrays: list[np.ndarray] = []
    manifest = {"format": FORMAT, "version": FORMAT_VERSION, "model": encode(model, arrays)}
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr(_entry(_MANIFEST), json.dumps(manifest))
        for number, array in enumerate(arrays):
            with archive.open(_entry(f"{number}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load(path: str | os.PathLike[str]) -> Any:
    """Read back what `save` wrote."""
    path = Path(path)
    try:
        is_file = path.is_file()
    except OSError as error:
        raise ModelFileError.of("unreadable", path=str(path), cause=error.strerror) from error
    if not is_file:
        raise ModelFileError.of("no_model_file", path=str(path))
    try:
        return _read(path)
    except ModelFileError:
        raise
    except PermissionError as error:
        raise ModelFileError.of("model_not_permitted", path=str(path)) from error
    except _DAMAGE as error:
        raise ModelFileError.of("damaged_model", file=path.name, cause=str(error)) from error


def identify(name: str, content: bytes) -> str:
    """Name a model by its file's name and the start of its SHA-256."""
    return f"{name}@{hashlib.sha256(content).hexdigest()[:12]}"


def _read(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        manifest = _read_manifest(archive, path.name)
        return decode(manifest["model"], archive, manifest["version"])


def _read_manifest(archive: zipfile.ZipFile, name: str) -> dict[str, Any]:
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES >> 30} GB")
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["format"] != FORMAT:
        raise ValueError(f"its format is {manifest['format']!r}")
    if manifest["version"] > FORMAT_VERSION:
        raise ModelFileError.of(
            "newer_model", file=name, version=manifest["version"], readable=FORMAT_VERSION
        )
    return manifest


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)  # dated 1980, so that the clock leaves no trace
    entry.compress_type = zipfile.ZIP_DEFLATED
    entry.create_system = 3  # Unix, even on Windows, so that the system leaves none either
    return entry
