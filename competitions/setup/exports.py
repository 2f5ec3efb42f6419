"""Exports a competition as TOML, or as a zip of the TOML with all the files that it names."""

from collections.abc import Callable
from functools import partial

from challenges.files.archive import pack
from competitions import blobs, extensions
from competitions.models import Competition
from competitions.setup import definitions, images, resources
from competitions.setup.competition_file import NAME_IN_ZIP, Definition

FileMakers = dict[str, Callable[[], bytes]]  # by file name


def export(competition: Competition, *, with_seeds: bool = False) -> Definition:
    """Return the definition. It names its attachments, so that an import cannot go ahead without them."""
    return _with_attachments(competition, with_seeds)[0]


def export_zip(competition: Competition, *, with_seeds: bool = False) -> bytes:
    definition, attachments = _with_attachments(competition, with_seeds)
    toml = definition.to_toml().encode()
    return pack([(NAME_IN_ZIP, toml), *((name, make()) for name, make in attachments.items())])


def _with_attachments(competition: Competition, with_seeds: bool) -> tuple[Definition, FileMakers]:
    definition = definitions.define_copy(competition, with_seeds=with_seeds)
    attachments: FileMakers = {}
    for image in competition.images.all():
        images.name_in(definition, image)
        attachments[f"{images.FOLDER}/{image.name}"] = partial(blobs.read, image.digest)
    attachments |= resources.export_files(competition, definition)
    for extension in extensions.of(competition):
        attachments |= extension.export_files(competition, definition)
    return definition, attachments
