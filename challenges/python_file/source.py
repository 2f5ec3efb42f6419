"""Reads Python source however an editor saved it. The screen, the sandbox and the page all get this text."""

import codecs
import re

from challenges.faults import EntryRejected

BYTE_ORDER_MARKS = (  # UTF-32's begins like UTF-16's, so it goes first
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
CODING_LINE = re.compile(r"\A(?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)", re.ASCII)
CONTROL_CHARACTER = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
PLAIN_ASCII = "\\u0041 +AGE- ~{ xn--a \n" + "".join(map(chr, range(32, 127))).replace("\\", "")


def decode(content: bytes) -> str:
    """The text with plain newlines, ready to be saved as UTF-8. Raises EntryRejected if there is none."""
    text = _plain_newlines(_decoded(content))
    if "\0" in text:
        raise _binary()
    if not text.strip():
        raise EntryRejected("The file is empty.")
    if declared := CODING_LINE.match(text):
        return f"{text[: declared.start(1)]}utf-8{text[declared.end(1) :]}"
    return text


def _decoded(content: bytes) -> str:
    if encoding := _stated_encoding(content):
        try:
            return content.decode(encoding)
        except UnicodeError as error:
            raise EntryRejected("The file is not in the encoding that it states.", f"{error}.") from None
    try:
        return content.decode()
    except UnicodeDecodeError:
        text = content.decode("cp1252", errors="replace")  # what Windows calls ANSI
    if CONTROL_CHARACTER.search(text) or "\ufffd" in text:
        raise _binary()
    return text


def _stated_encoding(content: bytes) -> str | None:
    for mark, encoding in BYTE_ORDER_MARKS:
        if content.startswith(mark):
            return encoding
    declared = CODING_LINE.match(_plain_newlines(content.decode("latin-1")))
    if not declared:
        return None
    # Encodings such as UTF-7 can hide code in what reads as a comment.
    try:
        if PLAIN_ASCII.encode().decode(declared[1]) == PLAIN_ASCII:
            return declared[1]
    except (LookupError, ValueError):
        pass
    detail = f"Its coding line names {declared[1][:40]!r}. Save the file as UTF-8."
    raise EntryRejected("The file's encoding is not supported.", detail)


def _plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _binary() -> EntryRejected:
    return EntryRejected("The file is binary, not Python source. Send the .py file itself, saved as UTF-8.")
