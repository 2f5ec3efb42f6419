"""Detects a file's real type from its content, ignoring its name and the manifest."""

import io
import re
from xml.parsers import expat

from formats.lab.contracts.values import as_text, media_of

PROLOGUE = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->)*+", re.DOTALL)
MAX_SCANNED = 64 * 1024
MAX_PARSED = 2 * 1024 * 1024
PICTURES = {"PNG": "png", "JPEG": "picture", "GIF": "picture", "WEBP": "picture"}  # by Pillow's names
MAX_DECODED_PIXELS = 25_000_000
MAX_PIXELS_PER_BYTE = 64
SCREEN_PIXELS = 2560 * 1600
# Control characters, except those in normal terminal output, such as bell, backspace and escape.
CONTROLS = [chr(code) for code in (*range(7), *range(0x10, 0x1B), *range(0x1C, 0x20), 0x7F)]
MAX_CONTROLS = 0.02  # as a share of a text
TEXT = ("text", "html", "svg", "broken svg", "markup")
# A fragment of HTML, such as a lone <canvas>, can be a page, and can begin a Markdown file too.
ACCEPTED_TYPES = {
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
DESCRIPTIONS = {
    "html": "an HTML page",
    "svg": "an SVG image",
    "png": "a PNG image",
    "picture": "a JPEG, GIF or WebP image",
    "text": "plain text",
    "markup": "text that begins with a tag",
    "broken png": "a damaged PNG image",
    "broken picture": "a damaged JPEG, GIF or WebP image",
    "huge picture": "an image with more than 178 million pixels",
    "broken svg": "an SVG image that is cut short, or is not well-formed XML",
    "binary": "binary data",
    "empty": "empty",
}


def mismatch(kind: str, content: bytes) -> str | None:
    """Return a description of the file's real type if `kind` does not accept that type, or else None."""
    return None if (real := _real_type(content)) in ACCEPTED_TYPES[kind] else DESCRIPTIONS[real]


def _real_type(content: bytes) -> str:
    if not content.strip():
        return "empty"
    if picture := _type_of_picture(content):
        return picture
    return _type_of_text(as_text(content)) if media_of(content) == "text" else "binary"


def _type_of_text(text: str) -> str:
    if not text.strip():
        return "empty"
    if sum(map(text.count, CONTROLS)) > max(2, MAX_CONTROLS * len(text)):
        return "binary"
    start = PROLOGUE.sub("", text[:MAX_SCANNED], count=1).lower()
    if re.match(r"<(!doctype\s+|\w+:)?svg\b", start):
        return "svg" if _is_whole_svg(text) else "broken svg"
    if ">" not in text:
        return "text"
    if re.match(r"<(!doctype\s+html|html|head|body)\b", start):
        return "html"
    return "markup" if re.match(r"<[a-z]", start) else "text"


def _is_whole_svg(text: str) -> bool:
    """Return whether the SVG is well-formed. If it is large or could expand, check only for its end tag."""
    if len(text) > MAX_PARSED or "<!ENTITY" in text or "<!ATTLIST" in text:
        return bool(re.search(r"</(\w+:)?svg\s*>", text[-MAX_SCANNED:]))
    try:
        expat.ParserCreate().Parse(text, True)
    except expat.ExpatError:
        return False
    return True


def _type_of_picture(content: bytes) -> str | None:
    """Return the image's type, or None if the file does not begin with a known image signature."""
    from PIL import Image  # most processes never read a picture

    Image.init()
    matching = (each for each in PICTURES if (begins := Image.OPEN[each][1]) and begins(content[:16]))
    if (format := next(matching, None)) is None:
        return None
    try:
        with Image.open(io.BytesIO(content), formats=[format]) as image:
            # A small file can describe a huge picture, so only the header of such a file is checked.
            max_pixels = min(SCREEN_PIXELS + MAX_PIXELS_PER_BYTE * len(content), MAX_DECODED_PIXELS)
            if format != "PNG" and image.width * image.height <= max_pixels:
                image.load()
            else:
                image.verify()  # for a PNG, this checks every chunk's checksum
    except Image.DecompressionBombError:
        return "huge picture"
    except Exception:  # Pillow's decoders raise many types
        return f"broken {PICTURES[format]}"
    return PICTURES[format]
