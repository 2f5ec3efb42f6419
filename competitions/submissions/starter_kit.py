"""Builds the starter kit: everything that a team, or its coding agent, needs to make and try an entry."""

import io
import zipfile
import zlib
from dataclasses import asdict

import tomli_w
from django.core.cache import cache
from django.template.loader import render_to_string
from django.utils import timezone

from challenges.contracts.requests import Audience
from challenges.contracts.submission_kind import Entry
from challenges.files.archive import pack
from challenges.files.kit import POLICIES, VERSION
from competitions import blobs, extensions
from competitions.models import Phase
from competitions.plugins.plugin_set import PluginSet
from competitions.setup.competition_file import without_nulls
from competitions.submissions import terms
from sandboxing.files import read_file, walk

CACHE_SECONDS = 3600
GUIDE = "AGENTS.md"


def packed(phase: Phase, server: str) -> bytes:
    """Return the kit as a zip of one folder. The guide is added last, since it names the server's URL."""
    buffer = io.BytesIO(blobs.read(_stored(phase)))
    with zipfile.ZipFile(buffer, "a") as archive:
        member = zipfile.ZipInfo(f"{folder(phase)}/{GUIDE}")
        member.external_attr = 0o644 << 16
        archive.writestr(member, _guide(phase, server), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def offers(phase: Phase, entry: Entry) -> bool:
    """Return whether the entry is a file of the kit, or a zip of nothing but such files."""
    with zipfile.ZipFile(io.BytesIO(blobs.read(_stored(phase)))) as kit:
        known = {(each.file_size, each.CRC) for each in kit.infolist()}
    if (len(entry.content), zlib.crc32(entry.content)) in known:
        return True
    try:
        with zipfile.ZipFile(io.BytesIO(entry.content)) as own:
            return all((each.file_size, each.CRC) in known for each in own.infolist() if each.file_size)
    except zipfile.BadZipFile:
        return False


def folder(phase: Phase) -> str:
    return f"{phase.competition.slug}-kit"


def starter_name(plugins: PluginSet) -> str:
    """Return the starter entry's name in the kit, or "" if there is none."""
    if plugins.starter is None:
        return ""
    return f"{next(iter(plugins.challenges.values())).starter_name}{plugins.starter.suffix}"


def _stored(phase: Phase) -> str:
    """Return the digest of the kit without its guide. The kit is rebuilt when anything in it changes."""
    versions = [each.kit_version(phase) for each in extensions.of(phase.competition)]
    key = blobs.digest_of(repr((folder(phase), _policies(phase), versions)).encode())

    def build() -> str:
        files = sorted(_files(phase).items())
        return blobs.store(pack((f"{folder(phase)}/{name}", content) for name, content in files))

    return str(cache.get_or_set(f"podium-kit-{key}", build, CACHE_SECONDS))


def _files(phase: Phase) -> dict[str, bytes]:
    plugins = phase.plugins
    files = {POLICIES: _policies(phase).encode(), **plugins.kind.kit()}
    for challenge in plugins.challenges.values():
        files |= challenge.kit()
    if (starter := plugins.starter) and starter.is_dir():
        paths = ((name, path) for name, path in walk(starter) if "__pycache__" not in name)
        files |= {f"{starter_name(plugins)}/{name}": read_file(path) for name, path in paths}
    elif starter:
        files[starter_name(plugins)] = starter.read_bytes()
    for extension in extensions.of(phase.competition):
        extension.add_to_kit(phase, files)
    return files


def _policies(phase: Phase) -> str:
    competition, problem = phase.competition, phase.competition.problems.all()[0]
    policies = {
        "version": VERSION,
        "competition": competition.slug,
        "challenge": problem.challenge,
        "challenge_version": competition.plugins.challenges[problem.slug].version,
        "policy_version": competition.policy_versions.count() or 1,
        "settings": problem.settings | phase.problem_settings.get(problem.slug, {}),
        "kind": competition.kind,
        "submission": competition.kind_settings,
        "schedule": phase.schedule_settings if phase.schedule else competition.schedule_settings,
        "submitting": asdict(phase.allowance),
    }
    return tomli_w.dumps(without_nulls(policies))


def _guide(phase: Phase, server: str) -> str:
    competition, plugins = phase.competition, phase.plugins
    context = {
        "competition": competition,
        "plugins": plugins,
        "phase": phase,
        "server": server,
        "challenge": competition.problems.all()[0].challenge,
        "entry": starter_name(plugins),
        "terms": list(terms.for_submitting(phase)),
        "has_open_source": phase.source_audience == Audience.PUBLIC and plugins.replays_entries,
    }
    for extension in extensions.of(competition):
        context |= extension.page_context("guide", context)
    with timezone.override(competition.time_zone):
        return render_to_string("podium/guide.md", context)
