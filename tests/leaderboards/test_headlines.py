"""The figures above a board's tables."""

from django.utils import timezone


def headlines(event):
    return {each["key"]: each["value"] for each in event.board()["headlines"]}


def test_a_closed_board_no_longer_says_what_earns_the_next_points(golf):
    golf.play(95)
    assert headlines(golf) == {"record": 95, "next_step_at": 94, "next_step_pays": 1, "points_paid": 5}
    golf.competition.phases.update(ends_at=timezone.now())
    assert headlines(golf) == {"record": 95, "points_paid": 5}
