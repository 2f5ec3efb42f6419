"""One Python file, whose functions the challenge calls."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field

from challenges.contracts.faults import EntryRejected
from challenges.contracts.submission_kind import Entry, Player, SubmissionKind
from challenges.files.cache import cached_folder
from challenges.kinds.python_file import guest
from challenges.kinds.python_file.package import Package, defines
from challenges.kinds.python_file.player import PythonPlayer
from challenges.kinds.python_file.source import decode, decode_stored
from challenges.kinds.zipped_source import as_text, is_zip, open_zip, unpacked
from sandboxing.contract import MB, Limits, Program, Sandbox
from sandboxing.files import write_tree
from sandboxing.screening import static

GUEST = Path(__file__).with_name("guest.py")
MAX_ZIP_MB = 1000  # unpacked
UNPACKED_FACTOR = 5
MAX_SENT_BYTES = 256 * 1024  # a file that is sent counts towards the memory and disk limits
STANDARD_IMPORTS = (
    *("__future__", "abc", "array", "base64", "binascii", "bisect", "calendar", "cmath", "collections"),
    *("colorsys", "contextlib", "copy", "csv", "dataclasses", "datetime", "decimal", "difflib", "enum"),
    *("fractions", "functools", "graphlib", "hashlib", "heapq", "itertools", "json", "math", "numbers"),
    *("operator", "pprint", "queue", "random", "re", "statistics", "string", "struct", "textwrap", "time"),
    *("typing", "unicodedata", "warnings", "weakref", "zlib"),
)


class PythonFile(SubmissionKind):
    """One Python file, or a zip of modules and data if the settings allow it."""

    functions: Sequence[str] = Field(default=(), exclude=True)
    """The functions that the file must define."""

    class_name: str = Field(default="", exclude=True)
    """If set, the functions are methods of this class, of which one instance is made."""

    adapter: Path | None = Field(default=None, exclude=True)
    """A module that runs in the sandbox and receives each question as `function(entry, *arguments)`."""

    modules: tuple[Path, ...] = Field(default=(), exclude=True)
    """Single-file modules of the challenge that the entry may import."""

    max_bytes: int = Field(default=256 * 1024, gt=0, description="The largest file that is accepted.")
    zip_mb: float | None = Field(
        default=None,
        gt=0,
        le=200,
        description="The largest zip of modules and data, in MiB. If it is empty, an entry is one file.",
    )
    static_screen: bool = Field(default=True, description="Refuse code that uses files, eval or the system.")
    imports: tuple[str, ...] = Field(default=STANDARD_IMPORTS, description="The allowed standard modules.")
    libraries: tuple[str, ...] = Field(default=(), description="The installed libraries that are allowed.")

    def settings(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def max_entry_bytes(self) -> int:
        return max(self.max_bytes, int((self.zip_mb or 0) * MB))

    def check(self, entry: Entry) -> None:
        if self.zip_mb and is_zip(entry):
            self._package(entry)
            return
        if len(entry.content) > self.max_bytes:
            limit = f"{self.max_bytes:,} bytes ({self.max_bytes / 1024:g} KiB)"
            raise EntryRejected(f"The file is too large: the limit is {limit}.")
        if not entry.filename.lower().endswith(".py"):
            choice = ", or a zip" * bool(self.zip_mb)
            raise EntryRejected(f"The entry must be one Python file, with a name that ends in .py{choice}.")
        decode(entry.content)

    def screen(self, entry: Entry, sandbox: Sandbox) -> None:
        if not self.static_screen:
            return
        allowed = [*(module.stem for module in self.modules), *self.libraries, *self.imports]
        if is_zip(entry):
            package = self._package(entry)
            findings = static.screen_files(
                package.sources, [*allowed, *package.modules], sandbox, bool(package.data)
            )
        else:
            findings = static.screen(decode_stored(entry.content), allowed, sandbox)
        if findings:
            raise EntryRejected("The static screen refused the file.", "\n".join(findings))

    def player(self, entry: Entry, sandbox: Sandbox, limits: Limits) -> Player:
        files = {module.name: module.read_bytes() for module in self.modules}
        files["_guest.py"] = GUEST.read_bytes()
        if self.adapter:
            files["_adapter.py"] = self.adapter.read_bytes()
        command = ("python", "_guest.py", self.class_name, *self.functions)
        program = Program(command=command, files=files, libraries=self.libraries, limits=limits)
        if not is_zip(entry):
            if len(source := decode_stored(entry.content).encode()) > MAX_SENT_BYTES:
                return PythonPlayer(replace(program, files=files | {"entry.py": source}), sandbox)
            # The file is sent after the start, so that a spare sandbox suits any entry.
            return PythonPlayer(replace(program, may_start_early=True), sandbox, source)
        package, key = self._package(entry), hashlib.sha256(entry.content).hexdigest()
        folder = cached_folder("entries", key, lambda draft: write_tree(draft, package.files.items()))
        return PythonPlayer(
            replace(program, folders={guest.PACKAGE: folder}, environment={guest.MAIN: package.main}), sandbox
        )

    def is_defined_in(self, source: str) -> bool:
        """Return whether the source seems to have the class or the functions that the challenge calls."""
        return defines(source, self._required_names)

    def terms(self, abilities: Collection[str] | None) -> Iterator[str]:
        if self.zip_mb:
            yield (
                f"An entry may also be a zip of up to {self.zip_mb:g} MiB, with entry.py, other modules and "
                "data files. It starts in that folder."
            )

    def required_libraries(self) -> tuple[str, ...]:
        return self.libraries

    def text(self, entry: Entry) -> str:
        return as_text(open_zip(entry, MAX_ZIP_MB * MB)) if is_zip(entry) else decode_stored(entry.content)

    @property
    def _required_names(self) -> Sequence[str]:
        return [self.class_name] if self.class_name else self.functions

    def _package(self, entry: Entry) -> Package:
        max_bytes = int(
            (self.zip_mb or MAX_ZIP_MB) * MB
        )  # an accepted zip still plays if zips are turned off
        if len(entry.content) > max_bytes:
            raise EntryRejected(f"The zip is too large: the limit is {max_bytes / MB:g} MiB.")
        return Package.of(
            unpacked(open_zip(entry, min(UNPACKED_FACTOR * max_bytes, MAX_ZIP_MB * MB))), self._required_names
        )
