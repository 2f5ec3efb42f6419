"""Checks and accepts an entry."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from challenges.contracts.faults import EntryRejected
from challenges.contracts.requests import Audience
from challenges.contracts.submission_kind import Entry
from competitions import blobs, events, extensions
from competitions.boards import board_store
from competitions.judging import planning, provisioning, runs, workers
from competitions.models import Competition, Ledger, Phase, Submission, Team
from competitions.phases import admission
from competitions.phases.local_times import format_time
from competitions.refusal import Refusal
from competitions.submissions import duplicates, lineage, storing
from competitions.submissions.cooldown_and_limits import History, wait_for
from competitions.teams import acceptance
from scoring.plugin import SettingsError

NOT_OPENED = "The organizer has not opened this competition yet."


def submit(
    team: Team,
    entry: Entry,
    idempotency_key: str = "",
    based_on: Collection[int] = (),
    received_at: datetime | None = None,
    problem: str = "",
    description: Mapping[str, str] | None = None,
) -> tuple[Submission, bool]:
    """Accept an upload, and return its submission and whether it is new. A Refusal costs the team nothing.

    Deadlines, freezes and limits apply as of `received_at`, however long the checks and the lock take.
    """
    now = received_at or timezone.now()
    problem = problem_of(team.competition, entry.filename, problem)
    on_accept = check(team.competition, entry, problem)
    phase = team.competition.current_phase(now)
    origin = lineage.trace(team, phase, entry, based_on)
    admission.prepare(phase)
    with transaction.atomic():
        Ledger.lock(team.competition_id)  # the limits are checked and used up as one step
        if earlier := _sent_before(team, entry, idempotency_key, problem):
            return earlier, False
        phase = team.competition.current_phase(now)
        team.refresh_from_db(fields=["extra_entries", "merged_into"])
        if refusal := obstacle(team, phase, now):
            raise refusal
        is_extra = team.extra_entries and wait_for(phase.allowance, _history(team, phase, now), now)
        fields = {**(description or {}), "same_as": duplicates.original(team, phase, entry)}
        submission = accept(
            team, phase, entry, idempotency_key, now, on_accept, problem=problem, fields=fields
        )
        lineage.save_origin(submission, origin)
        if is_extra:
            Team.objects.filter(pk=team.pk).update(extra_entries=F("extra_entries") - 1)
            Submission.objects.filter(pk=submission.pk).update(is_free=True, is_extra=True)
        return submission, True


@transaction.atomic
def cancel_own(submission: Submission, team: Team) -> None:
    """Cancel a team's own submission. Raises Refusal once it has begun, so a team cannot dodge a failure."""
    Ledger.lock(submission.competition_id)
    submission.refresh_from_db()
    if submission.team != team:
        raise Refusal("not_entrant", "Only its own team can cancel a submission.")
    if submission.subject:
        raise Refusal("not_cancellable", "A claim cannot be cancelled. Withdraw it instead.")
    if submission.status != Submission.Status.QUEUED or submission.phase.is_blind:
        raise Refusal("not_cancellable", "Only a submission that has not begun to run can be cancelled.")
    runs.cancel(submission.runs.all()[0])


def import_entry(team: Team, entry: Entry) -> Submission:
    """Accept an entry for an organizer, with an upload's checks but not its limits. Raises Refusal."""
    problem = problem_of(team.competition, entry.filename)
    on_accept = check(team.competition, entry, problem)
    with transaction.atomic():
        Ledger.lock(team.competition_id)
        phase = team.competition.current_phase(timezone.now())
        if refusal := exclusion(team, phase):
            raise refusal
        return accept(team, phase, entry, on_accept=on_accept, problem=problem)


def problem_of(competition: Competition, filename: str, named: str = "") -> str:
    """Return the problem that the entry is for, or "" if it is for all. Raises Refusal."""
    plugins = competition.plugins
    try:
        return plugins.problem_of(filename, named)
    except SettingsError as error:
        raise Refusal("invalid", str(error)) from None


def check(competition: Competition, entry: Entry, problem: str = "") -> list[Callable[[Submission], None]]:
    """Check the entry, and return the extensions' functions to call once it is accepted. Raises Refusal."""
    try:
        competition.current_phase(timezone.now()).plugins.check_entry(entry, problem)
        lacking = workers.missing(provisioning.joined(competition.plugins.kind.needs(entry)))
        if lacking and any(
            problem in ("", each.slug) and not each.image for each in competition.problems.all()
        ):
            raise EntryRejected(f"No worker here has {lacking}. The rules page lists what you can use.")
        callbacks = (each.check_entry(competition, entry) for each in extensions.of(competition))
        return list(filter(None, callbacks))
    except EntryRejected as rejection:
        raise Refusal("entry_refused", str(rejection)) from None


