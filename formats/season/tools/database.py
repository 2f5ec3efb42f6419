"""Runs database work for the ASGI applications, which Django's request handling does not cover."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import connection

T = TypeVar("T")

# One thread with one lasting connection: SQLite has a single writer anyway, and waiting for its lock is slow.
_database = ThreadPoolExecutor(1, thread_name_prefix="podium-mcp")


async def in_database(function: Callable[..., T], *arguments: Any) -> T:
    def call() -> T:
        try:
            return function(*arguments)
        finally:
            if connection.errors_occurred:
                connection.close_if_unusable_or_obsolete()

    return await asyncio.get_running_loop().run_in_executor(_database, call)
