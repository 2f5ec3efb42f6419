"""Reads untrusted zips within size limits, with the same result whichever program packed them."""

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
DIRECTORY_BYTES_PER_FILE = 1024  # leaves room for clutter, which does not count as files
IS_ENCRYPTED, IS_UTF_8 = 0x1, 0x800
CORRUPTION_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    ValueError,
    EOFError,
    RuntimeError,
    OverflowError,
)


class ArchiveError(ValueError):
    """The zip is refused. The message gives the cause, and names the file if there is one."""


class Bounds(NamedTuple):
    files: int
    unpacked_bytes: int


class Archive:
    """The files of a zip, without clutter or a wrapping folder. Nothing is unpacked until it is read."""

    def __init__(
        self, content: bytes, bounds: Bounds, top_names: Collection[str] | None = (), has_links: bool = False
    ) -> None:
        """Strip a lone top folder, unless it is in `top_names` or that is None. Raises ArchiveError."""
        self._zip = _open(content, bounds)
        members = _members(self._zip.infolist(), bounds, has_links)
        self._members = members if top_names is None else _strip_wrapping_folders(members, top_names)
        self.names = sorted(self._members)

    def find(self, name: str) -> str | None:
        """Return the file name that matches `name` in any letter case, or None."""
        return next((each for each in self.names if each.casefold() == name.casefold()), None)

    def size(self, name: str) -> int:
        return self._members[name].file_size

    def is_link(self, name: str) -> bool:
        """Return whether the file is a symbolic link, whose content is its target. See `has_links`."""
        return stat.S_ISLNK(self._members[name].external_attr >> 16)

    def read(self, name: str) -> bytes:
        member = self._members[name]
        try:
            with self._zip.open(member) as file:
                # If the declared size is too small, unpacking stops there and the checksum fails.
                content = file.read(member.file_size + 1)
        except CORRUPTION_ERRORS:
            raise ArchiveError(f"{name!r} is damaged, or is larger than the zip says.") from None
        return Executable(content) if member.external_attr >> 16 & 0o100 else content

    def items(self) -> Iterator[tuple[str, bytes]]:
        return ((name, self.read(name)) for name in self.names)


def pack(files: Iterable[tuple[str, bytes]], comment: bytes = b"") -> bytes:
    """Return a zip of the files. The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment
        for name, content in files:
            member = zipfile.ZipInfo(name)
            mode = 0o755 if isinstance(content, Executable) else 0o644
            member.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def pack_folder(root: Path, max_bytes: int) -> bytes:
    """Return a zip of the folder, without its clutter. Raises ArchiveError or OSError if that fails."""
    paths = {}
    for folder, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not CLUTTER.search(name)]
        for path in (Path(folder, name) for name in (*folders, *files) if not CLUTTER.search(name)):
            name = path.relative_to(root).as_posix().encode(errors="replace").decode()
            if path.is_symlink() or not (path.is_dir() or path.is_file()):
                raise ArchiveError(f"{name!r} is a link, or a special file. Put the file itself there.")
            if path.is_file():
                paths[name], max_bytes = path, max_bytes - path.stat().st_size
            if max_bytes < 0:
                raise ArchiveError(f"The folder {root} is far too large.")
    return pack((name, read_file(paths[name])) for name in sorted(paths))


class _LimitedReader(io.BytesIO):
    """Limits the zip's directory, which `zipfile` loads in one read and turns into an object per file."""

    max_read_bytes: int | None = None

    def read(self, size: int | None = -1) -> bytes:
        if self.max_read_bytes and size and size > self.max_read_bytes:
            raise ArchiveError
        return super().read(size)


def _open(content: bytes, bounds: Bounds) -> zipfile.ZipFile:
    source = _LimitedReader(content)
    source.max_read_bytes = MB + bounds.files * DIRECTORY_BYTES_PER_FILE
    try:
        return zipfile.ZipFile(source)
    except ArchiveError:
        message = f"The zip has far too many entries: the limit is {bounds.files:,} files."
        raise ArchiveError(message) from None
    except CORRUPTION_ERRORS:
        raise ArchiveError("This is not a zip file, or it was cut short.") from None
    finally:
        source.max_read_bytes = None


def _members(listed: list[zipfile.ZipInfo], bounds: Bounds, has_links: bool) -> dict[str, zipfile.ZipInfo]:
    members: dict[str, zipfile.ZipInfo] = {}
    spellings: dict[str, tuple[str, bool]] = {}  # of files and folders, and whether each is a folder
    bytes_left = bounds.unpacked_bytes
    for member in listed:
        written = _name_as_written(member)
        parts = _parts(written)
        name = "/".join(parts)
        if CLUTTER.search(name) or not parts or written.endswith(("/", "\\")):
            continue
        _check_kind(member, name, has_links)
        for depth in range(1, len(parts) + 1):
            path, is_folder = "/".join(parts[:depth]), depth < len(parts)
            known, was_folder = spellings.setdefault(path.casefold(), (path, is_folder))
            if known != path:
                raise ArchiveError(f"{known!r} and {path!r} differ only in letter case. Rename one.")
            if was_folder != is_folder or path in members:
                raise ArchiveError(f"{path!r} is in the zip twice.")
        members[name], bytes_left = member, bytes_left - member.file_size
        if len(members) > bounds.files:
            raise ArchiveError(f"With {name!r}, the zip passes the limit of {bounds.files:,} files.")
        if bytes_left < 0:
            limit = f"{bounds.unpacked_bytes / MB:,g} MiB"
            raise ArchiveError(f"With {name!r}, the zip passes the limit of {limit} when it is unpacked.")
    return members


def _name_as_written(member: zipfile.ZipInfo) -> str:
    """Decode a file name. Finder and `zip` write UTF-8 without the flag, and Explorer writes cp437."""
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


def _check_kind(member: zipfile.ZipInfo, name: str, has_links: bool) -> None:
    if stat.S_IFMT(member.external_attr >> 16) not in (0, stat.S_IFREG, *[stat.S_IFLNK] * has_links):
        raise ArchiveError(f"{name!r} is a link, or a special file. Put the file itself into the zip.")
    if member.flag_bits & IS_ENCRYPTED:
        raise ArchiveError(f"{name!r} is encrypted. Make the zip without a password.")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others ignore read limits
        raise ArchiveError(f"{name!r} is compressed in an unusual way. Use the ordinary method, Deflate.")


def _strip_wrapping_folders(
    members: dict[str, zipfile.ZipInfo], top_names: Collection[str]
) -> dict[str, zipfile.ZipInfo]:
    while len(tops := {name.partition("/")[0] for name in members}) == 1:
        [top] = tops
        if top in members or top.casefold() in top_names:
            break
        members = {name.partition("/")[2]: member for name, member in members.items()}
    return members


LARGE_ARCHIVE = Bounds(files=100_000, unpacked_bytes=2048 * MB)
