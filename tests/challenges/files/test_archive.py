import stat
import struct
import tracemalloc
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from challenges.files.archive import Archive, ArchiveError, Bounds, pack, pack_folder
from sandboxing.files import Executable
from tests.support.agents import raw_zip

BOUNDS = Bounds(files=10, unpacked_bytes=1 << 20)
CLEAN = {"agent.yaml": b"a", "src/café.py": b"b"}


def read(content, bounds=BOUNDS):
    return dict(Archive(content, bounds).items())


@pytest.mark.parametrize(
    "members",
    [
        [
            ("my agent/", b""),
            ("my agent/.DS_Store", b"x"),
            ("my agent/Icon\r", b""),
            ("Icon\r", b""),
            (".localized", b""),
            ("__MACOSX/my agent/._agent.yaml", b"x"),
            ("my agent/agent.yaml", b"a"),
            ("my agent/src/cafe\N{COMBINING ACUTE ACCENT}.py".encode(), b"b"),
        ],
        [
            ("Agent\\agent.yaml", b"a"),
            ("Agent\\src\\café.py".encode("cp437"), b"b"),
            ("Agent\\Thumbs.db", b"x"),
        ],
        [
            ("work/agent/.git/config", b"x"),
            ("work/agent/agent.yaml", b"a"),
            ("work/agent/src/", b""),
            ("work/agent/src/__pycache__/x.pyc", b"x"),
            ("work/agent/src/café.py".encode(), b"b"),
        ],
        [("./agent.yaml", b"a"), ("./src//café.py", b"b")],
    ],
    ids=["Finder", "Explorer", "zip -r on a parent", "dots"],
)
def test_a_zip_as_people_make_it_reads_like_a_clean_one(members):
    assert read(raw_zip(members)) == CLEAN


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (raw_zip([("a/../../x", b"")]), r"'a/../../x' leads out"),
        (raw_zip([("..\\x", b"")]), "leads out"),
        (raw_zip([("/etc/x", b"")]), "'/etc/x' leads out"),
        (raw_zip([("C:\\x", b"")]), "leads out"),
        (raw_zip([(b"a\0b", b"")]), "control character"),
        (raw_zip([("x" * 256, b"")]), "too long"),
        (raw_zip([("a/" * 40 + "x", b"")]), "too deep"),
        (raw_zip([("x", b"/etc")], external_attr=(stat.S_IFLNK | 0o777) << 16), "'x' is a link"),
        (raw_zip([("x", b"")], flag_bits=1), "'x' is encrypted"),
        (raw_zip([("x", b"")], zipfile.ZIP_BZIP2), "'x' is compressed in an unusual way"),
        (raw_zip([("a.py", b""), ("A.py", b"")]), "'a.py' and 'A.py' differ only in letter case"),
        (raw_zip([("src/a", b""), ("SRC/b", b"")]), "'src' and 'SRC' differ"),
        (raw_zip([("a", b""), ("a/b", b"")]), "'a' is in the zip twice"),
        (raw_zip([("a", b""), ("./a", b"")]), "'a' is in the zip twice"),
        (raw_zip([(f"{number}", b"") for number in range(11)]), "With '10'.* 10 files"),
        (raw_zip([("a", bytes(1 << 20)), ("b", b"!")]), "With 'b'.* 1 MiB"),
        (raw_zip([("a", b"a")])[:-9], "not a zip file, or it was cut short"),
        (b"", "not a zip file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_refused_is_named(content, cause):
    with pytest.raises(ArchiveError, match=cause):
        read(content)


def very_many_entries():
    entry = b"PK\x01\x02" + bytes(24) + struct.pack("<H", 1) + bytes(16) + b"x"
    directory = entry * 400_000
    return directory + struct.pack("<4s4H2LH", b"PK\x05\x06", 0, 0, 1, 1, len(directory), 0, 0)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: raw_zip([("bomb", bytes(64 << 20))]), "passes the limit"),
        (lambda: raw_zip([("bomb", bytes(64 << 20))], file_size=100), "larger than the zip says"),
        (very_many_entries, "far too many entries"),
    ],
)
def test_a_bomb_is_refused_without_being_unpacked(make, cause):
    content = make()
    tracemalloc.start()
    try:
        with pytest.raises(ArchiveError, match=cause):
            read(content)
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()


@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), min_size=1, max_size=4))
def test_a_damaged_zip_is_refused_or_has_its_true_contents(changes):
    content = bytearray(pack(CLEAN.items()))
    for place, value in changes:
        content[place % len(content)] = value
    with suppress(ArchiveError):
        assert set(read(bytes(content)).values()) <= set(CLEAN.values())


def test_a_folder_packs_to_the_same_bytes_without_its_clutter_and_keeps_what_may_be_run(tmp_path):
    (tmp_path / "run").write_text("x")
    (tmp_path / "run").chmod(0o700)
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv/python").symlink_to("/nowhere")
    assert (content := pack_folder(tmp_path, 10)) == pack([("run", Executable(b"x"))])
    assert isinstance(read(content)["run"], Executable)
    (tmp_path / "link").symlink_to("run")
    with pytest.raises(ArchiveError, match="'link' is a link"):
        pack_folder(tmp_path, 10)
