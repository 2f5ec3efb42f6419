"""Compares what a release recorded with what today's code gives."""

import math
import re
import sqlite3
from contextlib import closing
from unittest.mock import ANY


def differences(expected, actual, path=""):
    """Yields a message for each value that is missing or has changed. A new key is no difference."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            if key in actual:
                yield from differences(value, actual[key], f"{path}[{key!r}]")
            else:
                yield f"{path}[{key!r}] is missing from {actual!r:.200}"
    elif isinstance(expected, list) and isinstance(actual, list):
        if len(expected) != len(actual):
            yield f"{path} had {len(expected)} items, and now has {len(actual)}"
        else:
            for index, pair in enumerate(zip(expected, actual, strict=True)):
                yield from differences(*pair, f"{path}[{index}]")
    elif expected is not ANY and not _is_same(expected, actual):
        yield f"{path} was {expected!r:.200}, and is now {actual!r:.200}"


def _is_same(expected, actual):
    if type(expected) is not type(actual):  # in Python, 1 == 1.0 == True
        return False
    if isinstance(expected, float):  # the last digits of a ladder's fitted strengths depend on the CPU
        return math.isclose(expected, actual, rel_tol=1e-9)
    return expected == actual


def schema(database):
    """Every column, constraint, index and trigger of an SQLite file. The order of columns is ignored."""
    with closing(sqlite3.connect(database)) as connection:
        rows = connection.execute("SELECT type, tbl_name, sql FROM sqlite_master WHERE sql NOT NULL")
        return {
            f"{table}: {definition}"
            for kind, table, sql in rows
            for definition in (_table_parts(sql) if kind == "table" else [sql])
        }


def records(database):
    """Every row of an SQLite file, by table and primary key."""
    found = {}
    with closing(sqlite3.connect(database)) as connection:
        connection.row_factory = sqlite3.Row
        keys = connection.execute(
            "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c WHERE c.pk"
        )
        for table, key in keys.fetchall():
            found[table] = {row[key]: dict(row) for row in connection.execute(f'SELECT * FROM "{table}"')}
    return found


def _table_parts(sql):
    """The columns and constraints of a CREATE TABLE statement."""
    parts, depth = [""], 0
    for token in re.findall(r"'[^']*'|.", sql[sql.index("(") + 1 : sql.rindex(")")], re.S):
        depth += (token == "(") - (token == ")")
        if token == "," and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts]
