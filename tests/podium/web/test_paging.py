import re

import pytest
from django.test import Client

from podium.web import paging
from tests.support.scores import score


@pytest.fixture
def five(event, monkeypatch):
    monkeypatch.setattr(paging, "PAGE_ROWS", 2)
    for value in range(5):
        score(event, value, "Red")
    return event


def visit(address):
    response = Client().get(address)
    links = {label: query for query, label in re.findall(r'href="(\?[^"]*)">(Newer|Older)<', response.text)}
    return [each.number for each in response.context["page"].items], links


@pytest.mark.parametrize("name", ["submissions", "lineage"])
def test_the_links_lead_through_every_item_and_back(five, name):
    query, seen = "", []
    for label in ("Older", "Older", "Newer", "Newer", None):
        numbers, links = visit(f"{five.site}{name}/{query}")
        seen.append((numbers, sorted(links)))
        query = links.get(label)
    first, middle = ([5, 4], ["Older"]), ([3, 2], ["Newer", "Older"])
    assert seen == [first, middle, ([1], ["Newer"]), middle, first]


def test_a_number_that_makes_no_sense_gives_the_first_page(five):
    for query in ("before=x", "before=-1", f"before={10**30}", f"after={10**14}"):
        assert visit(f"{five.site}submissions/?{query}")[0] == [5, 4]
