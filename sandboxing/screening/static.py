"""The static screen: refuses Python source that reaches for files, eval or the system.

It is a courtesy to people who run published entries on their own laptops. It is not a security boundary,
and Podium does not rely on it. The source is parsed in a sandbox, so no input can crash or stall the caller.
"""

import ast
import signal
from collections.abc import Iterable, Mapping
from pathlib import Path

from sandboxing.contract import Limit, Limits, Program, Sandbox, SandboxFailure

# The effective limit is CPU time, so that a busy host does not cause refusals.
LIMITS = Limits(wall_seconds=120, cpu_seconds=10, memory_mb=1024)
MODULES = ("rules.py", "scopes.py", "words.py")
STARTED = b"started\n"


def screen(source: str, allowed_imports: Iterable[str], sandbox: Sandbox) -> list[str]:
    """Return the source's problems, as sentences that name the line. An empty list means that it passes."""
    return _findings({"entry.py": source}, "file", allowed_imports, sandbox)


def screen_files(
    sources: Mapping[str, str], allowed_imports: Iterable[str], sandbox: Sandbox, has_data: bool
) -> list[str]:
    """Screen the modules of a zip, by file name. A zip with data files may open files."""
    return _findings(sources, "data" if has_data else "modules", allowed_imports, sandbox)


def _findings(sources: Mapping[str, str], form: str, allowed: Iterable[str], sandbox: Sandbox) -> list[str]:
    files = {f"sandboxing/screening/{name}": Path(__file__).with_name(name).read_bytes() for name in MODULES}
    command = ("python", "-S", "-m", "sandboxing.screening.rules")
    program = Program(command=command, files=files, limits=LIMITS, may_start_early=True)
    exited, output = sandbox.run_with_input(program, f"{(dict(sources), form, list(allowed))!r}\n".encode())
    output = output.replace(b"\r\n", b"\n")
    if not output.startswith(STARTED):
        raise SandboxFailure(f"The static screen did not start. {exited.log}")
    if exited.limit in (Limit.CPU, Limit.MEMORY):
        return [f"The file is too complex to check within {LIMITS.describe(exited.limit)}."]
    if exited.code == 128 + signal.SIGSEGV:
        return ["The file is too complex for Python's parser."]
    if exited.code or exited.limit:  # killed from outside, or starved
        raise SandboxFailure(f"The static screen failed. {exited.log}")
    return list(ast.literal_eval(output.removeprefix(STARTED).decode()))
