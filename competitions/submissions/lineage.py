"""Finds an upload's parents: those that its team declares, or else the most similar entry."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q, QuerySet

from challenges.contracts.requests import Audience
from challenges.contracts.submission_kind import Entry
from competitions.boards import board_store
from competitions.compiled_queries import compiled
from competitions.models import Competition, ParentLink, Phase, SourceFingerprint, Submission, Team
from competitions.models.phase import SEEN_BY_OWNER
from competitions.refusal import Refusal
from competitions.submissions import similarity

MAX_DECLARED = 5
MAX_COMPARED = 500  # the latest
MAX_ENTRIES_READ = 40
MAX_BYTES_READ = 2**20
READ_FIELDS = ("filename", "digest", "size")


@dataclass(frozen=True)
class Origin:
    parents: Mapping[int, float | None] = field(default_factory=dict)  # by primary key, as `ParentLink.share`
    fingerprint: bytes = b""


def choose_parent(team: Team, number: int | None) -> None:
    """Make a submission the parent of the team's next upload, unless that declares others. Raises Refusal."""
    if number and not _known_to(team).filter(number=number).exists():
        raise Refusal("invalid", f"Submission {number} is neither your team's nor published.")
    team.next_parent = number
    team.save(update_fields=["next_parent"])


def chosen_parent(team: Team) -> Submission | None:
    """Return the submission that the team chose to build on, if the team may still know of it."""
    return _known_to(team).filter(number=team.next_parent).first() if team.next_parent else None


def trace(team: Team, phase: Phase, entry: Entry, declared: Collection[int]) -> Origin:
    """Find the entry's parents. This reads the whole entry, so call it before locking. Raises Refusal."""
    if len(set(declared)) > MAX_DECLARED:
        raise Refusal("invalid", f"An entry can be based on at most {MAX_DECLARED} others.")
    if not declared and (chosen := chosen_parent(team)):
        declared = [chosen.number]
    parents = (
        dict(_known_to(team).filter(number__in=declared).values_list("number", "pk")) if declared else {}
    )
    if unknown := set(declared) - parents.keys():
        reason = "is neither your team's nor published, so yours cannot build on it."
        raise Refusal("invalid", f"Submission {min(unknown)} {reason}")
    if (text := _text(team.competition, entry)) is None:
        return Origin(dict.fromkeys(parents.values()))
    starter = team.competition.plugins.starter
    starter_text = (starter and _text(team.competition, Entry.read(starter))) or ""
    fingerprint = similarity.fingerprint(text, starter_text)
    if parents:
        return Origin(dict.fromkeys(parents.values()), fingerprint)
    record_number = board_store().record_entry(phase)
    holders = _scored_entry(team.competition_id, team.pk, record_number) if record_number else []
    candidates = _texts(team.competition, [*holders, *_shortlist(fingerprint, team)])
    found = similarity.closest(text, candidates, starter_text, preferred=holders[0].pk if holders else None)
    return Origin(dict([found] if found else []), fingerprint)


def _shortlist(fingerprint: bytes, team: Team) -> Iterable[Submission]:
    """Return the similar entries, most similar first. Among identical files, keep only the earliest."""
    keys = similarity.shortlist(fingerprint, _fingerprints(team.competition_id, team.pk))
    entries = Submission.objects.only(*READ_FIELDS).in_bulk(keys)
    originals = {entries[key].digest: entries[key] for key in sorted(keys, reverse=True)}
    return list(dict.fromkeys(originals[entries[key].digest] for key in keys))[:MAX_ENTRIES_READ]


def _texts(competition: Competition, entries: Iterable[Submission]) -> Iterator[tuple[int, str]]:
    """Yield texts up to a size limit, since the upload waits. The first two entries are always read."""
    size = 0
    for count, submission in enumerate(dict.fromkeys(entries)):
        if count > 1 and size >= MAX_BYTES_READ:
            return
        try:
            text = _text(competition, submission.entry()) or ""
        except OSError:  # an earlier entry that cannot be read must not stop this upload
            return
        size += max(submission.size, len(text))
        yield submission.pk, text


def save_origin(submission: Submission, origin: Origin) -> None:
    if submission.team.next_parent:
        choose_parent(submission.team, None)
    if submission.is_sealed:  # a fingerprint reveals a little of the text
        return
    ParentLink.objects.bulk_create(
        ParentLink(submission=submission, parent_id=parent, share=share)
        for parent, share in origin.parents.items()
    )
    if origin.fingerprint:
        SourceFingerprint.objects.create(submission=submission, hashes=origin.fingerprint)


def _known_to(team: Team) -> QuerySet[Submission]:
    return _known(team.competition_id, team.pk)


def _known(competition: int, team: int) -> QuerySet[Submission]:
    """Return the team's own entries, and those whose source anyone can read."""
    is_open = Submission.PUBLISHED & Q(phase__source_audience=Audience.PUBLIC, is_sealed=False, subject="")
    return Submission.objects.filter(
        is_open | Q(team=team) & SEEN_BY_OWNER, competition=competition, is_upload=True
    )


@compiled
def _scored_entry(competition: int, team: int, number: int) -> QuerySet[Submission]:
    return _known(competition, team).filter(Submission.SCORED, number=number).only(*READ_FIELDS)


@compiled
def _fingerprints(competition: int, team: int) -> QuerySet[SourceFingerprint, Any]:
    latest = _known(competition, team).filter(Submission.SCORED).values("pk")[:MAX_COMPARED]
    return SourceFingerprint.objects.filter(submission__in=latest).order_by("-pk").values_list("pk", "hashes")


def _text(competition: Competition, entry: Entry) -> str | None:
    return competition.plugins.kind.text(entry) if competition.plugins.replays_entries else None
