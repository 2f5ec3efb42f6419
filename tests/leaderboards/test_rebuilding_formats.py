"""Large boards of formats that add up cases, or look back at an earlier phase."""

import pytest

from competitions.judging import rulings, runs
from competitions.models import Ruling, Run
from competitions.phases import controls, finals
from leaderboards import counting, downloads, rebuilding
from tests.support.boards import assert_is_exact, meanwhile
from tests.support.contest import deliver_cases, shouting

pytestmark = pytest.mark.slow


@pytest.fixture
def solved(contest, settings):
    settings.PODIUM_SMALL_BOARD_RESULTS = 2
    for team in "AB":
        solve(contest, team)
    return contest


def solve(contest, team, **options):
    contest.submit(shouting(), team)
    deliver_cases(lambda run: True, **options)


def disqualify(contest, author):
    rulings.append(Ruling(action="disqualify", team=contest.team("A"), reason="test", author=author))


def test_a_download_does_not_take_scores_from_the_old_board(solved, admin_user):
    disqualify(solved, admin_user)
    solve(solved, "C")
    assert [row["score"] for row in downloads.submissions(solved.competition)] == [None, 100, 100]


def test_a_team_keeps_its_default_entry_while_the_organizers_board_is_built(solved):
    controls.freeze_board(solved.phase)
    assert finals.choice(solved.phase, solved.team("A")).submissions == [1]


def test_an_entry_that_is_cancelled_and_retried_meanwhile_keeps_its_cases(solved, monkeypatch, admin_user):
    solve(solved, "C", until="walrus")
    run = Run.objects.get(state="running")
    disqualify(solved, admin_user)
    meanwhile(monkeypatch, lambda: runs.cancel(run), counting, "rulings_on")
    meanwhile(monkeypatch, lambda: runs.retry(Run.objects.get(pk=run.pk)), rebuilding, "_swap_in")
    rebuilding.rebuild_due()
    deliver_cases(lambda run: True)
    assert_is_exact(solved.phase)


def test_the_next_season_follows_a_rebuilt_board(make_season, admin_user, settings):
    season = make_season(
        phases=[{"slug": "s0", "title": "Zero", "minutes": 20_000}, {"slug": "s1", "title": "One"}]
    )
    season.play(agent="gullible")
    season.play(team="Blue")
    for team in ("Red", "Blue"):
        season.play("s1-1-1-inbox", team, "gullible")
    season.go(season.round("s1-1-1-inbox").results_at)
    settings.PODIUM_SMALL_BOARD_RESULTS = 1
    season.rule(admin_user, "void", target=season.team("Blue").attempts.last())
    rebuilding.rebuild_due()
    for phase in season.competition.phases.all():
        assert_is_exact(phase)


def test_a_ruling_on_a_hidden_attempt_leaves_the_public_board_alone(season, admin_user):
    controls.freeze_board(season.phase)
    bot = season.play()
    season.go(season.round().results_at)
    before = season.board()
    season.rule(admin_user, "void", target=bot.attempt)
    assert season.board() == before
