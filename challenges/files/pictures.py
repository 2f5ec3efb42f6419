"""Checks a picture that an organizer has supplied."""

import io

from scoring.plugin import SettingsError

MAX_MIB = 5
FORMATS = ("PNG", "JPEG", "GIF", "WEBP")  # not SVG, which can hold scripts


def format_of(content: bytes) -> str:
    """Return Pillow's name for the picture's format, in lower case. Raises SettingsError."""
    import PIL.Image  # imported late, because it is slow and seldom needed

    if len(content) > MAX_MIB * 2**20:
        raise SettingsError(f"The image is larger than {MAX_MIB} MiB. Save it at a smaller size.")
    try:
        with PIL.Image.open(io.BytesIO(content), formats=FORMATS) as picture:
            picture.verify()
    except (OSError, SyntaxError, ValueError, PIL.Image.DecompressionBombError):
        raise SettingsError("This is not a PNG, JPEG, GIF or WebP image, or it is damaged.") from None
    return str(picture.format).lower()
