"""The template filters of a tournament's pages."""

from django import template

from formats.tournament.layout import Cell
from formats.tournament.visibility import ShownSeries

register = template.Library()

DASH = "\N{EN DASH}"
STATUSES = {"waiting": "Waiting", "playing": "Playing", "held": "Not revealed yet"}
DECISIONS = {"score": "Won on total score", "seed": "Won on seed", "bye": "Bye", "walkover": "Walkover"}


@register.filter
def halves(points: float | None) -> str:
    return "" if points is None else f"{int(points) or ''}{'½' * bool(points % 1)}" or "0"


@register.filter
def summary(match: ShownSeries) -> str:
    games = f"{len(match.games)} game{'s' * (len(match.games) != 1)}"
    return STATUSES.get(match.status) or DECISIONS.get(match.decided_by, games)


@register.filter
def score(cell: Cell) -> str:
    if cell.match.games:
        return f"{halves(cell.own.points)}{DASH}{halves(cell.rival.points)}"
    return DECISIONS.get(cell.match.decided_by, "…")
