"""The types of the facts that links carry about their entity, so that a table's column has one."""

from collections.abc import Iterable, Mapping, Sequence

from liel_assets.tables.header import folded

AXES = {"latitude": 90, "longitude": 180}
"""The fields that are always numbers, each with its limit."""

FieldTypes = Mapping[str, type]


def field_type(name: str, kinds: Iterable[type]) -> type:
    """The type of a table's column that holds values of these types."""
    kinds = set(kinds) - {type(None)}
    if folded(name) in AXES or kinds == {int, float}:
        return float
    return kinds.pop() if len(kinds) == 1 else str


def merged_fields(several: Sequence[FieldTypes]) -> dict[str, type]:
    """The fields of several knowledge bases, or catalogues, as those of one."""
    names = dict.fromkeys(name for each in several for name in each)
    return {name: field_type(name, (each[name] for each in several if name in each)) for name in names}
