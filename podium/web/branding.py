"""A competition's logo, banner, sponsors and colours, as its pages use them."""

import colorsys
from dataclasses import dataclass

from competitions.models import Competition, Image

Colour = tuple[float, ...]

# The background on which the accent is hardest to read, in each scheme, and the masthead's faintest text.
LIGHT_BACKGROUND, DARK_BACKGROUND, MASTHEAD_TEXT = "#eeeef5", "#262536", "#c3c0e4"
MIN_CONTRAST = 4.6  # WCAG asks for 4.5


@dataclass(frozen=True)
class Brand:
    logo: Image | None
    banner: Image | None
    sponsors: list[Image]
    style: str  # the CSS variables of the accent

    @classmethod
    def of(cls, competition: Competition, has_images: bool = True) -> "Brand":
        images = list(competition.images.exclude(use="")) if has_images else []
        by_use = {each.use: each for each in images}
        sponsors = [each for each in images if each.use == Image.Use.SPONSOR]
        return cls(by_use.get("logo"), by_use.get("banner"), sponsors, _style(competition.accent))


def _style(accent: str) -> str:
    against = {"light": LIGHT_BACKGROUND, "dark": DARK_BACKGROUND, "glow": MASTHEAD_TEXT}
    return "; ".join(
        f"--brand-{name}: {readable(accent, other)}" for name, other in against.items() if accent
    )


def readable(colour: str, other: str) -> str:
    """Return the nearest shade of the colour that can be read against `other`."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*_parsed(colour))
    step = -0.01 if _luminance(other) > 0.18 else 0.01
    while contrast(colour, other) < MIN_CONTRAST:
        lightness = min(1, max(0, lightness + step))
        colour = (
            "#" + bytes(round(255 * each) for each in colorsys.hls_to_rgb(hue, lightness, saturation)).hex()
        )
    return colour


def contrast(one: str, other: str) -> float:
    """Return WCAG's contrast ratio."""
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _parsed(colour: str) -> Colour:
    return tuple(each / 255 for each in bytes.fromhex(colour[1:]))


def _luminance(colour: str) -> float:
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in _parsed(colour))
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
