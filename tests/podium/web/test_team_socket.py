from django.test import Client

from tests.support.sockets import first_message

ADDRESS = "/ws/competitions/event/team/"


def test_a_team_gets_only_its_own_submissions_and_nobody_else_is_let_in(event, make_event):
    event.play(101, "Blue")
    event.play(105)
    [own] = first_message(ADDRESS, token=event.tokens["Red"])["submissions"]
    assert (own["id"], own["status"], own["score"], own["points"]) == (2, "succeeded", 105, 14)
    for client in (Client(), event.organizer, make_event("other").browser()):
        assert first_message(ADDRESS, client) is None
    assert first_message(ADDRESS, event.browser(), origin="http://elsewhere.example") is None
