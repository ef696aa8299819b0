"""Compiled kernels on disk, each in a file that is named after all that it was built from.

numba's own cache watches only a kernel's own file, passes over a folder that it cannot write to,
and raises if a file is cut off or the disk is full. Here any trouble means compiling again.
numba has no public way to replace its cache, so `pyproject.toml` allows only tested versions.
"""

import hashlib
import inspect
import logging
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import EnumType
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, serialize

from baobian._utils.files import cache_folder, replacing

logger = logging.getLogger(__name__)

_CHECKSUM_SIZE = hashlib.sha256().digest_size
_sources: dict[str, bytes] = {}  # the checksum of each module that has compiled code


def note_source(function: Callable[..., Any]) -> None:
    """Read a function's file as it is imported, since an upgrade may replace it before any call."""
    module = function.__globals__
    with suppress(AttributeError, KeyError, OSError):  # code that was typed in has no file
        _sources[function.__module__] = _checksum(module["__loader__"].get_data(module["__file__"]))


def folders(function: Callable[..., Any]) -> list[Path]:
    """Return where a kernel may be kept. All are read, and the first that allows it is written."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen)]
    beside = Path(inspect.getfile(function)).with_name("__pycache__")
    users = cache_folder()
    return [beside, users] if users.is_absolute() else [beside]  # a user may have no home


class KernelCache(caching.NullCache):
    """What a numba dispatcher asks before it compiles a signature, and tells afterwards."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.files: dict[Any, Path] = {}  # of the signatures that are known to be on disk

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        for folder in folders(self.function):
            try:
                path = folder / self._name(signature, context.codegen())
                data = path.read_bytes()
                checksum, payload = data[:_CHECKSUM_SIZE], data[_CHECKSUM_SIZE:]
                if checksum == _checksum(payload):  # damaged machine code would crash, not raise
                    result = compiler.CompileResult._rebuild(context, *pickle.loads(payload))
                    self.files[signature] = path
                    return result
            except Exception as error:
                logger.debug("%s was not read from %s: %r", self.function.__name__, folder, error)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses, which hold in this process alone
            return
        for folder in folders(self.function):
            try:
                path = folder / self._name(signature, result.codegen)
                payload = serialize.dumps(result._reduce())
                with replacing(path) as draft:
                    draft.write_bytes(_checksum(payload) + payload)
                self.files[signature] = path
                return
            except Exception as error:
                logger.debug("%s was not kept in %s: %r", self.function.__name__, folder, error)

    def _name(self, signature: Any, codegen: Any) -> str:
        key = (
            sys.implementation.cache_tag,
            [library.__version__ for library in (numba, llvmlite, np)],
            [getattr(numba.config, setting) for setting in ("BOUNDSCHECK", "OPT")],
            codegen.magic_tuple(),  # the system and the processor
            _sources["baobian._utils.compiled"],  # the compiler's options
            _sources[self.function.__module__],  # without its source a kernel is not kept
            list(map(_layout, signature)),
            list(_ingredients(self.function, set())),
        )
        return f"{self.function.__name__}-{_checksum(repr(key).encode()).hex()[:32]}.kernel"


def _ingredients(value: Any, seen: set[Any]) -> Iterator[object]:
    """Describe a global that is compiled in: code by its file and all it names, data by value."""
    value = inspect.unwrap(value)  # a kernel or an intrinsic wraps a function
    if isinstance(value, np.ndarray):
        yield value.dtype.descr, value.shape, _checksum(value.tobytes())
    elif isinstance(value, EnumType):
        yield list(value)
    elif isinstance(value, tuple):
        for item in value:
            yield from _ingredients(item, seen)
    elif inspect.isfunction(value) and value.__module__ in _sources:
        yield value.__module__, value.__qualname__, _sources[value.__module__]
        if value not in seen:
            seen.add(value)
            for used in _globals_of(value):
                yield from _ingredients(used, seen)
    else:
        yield getattr(value, "__name__", value), getattr(value, "_fields", None)


def _globals_of(function: Any) -> Iterator[Any]:
    """Yield a function's defaults, and what it names in its module or through one beside it."""
    names, package = list(_names(function.__code__)), function.__module__.partition(".")[0]
    yield function.__defaults__
    for value in (function.__globals__[name] for name in names if name in function.__globals__):
        if isinstance(value, ModuleType) and value.__name__.partition(".")[0] == package:
            yield from (vars(value)[name] for name in names if name in vars(value))
        else:
            yield value


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for nested in filter(inspect.iscode, code.co_consts):
        yield from _names(nested)


def _layout(kind: Any) -> object:
    """Describe an argument. The name of a named tuple's type omits the order of its fields."""
    if hasattr(kind, "instance_class") and hasattr(kind, "fields"):
        return kind.fields, list(map(_layout, kind))
    return str(kind)


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()
