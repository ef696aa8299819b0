"""A model as JSON and arrays, and back.

Decoding builds only the classes in `classes.py`, and only by setting their attributes, so nothing
in a file is ever run.
"""

import zipfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from baobian.errors import InputError, ModelFileError
from baobian.persistence.classes import class_named, is_storable
from baobian.persistence.migrations import State, migrate


def encode(value: Any, arrays: list[np.ndarray]) -> Any:
    """Turn a value into JSON, in which every object is a tag that says how to rebuild it."""
    if is_storable(type(value)):
        state = (value.__getstate__() or {}).items()
        encoded = {name: encode(item, arrays) for name, item in state}
        return {"class": type(value).__name__, "state": encoded}
    match value:
        case np.generic():
            return encode(value.item(), arrays)
        case None | bool() | int() | float() | str():
            return value
        case list():
            return [encode(item, arrays) for item in value]
        case tuple():
            return {"tuple": encode(list(value), arrays)}
        case dict():
            return {"dict": [encode(list(pair), arrays) for pair in value.items()]}
        case np.ndarray() if value.dtype == object:
            return {"objects": encode(value.ravel().tolist(), arrays), "shape": value.shape}
        case np.ndarray():
            arrays.append(value)
            return {"array": f"{len(arrays) - 1}.npy"}
    raise InputError(
        f"A model file cannot hold a {type(value).__name__} ({value!r:.60}). "
        "Use strings, numbers and lists of them as labels and settings."
    )


def decode(value: Any, archive: zipfile.ZipFile, version: int) -> Any:
    """Rebuild what `encode` gave, in a file of that format version, as it would be today."""
    inner = partial(decode, archive=archive, version=version)
    match value:
        case list():
            return list(map(inner, value))
        case {"tuple": items}:
            return tuple(inner(items))
        case {"dict": pairs}:
            return dict(inner(pairs))
        case {"objects": items, "shape": shape}:
            return np.fromiter(inner(items), dtype=object).reshape(shape)
        case {"array": name}:
            with archive.open(name) as member:
                return np.lib.format.read_array(member, allow_pickle=False)
        case {"class": str(name), "state": state}:
            name, state = migrate(name, {key: inner(item) for key, item in state.items()}, version)
            return _instance(class_named(name), state, Path(str(archive.filename)))
        case dict():
            raise ValueError(f"unknown tag among {list(value)[:3]}")
    return value


def _instance(cls: type, state: State, path: Path) -> object:
    instance: Any = object.__new__(cls)
    try:
        getattr(instance, "__setstate__", vars(instance).update)(state)
    except (LookupError, TypeError, AttributeError) as error:
        raise ModelFileError(
            f"{path.name} is intact, but baobian could not rebuild its {cls.__name__} ({error!r}). "
            "Unless the file was edited, this is a bug in baobian: keep the file, and report it."
        ) from error
    return instance
