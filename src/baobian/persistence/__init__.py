"""Model files: one zip of JSON and arrays, described in docs/model-files.md.

Loading builds only the classes in `classes.py`, and only by setting their attributes, so
nothing in a file is ever run.
"""

import hashlib
import json
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from baobian._utils.files import replacing
from baobian.errors import InputError, ModelFileError
from baobian.persistence.classes import class_of, tag_of

FORMAT = "baobian-model"
FORMAT_VERSION = 2
MAX_UNPACKED_BYTES = 8 * 2**30

_MANIFEST = "model.json"


def save(model: object, path: str | os.PathLike[str]) -> None:
    """Write `model` atomically. Equal models give equal bytes."""
    arrays: list[np.ndarray] = []
    manifest = {"format": FORMAT, "version": FORMAT_VERSION, "model": _encode(model, arrays)}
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
        stored = _read(path)
    except ModelFileError:
        raise
    except PermissionError as error:
        raise ModelFileError.of("model_not_permitted", path=str(path)) from error
    except _DAMAGE as error:
        raise _damaged(path, error) from error
    return _build(stored, path)


def identify(name: str, content: bytes) -> str:
    """Name a model by its file's name and the start of its SHA-256."""
    return f"{name}@{hashlib.sha256(content).hexdigest()[:12]}"


class _StoredObject(NamedTuple):
    tag: str
    state: dict[str, Any]


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, MemoryError, RuntimeError),
    *(LookupError, ValueError, TypeError, AttributeError),
)


def _damaged(path: Path, cause: object) -> ModelFileError:
    return ModelFileError.of("damaged_model", file=path.name, cause=str(cause))


def _read(path: Path) -> Any:
    """Unpack a file, checking its checksums. No model's code runs, so any fault is the file's."""
    with zipfile.ZipFile(path) as archive:
        return _decode(_read_manifest(archive, path.name)["model"], archive)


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


def _encode(value: Any, arrays: list[np.ndarray]) -> Any:
    """Turn a value into JSON, in which every object is a tag that says how to rebuild it."""
    if tag := tag_of(type(value)):
        state = (value.__getstate__() or {}).items()
        return {"class": tag, "state": {name: _encode(item, arrays) for name, item in state}}
    match value:
        case np.generic():
            return _encode(value.item(), arrays)
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [_encode(item, arrays) for item in value]
        case tuple():
            return {"tuple": _encode(list(value), arrays)}
        case dict():
            return {"dict": [_encode(list(pair), arrays) for pair in value.items()]}
        case np.ndarray() if value.dtype == object:
            return {"objects": _encode(value.ravel().tolist(), arrays), "shape": value.shape}
        case np.ndarray():
            arrays.append(value)
            return {"array": f"{len(arrays) - 1}.npy"}
    raise InputError(
        f"A model file cannot hold a {type(value).__name__} ({value!r:.60}). "
        "Use strings, numbers and lists of them as labels and settings."
    )


def _decode(value: Any, archive: zipfile.ZipFile) -> Any:
    match value:
        case list():
            return [_decode(item, archive) for item in value]
        case {"tuple": items}:
            return tuple(_decode(items, archive))
        case {"dict": pairs}:
            return dict(_decode(pairs, archive))
        case {"objects": items, "shape": shape}:
            return np.fromiter(_decode(items, archive), dtype=object).reshape(shape)
        case {"array": name}:
            with archive.open(name) as member:
                return np.lib.format.read_array(member, allow_pickle=False)
        case {"class": str(tag), "state": state}:
            return _StoredObject(tag, {key: _decode(item, archive) for key, item in state.items()})
        case dict():
            raise ValueError(f"unknown tag among {list(value)[:3]}")
    return value


def _build(value: Any, path: Path) -> Any:
    match value:
        case _StoredObject(tag, state):
            return _instance(tag, _build(state, path), path)
        case list() | tuple():
            return type(value)(_build(item, path) for item in value)
        case dict():
            return {key: _build(item, path) for key, item in value.items()}
    return value


def _instance(tag: str, state: dict[str, Any], path: Path) -> object:
    if (cls := class_of(tag)) is None:
        raise _damaged(path, f"{tag!r:.80} is not part of a model")
    instance: Any = object.__new__(cls)
    try:
        getattr(instance, "__setstate__", vars(instance).update)(state)
    except ValueError as error:
        raise _damaged(path, error) from error
    except (LookupError, TypeError, AttributeError) as error:
        raise ModelFileError(
            f"{path.name} is intact, but baobian could not rebuild its {cls.__name__} ({error!r}). "
            "Unless the file was edited, this is a bug in baobian: keep the file, and report it."
        ) from error
    return instance
