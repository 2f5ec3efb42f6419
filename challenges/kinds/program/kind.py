"""A program's source, as one file or a zip."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Self

from pydantic import Field, field_validator

from challenges.contracts.faults import EntryRejected
from challenges.contracts.submission_kind import Entry, Player, SubmissionKind
from challenges.files.documents import decode_text
from challenges.kinds.program.player import ProgramPlayer
from challenges.kinds.python_file.kind import PythonFile
from challenges.kinds.zipped_source import as_text, is_zip, open_zip, unpacked
from challenges.languages import builds, toolchains
from challenges.languages.language import Language, languages, named
from challenges.languages.source import Source, SourceError, described, detect
from sandboxing.contract import MB, Limits, Sandbox
from sandboxing.files import Files

MAX_BYTES = 200 * MB
PYTHON = "python3"


@dataclass(frozen=True, kw_only=True)
class ProblemEntry(Entry):
    """An entry with what its problem says about compiling it."""

    included: Mapping[str, Files] = field(default_factory=dict)  # by language, or under "default"
    language: str = ""
    main: str = ""
    compile_limits: Limits | None = None


class SourceProgram(SubmissionKind):
    """A program in any language that the workers have: one source file, or a zip."""

    python: PythonFile | None = Field(default=None, exclude=True)
    """If set, a Python entry that has this kind's class or functions is played as this kind plays it."""

    max_bytes: int = Field(default=MB, gt=0, le=MAX_BYTES, description="The largest file, or unpacked zip.")
    languages: tuple[str, ...] = Field(default=(), description="The allowed languages. Empty means all.")
    compile_seconds: float = Field(default=60, gt=0, description="The compiler's time limit.")
    compile_memory_mb: int = Field(default=2048, ge=64, description="The compiler's memory limit.")

    @field_validator("languages")
    @classmethod
    def _are_known(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return names and tuple(each.name for each in named(names))

    @classmethod
    def in_place_of(cls, own: SubmissionKind) -> Self | None:
        """Serve any challenge for Python files, unless it runs Python of its own beside the entry."""
        return cls(python=own) if isinstance(own, PythonFile) and not own.adapter else None

    @classmethod
    def abilities(cls, sandbox: Sandbox) -> list[str]:
        return [each.title for each in toolchains.available(languages().values(), sandbox)]

    def max_entry_bytes(self) -> int:
        return self.max_bytes

    def check(self, entry: Entry) -> None:
        if len(entry.content) > self.max_bytes:
            limit = f"{self.max_bytes:,} bytes ({self.max_bytes / 1024:,g} KiB)"
            raise EntryRejected(f"The file is too large: the limit is {limit}.")
        source = self._read(entry, self.max_bytes)
        check_language(source.language, self.languages)
        if not any(source.files[name].strip() for name in source.code_files):
            raise EntryRejected("The file is empty.")
        if python := self._as_python(source):
            python.check(entry)

    def needs(self, entry: Entry) -> list[str]:
        return [self.label(entry)]

    def label(self, entry: Entry) -> str:
        return self._read(entry).language.title

    def terms(self, abilities: Collection[str] | None) -> Iterator[str]:
        offered = (each for each in named(self.languages) if abilities is None or each.title in abilities)
        yield f"An entry is one source file, or a zip of several, in one of: {described(offered)}."
        yield "An entry that does not compile costs you nothing."

    def build(self, entry: Entry, sandbox: Sandbox) -> bytes:
        source = self._read(entry)
        return builds.packed(source, self._built(entry, source, sandbox))

    def player(self, entry: Entry, sandbox: Sandbox, limits: Limits) -> Player:
        if python := self._as_python(source := self._read(entry)):
            return python.player(entry, sandbox, limits)
        return ProgramPlayer(self._built(entry, source, sandbox), sandbox, limits)

    def required_libraries(self) -> tuple[str, ...]:
        return self.python.libraries if self.python else ()

    def text(self, entry: Entry) -> str:
        return (
            as_text(open_zip(entry, MAX_BYTES))
            if is_zip(entry)
            else decode_text(entry.content, errors="replace")
        )

    def _built(self, entry: Entry, source: Source, sandbox: Sandbox) -> builds.Build:
        limits = replace(
            builds.COMPILE_LIMITS, wall_seconds=self.compile_seconds, memory_mb=self.compile_memory_mb
        )
        own = entry.compile_limits if isinstance(entry, ProblemEntry) else None
        return builds.build(source, sandbox, own or limits, entry.build)

    def _read(self, entry: Entry, max_bytes: int = MAX_BYTES) -> Source:
        return read_source(entry, max_bytes, self._defines_functions)

    def _defines_functions(self, name: str, content: bytes) -> bool:
        return bool(
            self.python
            and name.lower().endswith(".py")
            and self.python.is_defined_in(content.decode(errors="replace"))
        )

    def _as_python(self, source: Source) -> PythonFile | None:
        if not (
            self.python and source.main and self._defines_functions(source.main, source.files[source.main])
        ):
            return None
        return self.python.model_copy(update={"max_bytes": self.max_bytes, "zip_mb": self.max_bytes / MB})


def read_source(
    entry: Entry, max_bytes: int = MAX_BYTES, is_main: Callable[[str, bytes], bool] | None = None
) -> Source:
    """Return the entry's source, with any files that its problem includes. Raises EntryRejected."""
    name = PurePosixPath(entry.filename.replace("\\", "/")).name
    files = unpacked(open_zip(entry, max_bytes)) if is_zip(entry) else {name: entry.content}
    if not is_zip(entry) and (len(name.encode(errors="replace")) > 200 or not name.isprintable()):
        raise EntryRejected("The file's name is too long, or has a control character. Rename the file.")
    given = entry if isinstance(entry, ProblemEntry) else ProblemEntry("", b"")
    try:
        language = languages().get(given.language) or detect(files)
        included = given.included.get(language.name, given.included.get("default", {}))
        mains = (name for name in files if is_main and language.name == PYTHON and is_main(name, files[name]))
        return Source.of({**files, **included}, language, given.main or next(mains, ""))
    except SourceError as error:
        raise EntryRejected(str(error)) from None


def check_language(language: Language, allowed: Collection[str]) -> None:
    """Raise EntryRejected unless the language is allowed. An empty list allows all."""
    if allowed and language.name not in allowed:
        choices = described(each for each in languages().values() if each.name in allowed)
        raise EntryRejected(f"{language.title} is not allowed here. Use one of: {choices}.")
