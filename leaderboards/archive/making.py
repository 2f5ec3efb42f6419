"""Revealing the seeds of a finished competition, and making its archive."""

import json
from collections.abc import Iterator
from pathlib import PurePath

from django.db import transaction
from django.db.models import Prefetch
from django.utils import timezone

from challenges.files.archive import pack
from competitions import blobs, disclosure, extensions
from competitions.judging import rulings
from competitions.models import Batch, Competition, Ledger, Result, Ruling, Run, Seat
from competitions.models.withdrawals import withdrawn_entries
from competitions.refusal import Refusal
from competitions.setup import definitions
from competitions.setup.competition_file import Definition
from leaderboards import recomputing
from leaderboards.archive import contents
from scoring.ledger import Action
from scoring.values import Status

COPIED_FIELDS = (
    *("number", "status", "replaces", "problem", "challenge", "challenge_version"),
    *("settings", "seeds", "match", "window", "is_final", "is_blind", "runtime_digest", "resources_digest"),
    "stage",
)


def obstacles(competition: Competition) -> Iterator[str]:
    """Yield each reason why the seeds cannot be revealed, or the archive made, yet."""
    if competition.is_draft:
        yield "It has not been opened."
    for phase in competition.phases.all():
        if phase.state(timezone.now()) != "closed":
            yield f"{phase} has not ended. End it in the control room."
        if phase.hidden_from:
            yield f"The board of {phase} has not been revealed. Reveal it in the control room."
        if phase.runs.filter(is_hidden=True).exists():
            yield f"{phase} has matches that have not been revealed."
        if phase.final_started_at and not phase.final_at:
            yield f"The final of {phase} has not been published."
        if phase.is_blind and not phase.is_seated:
            yield f"{phase} has not played the teams' entries."
    runs = Run.objects.filter(phase__competition=competition, batch=None)
    if count := runs.filter(state__in=Run.UNFINISHED).count():
        yield f"Runs that have not been played yet: {count}."
    for extension in extensions.of(competition):
        yield from extension.archive_obstacles(competition)
    if parked := runs.filter(state__in=Run.PARKED).count():
        yield f"Runs that are held or broken: {parked}. Deal with them, or cancel them."
    batches = Batch.objects.filter(Batch.OPEN_REJUDGE, phase__competition=competition)
    yield from (f"{batch} is neither applied nor discarded." for batch in batches)


@transaction.atomic
def reveal_seeds(competition: Competition) -> None:
    """Publish the seeds, after which no phase can reopen. Raises Refusal if the competition is not over."""
    _lock_finished(competition)
    competition.phases.update(has_open_seeds=True)
    rulings.refresh_boards(competition.pk)  # no board awaits a final any more


def make(competition: Competition) -> bytes:
    """Make and return the archive, replacing any earlier one. Raises Refusal until the seeds are revealed."""
    with transaction.atomic():
        length = _lock_finished(competition).length
    if competition.phases.filter(has_open_seeds=False).exists():
        raise Refusal("seeds_hidden", "The archive holds the seeds. Reveal them first.")
    digest = blobs.store(
        content := pack(_files(competition).items())
    )  # without the lock: it can take minutes
    with transaction.atomic():
        if _lock_finished(competition).length != length:
            raise Refusal("still_open", "A ruling was made meanwhile. Make the archive again.")
        Competition.objects.filter(pk=competition.pk).update(archive=digest, archived_length=length)
    return content


def _lock_finished(competition: Competition) -> Ledger:
    ledger = Ledger.lock(competition.pk)
    if reasons := list(obstacles(competition)):
        raise Refusal("still_open", " ".join(reasons))
    return ledger


