"""Decodes Python source as Python does. The screen, the sandbox and the page all get this text."""

import io
import re
import tokenize

from challenges.contracts.faults import EntryRejected
from challenges.files.documents import decode_text

CODING_LINE = re.compile(r"\A(?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)", re.ASCII)
PLAIN_ASCII = "\\u0041 +AGE- ~{ xn--a \n" + "".join(map(chr, range(32, 127))).replace("\\", "")
UNREADABLE = "The file is binary, or is not in UTF-8. Send the .py file itself, saved as UTF-8."


def decode(content: bytes) -> str:
    """Return the source with normalized newlines, ready to save as UTF-8. May raise EntryRejected."""
    try:
        encoding, _ = tokenize.detect_encoding(iter(content.splitlines(keepends=True)).__next__)
        # Encodings such as UTF-7 can hide code in what reads as a comment.
        if PLAIN_ASCII.encode().decode(encoding, errors="replace") != PLAIN_ASCII:
            raise LookupError(f"the encoding {encoding[:40]!r} is not supported")
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except (SyntaxError, LookupError, ValueError) as error:
        raise EntryRejected(UNREADABLE, f"({str(error)[:200]})") from None
    return _as_utf_8(text)


def decode_stored(content: bytes) -> str:
    """Decode an entry that was already accepted. Podium 0.1.0 also accepted UTF-16, UTF-32 and cp1252."""
    try:
        return decode(content)
    except EntryRejected:
        try:
            return _as_utf_8(decode_text(content))
        except UnicodeDecodeError:
            return _as_utf_8(decode_text(content, "cp1252", errors="replace"))


def _as_utf_8(text: str) -> str:
    if "\0" in text:
        raise EntryRejected(UNREADABLE)
    if not text.strip():
        raise EntryRejected("The file is empty.")
    if declared := CODING_LINE.match(text):
        return f"{text[: declared.start(1)]}utf-8{text[declared.end(1) :]}"
    return text
