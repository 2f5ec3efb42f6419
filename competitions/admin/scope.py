"""Admin base classes that limit each organizer to their own competitions, and log their changes."""

from collections.abc import Mapping
from functools import reduce
from typing import Any, cast

from django.contrib import admin
from django.contrib.admin.templatetags.admin_urls import admin_urlname
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html_join
from unfold.admin import ModelAdmin

from competitions import audit, extensions
from competitions.models import Competition
from competitions.plugins.extension_apps import extension_apps
from competitions.teams.sessions import organized_by

PREFERRED_FOREIGN_KEYS = ("competition", "phase", "problem", "submission", "team")


def path_to_competition(model: type[Model]) -> list[str]:
    """Return the names of the foreign keys that lead from a model to its competition."""
    if model is Competition:
        return []
    fields = {field.name: field for field in model._meta.fields if field.is_relation and not field.null}
    name = next(name for name in (*PREFERRED_FOREIGN_KEYS, *fields) if name in fields)
    return [name, *path_to_competition(fields[name].related_model)]  # type: ignore[arg-type]


def for_organizer(queryset: QuerySet[Any], request: HttpRequest) -> QuerySet[Any]:
    lookup = "__".join([*path_to_competition(queryset.model), "pk__in"])
    return queryset.filter(**{lookup: organized_by(request.user)})


def competition_of(obj: Model) -> Competition:
    return cast(Competition, reduce(getattr, path_to_competition(type(obj)), obj))


def list_url(model: type[Model], competition: Competition) -> str:
    """Return the URL of the model's list in the admin, filtered by the competition."""
    url = reverse(admin_urlname(model._meta, "changelist"))  # type: ignore[arg-type]
    return f"{url}?{'__'.join(path_to_competition(model))}__id__exact={competition.pk}"


def add_url(model: type[Model], **initial: int) -> str:
    """Return the URL of the admin's page that adds an object of the model."""
    return reverse(admin_urlname(model._meta, "add"), query=initial)  # type: ignore[arg-type]


def links(urls: Mapping[str, str]) -> str:
    """Return a line of links in the admin's style, from their URLs by text."""
    return format_html_join(" · ", '<a class="text-primary-600" href="{1}">{0}</a>', urls.items())


class CompetitionFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        return list(organized_by(request.user).values_list("pk", "title"))

    def has_output(self) -> bool:
        return True  # otherwise Django would not apply the filter


class ForOrganizers:
    """Allows any organizer. Querysets are already limited to their competitions, so no object is checked."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        if "podium.organizes" not in request.META:  # cached, since a page asks dozens of times
            request.META["podium.organizes"] = organized_by(request.user).exists()
        return bool(request.META["podium.organizes"])

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    has_add_permission = has_change_permission = has_delete_permission = has_view_permission

    def get_view_on_site_url(self, obj: Any = None) -> str | None:
        return obj.get_absolute_url() if obj and obj.pk and hasattr(obj, "get_absolute_url") else None


class ScopedAdmin(ForOrganizers, ModelAdmin):
    list_filter: tuple[str, ...] = ()
    tab = ""
    sidebar_icon = ""  # the name of a Material Symbol; without one, the list is not in the sidebar

    def is_used_by(self, competition: Competition) -> bool:
        """Return whether the competition can have rows in this list."""
        app, apps = self.opts.app_config.name, extension_apps()
        return app not in apps.values() or any(apps[each.name] == app for each in extensions.of(competition))

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return for_organizer(super().get_queryset(request), request)

    def get_or_404(self, request: HttpRequest, key: str) -> Any:
        if (obj := self.get_object(request, key)) is None:
            raise Http404
        return obj

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        lookup = "__".join(path_to_competition(self.model))
        return [*([(lookup, CompetitionFilter)] if lookup else []), *self.list_filter]

    def get_field_queryset(self, db: Any, db_field: Any, request: HttpRequest) -> QuerySet[Any]:
        return for_organizer(db_field.related_model._default_manager.all(), request)

    def filtered_by(self, request: HttpRequest) -> Competition | None:
        key = request.GET.get("__".join([*path_to_competition(self.model), "id__exact"]), "")
        return organized_by(request.user).filter(pk=key).first() if key.isdecimal() else None

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"competition": self.filtered_by(request), "tab": self.tab})

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], **options: Any) -> Any:
        obj = options.get("obj") if options.get("change") else None
        context |= {"competition": obj and competition_of(obj), "tab": self.tab}
        context |= {"show_save_and_add_another": False, "show_save_and_continue": False}
        return super().render_change_form(request, context, **options)

    @admin.display()
    def competition(self, obj: Model) -> str:
        return competition_of(obj).title

    def note(self, request: HttpRequest, obj: Model, what: str) -> None:
        audit.note(competition_of(obj).pk, request.user, what)

    def response_post_save_change(self, request: HttpRequest, obj: Model) -> Any:
        """Redirect to the list, filtered by the object's competition."""
        return redirect(list_url(self.model, competition_of(obj)))

    response_post_save_add = response_post_save_change

    def log_addition(self, request: HttpRequest, obj: Model, message: Any) -> None:
        self.note(request, obj, f"Added the {obj._meta.verbose_name} {obj}.")

    def log_change(self, request: HttpRequest, obj: Model, message: Any) -> None:
        if message:
            self.note(request, obj, f"Changed the {obj._meta.verbose_name} {obj}: {message}")

    def log_deletions(self, request: HttpRequest, queryset: Any) -> None:
        for obj in queryset:
            self.note(request, obj, f"Deleted the {obj._meta.verbose_name} {obj}.")

    def construct_change_message(self, request: HttpRequest, form: Any, formsets: Any, *args: Any) -> str:
        changes = [
            f"{form[name].label} from {form[name].initial!r} to {form.cleaned_data[name]!r}"
            for name in form.changed_data
        ]
        removed = [f"removed {obj}" for formset in formsets or () for obj in formset.deleted_objects]
        return "; ".join([*changes, *removed])[:2000]


class ReadOnlyAdmin(ScopedAdmin):
    ordering: tuple[str, ...] = ("-id",)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_add_permission = has_delete_permission = has_change_permission
