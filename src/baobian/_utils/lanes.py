"""Four floats that a kernel adds or multiplies in one instruction.

Numba vectorises a loop across its steps, but not four running sums within one step. LLVM turns
these functions into SSE or NEON, and each lane rounds exactly as a float32 does.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, register_model

from baobian._utils.compiled import intrinsic

_FLOATS = ir.VectorType(ir.FloatType(), 4)
_HALVES, _WORDS = (ir.VectorType(ir.IntType(bits), 4) for bits in (16, 32))


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, _FLOATS)


def _row(vector: Any, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    rows = context.make_array(signature.args[0])(context, builder, arguments[0])
    address = builder.gep(builder.bitcast(rows.data, vector.as_pointer()), [arguments[1]])
    return builder.load(address, align=1)


@intrinsic
def zeros(typing_context: Any) -> Any:
    return _LANES(), lambda *_: _FLOATS(None)


@intrinsic
def load(typing_context: Any, rows: Any, index: Any) -> Any:
    """Return a row of a C-ordered float32 array with four columns."""
    return _LANES(rows, types.intp), lambda *call: _row(_FLOATS, *call)


@intrinsic
def load_halves(typing_context: Any, rows: Any, index: Any) -> Any:
    """The same for finite float16, viewed as int16 since numba has no such type.

    Moving the bits into place and rescaling is exact, and needs no float16 instruction.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = builder.sext(_row(_HALVES, context, builder, signature, arguments), _WORDS)
        bits = builder.and_(builder.shl(bits, _WORDS(13)), _WORDS(0x8FFFFFFF))
        return builder.fmul(builder.bitcast(bits, _FLOATS), _FLOATS(2.0 ** (127 - 15)))

    return _LANES(rows, types.intp), generate


@intrinsic
def add(typing_context: Any, left: Any, right: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda context, builder, _, pair: builder.fadd(*pair)


@intrinsic
def multiply(typing_context: Any, left: Any, right: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda context, builder, _, pair: builder.fmul(*pair)


@intrinsic
def unpack(typing_context: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats = [builder.extract_element(arguments[0], _WORDS.element(at)) for at in range(4)]
        return context.make_tuple(builder, signature.return_type, floats)

    return types.UniTuple(types.float32, 4)(_LANES), generate
