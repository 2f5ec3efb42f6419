"""The starter kit: all that a team, or its coding agent, needs to make an entry and to try it."""

import io
import zipfile
from dataclasses import asdict

import tomli_w
from django.core.cache import cache
from django.template.loader import render_to_string
from django.utils import timezone

from challenges.contracts.requests import Audience
from challenges.files.archive import pack
from challenges.files.kit import POLICIES, VERSION
from competitions import blobs, extensions
from competitions.models import Phase
from competitions.plugins.plugin_set import PluginSet
from competitions.submissions import terms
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


def starter_name(chosen: PluginSet) -> str:
    """What the entry to start from is called in the kit. Empty if there is none."""
    if chosen.starter is None:
        return ""
    return f"{next(iter(chosen.challenges.values())).starter_name}{chosen.starter.suffix}"


def _stored(phase: Phase) -> str:
    """The digest of all but the guide. It is made again when anything in it changes."""
    versions = [each.kit_version(phase) for each in extensions.of(phase.competition)]
    key = blobs.digest_of(repr((folder(phase), _policies(phase), versions)).encode())

    def made() -> str:
        return blobs.store(
            pack((f"{folder(phase)}/{name}", each) for name, each in sorted(_files(phase).items()))
        )

    return str(cache.get_or_set(f"podium-kit-{key}", made, KEPT_SECONDS))


def _files(phase: Phase) -> dict[str, bytes]:
    chosen = phase.competition.plugins
    files = {POLICIES: _policies(phase).encode(), **chosen.kind.kit()}
    for challenge in chosen.challenges.values():
        files |= challenge.kit()
    if (starter := chosen.starter) and starter.is_dir():
        paths = ((name, path) for name, path in walk(starter) if "__pycache__" not in name)
        files |= {f"{starter_name(chosen)}/{name}": read_file(path) for name, path in paths}
    elif starter:
        files[starter_name(chosen)] = starter.read_bytes()
    for extension in extensions.of(phase.competition):
        extension.add_to_kit(phase, files)
    return files


def _policies(phase: Phase) -> str:
    competition, problem = phase.competition, phase.competition.problems.all()[0]
    return tomli_w.dumps(
        {
            "version": VERSION,
            "competition": competition.slug,
            "challenge": problem.challenge,
            "challenge_version": competition.plugins.challenges[problem.slug].version,
            "policy_version": competition.policy_versions.count() or 1,
            "settings": problem.settings,
            "submission": competition.kind_settings,
            "schedule": competition.schedule_settings,
            "submitting": asdict(phase.allowance),
        }
    )


def _guide(phase: Phase, server: str) -> str:
    competition, chosen = phase.competition, phase.competition.plugins
    context = {
        "competition": competition,
        "plugins": chosen,
        "phase": phase,
        "server": server,
        "challenge": competition.problems.all()[0].challenge,
        "entry": starter_name(chosen),
        "terms": list(terms.for_submitting(phase)),
        "has_open_source": phase.source_audience == Audience.PUBLIC and chosen.replays_entries,
    }
    for extension in extensions.of(competition):
        context |= extension.page_context("guide", context)
    with timezone.override(competition.time_zone):
        return render_to_string("podium/guide.md", context)
