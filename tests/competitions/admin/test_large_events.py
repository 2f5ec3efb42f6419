"""The admin's pages must not grow with the event."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from competitions.models import Competition

ADMIN = "/admin/podium_competitions/"


def test_no_page_makes_a_query_for_each_row(event):
    lists = [f"{ADMIN}{name}/" for name in ("run", "submission", "result", "team")]
    pages = [*lists, "/admin/desk/event/", f"{ADMIN}competition/{event.competition.pk}/delete/"]

    def queries(page):
        with CaptureQueriesContext(connection) as made:
            assert event.organizer.get(page).status_code == 200
        return len(made)

    event.play(1234)
    assert ">1,234<" in event.organizer.get(lists[1]).text
    before = {page: queries(page) for page in pages}
    for team in ("Blue", "Green"):
        event.play(101, team)
    assert {page: queries(page) for page in pages} == before


@pytest.mark.parametrize("form", [{}, {"post": "yes"}])
def test_a_competition_with_submissions_is_not_deleted_and_they_are_only_counted(event, form):
    event.submit(101)
    page = event.organizer.post(f"{ADMIN}competition/{event.competition.pk}/delete/", form).text
    assert ("Submissions: 1, with" in page, "Submission 1" in page) == (True, False)
    assert Competition.objects.exists()
