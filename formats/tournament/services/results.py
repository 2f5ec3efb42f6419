"""Reads a stage's games from the ledger, and finds their runs."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from competitions.models import Run, results_in, rulings_on
from formats.tournament.models import Stage
from formats.tournament.stages.values import Lineup, Match, Progress, first_of_each, game_of
from scoring import ledger


def progress(
    stage: Stage,
    *,
    is_public: bool,
    results: Iterable[ledger.Result] = (),
    rulings: Iterable[ledger.Ruling] = (),
) -> Progress:
    """Return the state of a stage that is drawn, as if `results` and `rulings` came next in the ledger."""
    phase, measures = stage.phase, stage.phase.plugins.measures
    stored = (each.as_value() for each in results_in(phase, is_public=is_public))
    rulings = [*rulings_on(phase), *rulings]
    games = (
        game_of(each, measures.placing(each.problem))
        for each in ledger.counting([*stored, *results], rulings)
    )
    lineup, barred = stage.lineup(), ledger.disqualified(rulings)
    lineup = replace(lineup, disqualified=frozenset(team for team in lineup.entries if team in barred))
    return stage.schedule.play(lineup, first_of_each(filter(None, games)))


def key_prefix(match: Match, lineup: Lineup) -> str:
    """Return what the keys of the match's runs begin with."""
    entries = (str(lineup.entries[team]) for team in match.teams if team)
    return f"stage/{match.name}/{'-'.join(entries)}/"


def drop_unplayed(stage: Stage, keep: Collection[str]) -> None:
    """Delete the runs that no worker has or has finished, except those of the games with these keys."""
    unplayed = stage.runs.exclude(state__in=(Run.State.RUNNING, Run.State.DONE)).values_list("pk", "key")
    for key in (pk for pk, run_key in list(unplayed) if run_key.rpartition("/")[0] not in keep):
        Run.objects.filter(pk=key).delete()


def mark_superseded(stage: Stage, public: Collection[Match]) -> bool:
    """Mark exactly the public games that these matches do not need. Return whether any changed."""
    lineup, has_changed = stage.lineup(), False
    counted = {game.number for match in public for game in match.series.games}
    open_matches = tuple(key_prefix(match, lineup) for match in public if match.series.due)
    played = stage.runs.filter(is_hidden=False, state=Run.State.DONE)
    for pk, key, number, is_marked in list(played.values_list("pk", "key", "match", "is_superseded")):
        if is_marked == (number in counted or key.startswith(open_matches)):
            has_changed = bool(Run.objects.filter(pk=pk).update(is_superseded=not is_marked))
    return has_changed
