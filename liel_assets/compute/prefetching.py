"""Ask the processor for memory ahead of its use. Kernels that read large tables at random mostly wait for them.

Without this, linking against millions of names takes 8% longer, and the products that make topics 25%.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def _prefetch(typing_context: Any, table: Any, row: Any) -> Any:
    """In a kernel, start loading the first bytes of `table[row]`. It changes nothing, and cannot fail."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(table)(context, builder, arguments[0])
        offset = builder.mul(arguments[1], builder.extract_value(array.strides, 0))
        address = cgutils.pointer_add(builder, array.data, offset, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # to read, to keep, data

    return types.void(table, types.intp), generate


prefetch: Callable[[Any, Any], None] = _prefetch  # type: ignore[assignment]
