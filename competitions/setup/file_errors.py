"""Turns pydantic's errors for a competition file into sentences about the TOML that was written."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from scoring.plugin import did_you_mean, nearest_name

MAX_ERRORS_SHOWN = 20
TOP = ""
Tables = Mapping[str, type[BaseModel]]  # by TOML header, such as "[[phases]]"; `TOP` is the top of the file


def explain_file(error: ValidationError, document: Mapping[str, Any], tables: Tables) -> str:
    located = [(*_locate(each["loc"], document, tables), each) for each in error.errors()[:MAX_ERRORS_SHOWN]]
    return "\n".join(_sentences(located, tables))


def _sentences(located: list[tuple[str, str, str, ErrorDetails]], tables: Tables) -> Iterator[str]:
    suggested = {
        (place, nearest_name(key, tables[header].model_fields))
        for header, place, key, error in located
        if error["type"] == "extra_forbidden"
    }
    for header, place, key, error in located:
        if error["type"] == "extra_forbidden":
            yield place + _unknown_key(key, header, tables)
        elif error["type"] == "missing":
            if (place, key) not in suggested:
                yield f"{place}{key} is missing."
        elif header == TOP and f"[[{key}]]" in tables:
            yield f"Write [[{key}]], with double brackets, above the keys of each of the {key}."
        elif header == TOP and f"[{key}]" in tables:
            yield f'Write [{key}], with single brackets, and plugin = "NAME" on the next line.'
        else:
            message = error["msg"].removeprefix("Value error, ").rstrip(".")
            if error["type"] in ("literal_error", "enum"):
                message += f", not {error['input']!r:.60}"
            yield f"{place}{key}: {message}." if key else f"{place}{message}."


def _locate(path: tuple[int | str, ...], document: Mapping[str, Any], tables: Tables) -> tuple[str, str, str]:
    """Return the table's header, the words that name the table in a message, and the key."""
    match path:
        case [str(name), int(index), *rest] if f"[[{name}]]" in tables:
            if not isinstance(table := document[name][index], dict):
                return TOP, "", name
            which = repr(table["slug"])[:60] if "slug" in table else f"number {index + 1}"
            return (
                f"[[{name}]]",
                f"In the {name.removesuffix('s')} {which}: ",
                ".".join(each for each in rest if isinstance(each, str)),
            )
        case [str(name), key, *_] if f"[{name}]" in tables:
            return f"[{name}]", f"In [{name}]: ", str(key)
    return TOP, "", str(path[0]) if path else ""


def _unknown_key(key: str, header: str, tables: Tables) -> str:
    valid, quoted = tables[header].model_fields, repr(key[:60])
    if headers := [each for each, model in tables.items() if key in model.model_fields]:
        if TOP in headers:
            return f"{quoted} belongs at the top of the file, above the first [header]."
        return f"{quoted} belongs under {' or '.join(headers)}."
    advice = did_you_mean(key, valid)
    if not advice and "settings" in valid:
        advice = "A plugin's settings go into `settings`, as in settings = { name = 1 }."
    listing = f"The keys are: {', '.join(valid)}."
    return f"{quoted} is not a key here. {advice or listing}"
