"""Lists the host's files that are needed to build C and Python packages in a container."""

import re
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from sandboxing import runtime

PROGRAMS = """
    [ ar as awk base64 basename bash bzip2 cat cc chmod cmp comm cp cut date dd df diff dirname du echo
    egrep env expr false fgrep find gcc git grep gzip head hostname id install ld ln ls make md5sum mkdir
    mktemp mv nice nm nproc od paste patch printf ranlib readlink realpath rm rmdir sed seq sh sha256sum
    shuf sleep sort split stat strip sync tac tail tar tee test timeout touch tr true truncate uname uniq wc
    which whoami xargs xz yes
"""
COMPILER_STAGES = ("cc1", "collect2", "lto-wrapper")
LINKED = """
    liblto_plugin.so crt1.o Scrt1.o crti.o crtn.o crtbegin.o crtbeginS.o crtend.o crtendS.o libgcc.a
    libgcc_eh.a libgcc_s.so libgcc_s.so.1 libc.so libm.so libdl.a libpthread.a librt.a
"""


def programs(extra: Iterable[str]) -> Iterator[Path]:
    for name in (*PROGRAMS.split(), *extra):
        if found := shutil.which(name, path=runtime.PATH):
            yield Path(found)


def compiler_files() -> Iterator[Path]:
    """Yield the files and folders that gcc needs, or nothing if gcc is not installed."""
    if not (gcc := shutil.which("gcc", path=runtime.PATH)):
        return
    yield Path("/usr/include")
    flags = [f"-print-prog-name={name}" for name in COMPILER_STAGES]
    for flag in (*flags, *(f"-print-file-name={name}" for name in ("include", *LINKED.split()))):
        path = Path(subprocess.run([gcc, flag], capture_output=True, text=True).stdout.strip())
        if path.is_absolute():
            yield path.parent.resolve() / path.name
            yield from _linker_script_targets(path)


def _linker_script_targets(library: Path) -> Iterator[Path]:
    """If the library is a linker script, yield the real libraries that it names."""
    if library.suffix == ".so" and (content := library.read_bytes()).startswith(b"/*"):
        yield from map(Path, re.findall(r"(?<= )/\w[^\s)]*", content.decode()))
