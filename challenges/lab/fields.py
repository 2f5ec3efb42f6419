"""The field types and the strict JSON parser that `result.json` and `challenge.json` share."""

import json
import re
import unicodedata
from collections import Counter
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from challenges.files.documents import DocumentError, is_deeper_than, text_of

MAX_BYTES = 256 * 1024
MAX_ITEMS = 100
MAX_DEPTH = 32
FENCED = re.compile(r"```\w*[ \t]*(\n.*)```", re.DOTALL)
T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)


class FloatWithText(float):
    """A float that keeps its source text, because version 4.10 is not version 4.1."""

    text: str

    @classmethod
    def of(cls, text: str) -> Self:
        number = cls(text)
        number.text = text
        return number


def plain_path(path: str) -> str:
    """Normalize a path to match the names in an `Archive`."""
    return re.sub(r"^(\./)+", "", unicodedata.normalize("NFC", path).replace("\\", "/"))


def _inner_path(path: str) -> str:
    if {"", ".", ".."}.intersection((plain := plain_path(path)).split("/")):
        raise ValueError("Give a path within the bundle, such as artifacts/index.html")
    return plain


def _digest(text: str) -> str:
    if not re.fullmatch("[0-9a-f]{64}", digest := text.strip().lower().removeprefix("sha256:")):
        raise ValueError("A SHA-256 is 64 hexadecimal digits. `podium pack` computes those of files")
    return digest


ONE_LINE = r"^[^\p{C}]*$"
WITH_JOINERS = r"^[\P{C}\u200c\u200d\x{e0020}-\x{e007f}]*$"  # which emoji, flags and some scripts need
SLUG = r"^[A-Za-z0-9][A-Za-z0-9._+-]{0,79}$"
PATTERNS_IN_WORDS = {
    ONE_LINE: "Write it on one line, without control or invisible characters",
    WITH_JOINERS: "Write it on one line, without control or invisible characters",
    SLUG: "Use up to 80 of A-Z, a-z, 0-9 and . _ + -, and begin with a letter or a digit",
}
AS_WRITTEN = BeforeValidator(lambda value: value.text if isinstance(value, FloatWithText) else value)


def _short(pattern: str, min_length: int) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=min_length, max_length=120, pattern=pattern)


Name = Annotated[str, _short(ONE_LINE, 1), AS_WRITTEN]
Title = Annotated[str, _short(WITH_JOINERS, 1), AS_WRITTEN]
Slug = Annotated[str, StringConstraints(pattern=SLUG), AS_WRITTEN]
NONE_AS_EMPTY = BeforeValidator(lambda value: "" if value is None else value)
Optional = Annotated[str, _short(ONE_LINE, 0), AS_WRITTEN, NONE_AS_EMPTY]
FALSY_AS_EMPTY = BeforeValidator(lambda value: value or "")
Text = Annotated[str, StringConstraints(max_length=10_000), FALSY_AS_EMPTY, AS_WRITTEN]
Location = Annotated[str, StringConstraints(min_length=1, max_length=1000, pattern=ONE_LINE), AS_WRITTEN]
FilePath = Annotated[Location, AfterValidator(_inner_path)]
Digest = Annotated[str, AfterValidator(_digest)]
Items = Annotated[list[T], Field(max_length=MAX_ITEMS)]
ArtifactKind = Literal["html", "svg", "png", "markdown", "log"]
EvidenceKind = Literal[
    "transcript", "log", "screenshot", "checksum-file", "reproduction-script", "external-link"
]


class Part(BaseModel):
    """Other fields are allowed, and stay in the file."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True)


def parsed(name: str, content: bytes, findings: list[str]) -> Any:
    """Return the JSON object or None. Add errors to `findings`, such as a repeated (so ambiguous) key."""

    def to_dict(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        repeated = (key for key, count in Counter(key for key, _ in pairs).items() if count > 1)
        findings.extend(f"{name} has the key {key[:100]!r} twice in one object." for key in repeated)
        return dict(pairs)

    def fail(constant: str) -> None:
        raise ValueError(f"{constant} is not a number")

    try:
        if len(content) > MAX_BYTES:
            raise DocumentError(f"{name} is larger than {MAX_BYTES // 1024} KiB.")
        if not (text := text_of(name, content)).strip():
            raise DocumentError(f"{name} is empty. It must hold one JSON object.")
        text = fenced[1] if (fenced := FENCED.fullmatch(text.strip())) else text
        value = json.loads(text, object_pairs_hook=to_dict, parse_float=FloatWithText.of, parse_constant=fail)
        if is_deeper_than(value, MAX_DEPTH):
            raise RecursionError
        if isinstance(value, dict):
            return value
        findings.append(f"{name} must hold one JSON object.")
    except DocumentError as error:
        findings.append(str(error))
    except ValueError as error:
        findings.append(f"{name} is not valid JSON: {error}.{_advice(error)}")
    except RecursionError:
        findings.append(f"{name} is nested too deeply: the limit is {MAX_DEPTH} levels.")
    return None


def serialized(value: Any, margin: str = "\n") -> str:
    """Return a value from `parsed` as indented JSON, with its numbers as they were written."""
    inner = f"{margin}  "
    if value and isinstance(value, dict):
        pairs = (f"{inner}{json.dumps(key)}: {serialized(each, inner)}" for key, each in value.items())
        return f"{{{','.join(pairs)}{margin}}}"
    if value and isinstance(value, list):
        return f"[{','.join(inner + serialized(each, inner) for each in value)}{margin}]"
    return value.text if isinstance(value, FloatWithText) else json.dumps(value)


def validated(model: type[M], name: str, value: Any, findings: list[str]) -> M | None:
    try:
        return None if value is None else model.model_validate(value)
    except ValidationError as error:
        for each in error.errors(include_input=False):
            place, message = ".".join(map(str, each["loc"])), each["msg"].removeprefix("Value error, ")
            message = PATTERNS_IN_WORDS.get(each.get("ctx", {}).get("pattern", ""), message)
            findings.append(f"In {name}{f', {place}' if place else ''}: {message.rstrip('.')}.")
        return None


def _advice(error: ValueError) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return ""
    if error.doc.startswith(("//", "/*", "#", "<!--"), error.pos):
        return " JSON has no comments: remove that one."
    return " Keep only what is inside the Markdown fence." if re.search("(?m)^```", error.doc) else ""
