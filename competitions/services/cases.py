"""Adding and withdrawing a phase's cases. Entries that are already in are run on the new ones too."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from django.db import transaction
from django.db.models import Max

from challenges.cases import case as values
from challenges.cases.case import CaseError, Split, read_cases
from competitions import blobs
from competitions.boards import keeper
from competitions.models import Case, Competition, Phase, Run, Submission
from competitions.models.case import cases_in_force
from competitions.services import editions, finals, planning, provider_keys, rounds


class Stored(NamedTuple):
    name: str
    split: str
    digest: str


def add(phase: Phase, source: Path | bytes, *, replace_all: bool = False, announcement: str = "") -> str:
    """All of them or none, and says what was done. One with the name of an old case replaces that.

    Raises CaseError and Unannounced.
    """
    if (challenge := phase.competition.format.case_challenge) is None:
        raise CaseError(f"{phase.competition} is not played on cases.")
    given = [_stored(case) for case in challenge.checked(read_cases(source))]
    with transaction.atomic():
        phase = rounds.locked(phase)
        old = _in_force(phase)
        new, kept, names = (
            [each for each in given if each not in old],
            set(given),
            {each.name for each in given},
        )
        gone = [
            case for each, case in old.items() if each not in kept and (replace_all or each.name in names)
        ]
        _change(phase, new, gone, announcement)
    return f"Cases added: {len(new)}. Withdrawn: {len(gone)}. Already there: {len(given) - len(new)}."


@transaction.atomic
def withdraw(phase: Phase, cases: Sequence[Case], announcement: str = "") -> None:
    """Raises CaseError and Unannounced."""
    _change(rounds.locked(phase), [], cases, announcement)


def provide(phase: Phase) -> None:
    """A phase that has never had cases gets those of the phase before, or else the challenge's own."""
    challenge = phase.competition.format.case_challenge
    if challenge is None or phase.cases.exists():
        return
    if before := phase.previous():
        copy(before, phase)
    elif challenge.cases:
        own = challenge.checked(read_cases(challenge.cases))
        _create(phase, [_stored(case) for case in own if not challenge.missing_tools(case)])


def copy(source: Phase, phase: Phase) -> None:
    if given := _in_force(source):
        _create(phase, given)


def cautions(competition: Competition) -> Iterator[str]:
    if (challenge := competition.format.case_challenge) is None:
        return
    own = (
        {case.id: challenge.missing_tools(case) for case in read_cases(challenge.cases)}
        if challenge.cases
        else {}
    )
    names = set(
        Case.objects.filter(phase__competition=competition, is_withdrawn=False).values_list("name", flat=True)
    )
    if names <= own.keys() and (left_out := [name for name in own if own[name] and name not in names]):
        tools = " or ".join(sorted({tool for name in left_out for tool in own[name]}))
        yield f"With no {tools} here, {len(left_out)} cases were left out: {', '.join(left_out)}."
    for phase in competition.phases.all():
        if not cases_in_force(phase).filter(split=Split.VALIDATION).exists():
            yield f"The phase {phase.slug} has no validation cases, so it takes no entries yet."
    if provider_keys.are_allowed(competition):
        yield "With own_keys, a team may read hidden cases in its own account with the provider."


def _in_force(phase: Phase) -> dict[Stored, Case]:
    return {Stored(each.name, each.split, each.digest): each for each in cases_in_force(phase)}


def _stored(case: values.Case) -> Stored:
    return Stored(case.id, case.split, blobs.store(case.packed()))


def _create(phase: Phase, new: Iterable[Stored]) -> None:
    last = dict(phase.cases.order_by().values_list("split").annotate(Max("number")))
    problem, records = phase.competition.problems.get(), []
    for each in new:
        last[each.split] = last.get(each.split, 0) + 1
        records.append(Case(phase=phase, problem=problem, number=last[each.split], **each._asdict()))
    Case.objects.bulk_create(records)


def _change(phase: Phase, new: Sequence[Stored], gone: Sequence[Case], announcement: str) -> None:
    """Later phases that still have the same cases follow along."""
    if phase.final_at:
        raise CaseError("The final is published. Withdraw it first.")
    unplayed = Run.objects.filter(case__in=gone).exclude(state=Run.State.DONE)
    if running := unplayed.filter(state=Run.State.RUNNING).first():
        raise CaseError(f"The case {running.case} is being run just now. Try again when that has ended.")
    unplayed.delete()
    before, names = _in_force(phase).keys(), [case.name for case in gone if not case.is_withdrawn]
    later = phase.competition.phases.filter(starts_at__gt=phase.starts_at, submissions=None)
    for each in [phase, *(each for each in later if _in_force(each).keys() == before)]:
        cases_in_force(each).filter(name__in=names).update(is_withdrawn=True)
        _create(each, new)
    editions.record(phase.competition, announcement)
    ended = (*Submission.FAILURES, Submission.Status.CANCELLED)
    for submission in phase.submissions.exclude(status__in=ended).filter(is_upload=True):
        planning.plan(submission)
    finals.queue(phase)
    keeper().refresh(phase)