def accept(
    team: Team,
    phase: Phase,
    entry: Entry,
    idempotency_key: str = "",
    now: datetime | None = None,
    on_accept: Iterable[Callable[[Submission], None]] = (),
    *,
    is_sealed: bool = False,
    problem: str = "",
    fields: Mapping[str, object] | None = None,
) -> Submission:
    """Store an entry that has passed `check`, and queue its runs. Call it in a transaction."""
    label = phase.plugins.kind.label(entry)[:200]
    is_sealed = is_sealed or phase.source_audience == Audience.NOBODY
    fields = {**(fields or {}), "label": label, "is_sealed": is_sealed, "idempotency_key": idempotency_key}
    fields |= {"problem": problem, "needs": provisioning.joined(phase.plugins.kind.needs(entry))}
    submission = storing.create(team, phase, entry, now or timezone.now(), **fields)
    for function in on_accept:
        function(submission)
    events.publish(events.SubmissionReceived(submission.competition_id, submission.pk))
    planning.plan(submission)
    if not phase.hides(submission.submitted_at):
        board_store().note_upload(phase)
    return submission


def phase_obstacle(phase: Phase) -> Refusal | None:
    """Return why an extension keeps the phase from taking any entries, if one does."""
    refusals = (each.upload_obstacle(phase) for each in extensions.of(phase.competition))
    return next(filter(None, refusals), None)


def exclusion(team: Team, phase: Phase) -> Refusal | None:
    """Return why the team cannot take part in the phase at all, or None."""
    if phase.competition.is_draft:
        return Refusal("not_open", NOT_OPENED)
    if team.is_pending:
        return Refusal("not_open", "Your team awaits the organizer's approval.")
    if team.merged_into_id:
        return Refusal("not_entrant", f"Your team has been merged into {team.merged_into}. Try again.")
    if team.is_disqualified(phase):
        return Refusal("disqualified", "Your team is disqualified. Talk to the organizer.")
    if team.is_author or team.is_baseline:
        return Refusal("is_author", "A challenge's authors cannot enter.")
    return admission.refusal(team, phase)


def obstacle(team: Team, phase: Phase, now: datetime) -> Refusal | None:
    """Return why the team cannot submit now, or None."""
    if refusal := exclusion(team, phase):
        return refusal
    state = phase.state(now)
    if state == "paused":
        return Refusal("paused", "The organizer has paused the competition, so submit again when it resumes.")
    if phase.is_blind and state != "closed":
        return Refusal("not_open", "The final plays the entry that your team chose, and takes no uploads.")
    if state == "frozen":
        return Refusal("frozen", "The organizer has frozen uploads. Earlier entries stay as they are.")
    if state != "open":
        if coming := phase.competition.phases.filter(starts_at__gt=now, is_blind=False).first():
            start = format_time(coming.starts_at, phase.competition.time_zone)
            opening = f"Submissions open on {start}. Submit then."
            return Refusal("not_open", opening, math.ceil((coming.starts_at - now).total_seconds()))
        return Refusal("not_open", "The competition takes no more entries.")
    if refusal := acceptance.refusal(team):
        return refusal
    allowance = phase.allowance.waived() if team.extra_entries else phase.allowance
    if wait := wait_for(allowance, _history(team, phase, now), now):
        return Refusal(wait.code, wait.reason, wait.seconds)
    return phase_obstacle(phase)


def entries_left_today(team: Team, phase: Phase, now: datetime) -> int | None:
    """Return what is left of the daily limit, or None if there is no limit."""
    return max(0, phase.daily_limit - _history(team, phase, now).today) if phase.daily_limit else None


def _history(team: Team, phase: Phase, now: datetime) -> History:
    zone = ZoneInfo(phase.competition.time_zone)
    midnight = datetime.combine(now.astimezone(zone).date(), time(), zone)
    window_start = now - timedelta(seconds=phase.failure_window_seconds)
    day_ends_at = (midnight + timedelta(days=1)).astimezone(UTC)
    fields = ("status", "is_free", "submitted_at", "finished_at")
    own = list(team.submissions.filter(phase=phase).values_list(*fields, named=True))
    charged = [each for each in own if not each.is_free and each.status not in Submission.UNCHARGED]
    ended = [(each.status, at) for each in charged if (at := each.finished_at) and at <= now]
    # An entry that got its verdict after `now` was still in flight when the upload arrived.
    in_flight = sum(each.status in Submission.UNFINISHED or (each.finished_at or now) > now for each in own)
    # One held entry is free. More would let a team that can confuse the model stack them past the cooldown.
    held = sum(each.status == Submission.Status.HELD for each in own)
    return History(
        today=sum(midnight <= each.submitted_at < day_ends_at for each in charged),
        day_ends_at=day_ends_at,
        total=len(charged),
        in_flight=in_flight + max(0, held - 1),
        last_scored=max((at for status, at in ended if status == Submission.Status.SUCCEEDED), default=None),
        failures=[at for status, at in ended if status in Submission.FAILURES and at > window_start],
    )


def _sent_before(team: Team, entry: Entry, key: str, problem: str) -> Submission | None:
    earlier = team.submissions.filter(idempotency_key=key).first() if key else None
    if earlier and (earlier.digest, earlier.problem) != (blobs.digest_of(entry.content), problem):
        message = f"Submission {earlier.number} used this Idempotency-Key for another file. Send a new key."
        raise Refusal("idempotency_key_reused", message)
    return earlier
