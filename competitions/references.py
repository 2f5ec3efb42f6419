"""Plays a challenge's own example entries, and proves its cases, as a worker would play a team's."""

from collections.abc import Iterator

from challenges.cases.case import Split
from challenges.cases.challenge import CaseChallenge
from challenges.claims.challenge import ClaimChallenge
from challenges.claims.values import Brief
from challenges.contract import Challenge, Game
from challenges.driver import Report, carry_out, evaluate
from challenges.faults import EntryFault, EntryRejected
from challenges.requests import Grade, Judgement
from challenges.submission import Entry
from competitions.models import Case, Competition, Phase, Run
from competitions.models.case import cases_in_force
from competitions.services import briefs
from sandboxing.contract import Sandbox


def due(phase: Phase, challenge: Challenge) -> Iterator[tuple[str, Case | None]]:
    """What there is to check: an example, an example on a case, or a case alone."""
    cases = cases_in_force(phase) if isinstance(challenge, CaseChallenge) else Case.objects.none()
    smoke = cases.filter(split=Split.DEVELOPMENT).first() or cases.first()
    is_playable = smoke or not isinstance(challenge, CaseChallenge)
    for name, example in _examples(challenge, smoke).items() if is_playable else ():
        try:
            _brief(phase.competition, challenge, example)
        except EntryRejected:  # the organizer has other briefs
            continue
        yield name, smoke
    yield from (("", case) for case in cases)


def play(run: Run, sandbox: Sandbox) -> Report:
    challenge = run.phase.competition.format.challenges[run.problem.slug]
    try:
        if run.example:
            found = _example(run, challenge, _examples(challenge, run.case)[run.example], sandbox)
        else:
            assert run.case
            assert isinstance(challenge, CaseChallenge)
            if flaws := carry_out(challenge, challenge.prove(run.case.as_value()), sandbox).flaws:
                raise EntryFault(" ".join(flaws))
            found = "It is sound."
    except EntryFault as fault:
        return Report(fault=fault)
    return Report(judgement=Judgement(Grade.SUCCEEDED, found))


def _examples(challenge: Challenge, case: Case | None) -> dict[str, Entry]:
    if sample := case and case.as_value().sample:
        return {sample[0]: Entry(*sample)}
    return {path.name: Entry.read(path) for path in challenge.examples}


def _example(run: Run, challenge: Challenge, entry: Entry, sandbox: Sandbox) -> str:
    competition = run.phase.competition
    kind = competition.format.kinds[run.problem.slug]
    kind.check(entry)
    kind.screen(entry, sandbox)
    entries = challenge.seated(entry)
    case = run.case.as_value() if run.case else None
    seeds = (case.id,) if case else tuple(run.seeds)
    game = Game(seeds, len(entries), secret=not case, case=case, brief=_brief(competition, challenge, entry))
    report = evaluate(challenge, game, entries, sandbox, kind)
    if report.fault:
        raise report.fault
    if report.judgement and report.judgement.grade is Grade.AGENT_ERROR:
        raise EntryFault(report.judgement.verdict, report.judgement.detail)
    assert report.outcome
    score = challenge.metrics[0]
    return f"{score.label}: {report.outcome.seats[0][score.name]:,.10g}."


def _brief(competition: Competition, challenge: Challenge, entry: Entry) -> Brief | None:
    if not isinstance(challenge, ClaimChallenge):
        return None
    return challenge.examine(entry, briefs.shelf(competition)).brief
