"""A bundle's files: the folders and zips that its manifest names."""

import posixpath
import re
from pathlib import PurePosixPath

from challenges.codabench.manifest import METADATA, NAME, FileSet, Manifest, command_of
from challenges.files.archive import LARGE_ARCHIVE, Archive, ArchiveError
from challenges.files.documents import DocumentError, text_of
from challenges.files.folders import content_of, unwrapped

SOURCE_SUFFIXES = (".py", ".sh", ".r", ".yaml", "metadata")


class Bundle:
    """Methods raise DocumentError, with the file and the cause."""

    def __init__(self, files: FileSet) -> None:
        self._files, self._room = files, LARGE_ARCHIVE.unpacked_bytes
        self._spelled = {name.casefold(): name for name in files}
        self._parts: dict[str, FileSet] = {}
        self.manifest = Manifest.read(self.file(NAME))

    def has(self, path: str) -> bool:
        return _normal(path) in self._spelled

    def file(self, path: str) -> bytes:
        if not self.has(path):
            raise DocumentError(f"{NAME} names {path[:200]}, which is not in the bundle.")
        return content_of(self._files[self._spelled[_normal(path)]])

    def text(self, path: str) -> str:
        return text_of(path, self.file(path))

    def part(self, path: str) -> FileSet:
        """Return the files of a folder or zip. Either is taken for the other, since people unpack bundles."""
        stem = _normal(path).removesuffix(".zip")
        if stem not in self._parts:
            depth = stem.count("/") + 1
            inside = {
                name.split("/", depth)[-1]: each
                for name, each in self._files.items()
                if name.casefold().startswith(f"{stem}/")
            }
            if self.has(f"{stem}.zip") and (path.lower().endswith(".zip") or not inside):
                inside = dict(self._unzipped(f"{stem}.zip", self.file(f"{stem}.zip")))
            self._parts[stem] = inside or {PurePosixPath(path).name: self.file(path)}
        return self._parts[stem]

    def program(self, path: str) -> FileSet:
        try:
            if command_of(files := unwrapped(self.part(path), METADATA)):
                return files
        except (DocumentError, ArchiveError) as error:
            raise DocumentError(f"In {path}: {error}") from None
        raise DocumentError(f"{path} needs a file metadata.yaml with a `command`.")

    def data(self, path: str, source: str) -> FileSet:
        """Return data as the programs with this source expect it: without a folder named after its zip."""
        files, stem = self.part(path), PurePosixPath(path).stem
        is_wrapped = all(name.startswith(f"{stem}/") for name in files) and path.lower().endswith(".zip")
        if is_wrapped and not re.search(rf"(input_data|ref)\W{{1,6}}{re.escape(stem)}\b", source):
            return {name.partition("/")[2]: each for name, each in files.items()}
        return files

    def _unzipped(self, name: str, content: bytes) -> FileSet:
        try:
            archive = Archive(content, LARGE_ARCHIVE, top_names=None)
            self._room -= sum(map(archive.size, archive.names))
            if self._room < 0:
                raise ArchiveError(
                    "With it, the bundle's zips pass 2 GiB. Unpack them, and import the folder."
                )
            if not archive.names:
                raise ArchiveError("It has no files.")
            return dict(archive.items())
        except ArchiveError as error:
            raise DocumentError(f"In {name}: {error}") from None


def source_of(files: FileSet) -> str:
    """Return a program's code as one text, to look for the paths that it uses."""
    code = (content_of(each) for name, each in files.items() if name.lower().endswith(SOURCE_SUFFIXES))
    return b"\n".join(code).decode(errors="replace")


def _normal(path: str) -> str:
    return posixpath.normpath(path.strip().replace("\\", "/")).casefold()
