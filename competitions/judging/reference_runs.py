"""Plays a challenge's own example entries for the checklist, as a worker would play a team's."""

from challenges.contracts.challenge import Challenge, Game
from challenges.contracts.faults import EntryFault
from challenges.contracts.requests import Grade, Judgement
from challenges.contracts.submission_kind import Entry
from challenges.resources.provision import Resources
from challenges.runtime.driver import Report, admitted, evaluate
from competitions import extensions
from competitions.judging import provisioning
from competitions.models import Phase, Run
from sandboxing.contract import Sandbox


def plan(phase: Phase, challenge: Challenge) -> list[extensions.ReferenceRun]:
    """Return each example's name, with the input to run it on."""
    planned: list[extensions.ReferenceRun] = [(path.name, None) for path in challenge.examples]
    for extension in extensions.of(phase.competition):
        planned = extension.plan_reference_runs(phase, planned)
    return planned


def play(run: Run, sandbox: Sandbox, resources: Resources) -> Report:
    competition = run.phase.competition
    examples = {path.name: path for path in run.phase.plugins.challenges[run.problem.slug].examples}
    try:
        played = (each.play_reference_run(run, sandbox) for each in extensions.of(competition))
        result = next(filter(None, played), None)
        result = result or play_entry(run, Entry.read(examples[run.example]), sandbox, resources)
    except EntryFault as fault:
        return Report(fault=fault)
    return Report(judgement=Judgement(Grade.SUCCEEDED, result))


def play_entry(run: Run, entry: Entry, sandbox: Sandbox, resources: Resources | None = None) -> str:
    """Check, screen and play the entry, and describe its score. Raises EntryFault."""
    challenge = run.phase.plugins.challenges[run.problem.slug]
    kind = run.phase.plugins.kinds[run.problem.slug]
    kind.check(entry)
    resources = resources or provisioning.resources_of(run.problem, sandbox)
    entries = challenge.seated(admitted(entry, kind, sandbox, resources))
    game = Game(tuple(run.seeds), len(entries), secret=not run.input_id)
    game = extensions.prepared_game(run, entry, game)
    report = evaluate(challenge, game, entries, sandbox, kind, resources=resources)
    if report.fault:
        raise report.fault
    if report.judgement and report.judgement.grade == Grade.AGENT_ERROR:
        raise EntryFault(report.judgement.verdict, report.judgement.detail)
    assert report.outcome
    score = challenge.configured_metrics()[0]
    return f"{score.label}: {report.outcome.seats[0][score.name]:,.10g}."
