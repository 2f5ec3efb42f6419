"""The list of a ladder's rounds."""

from django.contrib import admin

from competitions.admin.scope import ReadOnlyAdmin
from formats.ladder import services
from formats.ladder.models import Round

DRAW_INPUTS = ("seed", "schedule", "settings", "seats", "house", "strengths")


@admin.register(Round)
class RoundAdmin(ReadOnlyAdmin):
    sidebar_icon = "cycle"
    list_display = ("__str__", "competition", "phase", "started_at")
    list_select_related = ("phase__competition",)
    fields = ("phase", "number", "started_at", "draw", *DRAW_INPUTS)
    readonly_fields = ("draw",)

    @admin.display(description="The draw, repeated now")
    def draw(self, round_: Round) -> str:
        played = services.played_lobbies(round_)
        if services.drawn_lobbies(round_) == played:
            return f"It gives the lobbies, seats and seeds of the round's matches ({len(played)})."
        return (
            "It gives other matches than the round had. The schedule's code or the saved round has changed."
        )
