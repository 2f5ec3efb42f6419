"""The admin site, which lets in whoever organizes a competition."""

from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from unfold.sites import UnfoldAdminSite

from competitions.teams.sessions import organized_by

MAY_CREATE = "podium_competitions.add_competition"
ACCOUNTS = {"User": "person", "Group": "group"}


class Site(UnfoldAdminSite):
    index_template = "podium/admin/index.html"
    index_title = "Competitions"

    def __init__(self, name: str = "admin") -> None:
        super().__init__(name)
        self.competition_pages: list[URLPattern] = []

    def extra_urls(self) -> list[URLPattern]:
        return self.competition_pages

    def get_urls(self) -> list[Any]:
        """Django's "view on site" would lead anybody to any competition's records."""
        return [each for each in super().get_urls() if getattr(each, "name", "") != "view_on_site"]

    def has_permission(self, request: HttpRequest) -> bool:
        user = request.user
        return user.is_active and (user.is_staff or user.has_perm(MAY_CREATE) or organized_by(user).exists())

    def login(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        """There is one way to sign in, with its limits and its providers."""
        wanted = request.GET.get("next", "")
        wanted = wanted if url_has_allowed_host_and_scheme(wanted, None) else reverse("admin:index")
        if not request.user.is_authenticated:
            return redirect_to_login(wanted, "account_login")
        if not self.has_permission(request):
            raise PermissionDenied("You organize no competition here. One of its organizers can list you.")
        return redirect(wanted)

    def index(self, request: HttpRequest, extra_context: object = None) -> Any:
        own = organized_by(request.user).prefetch_related("phases")
        listed = [(competition, competition.state(timezone.now())) for competition in own]
        return super().index(
            request, {"competitions": listed, "may_create": request.user.has_perm(MAY_CREATE)}
        )

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        """Only the lists that the user's competitions can fill."""
        competitions = [
            each for each in organized_by(request.user).prefetch_related("problems") if not each.stoppage
        ]
        records = {
            model.__name__: icon
            for model, page in sorted(
                self._registry.items(), key=lambda each: each[0]._meta.app_label != "podium_competitions"
            )
            if (icon := getattr(page, "sidebar_icon", "")) and any(map(page.is_used_by, competitions))
        }
        models = {each["object_name"]: each for app in self.get_app_list(request) for each in app["models"]}

        def item(title: str, icon: str, link: str) -> dict[str, Any]:
            is_active = request.path == link or (request.path.startswith(link) and link.count("/") > 2)
            return {"title": title, "icon": icon, "link": link, "active": is_active, "has_permission": True}

        def items(icons: dict[str, str]) -> list[dict[str, Any]]:
            return [
                item(models[n]["name"], icon, models[n]["admin_url"])
                for n, icon in icons.items()
                if n in models
            ]

        return [
            {"items": [item("Competitions", "trophy", reverse("admin:index"))]},
            {"title": "Data", "items": items(records)},
            {"title": "Accounts", "items": items(ACCOUNTS)},
        ]
