"""Ask the processor for memory ahead of its use. Kernels that read large tables at random mostly wait for them.

Without this, linking against millions of names takes 8% longer, and the products that make topics 25%.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from liel_assets.compute.arrays import Array, Ints, row_range
from liel_assets.compute.compiling import helper

_ROWS_AHEAD = 8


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


@helper
def prefetch_ahead(table: Array, rows: Ints, at: int) -> None:
    """In a loop that reads `table[rows[at]]`."""
    prefetch(table, rows[min(at + 2 * _ROWS_AHEAD, len(rows) - 1)])


@helper
def prefetch_items_ahead(offsets: Ints, items: Array, rows: Ints, at: int) -> None:
    """The same for rows of unequal length, whose offset must have arrived before their items can be asked for."""
    prefetch_ahead(offsets, rows, at)
    prefetch(items, row_range(offsets, rows[min(at + _ROWS_AHEAD, len(rows) - 1)], np.int64(0))[0])
