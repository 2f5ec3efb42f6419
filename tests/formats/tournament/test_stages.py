"""The rules of the stages, played with made-up results."""

import itertools
import random
from collections import Counter
from dataclasses import replace

import networkx
import pytest

from formats.tournament.stages import pairing
from formats.tournament.stages.elimination import DoubleElimination, SingleElimination
from formats.tournament.stages.round_robin import RoundRobin
from formats.tournament.stages.swiss import Swiss
from formats.tournament.stages.values import Game, GameKey, Lineup
from scoring.plugin import SettingsError

SIZES = range(2, 66)
STAGES = [
    RoundRobin(groups=3),
    Swiss(games=3),
    SingleElimination(third_place=True),
    DoubleElimination(games=3),
]


def lineup_of(size, **fields):
    """Team 1 is the best seed, and has the submission 101."""
    return Lineup({team: 100 + team for team in range(1, size + 1)}, **fields)


def by_luck(key):
    return random.Random(repr(key)).choice((0, 0.5, 1))


def by_seed(key):
    return float(key.seats[0] < key.seats[1])


def play(stage, lineup, points=by_luck, pick=lambda due: due):
    """Play the stage to its end. `pick` chooses which of the due games finish next."""
    games = {}
    while not (progress := stage.play(lineup, games)).is_over:
        if pairs := stage.next_pairings(lineup, progress):
            lineup = replace(lineup, pairings=[*lineup.pairings, pairs])
            continue
        due = [key for match in progress.matches for _, key in match.series.due]
        assert due
        assert games.keys().isdisjoint(due)
        games |= {key: Game(0, points(key), 0) for key in pick(due)}
    assert len({match.slot for match in progress.matches}) == len(progress.matches)
    assert max(match.slot for match in progress.matches) < stage.slots(len(lineup.entries))
    assert sum(len(match.series.games) for match in progress.matches) == len(games)  # none was played in vain
    return progress


def meetings(progress):
    return Counter(frozenset(match.teams) for match in progress.matches if None not in match.teams)


def losses(progress):
    played = [match for match in progress.matches if match.series.games]
    return Counter(team for match in played for team in match.teams if team != match.winner)


def test_in_a_round_robin_everyone_meets_once_and_plays_once_a_round():
    for size in SIZES:
        progress = play(RoundRobin(games=1), lineup_of(size), by_seed)
        assert meetings(progress) == Counter(map(frozenset, itertools.combinations(range(1, size + 1), 2)))
        rounds = Counter((match.round, team) for match in progress.matches for team in match.teams)
        assert (set(rounds.values()), len({each for each, _ in rounds})) == ({1}, size - 1 + size % 2)
        first_seats = Counter(match.teams[0] for match in progress.matches)
        assert all(abs(2 * first_seats[team] - (size - 1)) <= 1 for team in range(1, size + 1))


