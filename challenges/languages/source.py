"""A program's source, and how its language and its main file are detected."""

import codecs
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Self

from challenges.files.documents import decode_text
from challenges.languages.language import Language, languages
from sandboxing.files import Files

BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class SourceError(ValueError):
    """The files are not a program in a known language. The message says why."""


@dataclass(frozen=True)
class Source:
    """The files of a program, with its language and its main file."""

    language: Language
    files: Files
    main: str = ""

    @classmethod
    def of(cls, files: Files, language: Language | None = None, main: str = "") -> Self:
        """Detect what is not given. Raises SourceError."""
        language = language or detect(files)
        own = _names_in(language, files)
        # Several compilers refuse a byte order mark, which Windows editors write.
        marked = (name for name in own if files[name].startswith(BYTE_ORDER_MARKS))
        files = {**files, **{name: decode_text(files[name], errors="replace").encode() for name in marked}}
        return cls(language, files, main or (_main_file(language, own, files) if language.main else ""))

    @property
    def code_files(self) -> list[str]:
        return _names_in(self.language, self.files)


def language_of(name: str) -> Language | None:
    """Return the language of a file by its suffix, in any letter case unless the case decides."""
    suffix = PurePosixPath(name).suffix
    spellings = (
        each
        for wanted in (suffix, suffix.lower())
        for each in languages().values()
        if wanted in each.suffixes
    )
    return next(spellings, None)


def detect(names: Iterable[str]) -> Language:
    """Return the language of a program with these files. Raises SourceError if it is not clear."""
    known = {name: language for name in names if (language := language_of(name))}
    found = {each.name: each for each in known.values()}
    found = {
        name: each
        for name, each in found.items()
        if not any(name in other.includes for other in found.values())
    }
    if len(found) > 1:  # scripts beside the program do not count if one file is clearly the main one
        mains = (
            each for name, each in known.items() if PurePosixPath(name).stem.lower().strip("_") == "main"
        )
        if len(chosen := {each.name: each for each in mains if each.name in found}) != 1:
            titles = " and ".join(each.title for each in found.values())
            raise SourceError(
                f"There are files in {titles}. Keep one language, or name the main file `main`."
            )
        found = chosen
    if not found:
        raise SourceError(
            f"No file is in a known language. Name the source as one of: {described(languages().values())}."
        )
    return next(iter(found.values()))


def described(listed: Iterable[Language]) -> str:
    return ", ".join(f"{each.title} ({each.suffixes[0]})" for each in listed)


def _names_in(language: Language, names: Iterable[str]) -> list[str]:
    own = (language.name, *language.includes)
    return sorted(name for name in names if (found := language_of(name)) and found.name in own)


def _main_file(language: Language, names: list[str], files: Files) -> str:
    pattern = language.main_pattern
    choices = (
        names,
        *([name for name in names if name.lower() == usual.lower()] for usual in language.main),
        *([name for name in names if PurePosixPath(name).name == usual] for usual in language.main),
        [name for name in names if pattern and pattern.search(files[name].decode(errors="replace"))],
    )
    if main := next((each[0] for each in choices if len(each) == 1), None):
        return main
    raise SourceError(
        f"It is not clear which of the {len(names)} files starts the program. Name it {language.main[-1]}."
    )
