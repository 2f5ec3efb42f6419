import pytest
from django.core.cache import caches
from django.test import Client

from tests.support.scores import score


@pytest.fixture
def cached(event, settings):
    settings.PODIUM_BOARD_KEPT_SECONDS = 60
    yield event
    caches["boards"].clear()


def test_a_cached_page_has_its_tables_and_follows_a_new_result(cached):
    for team in ("Red", "Blue"):
        score(cached, 110, team)
        for _ in range(2):
            assert f"<bdi>{team}</bdi>" in Client().get(cached.site).text.partition('id="standings"')[2]


def test_the_boards_page_needs_ten_queries_and_four_once_cached(cached, django_assert_max_num_queries):
    score(cached, 110, "Red")
    for limit in (10, 4):
        with django_assert_max_num_queries(limit):
            Client().get(cached.site)
