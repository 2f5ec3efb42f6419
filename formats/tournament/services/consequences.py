"""Tells the organizer which matches a ruling or a rejudge would change, before it is applied."""

from collections.abc import Iterator, Mapping, Sequence

from competitions.models import Phase
from formats.tournament.models import Stage, stage_of
from formats.tournament.services.results import progress
from formats.tournament.stages.values import Match, Progress
from scoring.ledger import Result, Ruling

MAX_LINES = 50


def of(phase: Phase, results: Sequence[Result], rulings: Sequence[Ruling]) -> Iterator[str]:
    if (stage := stage_of(phase)) and stage.drawn_at:
        before = progress(stage, is_public=False)
        after = progress(stage, is_public=False, results=results, rulings=rulings)
        lines = list(_changes(before, after, dict(phase.competition.teams.values_list("pk", "name"))))
        yield from (f"{phase}: {line}" for line in lines[:MAX_LINES])
        if len(lines) > MAX_LINES:
            yield f"{phase}: {len(lines) - MAX_LINES:,} more matches change."
        if lines and stage.pairings:
            yield f"{phase}: the rounds that are already paired keep their pairs."
        may_change_ranks = [each.team for each in before.standings] != [each.team for each in after.standings]
    else:
        is_ruled = phase.results.filter(number__in=[each.result for each in rulings if each.result]).exists()
        may_change_ranks = bool(results) or is_ruled
    drawn = Stage.objects.filter(phase__competition=phase.competition).exclude(drawn_at=None)
    for later in drawn if may_change_ranks else ():
        if later.phase.ranking_phase() == phase:
            yield (
                f"{later} was drawn from the ranks of {phase}, which may change. Its draw stands. "
                "To admit and seed its teams again, discard its draw under Stages."
            )


def _changes(before: Progress, after: Progress, names: Mapping[int, str]) -> Iterator[str]:
    old, new = ({(match.slot, match.teams): match for match in each.matches} for each in (before, after))
    for key, match in sorted((new | old).items(), key=lambda each: each[0][0]):
        title = f"{match.name} ({' v '.join(names[team] for team in match.teams if team)})"
        if key in old and key in new:
            if match.series.is_decided and (was := _result(match, names)) != _result(new[key], names):
                yield f"{title} was {was}, and will be {_result(new[key], names)}."
        elif match.series.games and key in old:
            yield f"{title} no longer stands. It is played again if other teams reach it."
        elif match.series.games:
            yield f"{title} stands again, and is {_result(match, names)}."


def _result(match: Match, names: Mapping[int, str]) -> str:
    if not match.series.is_decided:
        return "open, with games to play"
    if not match.series.games:
        return f"a walkover for {names[match.winner] if match.winner else 'neither team'}"
    return f"won by {names[match.winner]}" if match.winner else "drawn"
