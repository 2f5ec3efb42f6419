"""The starter kit: all that a team, or its coding agent, needs to make an entry and to try it."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import asdict

import tomli_w
from django.core.cache import cache
from django.template.loader import render_to_string
from django.utils import timezone

from challenges.archive import pack
from challenges.cases.case import Split, laid_out
from challenges.kit import CASES, POLICIES, VERSION
from challenges.requests import Audience
from competitions import blobs, terms
from competitions.format import Format
from competitions.models import Brief, Phase
from competitions.models.case import cases_in_force
from competitions.services import briefs
from sandboxing.files import read_file, walk

KEPT_SECONDS = 3600
GUIDE = "AGENTS.md"


def packed(phase: Phase, server: str) -> bytes:
    """A zip of one folder. The guide is added last, since it names the address that was asked."""
    buffer = io.BytesIO(blobs.read(_stored(phase)))
    with zipfile.ZipFile(buffer, "a") as archive:
        member = zipfile.ZipInfo(f"{folder(phase)}/{GUIDE}")
        member.external_attr = 0o644 << 16
        archive.writestr(member, _guide(phase, server), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def folder(phase: Phase) -> str:
    return f"{phase.competition.slug}-kit"


def starter_name(chosen: Format) -> str:
    """What the entry to start from is called in the kit. Empty if there is none."""
    if chosen.starter is None:
        return ""
    return f"{'agent' if chosen.agent_challenge else 'entry'}{chosen.starter.suffix}"


def _stored(phase: Phase) -> str:
    """The digest of all but the guide. It is made again when anything in it changes."""
    cases = cases_in_force(phase).filter(split=Split.DEVELOPMENT).values_list("name", "digest")
    shelf = Brief.objects.filter(problem__competition=phase.competition).values_list("digest")
    key = blobs.digest_of(repr((folder(phase), _policies(phase), list(cases), list(shelf))).encode())

    def made() -> str:
        return blobs.store(pack((f"{folder(phase)}/{name}", each) for name, each in sorted(_files(phase))))

    return str(cache.get_or_set(f"podium-kit-{key}", made, KEPT_SECONDS))


def _files(phase: Phase) -> Iterator[tuple[str, bytes]]:
    chosen = phase.competition.format
    yield POLICIES, _policies(phase).encode()
    added = dict(chosen.kind.kit())
    for challenge in chosen.challenges.values():
        added |= challenge.kit()
    yield from added.items()
    cases = [case.as_value() for case in cases_in_force(phase).filter(split=Split.DEVELOPMENT)]
    if sample := cases and cases[0].sample:
        yield sample
    elif (starter := chosen.starter) and starter.is_dir():
        paths = ((name, path) for name, path in walk(starter) if "__pycache__" not in name)
        yield from ((f"{starter_name(chosen)}/{name}", read_file(path)) for name, path in paths)
    elif starter:
        yield starter_name(chosen), starter.read_bytes()
    yield from ((f"{CASES}/{name}", content) for name, content in laid_out(cases))
    if chosen.claim_challenge:
        yield from ((f"briefs/{name}", content) for name, content in briefs.files(phase.competition))


def _policies(phase: Phase) -> str:
    competition, problem = phase.competition, phase.competition.problems.all()[0]
    return tomli_w.dumps(
        {
            "version": VERSION,
            "competition": competition.slug,
            "challenge": problem.challenge,
            "challenge_version": competition.format.challenges[problem.slug].version,
            "policy_version": competition.editions.count() or 1,
            "settings": problem.settings,
            "submission": competition.kind_settings,
            "schedule": competition.schedule_settings,
            "submitting": asdict(phase.allowance),
        }
    )


def _guide(phase: Phase, server: str) -> str:
    competition, chosen = phase.competition, phase.competition.format
    context = {
        "competition": competition,
        "format": chosen,
        "phase": phase,
        "server": server,
        "challenge": competition.problems.all()[0].challenge,
        "entry": starter_name(chosen),
        "terms": list(terms.for_submitting(phase)),
        "has_open_source": phase.source_audience == Audience.PUBLIC and chosen.replays_entries,
    }
    with timezone.override(competition.time_zone):
        return render_to_string("podium/guide.md", context)
