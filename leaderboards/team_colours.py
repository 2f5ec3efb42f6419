"""Gives each team a colour."""

from collections.abc import Sequence

MIN_DEGREES_APART = 48


def hue(team_id: int) -> int:
    """Return a team's hue. Stepping by the golden angle keeps consecutive teams' colours far apart."""
    return round(team_id * 137.508 + 130) % 360


def seat_colours(team_ids: Sequence[int]) -> list[str]:
    """Return a CSS colour for each seat: its team's, moved if it is too like that of an earlier seat."""
    hues: list[int] = []

    def distance(candidate: int) -> int:
        return min([MIN_DEGREES_APART, *(180 - abs(180 - (candidate - other) % 360) for other in hues)])

    for team_id in team_ids:
        hues.append(max(((hue(team_id) + shift) % 360 for shift in range(0, 360, 8)), key=distance))
    return [f"oklch(52% 0.15 {each})" for each in hues]
