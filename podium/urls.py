from django.contrib import admin
from django.core.exceptions import DisallowedHost
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from competitions.api import errors
from competitions.api import urls as competitions_api
from leaderboards import api as leaderboards_api


def health(request: HttpRequest) -> JsonResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return JsonResponse({"status": "ok"})


def handler400(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "The request is malformed."
    if isinstance(exception, DisallowedHost):
        message = "This server does not answer to that name. Its operator can add it to PODIUM_HOSTS."
    return JsonResponse(errors.body("invalid", message), status=400)


def handler404(request: HttpRequest, exception: Exception) -> HttpResponse:
    return render(request, "podium/not_found.html", status=404)


def handler500(request: HttpRequest) -> HttpResponse:
    if request.path.startswith("/api/"):
        return errors.server_error()
    return render(None, "podium/server_error.html", status=500)


api = [*competitions_api.urlpatterns, *leaderboards_api.urlpatterns, re_path("", errors.no_such_route)]

urlpatterns = [
    path("", include("leaderboards.urls")),
    path("admin/", admin.site.urls),
    path("api/v1/", include((api, "podium-api"))),
    path("api/schema/", SpectacularAPIView.as_view(), name="api-schema"),
    path(
        "api/docs/",
        SpectacularSwaggerSplitView.as_view(url_name="api-schema", template_name="podium/api_docs.html"),
        name="api-docs",
    ),
    path("healthz", health),
]