def test_groups_are_even_and_their_winners_rank_first():
    for size in SIZES:
        progress = play(RoundRobin(games=1, groups=8), lineup_of(size), by_seed)
        groups = {team: cells["group"] for team, _, cells in progress.standings}
        sizes = Counter(groups.values())
        assert (len(sizes), max(sizes.values()) - min(sizes.values()) <= 1) == (min(8, size // 2), True)
        together = (pair for pair in itertools.combinations(groups, 2) if groups[pair[0]] == groups[pair[1]])
        assert meetings(progress) == Counter(map(frozenset, together))
        assert [each.team for each in progress.standings[: len(sizes)]] == list(range(1, len(sizes) + 1))


@pytest.mark.parametrize("rounds", [None, 9])
def test_swiss_repeats_a_pair_only_if_it_must_and_gives_no_team_two_byes(rounds):
    for size in SIZES:
        progress, graph = play(Swiss(games=1, rounds=rounds), lineup_of(size)), networkx.Graph()
        graph.add_edges_from(itertools.combinations([*range(1, size + 1), *[0] * (size % 2)], 2))
        for _, matches in itertools.groupby(progress.matches, lambda match: match.round):
            pairs = [(one, other or 0) for one, other in (match.teams for match in matches)]
            assert sorted(itertools.chain(*pairs)) == sorted(graph)
            if not all(itertools.starmap(graph.has_edge, pairs)):
                assert len(networkx.max_weight_matching(graph, maxcardinality=True)) < len(pairs)
            graph.remove_edges_from(pairs)
        assert set(Counter(match.teams[0] for match in progress.matches if not match.teams[1]).values()) <= {
            1
        }


def test_swiss_pairs_the_top_half_against_the_bottom_half_and_repeats_as_little_as_it_can():
    level = dict.fromkeys(range(1, 7), 0)
    assert pairing.pair([1, 2, 3, 4, 5], level, []) == [(1, 3), (2, 4), (5, None)]
    across = list(itertools.product((1, 2, 3), (4, 5, 6)))  # two triangles are left
    assert sum(pair in across for pair in pairing.pair(list(level), level, across)) == 1


def test_in_a_single_elimination_the_top_two_seeds_meet_only_in_the_final():
    for size in SIZES:

        def favouring_them(key):
            return by_seed(key) if min(key.seats) <= 102 else by_luck(key)

        progress = play(SingleElimination(), lineup_of(size), favouring_them)
        assert [match.name for match in progress.matches if set(match.teams) == {1, 2}] == ["Final"]
        assert losses(progress) == Counter(range(2, size + 1))
        byes = [match.winner for match in progress.matches if match.series.decided_by == "bye"]
        assert sorted(byes) == list(range(1, len(byes) + 1))


@pytest.mark.parametrize("points", [by_luck, by_seed])
def test_nobody_leaves_a_double_elimination_with_one_loss(points):
    finals = set()
    for size in SIZES:
        progress = play(DoubleElimination(games=1, extra_pairs=0), lineup_of(size), points)
        (winner, second, *others), lost = [each.team for each in progress.standings], losses(progress)
        assert (lost[winner] <= 1, {lost[team] for team in (second, *others)}, len(others)) == (
            True,
            {2},
            size - 2,
        )
        assert [each.cells["result"] for each in progress.standings[:2]] == ["Winner", "Second"]
        finals.add(progress.matches[-1].name)
        if points is by_seed:
            assert (winner, second) == (1, 2)
            assert {match.name for match in progress.matches if set(match.teams) == {1, 2}} == {
                "Winners' final",
                "Grand final",
            }
    assert finals == ({"Grand final"} if points is by_seed else {"Grand final", "Second grand final"})


@pytest.mark.slow
@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: type(stage).__name__)
def test_results_do_not_depend_on_which_game_ends_first(stage):
    rng = random.Random(1)
    for size in SIZES:
        shuffled = play(stage, lineup_of(size), pick=lambda due: rng.sample(due, (5 * len(due) + 1) // 6))
        assert shuffled == play(stage, lineup_of(size))


@pytest.mark.parametrize("stage", STAGES, ids=lambda stage: type(stage).__name__)
def test_a_stage_ends_without_its_disqualified_teams(stage):
    rng = random.Random(2)
    for size in range(2, 20):
        out = frozenset(rng.sample(range(1, size + 1), rng.randint(1, max(1, size // 2))))
        lineup = lineup_of(size, disqualified=out, pairings=[[(1, 2)]] if size == 2 else ())
        progress = play(stage, lineup) if size > 3 else stage.play(lineup, {})
        assert {each.team for each in progress.standings} == lineup.entries.keys() - out
        assert not any(
            match.series.games or match.series.due for match in progress.matches if out & {*match.teams}
        )


def series(stage, *points, margin=0):
    """The only match of two teams, in which the first team gets these points."""
    games = {
        GameKey(
            f"{stage.play(lineup_of(2), {}).matches[0].name}, game {index + 1}", (101, 102)[:: (-1) ** index]
        ): Game(0, 1 - each if index % 2 else each, margin * (not index))
        for index, each in enumerate(points)
    }
    found = stage.play(lineup_of(2), games).matches[0].series
    return [index for index, _ in found.due] or (found.winner, found.decided_by)


def test_a_series_swaps_seats_and_stops_once_it_is_decided():
    five = SingleElimination(games=5)
    assert (series(five), series(five, 1, 1, 0), series(five, 1, 0, 0.5)) == ([0, 1, 2], [3], [3, 4])
    assert (series(five, 0, 0, 0), series(five, 1, 1, 0.5, 0.5)) == ((1, "games"), (0, "games"))
    assert series(RoundRobin(), 1, 0) == (None, "games")


def test_a_level_knockout_match_goes_to_more_pairs_then_the_score_then_the_seed():
    stage = SingleElimination(games=2, extra_pairs=1)
    assert (series(stage, 1, 0), series(stage, 1, 0, 0.5, 0)) == ([2, 3], (1, "games"))
    assert (series(stage, 1, 0, 1, 0, margin=-2), series(stage, 1, 0, 1, 0)) == ((1, "score"), (0, "seed"))


def test_tie_breaks_apply_in_their_order():
    winners = {
        (1, 2): 2,
        (1, 3): 1,
        (1, 4): 1,
        (2, 3): 3,
        (2, 4): 2,
        (3, 4): 4,
    }  # 1 and 2 get 2, 3 and 4 get 1

    def table(*tie_breaks):
        def points(key):
            return float(winners[tuple(sorted(seat - 100 for seat in key.seats))] == key.seats[0] - 100)

        standings = play(RoundRobin(games=1, tie_breaks=tie_breaks), lineup_of(4), points).standings
        return [
            (team, *(cells[each] for each in RoundRobin(tie_breaks=tie_breaks).tie_breaks))
            for team, _, cells in standings
        ]

    assert table() == [(1,), (2,), (3,), (4,)]
    assert table("Head to head", "buchholz") == [(2, 1, 4), (1, 0, 4), (4, 1, 5), (3, 0, 5)]
    assert table("Sonneborn-Berger") == [(2, 3), (1, 2), (3, 2), (4, 1)]
    with pytest.raises(SettingsError, match="'luck' is no tie-break"):
        Swiss.configured({"tie_breaks": ["luck"]})


def test_a_knockout_keeps_the_teams_of_a_group_apart_in_its_first_round():
    groups = dict(enumerate([(group, 1) for group in "ABCD"] + [(group, 2) for group in "DCBA"], 1))
    seeds = SingleElimination().seeded(list(groups), groups)
    assert (seeds[:4], sorted(seeds)) == ([1, 2, 3, 4], list(groups))
    assert all(groups[seeds[index]][0] != groups[seeds[7 - index]][0] for index in range(4))


def test_the_names_of_games_never_change_because_the_ledger_stores_them():
    def names(stage, size):
        return list(dict.fromkeys(match.name for match in play(stage, lineup_of(size), by_seed).matches))

    assert names(SingleElimination(third_place=True), 9)[7:] == [
        *("Round of 16, match 8", "Quarter-final 1", "Quarter-final 2", "Quarter-final 3", "Quarter-final 4"),
        *("Semi-final 1", "Semi-final 2", "Third place", "Final"),
    ]
    assert names(DoubleElimination(), 4) == [
        *("Winners' round 1, match 1", "Winners' round 1, match 2", "Losers' round 1"),
        *("Winners' final", "Losers' final", "Grand final"),
    ]
    assert names(RoundRobin(groups=2), 4) == ["Group A, round 1", "Group B, round 1"]
    assert names(Swiss(), 2) == names(RoundRobin(), 2) == ["Round 1"]
