"""The one way this package compiles a loop."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic

logger = logging.getLogger(__name__)

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call: serial, without the GIL, and cached where a folder is writable.

    Kernels take arrays of fixed dtypes and leave validation to their caller. Those that call
    each other belong in one file, because numba's cache misses edits made elsewhere.
    """
    return _compile(function)


def inlined(function: Function) -> Function:
    """A kernel that is copied into each caller, for a step too small to pay for a call."""
    return _compile(function, forceinline=True)


def _compile(function: Function, forceinline: bool = False) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy", forceinline=forceinline)(function)
    try:
        compiled.enable_caching()
    except RuntimeError:
        logger.debug("No writable cache folder for %s.", function.__name__)
    return cast(Function, compiled)


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        declared = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], declared)
        to_read, keep_close, is_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(hint, [address, to_read, keep_close, is_data])

    return numba.void(array, index), generate


# For kernels: `prefetch(array, flat_index)` starts loading a cell that will soon be needed.
prefetch = cast(Callable[[Any, Any], None], intrinsic(_prefetch))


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
