"""Finds the interpreter and the libraries that a sandboxed program may use."""

import re
import sys
import sysconfig
from functools import cache
from importlib import metadata
from pathlib import Path

from sandboxing.contract import Program, SandboxFailure

THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


def environment(program: Program, scratch: str) -> dict[str, str]:
    """The program's whole environment. Nothing is inherited."""
    return {
        "HOME": scratch,
        "TMPDIR": scratch,
        "LANG": "C.UTF-8",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHONNOUSERSITE": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "NUMBA_CACHE_DIR": f"{scratch}/.numba",
        **dict.fromkeys(THREAD_COUNTS, str(program.limits.cpus)),
        **program.environment,
    }


def command(program: Program, python: str) -> list[str]:
    first, *rest = program.command
    return [python if first == "python" else first, *rest]


@cache
def interpreter() -> Path:
    """This interpreter, outside any virtual environment, so that it brings no packages along."""
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


@cache
def interpreter_folders() -> tuple[Path, ...]:
    """Where the standard library and the interpreter's own shared libraries are."""
    prefixes = {"base": sys.base_prefix, "installed_base": sys.base_prefix, "platbase": sys.base_exec_prefix}
    folders = {Path(sysconfig.get_path(name, vars=prefixes)).resolve() for name in ("stdlib", "platstdlib")}
    return tuple(sorted({folder.parent for folder in folders}))


@cache
def library_paths(names: tuple[str, ...]) -> dict[str, Path]:
    """The top-level files and folders of these distributions and of all that they require, by name."""
    paths: dict[str, Path] = {}
    for name in names:
        try:
            distribution = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            raise SandboxFailure(f"Entries may use {name}, but it is not installed beside Podium.") from None
        record = (distribution.read_text("RECORD") or "").splitlines()
        for top in sorted({re.split("[/,]", line, maxsplit=1)[0] for line in record}):
            if top not in ("..", "__pycache__") and not top.endswith((".dist-info", ".pth")):
                paths[top] = Path(str(distribution.locate_file(top))).resolve()
        required = (line for line in distribution.requires or () if ";" not in line)
        paths |= library_paths(tuple(re.split(r"[^\w.-]", line, maxsplit=1)[0] for line in required))
    return paths
