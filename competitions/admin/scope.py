"""Admin base classes that limit each organizer to their own competitions, and log their changes."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any, cast

from django.contrib import admin
from django.contrib.admin.templatetags.admin_urls import admin_urlname
from django.core.exceptions import PermissionDenied
from django.db.models import DateTimeField, Model, Q, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html_join
from unfold.admin import ModelAdmin

from competitions import audit, extensions
from competitions.models import Competition
from competitions.phases.local_times import format_time
from competitions.plugins.extension_apps import extension_apps
from competitions.teams.sessions import organized_by
from competitions.wording import describe_change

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


def _local_time_column(field: Any) -> Callable[[Model], str | None]:
    @admin.display(description=field.verbose_name, ordering=field.name)
    def column(obj: Model) -> str | None:
        moment = obj.pk and getattr(obj, field.name)
        return moment and format_time(moment, competition_of(obj).time_zone, "exact")

    return column


class ScopedAdmin(ForOrganizers, ModelAdmin):
    list_filter: tuple[str, ...] = ()
    number_fields: tuple[str, ...] = ()  # what a search for a number looks at
    tab = ""
    sidebar_icon = ""  # the name of a Material Symbol; without one, the list is not in the sidebar

    def __init__(self, model: type[Model], admin_site: admin.AdminSite) -> None:
        super().__init__(model, admin_site)
        times = (field for field in self.opts.fields if isinstance(field, DateTimeField))
        self._local_times = {field.name: f"local_{field.name}" for field in times}
        for name, column in self._local_times.items():
            setattr(self, column, _local_time_column(self.opts.get_field(name)))

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        """Show each time in its competition's zone, because a list can hold several competitions."""
        return [self._local_times.get(name, name) for name in super().get_list_display(request)]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return (*super().get_readonly_fields(request, obj), *self._local_times.values())

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        is_editable = obj is None or self.has_change_permission(request, obj)
        names = self._local_times.items()
        local = {name: column for name, column in names if name in self.readonly_fields or not is_editable}

        def localized(fields: Iterable[Any]) -> list[Any]:
            own = (name for name in fields if name not in self._local_times.values())
            return [local.get(name, name) for name in own]

        fieldsets = super().get_fieldsets(request, obj)
        return [(title, {**part, "fields": localized(part["fields"])}) for title, part in fieldsets]

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> Any:
        """Match a number only to `number_fields` and whole names, and not to parts of keys or digests."""
        if self.number_fields and (number := re.fullmatch(r"#?([0-9]{1,9})", search_term.strip())):
            names = (Q(**{name: number[1]}) for name in self.search_fields if name.endswith("name"))
            numbers = (Q(**{name: int(number[1])}) for name in self.number_fields)
            return queryset.filter(Q(*names, *numbers, _connector=Q.OR)), True
        return super().get_search_results(request, queryset, search_term)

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
        zone = competition_of(form.instance).time_zone
        changes = [
            describe_change(form[name].label, form[name].initial, form.cleaned_data[name], zone)
            for name in form.changed_data
        ]
        removed = [f"Removed {obj}" for formset in formsets or () for obj in formset.deleted_objects]
        return "; ".join([*changes, *removed])[:2000]


class ReadOnlyAdmin(ScopedAdmin):
    ordering: tuple[str, ...] = ("-id",)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_add_permission = has_delete_permission = has_change_permission

    def get_to_show(self, request: HttpRequest, key: str) -> Any:
        """Return the object for a `change_view` that only shows it."""
        if request.method == "POST":
            raise PermissionDenied
        return self.get_or_404(request, key)
