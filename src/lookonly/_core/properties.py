"""A `cached_property` that never waits.

That of Python 3.11 holds one lock for all instances of a class while it computes. So one slow file would
hold up every other, and a forked child could inherit the lock held.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class cached_property(Generic[T]):
    """Computes on first use, and keeps the value in the instance. Two threads at once may both compute."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __set_name__(self, _owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, _owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]  # only introspection asks the class
        value = instance.__dict__[self._name] = self._compute(instance)
        return value
