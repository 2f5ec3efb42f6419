"""Computes a phase's board in memory, from the ledger alone. Hidden results count unless stated."""

from collections.abc import Sequence
from dataclasses import replace

from django.core.cache import caches
from django.db.models import Q

from challenges.files.cache import digest_of
from competitions import extensions
from competitions.models import Phase, Team
from competitions.models.ledger import result_values
from competitions.models.ledger_queries import results_in, rulings_on
from leaderboards import places
from leaderboards.models import Tally
from leaderboards.row_storage import stored_rows
from scoring import board as values
from scoring import ledger
from scoring.contract import Measures
from scoring.standings import Standings, standings_of, with_ranks

CACHE_SECONDS = 60


def recompute(
    phase: Phase, proposed: Sequence[ledger.Result] = (), *, is_public: bool = False
) -> values.Board:
    results = [*result_values(results_in(phase, is_public=is_public)), *proposed]
    has_final = phase.shows_final if is_public else bool(phase.final_at or phase.final_started_at)
    return phase.plugins.scoring.tally(results, rulings_on(phase), measures_of(phase), with_final=has_final)


def standings(phase: Phase, proposed: Sequence[ledger.Result] = ()) -> list[Standings]:
    plugins = phase.plugins
    unranked = places.unranked_teams(phase.competition)
    return standings_of(recompute(phase, proposed), plugins.scoring, plugins.measures, unranked)


def final(phase: Phase) -> list[tuple[int | None, values.Row]]:
    scoring, measures = phase.plugins.scoring, measures_of(phase)
    if (table := scoring.final_table(measures)) is None:
        return []
    results = result_values(results_in(phase, is_public=False))
    rows = scoring.final(scoring.in_order(results, rulings_on(phase)), measures)
    ordered = sorted(rows, key=lambda row: (row.order, row.key))
    return list(with_ranks(table, ordered, places.unranked_teams(phase.competition)))


def exact_public_rows(phase: Phase, table: str) -> list[values.Row]:
    """Return a table of the public board, to decide something by. If the tally lags, that is slow once."""
    if (tally := Tally.objects.current(phase).select_related("board").first()) is None:
        return []
    if tally.is_exact:
        return stored_rows(tally.rows.filter(table=table))
    # A ruling's time is in the key, because a transaction that is undone gives its version back.
    last_ruling = phase.competition.rulings.values_list("recorded_at", flat=True).last()
    key = f"podium-exact-{digest_of(tally.pk, tally.board.version, last_ruling, phase.hidden_from, table)}"
    rows = caches["boards"].get_or_set(
        key, lambda: recompute(phase, is_public=True).ranked(table), CACHE_SECONDS
    )
    return rows or []


def ranking(phase: Phase) -> list[int]:
    unranked = places.unranked_teams(phase.competition)
    rows = exact_public_rows(phase, places.official_table(phase).key)
    return [row.team for row in rows if row.team not in unranked]


def measures_of(phase: Phase) -> Measures:
    plugins = phase.plugins
    before = plugins.scoring.looks_back and phase.previous()
    ranks = {team: rank for rank, team in enumerate(ranking(before), 1)} if before else {}
    measures = replace(plugins.measures, previous=ranks, started_at=phase.starts_at.timestamp())
    unranked = phase.competition.teams.filter(Team.UNRANKED).order_by()  # it has an index
    house = sorted(unranked.filter(Q(is_house=True) | Q(is_guest=True)).values_list("pk", flat=True))
    return extensions.phase_measures(phase, replace(measures, house=tuple(house)))
