import random
from collections import Counter

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from competitions.judging import rulings, runs
from competitions.models import Result, Ruling
from leaderboards import recomputing
from leaderboards.models import Row, Tally
from podium.web import charts
from tests.support.ladder import deliver


def assert_kept_equals_recomputed(ladder):
    recomputed = recomputing.recompute(ladder.phase)
    assert {(row.table, row.key): row.as_value() for row in Row.objects.all()} == recomputed.rows
    assert Tally.objects.get().summary == recomputed.summary
    assert Tally.objects.get().sizes == Counter(table for table, _ in recomputed.rows)


@pytest.mark.slow
def test_the_board_is_that_of_the_drawn_order_whichever_worker_is_faster(make_ladder, admin_user):
    ladder, rng, broken = make_ladder(settings={"seats": 3}), random.Random(1), []
    ladder.wave_through(*"ABCDEFGHIJ")
    for number in range(6):
        drawn = rng.sample(ladder.draw(), 4)
        if number in (1, 2):
            broken.append(drawn.pop())
            runs.abandon(broken[-1], "test", retry=False)
        if number == 4:  # they come in rounds late, after their bots have played on
            drawn += [runs.retry(run) and runs.claim() for run in broken]
        for run in drawn:
            deliver(run, [rng.uniform(0, 30) for _ in range(3)])
            assert_kept_equals_recomputed(ladder)
    assert list(Result.objects.values_list("match", flat=True)) != list(range(1, 25))

    before, voided = ladder.board()["tables"], Result.objects.get(match=3)
    rulings.append(Ruling(action="void", result=voided, reason="test", author=admin_user))
    plugins, others = ladder.competition.plugins, Result.objects.exclude(match=3)
    without = plugins.scoring.tally([each.as_value() for each in others], [], plugins.measures)
    assert {(row.table, row.key): row.as_value() for row in Row.objects.all()} == without.rows
    assert "voided this match" in Client().get(f"{ladder.site}matches/3/").text
    rulings.append(Ruling(action="restore", result=voided, reason="test", author=admin_user))
    assert ladder.board()["tables"] == before


def test_a_match_that_overtakes_another_of_its_round_causes_no_recount(make_ladder):
    ladder = make_ladder(settings={"seats": 2})
    ladder.wave_through(*"ABCDE")
    for _ in range(3):
        for run in reversed(ladder.draw()):
            rows = set(Row.objects.filter(table="history").values_list("pk", flat=True))
            deliver(run, [1, 2])
            assert rows < set(Row.objects.filter(table="history").values_list("pk", flat=True))
    assert_kept_equals_recomputed(ladder)


def test_pages_cost_no_more_queries_as_matches_add_up(ladder):
    ladder.wave_through("Red", "Blue")
    pages, counts = ["", "matches/", "matches/1/", f"teams/{ladder.team().pk}/", "submissions/1/"], []
    for _ in range(2):
        for _ in range(2):
            deliver(*ladder.draw(), range(5))
        with CaptureQueriesContext(connection) as queries:
            assert {Client().get(ladder.site + page).status_code for page in pages} == {200}
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_teams_name_stays_text_on_every_page(ladder, admin_client):
    name = "</script><b>=1+1"
    ladder.enter(**{name: 50})
    ladder.play_round()
    ladder.press("", "freeze")
    pages = [ladder.site + page for page in ("", "matches/", "matches/1/", f"teams/{ladder.team(name).pk}/")]
    for page in (*pages, f"/admin/desk/{ladder.competition.slug}/"):
        text = admin_client.get(page).text
        assert "&lt;b&gt;=1+1" in text
        assert "<b>=1" not in text


@pytest.mark.parametrize("path", ["matches/9/", f"matches/{10**30}/", "teams/99/", f"teams/{10**30}/"])
def test_what_is_not_there_is_not_found(ladder, path):
    assert {Client().get(base + path).status_code for base in (ladder.site, ladder.api)} == {404}


def test_a_team_is_public_only_once_an_entry_has_passed(ladder):
    page = f"{ladder.site}teams/{ladder.team().pk}/"
    assert [client.get(page).status_code for client in (Client(), ladder.browser())] == [404, 200]
    ladder.wave_through("Red")
    assert "not played a rated match yet" in Client().get(page).text


@pytest.mark.parametrize("values", [[1000], [1000, 1000], [984.2, 1203.7, 1100], [-5, 0.001]])
def test_a_chart_holds_all_its_points_and_marks_each_version(values):
    chart = charts.line([{"value": value, "version": 1 + index // 2} for index, value in enumerate(values)])
    assert all(0 < float(point.split(",")[1]) < 100 for point in chart["path"].split())
    assert [each["version"] for each in chart["versions"]] == list(range(1, (len(values) + 3) // 2))