def _files(competition: Competition) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    ruled = map(_ruling, competition.rulings.select_related("phase", "result", "submission"))
    items: list[contents.LedgerItem] = [*_results(competition, files), *ruled]
    items.sort(key=lambda item: item.number)
    seated = {seat.team for item in items if isinstance(item, contents.Result) for seat in item.seats}
    phases = competition.phases.all()
    measures = {phase: recomputing.measures_of(phase) for phase in phases}
    standings = {phase: recomputing.standings(phase) for phase in phases}
    seated |= {row.team for tables in standings.values() for _, rows in tables for _, row in rows}
    teams = [each for each in competition.teams.all() if each.pk in seated]
    definition = definitions.define(competition, with_seeds=True).to_toml().encode()
    event = contents.Event(
        scoring_version=competition.plugins.scoring.version,
        teams={
            team.pk: contents.Team(
                name=str(team), is_baseline=team.is_baseline, is_house=team.is_house, is_guest=team.is_guest
            )
            for team in teams
        },
        phases={
            phase.slug: contents.Phase(
                has_final=bool(phase.final_at),
                cases=measures[phase].cases,
                withdrawn=withdrawn_entries(phase),
                scoring_version=phase.plugins.scoring.version
                if phase.slug in competition.plugins.phases
                else "",
                format_data=measures[phase].format_data,
            )
            for phase in phases
        },
    )
    digests = contents.Digests(
        event=contents.digest_of(event),
        definition=contents.digest_of(Definition.parse(definition)),
        records={item.number: contents.digest_of(item) for item in items},
    )
    names = {team.pk: str(team) for team in teams}
    boards = {phase.slug: contents.tables_of(standings[phase], names) for phase in phases}
    index = contents.Index(version=4, event=event, digests=digests)
    return {
        contents.INDEX: index.model_dump_json(indent=1).encode(),
        contents.DEFINITION: definition,
        contents.LEDGER: "".join(f"{item.model_dump_json()}\n" for item in items).encode(),
        contents.BOARDS: json.dumps(boards, indent=1, ensure_ascii=False).encode(),
        **{f"{contents.FILES}{digest}": content for digest, content in sorted(files.items())},
    }


def _results(competition: Competition, files: dict[str, bytes]) -> Iterator[contents.Result]:
    seats = Prefetch("run__seats", Seat.objects.select_related("submission__team", "submission__phase"))
    results = competition.results.select_related("phase", "run")
    stored = list(results.prefetch_related(seats, "input", "run__cause"))
    latest = {result.place: result for result in stored}
    runs = {result.place: result.run for result in stored if result.run}
    for result in stored:
        has_succeeded = result.status == Status.SUCCEEDED
        is_withdrawn = bool(result.input and result.input.is_withdrawn)
        is_current = has_succeeded and latest[result.place] is result and not is_withdrawn
        yield contents.Result(
            **{name: getattr(result, name) for name in COPIED_FIELDS},
            phase=result.phase.slug,
            seats=result.seats if has_succeeded else [],
            entered_at=result.entered_at.timestamp() if has_succeeded else 0,
            is_case=bool(result.input),
            is_withdrawn=is_withdrawn,
            inputs=_inputs(result, runs[result.place], files) if is_current else None,
        )


def _inputs(result: Result, run: Run, files: dict[str, bytes]) -> contents.Inputs | None:
    """Return None if an entry is private, or if the run cannot be repeated from the archive alone."""
    seats = list(run.seats.all())
    are_public = (
        seat.submission.team.is_house or disclosure.may_read_source(disclosure.VISITOR, seat.submission)
        for seat in seats
    )
    challenge = result.competition.plugins.in_phase(result.phase.slug).challenges.get(result.problem)
    is_public = run.played_cause or all(are_public)
    if not is_public or result.resources_digest or (challenge and not challenge.is_repeatable()):
        return None
    played = map(Seat.entry, seats)
    entries = [
        # A compiler may need the file's own name. Other names could say more than the team meant to publish.
        (
            entry.filename if seat.submission.needs else f"entry{PurePath(entry.filename).suffix.lower()}",
            blobs.digest_of(entry.content),
            entry.content,
        )
        for seat, entry in zip(seats, played, strict=True)
    ]
    files |= {digest: content for _, digest, content in entries}
    if (case := result.input) and case.digest not in files:
        files[case.digest] = blobs.read(case.digest)
    return contents.Inputs(
        entries=[(name, digest) for name, digest, _ in entries],
        case=(case.name, case.split, case.digest) if case else None,
        secret=run.has_hidden_seeds,
        kind_settings=result.kind_settings,
    )


def _ruling(ruling: Ruling) -> contents.Ruling:
    return contents.Ruling(
        number=ruling.number,
        phase=ruling.phase.slug if ruling.phase else None,
        action=ruling.action,
        results=[value.result for value in ruling.as_values() if value.result],
        team=None if ruling.action == Action.WARN else ruling.team_id,
        submission=ruling.submission.number if ruling.submission else None,
        into=ruling.team.merged_into_id if ruling.team and ruling.action == Action.MERGE else None,
    )
