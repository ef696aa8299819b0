"""The one way this package compiles a loop."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import extending
from numba.core import cgutils, event

from baobian._utils.kernel_cache import KernelCache, folders, note_source
from baobian.errors import OutputError

logger = logging.getLogger(__name__)

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}

KERNELS: list[Any] = []  # of the modules imported so far


def kernel(function: Function) -> Function:
    """Compile on first call: serial, without the GIL, and cached where a folder is writable.

    Kernels take arrays of fixed dtypes, and leave validation and allocation to their caller.
    """
    return _dispatcher(function, may_allocate=False)


def allocating_kernel(function: Function) -> Function:
    """A kernel that may make arrays or draw random numbers, and takes far longer to compile."""
    return _dispatcher(function, may_allocate=True)


def subroutine(function: Function) -> Function:
    """Let kernels call a function. Called from Python, it stays Python and compiles nothing."""
    note_source(function)
    return extending.register_jitable(**_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """A subroutine that is copied into each caller, for a step too small to pay for a call."""
    note_source(function)
    return extending.register_jitable(**_OPTIONS, forceinline=True)(function)


def intrinsic(define: Callable[..., Any]) -> Callable[..., Any]:
    """Let kernels call the LLVM instructions that `define` generates."""
    note_source(define)
    return cast(Callable[..., Any], extending.intrinsic(define))


def cache_files() -> list[Path]:
    """Return the file of each kernel that this process has run, or refuse if one has none."""
    files = []
    for each in KERNELS:
        if not each._cache.files.keys() >= set(each.signatures):
            raise OutputError.of("kernels_not_kept", path=str(folders(each.py_func)[-1]))
        files += each._cache.files.values()
    return files


def _dispatcher(function: Function, *, may_allocate: bool) -> Function:
    note_source(function)
    # Without its runtime, NRT, numba also leaves out the code that counts references to arrays.
    options: dict[str, Any] = _OPTIONS | {"nogil": True, "_nrt": may_allocate}
    dispatcher: Any = numba.njit(**options)(function)
    dispatcher._cache = KernelCache(function)
    KERNELS.append(dispatcher)
    return cast(Function, dispatcher)


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start loading a cell that will soon be needed, by its flat index."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        declared = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], declared)
        to_read, keep_close, is_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(hint, [address, to_read, keep_close, is_data])

    return numba.void(array, index), generate


class _CompileNotice(event.Listener):
    """Explains the pause, once, when a kernel of ours is not in the cache."""

    announced = False

    def on_start(self, event: event.Event) -> None:
        module = event.data["dispatcher"].py_func.__module__ or ""
        if not _CompileNotice.announced and module.startswith("baobian."):
            _CompileNotice.announced = True
            logger.info("Compiling for this machine. Later runs reuse the result.")

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
