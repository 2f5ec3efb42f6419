"""Reads the files of a package, however their names are spelled and their text is saved."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from challenges.files.archive import ArchiveError
from challenges.files.documents import DocumentError, decode_text, read_yaml, text_of
from challenges.files.folders import list_files
from challenges.languages.source import BYTE_ORDER_MARKS
from sandboxing.files import Executable, Files, read_file
from scoring.plugin import SettingsError, did_you_mean, explain

M = TypeVar("M", bound=BaseModel)
FIXED_NAMES = re.compile(
    r"^(?:(?:data|submissions|include)/)?[^/]+|(?<=\.)(?:in|ans|ya?ml|tex|md|pdf)$", re.I
)
IGNORED = re.compile(r"(^|/)[.-](?!timelimit$)")


class PackageError(SettingsError):
    """The package is malformed, or needs something that Podium lacks. The message names the file."""


class PackageFiles:
    """The package's files by name. The parts of a name that the format fixes are in lower case."""

    def __init__(self, folder: Path) -> None:
        self.paths: dict[str, Path] = {}
        self.constants: Mapping[str, object] = {}
        try:
            listed = list_files(folder)
        except ArchiveError as error:
            raise PackageError(str(error)) from None
        for name, path in listed.items():
            usual = FIXED_NAMES.sub(lambda part: part[0].lower(), name)
            if not IGNORED.search(name) and self.paths.setdefault(usual, path) is not path:
                raise PackageError(f"{name} and another file differ only in letter case. Rename one.")

    def under(self, folder: str) -> list[str]:
        """Return the names of all files below the folder, relative to it."""
        return [name.removeprefix(f"{folder}/") for name in self.paths if name.startswith(f"{folder}/")]

    def children(self, folder: str) -> list[str]:
        return sorted({name.partition("/")[0] for name in self.under(folder)})

    def data(self, name: str) -> bytes:
        """Return a file's content. Text that Windows has saved is turned into UTF-8 with plain line ends."""
        content = read_file(self.paths[name])
        if content.startswith(BYTE_ORDER_MARKS):
            return type(content)(decode_text(content, errors="replace").encode())
        if b"\r" in content and content.count(b"\r\n") == content.count(b"\n") and b"\0" not in content:
            return type(content)(content.replace(b"\r\n", b"\n"))
        return content

    def text(self, name: str) -> str:
        try:
            return text_of(name, self.paths[name].read_bytes())
        except DocumentError as error:
            raise PackageError(str(error)) from None

    def program(self, name: str) -> Files:
        """Return the files of a program, which is a file or a folder, with the constants filled in."""
        own = (
            {name.rpartition("/")[2]: name}
            if name in self.paths
            else {each: f"{name}/{each}" for each in self.under(name)}
        )
        read = {inner: self.data(each) for inner, each in own.items()}
        return {
            inner: (Executable if isinstance(each, Executable) else bytes)(self.filled(each))
            for inner, each in read.items()
        }

    def filled(self, content: bytes) -> bytes:
        for name, value in self.constants.items():
            content = content.replace(f"{{{{{name}}}}}".encode(), str(value).encode())
        return content

    def mapping(self, name: str) -> dict[str, Any]:
        """Return a YAML file's keys that have a value. A missing file has none."""
        if name not in self.paths:
            return {}
        try:
            return read_yaml(name, self.filled(self.text(name).encode()))
        except DocumentError as error:
            raise PackageError(str(error)) from None


def validated(model: type[M], name: str, values: Mapping[str, Any]) -> M:
    """Return the model with the values of the file `name`. Raises PackageError."""
    _check_keys(model, name, values)
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise PackageError(f"{name} is not valid. {explain(error)[:500]}") from None


def _check_keys(model: type[BaseModel], name: str, values: Mapping[Any, Any], prefix: str = "") -> None:
    for key, value in values.items() if model.model_config.get("extra") == "forbid" else ():
        if (field := model.model_fields.get(key)) is None:
            advice = did_you_mean(str(key), model.model_fields)
            raise PackageError(f"{name} has the unknown key {f'{prefix}{key}'[:60]!r}. {advice}".strip())
        if isinstance(value, dict) and isinstance(field.default, BaseModel):
            _check_keys(type(field.default), name, value, f"{prefix}{key}.")
