"""Compiles a challenge's kernel. Importing this loads numba, which the web process must never do."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    try:
        return cast(F, njit(cache=True)(function))
    except RuntimeError:  # there is no writable folder for numba's cache
        return cast(F, njit(function))
