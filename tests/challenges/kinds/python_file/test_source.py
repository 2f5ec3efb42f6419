import pytest
from hypothesis import given
from hypothesis import strategies as st

from challenges.contracts.faults import EntryRejected
from challenges.kinds.python_file.source import decode
from podium.plugin import Entry, PythonFile

TEXT = "# año\nname = 'Peña'\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_reads_a_file_however_it_was_saved(encoding, newline):
    assert decode(TEXT.replace("\n", newline).encode(encoding)) == TEXT


@pytest.mark.parametrize(("name", "encoding"), [("Členek", "cp1250"), ("Мир", "cp1251"), ("红队", "gbk")])
def test_a_legacy_encoding_needs_a_coding_line_as_it_does_in_python(name, encoding):
    text = f"import math\n\nname = {name!r}\n"
    assert decode(f"# coding: {encoding}\n{text}".encode(encoding)) == f"# coding: utf-8\n{text}"
    with pytest.raises(EntryRejected, match="saved as UTF-8"):
        decode(text.encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "cp1252"])
def test_an_entry_that_an_earlier_release_accepted_is_still_read(encoding):
    assert PythonFile().text(Entry("a.py", TEXT.encode(encoding))) == TEXT


@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ("# -*- coding: {} -*-\n", "latin-1"),
        ("#!/bin/python\n# coding={}\n", "cp850"),
        ("\n#coding:{}\n", "mac-roman"),
    ],
)
def test_follows_a_coding_line_and_keeps_the_line_numbers(head, encoding):
    assert decode((head.format(encoding) + TEXT).encode(encoding)) == head.format("utf-8") + TEXT


def test_a_coding_comment_after_code_is_only_a_comment():
    assert decode("x = 'ñ'\n# coding: latin-1\n".encode()) == "x = 'ñ'\n# coding: latin-1\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"PK\x03\x04\x00\x00", "binary"),
        (b"\x89PNG\r\n\x1a\n", "binary"),
        (b"# coding: utf-7\n# +AAo-import os", "'utf-7'"),
        (b"# coding: unicode_escape\n# \\nimport os", "'unicode_escape'"),
        (b"# coding: rot13\n", "'rot13'"),
        (b"# coding: klingon\n", "klingon"),
        (b"# coding: ascii\nx = '\xf1'", "not in UTF-8"),
    ],
)
def test_says_why_a_file_is_not_source(content, cause):
    with pytest.raises(EntryRejected, match=cause):
        decode(content)


@given(st.sampled_from([b"", b"\xff\xfe", b"# coding: latin-1\n", b"# coding:"]), st.binary())
def test_any_bytes_are_refused_or_give_text_that_reads_back_the_same(head, rest):
    try:
        text = decode(head + rest)
    except EntryRejected:
        return
    assert decode(text.encode()) == text.removeprefix("\ufeff")
