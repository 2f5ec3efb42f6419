"""The sandbox's image, made of this machine's own Python and libraries.

It therefore needs no registry, and gives the same scores as bubblewrap. Each library's folder is open to
one group only, and a program is given the groups of those that it may use.
"""

import hashlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Self

from docker import APIClient
from docker.errors import ImageNotFound

import sandboxing
from sandboxing import runtime
from sandboxing.contract import SandboxFailure
from sandboxing.docker import toolchain
from sandboxing.docker.engine import connect, engine_errors

REPOSITORY = "podium-sandbox"
LABEL = "podium.contents"
WARDEN = "/warden"
FIRST_GROUP = 20_000
MERGED = ("/bin", "/lib", "/lib64")  # on most systems, links into /usr
LOADED_BY_LIBC = ("libgcc_s.so.1", "libnss_files.so.2")  # on demand, so `ldd` cannot know
SKIPPED = re.compile(r"/(site-packages|dist-packages|test|idlelib|config-3[^/]*)$|\.opt-\d\.pyc$")
REBUILD = "Run: podium sandbox build"


@cache
def name() -> str:
    """Return the image's name. Its tag depends on Python and the warden, so no stale image is used."""
    digest = hashlib.sha256(f"{sys.version} {runtime.interpreter()}".encode())
    for source in _warden_sources():
        digest.update(source.read_bytes())
    return f"{REPOSITORY}:{digest.hexdigest()[:12]}"


@dataclass(frozen=True)
class Contents:
    versions: dict[str, str]  # of the libraries, in the order of their groups

    @classmethod
    def of_image(cls, api: APIClient) -> Self:
        with engine_errors():
            try:
                labels = api.inspect_image(name())["Config"]["Labels"]
            except ImageNotFound:
                raise SandboxFailure(f"The engine has no image for this version. {REBUILD}") from None
        return cls(**json.loads(bytes.fromhex(labels[LABEL])))

    def group(self, library: runtime.Library) -> int:
        if self.versions.get(library.name) != library.version:
            fix = f"{REBUILD} --library {library.name}"
            raise SandboxFailure(f"The image lacks {library.name} {library.version}. {fix}")
        return FIRST_GROUP + list(self.versions).index(library.name)


def build(library_names: Iterable[str], tools: Iterable[str] = (), paths: Iterable[Path] = ()) -> str:
    """Build the image with these extra libraries, programs and paths, and return its name."""
    if sys.platform != "linux":
        raise SandboxFailure("The image is made of this machine's own Python, so it must be built on Linux.")
    libraries = runtime.libraries(tuple(library_names))
    contents = Contents({library.name: library.version for library in libraries})
    with connect(timeout_seconds=900) as api, tempfile.TemporaryFile() as file:
        with tarfile.open(fileobj=file, mode="w") as archive:
            extra_paths = [*toolchain.programs(tools), *toolchain.compiler_files(), *paths]
            _Tree(archive).fill(libraries, contents, extra_paths)
        file.seek(0)
        with engine_errors():
            label = f"LABEL {LABEL}={json.dumps(asdict(contents)).encode().hex()}"
            repository, tag = name().split(":")
            reply = api.import_image_from_data(file, repository, tag, changes=[label])
    if '"error"' in reply:
        raise SandboxFailure(f"The Docker engine refused the image: {reply.strip()}")
    return name()


def _warden_sources() -> list[Path]:
    package = Path(sandboxing.__file__).parent
    inside = (package / "docker" / f"{module}.py" for module in ("__init__", "messages", "warden"))
    return [*sorted(package.glob("*.py")), *inside]


