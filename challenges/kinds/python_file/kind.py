"""One Python file, whose functions the challenge calls."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import Field

from challenges.contracts.faults import EntryRejected
from challenges.contracts.submission_kind import Entry, Player, SubmissionKind
from challenges.kinds.python_file.player import PythonPlayer
from challenges.kinds.python_file.source import decode, decode_stored
from sandboxing.contract import Limits, Program, Sandbox
from sandboxing.screening import static

GUEST = Path(__file__).with_name("guest.py")
STANDARD_IMPORTS = (
    *("__future__", "abc", "array", "base64", "binascii", "bisect", "calendar", "cmath", "collections"),
    *("colorsys", "contextlib", "copy", "csv", "dataclasses", "datetime", "decimal", "difflib", "enum"),
    *("fractions", "functools", "graphlib", "hashlib", "heapq", "itertools", "json", "math", "numbers"),
    *("operator", "pprint", "queue", "random", "re", "statistics", "string", "struct", "textwrap", "time"),
    *("typing", "unicodedata", "warnings", "weakref", "zlib"),
)


class PythonFile(SubmissionKind):
    """One Python file."""

    functions: Sequence[str] = Field(default=(), exclude=True)
    """The functions that the file must define."""

    class_name: str = Field(default="", exclude=True)
    """If set, the functions are methods of this class, of which one instance is made."""

    adapter: Path | None = Field(default=None, exclude=True)
    """A module that runs in the sandbox and receives each question as `function(entry, *arguments)`."""

    modules: tuple[Path, ...] = Field(default=(), exclude=True)
    """Single-file modules of the challenge that the entry may import."""

    max_bytes: int = Field(default=256 * 1024, gt=0, description="The largest file that is accepted.")
    static_screen: bool = Field(default=True, description="Refuse code that uses files, eval or the system.")
    imports: tuple[str, ...] = Field(default=STANDARD_IMPORTS, description="The allowed standard modules.")
    libraries: tuple[str, ...] = Field(default=(), description="The installed libraries that are allowed.")

    def max_entry_bytes(self) -> int:
        return self.max_bytes

    def check(self, entry: Entry) -> None:
        if len(entry.content) > self.max_bytes:
            limit = f"{self.max_bytes:,} bytes ({self.max_bytes / 1024:g} KiB)"
            raise EntryRejected(f"The file is too large: the limit is {limit}.")
        if not entry.filename.lower().endswith(".py"):
            raise EntryRejected("The entry must be one Python file, with a name that ends in .py.")
        decode(entry.content)

    def screen(self, entry: Entry, sandbox: Sandbox) -> None:
        if not self.static_screen:
            return
        allowed = [*(module.stem for module in self.modules), *self.libraries, *self.imports]
        if findings := static.screen(decode_stored(entry.content), allowed, sandbox):
            raise EntryRejected("The static screen refused the file.", "\n".join(findings))

    def player(self, entry: Entry, sandbox: Sandbox, limits: Limits) -> Player:
        files = {module.name: module.read_bytes() for module in self.modules}
        files |= {"_guest.py": GUEST.read_bytes(), "entry.py": decode_stored(entry.content).encode()}
        if self.adapter:
            files["_adapter.py"] = self.adapter.read_bytes()
        command = ("python", "_guest.py", self.class_name, *self.functions)
        program = Program(command=command, files=files, libraries=self.libraries, limits=limits)
        return PythonPlayer(program, sandbox)

    def required_libraries(self) -> tuple[str, ...]:
        return self.libraries

    def text(self, entry: Entry) -> str:
        return decode_stored(entry.content)
