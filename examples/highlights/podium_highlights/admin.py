from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from competitions.admin.scope import ReadOnlyAdmin
from podium_highlights.models import Highlight


@admin.register(Highlight)
class HighlightAdmin(ReadOnlyAdmin):
    sidebar_icon = "star"
    list_display = ("__str__", "competition", "is_pinned")
    actions = ("pin",)

    @admin.action(description="Pin")
    def pin(self, request: HttpRequest, selected: QuerySet[Highlight]) -> None:
        self.message_user(request, f"Pinned {selected.update(is_pinned=True)} highlight(s).")
