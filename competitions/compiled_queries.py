"""Builds a frequent query's SQL once. Django takes longer to build a query than the database to run it.

Use this only for queries that every submission waits for, such as:

    @compiled
    def _runs_of(submission: int) -> QuerySet[Run]:
        return Run.objects.filter(submission=submission)

    runs = _runs_of(12)  # a list, read from the database on every call
"""

from collections.abc import Callable
from copy import copy
from datetime import datetime
from functools import cache, lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.transaction import TransactionManagementError

P = ParamSpec("P")
T = TypeVar("T")
M = TypeVar("M", bound=models.Model)

FIELDS: dict[type, "models.Field[Any, Any]"] = {
    int: models.BigIntegerField(),
    str: models.CharField(),
    datetime: models.DateTimeField(),
}


class _Argument(models.Expression):
    """Stands for an argument while the query is built."""

    def __init__(self, index: int, kind: type) -> None:
        super().__init__(FIELDS[kind])
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def compiled(build: Callable[P, "models.QuerySet[Any, T]"]) -> Callable[P, list[T]]:
    """Turn a function that returns a queryset into one that returns its rows.

    The function is called once, with placeholders, so it must depend on nothing but its arguments. These
    are positional, and are ints, strings or datetimes. It may only pass them to lookups, or test whether
    they are true: booleans, None, 0 and "" are passed as they are, and each gets SQL of its own.
    So does each value of a keyword argument, such as the length of a slice.
    """

    @lru_cache(maxsize=None, typed=True)
    def template(vendor: str, *shape: Any, **constants: Any) -> tuple[Any, Any, str, tuple[Any, ...]]:
        arguments = (
            _Argument(index, each) if isinstance(each, type) else each for index, each in enumerate(shape)
        )
        queryset = build(*arguments, **constants)  # type: ignore[arg-type]
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        return queryset, compiler, sql, parameters

    @wraps(build)
    def fetch(*values: Any, **constants: Any) -> list[T]:
        shape: list[Any] = [type(each) if each and each is not True else each for each in values]
        connection = connections[DEFAULT_DB_ALIAS]  # each thread has its own
        queryset, compiler, sql, parameters = template(connection.vendor, *shape, **constants)
        if queryset.query.select_for_update and not connection.in_atomic_block:
            raise TransactionManagementError("A lock lasts only as long as a transaction.")
        filled = [
            each.output_field.get_db_prep_value(values[each.index], connection)
            if isinstance(each, _Argument)
            else each
            for each in parameters
        ]
        queryset, compiler = queryset.all(), copy(compiler)
        compiler.connection, compiler.as_sql = connection, lambda: (sql, filled)
        queryset.query.get_compiler = lambda *_, **__: compiler
        return list(queryset)

    return fetch


def related(manager: "models.Manager[M]") -> list[M]:
    """Return the same as `list(manager.all())`, for a reverse foreign key such as `competition.phases`."""
    owner, key = manager.instance, manager.field  # type: ignore[attr-defined]
    if key.remote_field.cache_name in getattr(owner, "_prefetched_objects_cache", ()):
        return list(manager.all())
    for each in (found := _referring_by(key)(owner.pk)):
        key.set_cached_value(each, owner)
    return found


@cache
def _referring_by(key: "models.ForeignKey[Any, Any]") -> Callable[[int], list[Any]]:
    return compiled(lambda owner: key.model._default_manager.filter(**{key.name: owner}))
