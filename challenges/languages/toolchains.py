"""Finds a language's compiler on this machine, and what a sandbox must see of it."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from glob import glob
from pathlib import Path

from challenges.languages.language import Language
from sandboxing import runtime
from sandboxing.contract import Program, Sandbox

HOME_SECONDS = 60
LIST_PROGRAMS = 'for tool; do command -v "$tool" >/dev/null && echo "$tool"; done'


@dataclass(frozen=True)
class Toolchain:
    programs: tuple[Path, ...] = ()
    paths: tuple[Path, ...] = ()

    @property
    def search_path(self) -> str:
        """PATH in the sandbox."""
        return ":".join(dict.fromkeys([*(str(each.parent) for each in self.programs), runtime.PATH]))

    @property
    def version(self) -> object:
        """A value that differs between machines whose builds might not run on each other."""
        sizes = [(each.resolve().name, each.stat().st_size) for each in self.programs]
        return platform.machine(), platform.libc_ver(), sys.version_info[:2], sizes


def find(language: Language) -> Toolchain | None:
    """Return the language's toolchain, or None if it is not installed."""
    return _find(language.tools, language.home, language.paths)


def available(wanted: Iterable[Language], sandbox: Sandbox) -> list[Language]:
    """Return the languages whose programs the sandbox can see. A Docker image may lack some of the host's."""
    found = [(language, toolchain) for language in wanted if (toolchain := find(language))]
    programs = [str(each) for _, toolchain in found for each in toolchain.programs]
    paths = tuple(path for _, toolchain in found for path in toolchain.paths)
    listing = Program(command=("sh", "-c", LIST_PROGRAMS, "sh", *programs), host_paths=paths)
    seen = set(sandbox.run(listing)[1].decode().splitlines())
    return [language for language, toolchain in found if seen.issuperset(map(str, toolchain.programs))]


@cache
def _find(tools: tuple[str, ...], home_command: str, patterns: tuple[str, ...]) -> Toolchain | None:
    search_path = os.pathsep.join([runtime.PATH, os.environ.get("PATH", "")])
    if not all(shutil.which(tool, path=search_path) for tool in tools):
        return None
    home = _home(home_command, search_path) if home_command else Path("/")
    if home is None:
        return None
    search_path = os.pathsep.join([*[str(home / "bin")] * bool(home_command), search_path])
    named = [Path(shutil.which(tool, path=search_path) or tool) for tool in tools]
    # Outside /usr/bin, a link may lead to a place that the sandbox does not have.
    programs = [
        each if each.is_relative_to("/usr") and each.resolve().is_relative_to("/usr") else each.resolve()
        for each in named
    ]
    matched = [Path(each) for pattern in patterns for each in sorted(glob(str(home / pattern)))]  # noqa: PTH207
    alone = (each for each in programs if not any(map(each.is_relative_to, matched)))
    return Toolchain(tuple(programs), (*matched, *alone))


def _home(command: str, search_path: str) -> Path | None:
    """Run the operator's command on the host. It fails if the tool is only a version manager's stub."""
    environment = {**os.environ, "PATH": search_path}
    try:
        printed = subprocess.check_output(
            command,
            shell=True,
            text=True,
            env=environment,
            cwd="/",
            stderr=subprocess.DEVNULL,
            timeout=HOME_SECONDS,
        )
    except subprocess.SubprocessError:
        return None
    return home if (home := Path(printed.strip())).is_absolute() and home.is_dir() else None
