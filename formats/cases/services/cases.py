"""Adding and withdrawing a phase's cases. Existing entries are run on the new cases too."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from django.db import transaction
from django.db.models import Max

from competitions import blobs
from competitions.boards import board_store
from competitions.judging import planning
from competitions.models import Competition, Phase, Run, Submission
from competitions.phases import finals, lookup
from competitions.refusal import Refusal
from competitions.setup import policy_versions
from formats.cases.contracts import case as values
from formats.cases.contracts.case import CaseError, Split, read_cases
from formats.cases.contracts.challenge import CaseChallenge
from formats.cases.models import Case, cases_in_force
from formats.cases.services import provider_keys

MAX_NAMES_SHOWN = 12


class ShippedCases:
    """The cases that ship with a challenge. They are public, so a real event cannot hide them."""

    def __init__(self, challenge: CaseChallenge | None) -> None:
        folder = challenge.cases if challenge else None
        self.by_name = {case.id: case for case in read_cases(folder)} if folder else {}

    def is_public_copy(self, case: values.Case) -> bool:
        """Return whether a hidden case has all the files of a shipped case, or its name and hidden files."""
        same_name = self.by_name.get(case.id)
        is_edited_copy = bool(same_name and case.hidden and same_name.hidden == case.hidden)
        is_copy = any(each.files == case.files for each in self.by_name.values())
        return case.split != Split.DEVELOPMENT and (is_copy or is_edited_copy)

    def public_copies_in(self, phase: Phase) -> list[Case]:
        def is_copy(case: Case) -> bool:
            if case.digest in self._digests:
                return True
            return case.name in self.by_name and self.is_public_copy(case.as_value())

        return list(filter(is_copy, cases_in_force(phase).exclude(split=Split.DEVELOPMENT)))

    @cached_property
    def _digests(self) -> set[str]:
        return {blobs.digest_of(case.packed()) for case in self.by_name.values()}


class Stored(NamedTuple):
    name: str
    split: str
    digest: str


def add(phase: Phase, source: Path | bytes, *, replace_all: bool = False, announcement: str = "") -> str:
    """Add all the cases or none, and return a summary. A case replaces an existing case of the same name.

    Raises CaseError for an invalid case, and Unannounced if the change needs an announcement.
    """
    given = _read(phase, source)
    with transaction.atomic():
        phase = lookup.lock_phase(phase)
        old = _in_force(phase)
        new = [each for each in given if each not in old]
        kept, names = set(given), {each.name for each in given}
        dropped = (case for each, case in old.items() if each not in kept)
        withdrawn = [case for case in dropped if replace_all or case.name in names]
        _change(phase, new, withdrawn, announcement)
    return f"Cases added: {len(new)}. Withdrawn: {len(withdrawn)}. Already there: {len(given) - len(new)}."


@transaction.atomic
def withdraw(phase: Phase, cases: Sequence[Case], announcement: str = "") -> None:
    """Withdraw the cases. Raises CaseError or Unannounced if that is not allowed now."""
    _change(lookup.lock_phase(phase), [], cases, announcement)


def import_initial(phase: Phase, source: Path | bytes) -> None:
    """Add the cases of a phase that is being created. Raises CaseError for an invalid case."""
    _create(phase, _read(phase, source))


def add_defaults(phase: Phase, *, is_demo: bool = False) -> None:
    """Give a phase that has never had cases the previous phase's cases, or else the challenge's own."""
    challenge = phase.plugins.challenge_of(CaseChallenge)
    if challenge is None or phase.cases.exists():
        return
    before = phase.previous()
    if given := list(_in_force(before)) if before else defaults(challenge, is_demo=is_demo):
        _create(phase, given)


def defaults(challenge: CaseChallenge, *, is_demo: bool = False) -> list[Stored]:
    """Return the shipped cases for a new competition. Only a demo or a rehearsal gets the hidden splits."""
    shipped = challenge.checked(ShippedCases(challenge).by_name.values())
    wanted = (case for case in shipped if is_demo or case.split == Split.DEVELOPMENT)
    return [_store(case) for case in wanted if not challenge.missing_tools(case)]


def reusable(phase: Phase) -> dict[Stored, Case]:
    """Return the cases for a copy or an export: all in force, except shipped cases in a hidden split."""
    public = ShippedCases(phase.plugins.challenge_of(CaseChallenge)).public_copies_in(phase)
    return {each: case for each, case in _in_force(phase).items() if case not in public}


def copy(source: Phase, phase: Phase) -> None:
    if given := reusable(source):
        _create(phase, given)


def public_hidden_cases(competition: Competition) -> Iterator[str]:
    """Yield a warning for each phase that ranks on shipped cases. A draft with any cannot open."""
    shipped = ShippedCases(competition.plugins.challenge_of(CaseChallenge))
    for phase in competition.phases.all():
        if public := [case.name for case in shipped.public_copies_in(phase)]:
            yield (
                f"The phase {phase.slug} ranks on the challenge's shipped cases, which are public: "
                f"{_names(public)}. Withdraw them, and add your own."
            )


def missing_hidden_cases(competition: Competition) -> Iterator[str]:
    for phase in competition.phases.all():
        if no_cases_refusal(phase):
            yield f"The phase {phase.slug} has no validation cases, so it takes no entries yet. Add your own."


def cautions(competition: Competition) -> Iterator[str]:
    if (challenge := competition.plugins.challenge_of(CaseChallenge)) is None:
        return
    own = ShippedCases(challenge).by_name
    in_force = Case.objects.filter(phase__competition=competition, is_withdrawn=False)
    splits = dict(in_force.values_list("name", "split"))
    absent = (case for name, case in own.items() if name not in splits)
    wanted = (case for case in absent if case.split in (Split.DEVELOPMENT, *splits.values()))
    left_out = {case.id: missing for case in wanted if (missing := challenge.missing_tools(case))}
    if left_out and splits.keys() <= own.keys():
        tools = " or ".join(sorted({tool for each in left_out.values() for tool in each}))
        yield f"With no {tools} here, {len(left_out)} cases were left out: {', '.join(left_out)}."
    yield from missing_hidden_cases(competition)
    yield from public_hidden_cases(competition)
    if provider_keys.are_allowed(competition):
        yield "With own_keys, a team may read hidden cases in its own account with the provider."


def _read(phase: Phase, source: Path | bytes) -> list[Stored]:
    if (challenge := phase.plugins.challenge_of(CaseChallenge)) is None:
        raise CaseError(f"{phase.competition} is not played on cases.")
    shipped, old, given, public = ShippedCases(challenge), _in_force(phase), [], []
    for case in challenge.checked(read_cases(source)):
        given.append(stored := _store(case))
        if stored not in old and shipped.is_public_copy(case):
            public.append(f"{case.split}/{case.id}")
    if public:
        raise CaseError(
            f"These cases ship with the challenge: {_names(public)}. They are public, so they can only be "
            "development cases. Remove them, or move them to development/."
        )
    return given


def _names(names: list[str]) -> str:
    more = f" and {len(names) - MAX_NAMES_SHOWN} more" if names[MAX_NAMES_SHOWN:] else ""
    return ", ".join(names[:MAX_NAMES_SHOWN]) + more


def _in_force(phase: Phase) -> dict[Stored, Case]:
    return {Stored(each.name, each.split, each.digest): each for each in cases_in_force(phase)}


def _store(case: values.Case) -> Stored:
    return Stored(case.id, case.split, blobs.store(case.packed()))


def _create(phase: Phase, new: Iterable[Stored]) -> None:
    last = dict(phase.cases.order_by().values_list("split").annotate(Max("number")))
    problem, rows = phase.competition.problems.get(), []
    for each in new:
        last[each.split] = last.get(each.split, 0) + 1
        rows.append(Case(phase=phase, problem=problem, number=last[each.split], **each._asdict()))
    Case.objects.bulk_create(rows)


def _change(phase: Phase, new: Sequence[Stored], withdrawn: Sequence[Case], announcement: str) -> None:
    """Add and withdraw cases, in this phase and in later phases that still have the same cases."""
    if phase.final_at:
        raise CaseError("The final is published. Withdraw it first.")
    unplayed = Run.objects.filter(case__in=[case.pk for case in withdrawn]).exclude(state=Run.State.DONE)
    if running := unplayed.filter(state=Run.State.RUNNING).first():
        raise CaseError(f"The case {running.input} is being run just now. Try again when that has ended.")
    unplayed.delete()
    before, names = _in_force(phase).keys(), [case.name for case in withdrawn if not case.is_withdrawn]
    later = phase.competition.phases.filter(starts_at__gt=phase.starts_at, submissions=None)
    for each in [phase, *(each for each in later if _in_force(each).keys() == before)]:
        cases_in_force(each).filter(name__in=names).update(is_withdrawn=True)
        _create(each, new)
    policy_versions.save_if_changed(phase.competition, announcement)
    ended = (*Submission.FAILURES, Submission.Status.CANCELLED)
    for submission in phase.submissions.exclude(status__in=ended).filter(is_upload=True):
        planning.plan(submission)
    finals.queue(phase)
    board_store().refresh(phase)


def no_cases_refusal(phase: Phase) -> Refusal | None:
    if cases_in_force(phase).filter(split=Split.VALIDATION).exists():
        return None
    return Refusal("not_open", "There are no validation cases yet, so no entry could be scored.")
