"""Zips that strangers made: read within bounds, and the same whichever program packed them."""

import io
import os
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sandboxing.contract import MB
from sandboxing.files import Executable, read_file

CLUTTER = re.compile(
    r"(^|/)(__MACOSX|\.DS_Store|\._[^/]*|\.localized|\.Spotlight-V100|\.Trashes|\.fseventsd|\.AppleDouble"
    r"|Icon[\r\uf00d]"  # a folder's icon in Finder; a network share stores the second form
    r"|(eh)?Thumbs\.db|desktop\.ini|\$RECYCLE\.BIN|__pycache__|\.git|\.venv)(/|$)",
    re.IGNORECASE,
)
MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 1024
MAX_DEPTH = 40
DIRECTORY_BYTES_A_FILE = 1024  # leaves room for clutter, which does not count as files
IS_ENCRYPTED, IS_UTF_8 = 0x1, 0x800
DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, ValueError, EOFError, RuntimeError, OverflowError)


class ArchiveError(ValueError):
    """The zip is refused. The text names the cause, and the entry if there is one."""


class Bounds(NamedTuple):
    files: int
    unpacked_bytes: int


class Archive:
    """The files of a zip, without clutter or a wrapping folder. Nothing is unpacked until it is read."""

    def __init__(self, content: bytes, bounds: Bounds, top_names: Collection[str] | None = ()) -> None:
        """Raises ArchiveError. A lone top folder is a wrapping, unless `top_names` has it or is None."""
        self._zip = _opened(content, bounds)
        members = _members(self._zip.infolist(), bounds)
        self._members = members if top_names is None else _unwrapped(members, top_names)
        self.names = sorted(self._members)

    def find(self, name: str) -> str | None:
        """The file of that name, in whatever letter case."""
        return next((each for each in self.names if each.casefold() == name.casefold()), None)

    def size(self, name: str) -> int:
        return self._members[name].file_size

    def read(self, name: str) -> bytes:
        member = self._members[name]
        try:
            with self._zip.open(member) as file:
                # A size that lies ends here too: no more is unpacked, and the checksum then fails.
                content = file.read(member.file_size + 1)
        except DAMAGE:
            raise ArchiveError(f"{name!r} is damaged, or is larger than the zip says.") from None
        return Executable(content) if member.external_attr >> 16 & 0o100 else content

    def items(self) -> Iterator[tuple[str, bytes]]:
        return ((name, self.read(name)) for name in self.names)


