"""The admin site, which is open to anyone who organizes a competition."""

from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from unfold.sites import UnfoldAdminSite

from competitions.teams.sessions import organized_by

MAY_CREATE = "podium_competitions.add_competition"
ACCOUNT_ICONS = {"User": "person", "Group": "group"}


class Site(UnfoldAdminSite):
    index_template = "podium/admin/index.html"
    index_title = "Competitions"

    def __init__(self, name: str = "admin") -> None:
        super().__init__(name)
        self.competition_pages: list[URLPattern] = []

    def extra_urls(self) -> list[URLPattern]:
        return self.competition_pages

    def get_urls(self) -> list[Any]:
        """Remove Django's "view on site" route, which would redirect anybody to any competition's objects."""
        return [each for each in super().get_urls() if getattr(each, "name", "") != "view_on_site"]

    def has_permission(self, request: HttpRequest) -> bool:
        user = request.user
        return user.is_active and (user.is_staff or user.has_perm(MAY_CREATE) or organized_by(user).exists())

    def login(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        """Redirect to the site's own sign-in page, so that its rate limits and providers apply."""
        next_url = request.GET.get("next", "")
        next_url = next_url if url_has_allowed_host_and_scheme(next_url, None) else reverse("admin:index")
        if not request.user.is_authenticated:
            return redirect_to_login(next_url, "account_login")
        if not self.has_permission(request):
            raise PermissionDenied("You organize no competition here. One of its organizers can list you.")
        return redirect(next_url)

    def index(self, request: HttpRequest, extra_context: object = None) -> Any:
        listed = organized_by(request.user).prefetch_related("phases")
        may_create = request.user.has_perm(MAY_CREATE)
        return super().index(request, {"competitions": listed, "may_create": may_create})

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        """Return the sidebar, with only the lists that the user's competitions can have rows in."""
        own = organized_by(request.user).prefetch_related("problems")
        competitions = [each for each in own if not each.stoppage]
        core_first = sorted(self._registry, key=lambda model: model._meta.app_label != "podium_competitions")
        data_icons = {
            page.model.__name__: icon
            for page in map(self.get_model_admin, core_first)
            if (icon := getattr(page, "sidebar_icon", "")) and any(map(page.is_used_by, competitions))
        }
        models = {each["object_name"]: each for app in self.get_app_list(request) for each in app["models"]}

        def item(title: str, icon: str, link: str) -> dict[str, Any]:
            is_active = request.path == link or (request.path.startswith(link) and link.count("/") > 2)
            return {"title": title, "icon": icon, "link": link, "active": is_active, "has_permission": True}

        def items(icons: dict[str, str]) -> list[dict[str, Any]]:
            allowed = [(models[name], icon) for name, icon in icons.items() if name in models]
            return [item(model["name"], icon, model["admin_url"]) for model, icon in allowed]

        return [
            {"items": [item("Competitions", "trophy", reverse("admin:index"))]},
            {"title": "Data", "items": items(data_icons)},
            {"title": "Accounts", "items": items(ACCOUNT_ICONS)},
        ]