class _Tree:
    """Writes the image's files to a tar archive. All are owned by root, and none is writable."""

    def __init__(self, archive: tarfile.TarFile) -> None:
        self._archive = archive
        self._added: set[Path] = {Path("/")}
        self._binaries: list[Path] = []

    def fill(self, libraries: Iterable[runtime.Library], contents: Contents, extra: Iterable[Path]) -> None:
        for link in filter(Path.is_symlink, map(Path, MERGED)):
            member = self._member(link, 0o777)
            member.type, member.linkname = tarfile.SYMTYPE, str(link.readlink())
            self._archive.addfile(member)
        self._copy(runtime.interpreter())
        self._copy_tree(Path(sysconfig.get_path("stdlib")), skip=SKIPPED)
        for path in extra:
            self._copy_tree(path)
        for library in libraries:
            folder = Path(runtime.LIBRARIES, library.name)
            self._folder(folder, mode=0o550, group=contents.group(library))
            for path in library.paths:
                self._copy_tree(path, folder / path.name)
        self._add_warden()
        own = [path for library in libraries for path in library.paths]
        for shared in self._shared_libraries():
            if not any(shared.is_relative_to(path) for path in own):
                self._copy(shared)
        for optional in ("/etc/ld.so.cache", "/usr/lib/locale/C.utf8", runtime.TIME_ZONES):
            self._copy_tree(Path(optional))
        for location, text in runtime.SYSTEM_FILES.items():
            self._write(Path(location), text.encode())

    def _add_warden(self) -> None:
        self._folder(Path(WARDEN), mode=0o500)
        with tempfile.TemporaryDirectory() as staging:
            for source in _warden_sources():
                staged = Path(staging, source.relative_to(Path(sandboxing.__file__).parents[1]))
                staged.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, staged)
            subprocess.run([runtime.interpreter(), "-I", "-m", "compileall", "-q", staging], check=True)
            self._copy_tree(Path(staging), Path(WARDEN))

    def _shared_libraries(self) -> Iterator[Path]:
        listing = subprocess.run(["ldd", *self._binaries], capture_output=True, text=True).stdout
        for found in sorted(set(re.findall(r"^\t(?:\S+ => )?(/.+) \(0x", listing, re.MULTILINE))):
            path = Path(os.path.normpath(found))
            yield path
            if path.name.startswith("libc.so"):
                yield from filter(Path.exists, map(path.with_name, LOADED_BY_LIBC))

    def _copy_tree(
        self, source: Path, target: Path | None = None, skip: re.Pattern[str] | None = None
    ) -> None:
        target = target or source
        if source.is_file():
            self._copy(source, target)
        elif source.is_dir():
            for child in sorted(source.iterdir()):
                if not (skip and skip.search(str(child))):
                    self._copy_tree(child, target / child.name, skip)

    def _copy(self, source: Path, target: Path | None = None) -> None:
        """Add a file. Links are followed, so each name gets a copy of the content."""
        target = target or source
        if (top := Path(*target.parts[:2])).is_symlink() and str(top) in MERGED:
            target = top.resolve() / target.relative_to(top)
        if target in self._added:
            return
        self._folder(target.parent)
        status = source.stat()
        member = self._member(target, 0o555 if status.st_mode & 0o100 else 0o444)
        member.size, member.mtime = status.st_size, int(status.st_mtime)  # cached bytecode checks the mtime
        with source.open("rb") as file:
            if file.read(4) == b"\x7fELF":
                self._binaries.append(source)
            file.seek(0)
            self._archive.addfile(member, file)

    def _write(self, target: Path, content: bytes) -> None:
        self._folder(target.parent)
        member = self._member(target, 0o444)
        member.size = len(content)
        self._archive.addfile(member, io.BytesIO(content))

    def _folder(self, path: Path, mode: int = 0o555, group: int = 0) -> None:
        if path not in self._added:
            self._folder(path.parent)
            member = self._member(path, mode)
            member.type, member.gid = tarfile.DIRTYPE, group
            self._archive.addfile(member)

    def _member(self, path: Path, mode: int) -> tarfile.TarInfo:
        self._added.add(path)
        member = tarfile.TarInfo(str(path.relative_to("/")))
        member.mode = mode
        return member
