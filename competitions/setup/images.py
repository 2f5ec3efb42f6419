"""Checks and stores the images that an organizer uploads for the rules and pages."""

import re
from pathlib import Path
from urllib.parse import unquote

from django.core.exceptions import ValidationError
from markdown_it import MarkdownIt

from challenges.files.pictures import format_of
from competitions import blobs
from competitions.models import Competition, Image
from competitions.setup.competition_file import Definition, SponsorDefinition
from scoring.plugin import SettingsError

FOLDER = "images"  # beside a competition file, or in an exported zip


def safe_name(name: str) -> str:
    """Return a name that needs no escaping in Markdown and cannot name another folder."""
    return re.sub(r"[^\w.-]+", "-", name)[-80:].strip("-.") or "image"


def fill(image: Image, content: bytes) -> None:
    """Store the content as the image's. The caller saves the image. Raises SettingsError."""
    # Pillow calls a camera's JPEG with a second frame MPO, which browsers know only as JPEG.
    image.media_type = f"image/{format_of(content)}".replace("mpo", "jpeg")
    image.digest = blobs.store(content)


def populate(competition: Competition, definition: Definition, source: Competition | None) -> None:
    """Give a new competition the images of `source`, or those that its file names. Raises SettingsError."""
    for values in (
        source.images.values("name", "digest", "media_type", "use", "sponsor", "link") if source else ()
    ):
        competition.images.create(**values)
    uses = {name: {"use": use} for use in ("logo", "banner") if (name := getattr(definition, use))}
    for each in definition.sponsors:
        uses[each.image] = {"use": Image.Use.SPONSOR, "sponsor": each.name, "link": each.link}
    for name in dict.fromkeys([*definition.images, *uses]):
        if name != safe_name(name):
            raise SettingsError(f"The image {name!r} needs a simpler name, such as {safe_name(name)!r}.")
        image = Image(competition=competition, name=name, **uses.get(name, {}))
        found = definition.attachment(f"{FOLDER}/{name}")
        try:
            fill(image, found.read_bytes() if isinstance(found, Path) else found)
            image.full_clean()
        except ValidationError as error:
            raise SettingsError(f"For {FOLDER}/{name}: {error.messages[0]}") from None
        except (SettingsError, OSError) as error:
            raise SettingsError(f"In {FOLDER}/{name}: {error}") from None
        image.save()


def name_in(definition: Definition, image: Image) -> None:
    """Add an image, with its use, to a definition that is being exported."""
    definition.images = [*definition.images, image.name]
    if image.use == Image.Use.SPONSOR:
        sponsor = SponsorDefinition(name=image.sponsor, image=image.name, link=image.link)
        definition.sponsors = [*definition.sponsors, sponsor]
    elif image.use:
        setattr(definition, image.use, image.name)


def missing(competition: Competition) -> list[str]:
    """Return the images that the rules or the pages show, but that have not been uploaded."""
    texts = [competition.rules, *competition.pages.values_list("text", flat=True)]
    tokens = (token for text in texts for block in MarkdownIt().parse(text) for token in block.children or ())
    named = {unquote(str(token.attrs["src"])) for token in tokens if token.type == "image"}
    return sorted(
        name
        for name in named - set(competition.images.values_list("name", flat=True))
        if not name.startswith(("data:", "/"))
    )
