import re

from django.contrib import admin
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from competitions.api import errors
from competitions.api import urls as competitions_api
from competitions.plugins.extension_apps import extension_modules
from leaderboards.api import urls as leaderboards_api
from podium.web import health


def handler400(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "The request is malformed."
    if isinstance(exception, DisallowedHost):
        message = "This server does not answer to that name. Its operator can add it to PODIUM_HOSTS."
    return JsonResponse(errors.body("invalid", message), status=400)


def handler404(request: HttpRequest, exception: Exception) -> HttpResponse:
    match = re.match(r"/competitions/([-\w]+)/", request.path, re.ASCII)
    return render(request, "podium/not_found.html", {"slug": match and match[1]}, status=404)


def handler403(request: HttpRequest, exception: Exception) -> HttpResponse:
    return render(request, "podium/forbidden.html", {"reason": str(exception)}, status=403)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = "The form was too old, or cookies are off. Go back, reload the page, and send it again."
    return render(request, "podium/forbidden.html", {"reason": message}, status=403)


def handler500(request: HttpRequest) -> HttpResponse:
    if request.path.startswith("/api/"):
        return errors.server_error()
    return render(None, "podium/server_error.html", status=500)


admin.autodiscover()

api = [
    *competitions_api.urlpatterns,
    *leaderboards_api.urlpatterns,
    *(route for each in extension_modules("urls") for route in getattr(each, "api_urlpatterns", ())),
    re_path("", errors.no_such_route, name="unknown"),
]
api_docs = SpectacularSwaggerSplitView.as_view(url_name="api-schema", template_name="podium/api_docs.html")

urlpatterns = [
    path("", include("podium.web.urls")),
    path("accounts/", include("podium.web.accounts")),
    path("admin/", admin.site.urls),
    path("api/v1/", include((api, "podium-api"))),
    path("api/schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path("api/docs/", api_docs, name="api-docs"),
    path("healthz", health.health, name="health"),
    path("readyz", health.readiness, name="readiness"),
    path("metrics", health.metrics, name="metrics"),
]
