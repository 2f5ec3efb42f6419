"""Boards that are too large to recompute under the lock. Here that is any board of over two results."""

import random
from datetime import timedelta

import pytest
from django.db import connection
from django.test import Client
from django.utils import timezone

from competitions.boards import board_store
from competitions.judging import rulings, runs
from competitions.models import Competition, Ruling
from competitions.phases import admission, controls
from formats.ladder.services import start_due_rounds
from leaderboards import counting, full_standings, rebuilding, recomputing, refreshing, row_storage
from leaderboards.models import Row, Tally
from notifications import webhooks
from tests.support.boards import assert_is_exact, meanwhile, shown
from tests.support.receivers import flush
from tests.support.scores import finish, score, start

pytestmark = pytest.mark.both_databases


@pytest.fixture(autouse=True)
def small_limits(monkeypatch, settings):
    settings.PODIUM_SMALL_BOARD_RESULTS = 2
    monkeypatch.setattr(rebuilding, "ROWS_PER_TRANSACTION", 3)
    monkeypatch.setattr(rebuilding, "PAUSE_SECONDS", 0)


@pytest.fixture
def large(make_event):
    event = make_event(in_flight_limit=0)
    for value, team in ((101, "A"), (102, "B"), (103, "C"), (110, "Cheat")):
        score(event, value, team)
    return event


@pytest.fixture
def void(admin_user):
    def void(event, team, action="void"):
        result = event.competition.results.filter(run__submission__team__name=team).last()
        rulings.append(Ruling(action=action, result=result, reason="test", author=admin_user))

    return void


def organizers_teams(event):
    [standings, _] = event.organizer.get("/admin/desk/event/standings/").context["tables"]
    return [team.name for _, team, _ in standings.rows]


def test_readers_see_the_old_board_marked_as_updating_until_the_new_one_is_whole(large, void, monkeypatch):
    page = large.act_on(
        large.competition.submissions.filter(team__name="Cheat"), "void", reason="Cheated."
    ).text
    assert "The board is being recomputed" in page
    assert "being recomputed" in Client().get(large.site).text
    seen, number, insert = [], large.board()["number"], row_storage.insert
    monkeypatch.setattr(row_storage, "insert", lambda rows: (insert(rows), seen.append(shown(large))))
    rebuilding.rebuild_due()
    assert seen == [(True, ["Cheat", "C", "B", "A"])] * 3
    assert (shown(large), large.board()["number"]) == ((False, ["C", "B", "A"]), number + 1)
    assert_is_exact(large.phase)


def test_results_that_come_meanwhile_are_on_the_new_board(large, void, monkeypatch):
    void(large, "Cheat")
    score(large, 104, "Before")
    meanwhile(monkeypatch, lambda: [score(large, 105 + index, f"During {index}") for index in range(3)])
    meanwhile(monkeypatch, lambda: score(large, 120, "Last"), rebuilding, "_swap_in")
    rebuilding.rebuild_due()
    assert shown(large) == (False, ["Last", "During 2", "During 1", "During 0", "Before", "C", "B", "A"])
    assert_is_exact(large.phase)


def test_a_ruling_that_comes_meanwhile_leaves_the_new_board_marked(large, void, monkeypatch):
    void(large, "Cheat")
    meanwhile(monkeypatch, lambda: void(large, "C"))
    rebuilding.rebuild_due()
    assert shown(large) == (True, ["C", "B", "A"])
    rebuilding.rebuild_due()
    assert shown(large) == (False, ["B", "A"])


def test_a_draft_is_dropped_if_it_shows_what_has_been_hidden_again(large, void, monkeypatch):
    controls.freeze_board(large.phase)
    score(large, 200, "Secret")
    controls.reveal(large.phase)
    meanwhile(monkeypatch, lambda: controls.hide_again(large.phase))
    for is_updating in (True, False):
        rebuilding.rebuild_due()
        assert shown(large) == (is_updating, ["Cheat", "C", "B", "A"])


def test_after_a_crash_another_process_starts_again_and_the_rows_are_tidied(
    large, void, monkeypatch, time_machine
):
    def take_over():
        assert not rebuilding.due().exists()
        time_machine.move_to(timezone.now() + timedelta(minutes=1))
        rebuilding.rebuild_due()
        score(large, 104, "Later")

    void(large, "Cheat")
    meanwhile(monkeypatch, take_over)
    rebuilding.rebuild_due()  # it goes on after its lease has ended
    assert shown(large) == (False, ["Later", "C", "B", "A"])
    rebuilding.delete_retired()
    assert Tally.objects.count() == 3
    time_machine.move_to(timezone.now() + timedelta(minutes=1))
    rebuilding.delete_retired()
    assert Row.objects.count() == sum(Tally.objects.get().sizes.values())
    assert_is_exact(large.phase)


def test_decisions_do_not_go_by_the_old_board(large, void):
    void(large, "Cheat")
    teams, store = [large.team(name).pk for name in "CBA"], board_store()
    assert store.is_updating(large.phase)
    assert store.ranking(large.phase) == list(store.ranks(large.phase)) == teams
    assert store.best_entries(large.phase) == [3, 2, 1]
    assert store.strengths(large.phase, [large.team("Cheat").pk]) == {large.team("Cheat").pk: 0}


def test_a_round_waits_for_the_board(ladder, time_machine):
    ladder.wave_through(*"AB")
    time_machine.move_to(timezone.now() + timedelta(hours=1))
    Tally.objects.update(is_updating=True)
    start_due_rounds()
    assert not ladder.phase.rounds.exists()
    rebuilding.rebuild_due()
    start_due_rounds()
    assert ladder.phase.rounds.exists()


