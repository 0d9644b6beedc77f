"""Attributes that are computed when first read, without making threads queue."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

Value = TypeVar("Value")


class lazy(Generic[Value]):
    """`functools.cached_property` without Python 3.11's lock, which all instances of a class share."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value

    if TYPE_CHECKING:

        def __set__(self, instance: Any, value: Value) -> None:
            """Whoever knows the value sooner may give it."""


class column:
    """A field of the instance's `table` of records, as an array of its own, which NumPy reads faster."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None:
            return self
        values = instance.__dict__[self._name] = instance.table[self._name].copy()
        return values
