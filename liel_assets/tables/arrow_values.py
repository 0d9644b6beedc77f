"""The values of Arrow that Python cannot hold, and the types that Arrow cannot take rows from."""

from contextlib import suppress
from typing import Any

import pyarrow as pa


def python_values(column: pa.Array) -> list[Any]:
    """A time with nanoseconds, or a date past 9999, comes as text in ISO 8601."""
    if "[ns" not in str(column.type):
        with suppress(ValueError, OverflowError):
            return column.to_pylist()
    return list(map(_python_value, column))


def _python_value(value: pa.Scalar) -> Any:
    kind = value.type
    if not value.is_valid:
        return None
    if isinstance(value, pa.DictionaryScalar | pa.ExtensionScalar):
        return _python_value(value.value)
    if isinstance(value, pa.StructScalar):
        return {name: _python_value(each) for name, each in value.items()}
    if isinstance(value, pa.MapScalar):
        return [tuple(pair.values()) for pair in python_values(value.values)]
    if isinstance(value, pa.ListScalar):
        return python_values(value.values)
    with suppress(ValueError, OverflowError):
        return (value.cast(_in_microseconds(kind)) if "[ns" in str(kind) else value).as_py()
    text = value.cast(pa.string()).as_py()
    return f"{text} {kind.unit}" if pa.types.is_duration(kind) else text.replace(" ", "T", 1)


def _in_microseconds(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    return pa.duration("us") if pa.types.is_duration(kind) else pa.time64("us")


def without_views(kind: pa.DataType) -> pa.DataType:
    """The type with ordinary strings and bytes, at any depth."""

    def changed(field: pa.Field) -> pa.Field:
        return field.with_type(without_views(field.type))

    if pa.types.is_struct(kind):
        return pa.struct(map(changed, kind))
    if pa.types.is_map(kind):
        return pa.map_(changed(kind.key_field), changed(kind.item_field))
    if pa.types.is_large_list(kind):
        return pa.large_list(changed(kind.value_field))
    if pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.list_(changed(kind.value_field), getattr(kind, "list_size", -1))
    return {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}.get(kind, kind)
