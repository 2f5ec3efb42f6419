"""A competition as a file that can be imported: TOML, or a zip of the TOML with its cases and briefs."""

from collections.abc import Iterator

from challenges.archive import pack
from challenges.cases.case import laid_out
from competitions.definition import NAME_IN_ZIP, Definition
from competitions.models import Brief, Competition
from competitions.services import briefs, cases, definitions


def export(competition: Competition, *, with_seeds: bool = False) -> Definition:
    """It names the organizer's cases and briefs, so that an import cannot go ahead without them."""
    definition = definitions.define_copy(competition, with_seeds=with_seeds)
    if challenge := competition.format.case_challenge:
        inherited = set(cases.defaults(challenge))
        for phase, each in zip(competition.phases.all(), definition.phases, strict=True):
            if (own := set(cases.reusable(phase))) and own != inherited:
                each.cases, inherited = f"{competition.slug}-{phase.slug}-cases.zip", own
    if Brief.objects.filter(problem__competition=competition).exists() and not briefs.are_shipped(
        competition
    ):
        definition.briefs = f"{competition.slug}-briefs.zip"
    return definition


def export_zip(competition: Competition, *, with_seeds: bool = False) -> bytes:
    return pack(_files(competition, export(competition, with_seeds=with_seeds)))


def _files(competition: Competition, definition: Definition) -> Iterator[tuple[str, bytes]]:
    yield NAME_IN_ZIP, definition.to_toml().encode()
    for phase, each in zip(competition.phases.all(), definition.phases, strict=True):
        if each.cases:
            yield each.cases, pack(laid_out(case.as_value() for case in cases.reusable(phase).values()))
    if definition.briefs:
        yield definition.briefs, pack(briefs.files(competition))