def test_a_scorings_bug_marks_the_old_board_as_stale(make_event):
    event = make_event(scoring={"plugin": "fragile"})
    for value in (1, 2, 3):
        score(event, value, "Red")
    for breaks_on, is_stale in ((2, True), (0, False)):
        Competition.objects.update(scoring_settings={"breaks_on": breaks_on})
        rulings.refresh_boards(event.competition.pk)
        rebuilding.rebuild_due()
        assert (event.board()["stale"], shown(event), rebuilding.due().count()) == (
            is_stale,
            (False, ["Red"]),
            0,
        )


def test_the_organizers_board_is_stored_and_becomes_the_public_one_at_the_reveal(large, void, monkeypatch):
    controls.freeze_board(large.phase)
    assert "Updating" in large.organizer.get("/admin/desk/event/standings/").text
    rebuilding.rebuild_due()
    public = large.board()
    for value, team in ((200, "Secret"), (300, "Void")):
        score(large, value, team)
    runs.cancel(start(large, "Cancelled"))
    void(large, "Void")
    refreshing.catch_up_for_organizers()
    rebuilding.rebuild_due()
    rulings.refresh_boards(large.competition.pk)
    assert large.board() == public | {"number": public["number"] + 1}

    monkeypatch.delattr(counting, "count_all")
    score(large, 201, "Late")
    assert organizers_teams(large) == ["Secret", "Late", "Cheat", "C", "B", "A"]
    controls.reveal(large.phase)
    assert shown(large) == (False, organizers_teams(large))
    assert_is_exact(large.phase)


def test_rulings_that_cannot_change_a_board_do_not_recompute_it(large, admin_user):
    rulings.append(Ruling(action="warn", team=large.team("Cheat"), reason="test", author=admin_user))
    assert not large.board()["updating"]


@pytest.mark.slow
@pytest.mark.parametrize("order", ["recorded", "submitted"])
def test_both_tallies_end_as_the_ledger_says_in_any_order_of_events(
    make_event, admin_user, monkeypatch, order
):
    event = make_event(scoring={"plugin": "frontier-bounty", "settings": {"order": order}}, in_flight_limit=0)
    dice, unfinished = random.Random(order), []

    def something():
        match dice.randrange(8):
            case 0 if results := list(event.competition.results.all()):
                action = dice.choice(["void", "void", "restore"])
                rulings.append(
                    Ruling(action=action, result=dice.choice(results), reason="test", author=admin_user)
                )
            case 1:
                (controls.reveal if event.phase.hidden_from else controls.freeze_board)(event.phase)
            case 2 | 3 | 4 if unfinished:
                finish(unfinished.pop(dice.randrange(len(unfinished))), dice.randrange(90, 130))
            case _:
                unfinished.append(start(event, dice.choice("ABCD")))

    for _ in range(12):
        for _ in range(4):
            something()
        refreshing.catch_up_for_organizers()
        with monkeypatch.context() as patch:
            meanwhile(patch, something, rebuilding, dice.choice(["_catch_up", "_swap_in"]))
            rebuilding.rebuild_due()
        refreshing.organizers_tally(event.phase)
        rebuilding.rebuild_due()
        assert_is_exact(event.phase)
        assert_is_exact(event.phase, is_public=not event.phase.hidden_from)


def test_hiding_again_takes_the_rows_away_at_once(large):
    controls.freeze_board(large.phase)
    score(large, 200, "Secret")
    refreshing.catch_up_for_organizers()
    rebuilding.rebuild_due()
    before_the_reveal = large.phase
    controls.reveal(large.phase)
    assert len(full_standings.exact_rows(before_the_reveal, "standings")) == len(shown(large)[1]) == 5
    controls.hide_again(large.phase)
    assert shown(large) == (True, [])
    rebuilding.rebuild_due()
    assert shown(large) == (False, ["Cheat", "C", "B", "A"])


def run_out_of_memory():
    raise MemoryError


def test_after_a_failure_decisions_use_the_ledger_and_a_change_meanwhile_gets_another_try(
    large, void, monkeypatch
):
    void(large, "Cheat")
    meanwhile(monkeypatch, run_out_of_memory)
    rebuilding.rebuild_due()
    assert (large.board()["stale"], len(board_store().ranks(large.phase))) == (True, 3)
    assert "failed" in admission.unsettled(ended(large))
    void(large, "C")
    meanwhile(monkeypatch, lambda: (void(large, "B"), run_out_of_memory()))
    rebuilding.rebuild_due()
    rebuilding.rebuild_due()
    assert_is_exact(large.phase)


def ended(event):
    event.competition.phases.update(ends_at=timezone.now())
    return event.phase


def test_admission_reads_the_ledger_once_and_before_the_lock(large, void, monkeypatch, settings):
    large.competition.phases.create(slug="two", title="Two", starts_at=ended(large).ends_at, admits=3)
    large.competition = Competition.objects.get()
    void(large, "Cheat")
    depths, real, outside = [], recomputing.recompute, len(connection.savepoint_ids)

    def recompute(*arguments, **options):
        depths.append(len(connection.savepoint_ids))
        return real(*arguments, **options)

    monkeypatch.setattr(recomputing, "recompute", recompute)
    large.submit(120, "A")
    assert (admission.admitted(large.competition.phases.last()), depths) == (
        {large.team(name).pk for name in "ABC"},
        [outside],
    )


def test_a_record_that_is_set_meanwhile_is_announced_with_its_points(large, void, receiver):
    webhooks.add(large.competition, receiver.url, ["record.broken", "result.published"])
    void(large, "Cheat")
    score(large, 105, "New")
    flush()
    assert receiver.payloads == []
    rebuilding.rebuild_due()
    flush()
    assert sorted(each["type"] for each in receiver.payloads) == ["record.broken", "result.published"]