def pack(files: Iterable[tuple[str, bytes]], comment: bytes = b"") -> bytes:
    """A zip of the files. The same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment
        for name, content in files:
            member = zipfile.ZipInfo(name)
            member.external_attr = (
                stat.S_IFREG | (0o755 if isinstance(content, Executable) else 0o644)
            ) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def pack_folder(root: Path, most_bytes: int) -> bytes:
    """A zip of the folder, without its clutter. Raises ArchiveError and OSError."""
    paths = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not CLUTTER.search(name)]
        for path in (Path(folder, name) for name in (*folders, *files) if not CLUTTER.search(name)):
            name = path.relative_to(root).as_posix().encode(errors="replace").decode()
            if path.is_symlink() or not (path.is_dir() or path.is_file()):
                raise ArchiveError(f"{name!r} is a link, or a special file. Put the file itself there.")
            if path.is_file():
                paths[name], most_bytes = path, most_bytes - path.stat().st_size
            if most_bytes < 0:
                raise ArchiveError(f"The folder {root} is far too large.")
    return pack((name, read_file(paths[name])) for name in sorted(paths))


class _Source(io.BytesIO):
    """`zipfile` takes the whole list of entries in one read, and then makes an object of each."""

    most_bytes_a_read: int | None = None

    def read(self, size: int | None = -1) -> bytes:
        if self.most_bytes_a_read and size and size > self.most_bytes_a_read:
            raise ArchiveError
        return super().read(size)


def _opened(content: bytes, bounds: Bounds) -> zipfile.ZipFile:
    source = _Source(content)
    source.most_bytes_a_read = MB + bounds.files * DIRECTORY_BYTES_A_FILE
    try:
        return zipfile.ZipFile(source)
    except ArchiveError:
        raise ArchiveError(
            f"The zip has far too many entries: the limit is {bounds.files:,} files."
        ) from None
    except DAMAGE:
        raise ArchiveError("This is not a zip file, or it was cut short.") from None
    finally:
        source.most_bytes_a_read = None


def _members(listed: list[zipfile.ZipInfo], bounds: Bounds) -> dict[str, zipfile.ZipInfo]:
    members: dict[str, zipfile.ZipInfo] = {}
    spellings: dict[str, tuple[str, bool]] = {}  # of files and folders, and whether each is a folder
    room = bounds.unpacked_bytes
    for member in listed:
        written = _name_as_written(member)
        parts = _parts(written)
        name = "/".join(parts)
        if CLUTTER.search(name) or not parts or written.endswith(("/", "\\")):
            continue
        _check_kind(member, name)
        for depth in range(1, len(parts) + 1):
            path, is_folder = "/".join(parts[:depth]), depth < len(parts)
            known, was_folder = spellings.setdefault(path.casefold(), (path, is_folder))
            if known != path:
                raise ArchiveError(f"{known!r} and {path!r} differ only in letter case. Rename one.")
            if was_folder != is_folder or path in members:
                raise ArchiveError(f"{path!r} is in the zip twice.")
        members[name], room = member, room - member.file_size
        if len(members) > bounds.files:
            raise ArchiveError(f"With {name!r}, the zip passes the limit of {bounds.files:,} files.")
        if room < 0:
            limit = f"{bounds.unpacked_bytes / MB:,g} MiB"
            raise ArchiveError(f"With {name!r}, the zip passes the limit of {limit} when it is unpacked.")
    return members


def _name_as_written(member: zipfile.ZipInfo) -> str:
    """Finder and `zip` write UTF-8 without saying so. Explorer writes the code page that is assumed."""
    name = member.orig_filename
    if not member.flag_bits & IS_UTF_8:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


def _parts(name: str) -> list[str]:
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
    if ".." in parts or re.match(r"[/\\]|[A-Za-z]:", name):
        raise ArchiveError(f"{name[:200]!r} leads out of the zip's folder. Zip the folder from beside it.")
    if re.search(r"[\x00-\x1f\x7f]", name) and not CLUTTER.search("/".join(parts)):
        raise ArchiveError(f"{name[:200]!r} has a control character in its name.")
    is_long = any(len(part.encode()) > MAX_NAME_BYTES for part in parts)
    if is_long or len(parts) > MAX_DEPTH or len(name.encode()) > MAX_PATH_BYTES:
        limits = f"{MAX_NAME_BYTES} bytes a name, {MAX_PATH_BYTES:,} a path, and {MAX_DEPTH} levels"
        raise ArchiveError(f"{name[:200]!r} is too long or too deep: the limits are {limits}.")
    return parts


def _check_kind(member: zipfile.ZipInfo, name: str) -> None:
    if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG):
        raise ArchiveError(f"{name!r} is a link, or a special file. Put the file itself into the zip.")
    if member.flag_bits & IS_ENCRYPTED:
        raise ArchiveError(f"{name!r} is encrypted. Make the zip without a password.")
    if member.compress_type not in (
        zipfile.ZIP_STORED,
        zipfile.ZIP_DEFLATED,
    ):  # others have no bounded reader
        raise ArchiveError(f"{name!r} is compressed in an unusual way. Use the ordinary method, Deflate.")


def _unwrapped(members: dict[str, zipfile.ZipInfo], top_names: Collection[str]) -> dict[str, zipfile.ZipInfo]:
    while len(tops := {name.partition("/")[0] for name in members}) == 1:
        [top] = tops
        if top in members or top.casefold() in top_names:
            break
        members = {name.partition("/")[2]: member for name, member in members.items()}
    return members


LARGE_ARCHIVE = Bounds(files=100_000, unpacked_bytes=2048 * MB)
