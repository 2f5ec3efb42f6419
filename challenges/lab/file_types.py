"""What a file really is, whatever its name and the manifest say."""

import re
import struct
import zlib
from xml.parsers import expat

from challenges.claims.values import as_text, media_of

PROLOGUE = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
MOST_LOOKED_AT = 64 * 1024
MOST_PARSED = 2 * 1024 * 1024
MOST_PARTS = 100_000  # of a picture
# Not those that a terminal's output has, such as the bell, the backspace and the escape.
CONTROLS = [chr(code) for code in (*range(7), *range(0x10, 0x1B), *range(0x1C, 0x20), 0x7F)]
MOST_CONTROLS = 0.02  # as a share of a text
JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
TEXT = ("text", "html", "svg", "broken svg", "markup")
# A fragment of HTML, such as a lone <canvas>, can be a page, and can begin a Markdown file too.
SUITS = {
    "html": ("html", "markup"),
    "svg": ("svg",),
    "png": ("png",),
    "markdown": ("text", "markup"),
    "log": ("text", "markup", "broken svg"),
    "screenshot": ("png", "picture"),
    "transcript": TEXT,
    "checksum-file": ("text",),
    "reproduction-script": TEXT,
}
IN_WORDS = {
    "html": "an HTML page",
    "svg": "an SVG image",
    "png": "a PNG image",
    "picture": "a JPEG, GIF or WebP image",
    "text": "plain text",
    "markup": "text that begins with a tag",
    "broken png": "a damaged PNG image",
    "broken picture": "a damaged JPEG, GIF or WebP image",
    "broken svg": "an SVG image that is cut short, or is not well-formed XML",
    "binary": "binary data",
    "empty": "empty",
}


def mismatch(kind: str, content: bytes) -> str | None:
    """What the file is, in words, unless it suits the kind."""
    return None if (real := _real_type(content)) in SUITS[kind] else IN_WORDS[real]


def _real_type(content: bytes) -> str:
    if not content.strip():
        return "empty"
    if media_of(content) == "png":
        return "png" if _is_whole_png(content) else "broken png"
    for start, is_whole in PICTURES.items():
        if re.match(start, content, re.DOTALL):
            return "picture" if is_whole(content) else "broken picture"
    return _type_of_text(as_text(content)) if media_of(content) == "text" else "binary"


def _type_of_text(text: str) -> str:
    if not text.strip():
        return "empty"
    if sum(map(text.count, CONTROLS)) > max(2, MOST_CONTROLS * len(text)):
        return "binary"
    start = PROLOGUE.sub("", text[:MOST_LOOKED_AT], count=1).lower()
    if re.match(r"<(!doctype\s+|\w+:)?svg\b", start):
        return "svg" if _is_whole_svg(text) else "broken svg"
    if ">" not in text:
        return "text"
    if re.match(r"<(!doctype\s+html|html|head|body)\b", start):
        return "html"
    return "markup" if re.match(r"<[a-z]", start) else "text"


def _is_whole_svg(text: str) -> bool:
    """One that is long, or whose declarations could make it so, need only have its end."""
    if len(text) > MOST_PARSED or "<!ENTITY" in text or "<!ATTLIST" in text:
        return bool(re.search(r"</(\w+:)?svg\s*>", text[-MOST_LOOKED_AT:]))
    try:
        expat.ParserCreate().Parse(text, True)
    except expat.ExpatError:
        return False
    return True


def _is_whole_png(content: bytes) -> bool:
    """Its chunks are sound, from its header through some pixels to its end."""
    at, kinds = 8, list[bytes]()
    while len(kinds) < MOST_PARTS and kinds[-1:] != [b"IEND"]:
        end = at + 8 + int.from_bytes(content[at : at + 4])
        if content[end : end + 4] != struct.pack(">I", zlib.crc32(content[at + 4 : end])):
            return False
        kinds.append(content[at + 4 : at + 8])
        at = end + 4
    return kinds[0] == b"IHDR" and b"IDAT" in kinds and kinds[-1] == b"IEND"


def _is_whole_jpeg(content: bytes) -> bool:
    """Its segments lead through a frame to a scan, which ends."""
    at, has_frame = 2, False
    for _ in range(MOST_PARTS):
        if len(marker := content[at : at + 2]) < 2 or marker[0] != 0xFF:
            break
        if marker[1] == 0xDA:
            return has_frame and content.find(b"\xff\xd9", at) > 0
        has_frame |= marker[1] in JPEG_FRAMES
        at += 1 if marker[1] == 0xFF else 2 + int.from_bytes(content[at + 2 : at + 4])
    return False


def _is_whole_gif(content: bytes) -> bool:
    """A block follows its palette, and it has its end."""
    flags = int.from_bytes(content[10:11])
    blocks = content[13 + (6 << (flags & 7) if flags & 0x80 else 0) :]
    return blocks.startswith((b"!", b",")) and b"," in blocks[:-12] and b"\0;" in blocks[-1024:]


def _is_whole_webp(content: bytes) -> bool:
    """It is as long as it says, and begins with a picture's chunk."""
    size = int.from_bytes(content[4:8], "little")
    return 20 < size <= len(content) - 8 and content[12:16] in (b"VP8 ", b"VP8L", b"VP8X")


PICTURES = {rb"\xff\xd8\xff": _is_whole_jpeg, rb"GIF8[79]a": _is_whole_gif, rb"RIFF....WEBP": _is_whole_webp}
