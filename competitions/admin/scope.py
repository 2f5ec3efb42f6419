"""Keeps each organizer to the records of their own competitions, and notes what they change."""

from functools import reduce
from typing import Any

from django.contrib import admin
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import redirect
from django.urls import reverse
from unfold.admin import ModelAdmin

from competitions.models import Competition
from competitions.services import audit
from competitions.visitors import organized_by

PARENTS = ("competition", "phase", "problem", "window", "attempt", "submission")


def way_up(model: type[Model]) -> list[str]:
    """The fields that lead from a model to its competition."""
    if model is Competition:
        return []
    fields = {field.name: field for field in model._meta.fields if not field.null}
    name = next(name for name in PARENTS if name in fields)
    return [name, *way_up(fields[name].related_model)]  # type: ignore[arg-type]


def within_reach(records: QuerySet[Any], request: HttpRequest) -> QuerySet[Any]:
    return records.filter(**{"__".join([*way_up(records.model), "pk__in"]): organized_by(request.user)})


def competition_of(record: Model) -> Competition:
    competition: Any = reduce(getattr, way_up(type(record)), record)
    return competition  # type: ignore[no-any-return]


class CompetitionFilter(admin.RelatedFieldListFilter):
    def field_choices(self, field: Any, request: HttpRequest, model_admin: Any) -> list[Any]:
        return list(organized_by(request.user).values_list("pk", "title"))

    def has_output(self) -> bool:
        return True  # or Django would not apply it


class ForOrganizers:
    """Whatever a query finds is within reach, so nothing depends on the record."""

    def has_module_permission(self, request: HttpRequest) -> bool:
        if "podium.organizes" not in request.META:  # it is asked dozens of times for a page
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

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return within_reach(super().get_queryset(request), request)

    def get_or_404(self, request: HttpRequest, key: str) -> Any:
        if (record := self.get_object(request, key)) is None:
            raise Http404
        return record

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        way = "__".join(way_up(self.model))
        return [*([(way, CompetitionFilter)] if way else []), *self.list_filter]

    def get_field_queryset(self, db: Any, db_field: Any, request: HttpRequest) -> QuerySet[Any]:
        return within_reach(db_field.related_model._default_manager.all(), request)

    def filtered_by(self, request: HttpRequest) -> Competition | None:
        key = request.GET.get("__".join([*way_up(self.model), "id__exact"]), "")
        return organized_by(request.user).filter(pk=key).first() if key.isdecimal() else None

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"competition": self.filtered_by(request), "tab": self.tab})

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], **options: Any) -> Any:
        record = options.get("obj") if options.get("change") else None
        context |= {"competition": record and competition_of(record), "tab": self.tab}
        context |= {"show_save_and_add_another": False, "show_save_and_continue": False}
        return super().render_change_form(request, context, **options)

    @admin.display()
    def competition(self, record: Model) -> str:
        return competition_of(record).title

    def note(self, request: HttpRequest, record: Model, what: str) -> None:
        audit.note(competition_of(record).pk, request.user, what)

    def response_post_save_change(self, request: HttpRequest, obj: Model) -> Any:
        """Back to the list of its own competition."""
        listing = reverse(f"admin:podium_competitions_{obj._meta.model_name}_changelist")
        return redirect(f"{listing}?{'__'.join(way_up(self.model))}__id__exact={competition_of(obj).pk}")

    response_post_save_add = response_post_save_change

    def log_addition(self, request: HttpRequest, obj: Model, message: Any) -> None:
        self.note(request, obj, f"Added the {obj._meta.verbose_name} {obj}.")

    def log_change(self, request: HttpRequest, obj: Model, message: Any) -> None:
        if message:
            self.note(request, obj, f"Changed the {obj._meta.verbose_name} {obj}: {message}")

    def log_deletions(self, request: HttpRequest, queryset: Any) -> None:
        for record in queryset:
            self.note(request, record, f"Deleted the {record._meta.verbose_name} {record}.")

    def construct_change_message(
        self, request: HttpRequest, form: Any, formsets: Any, add: bool = False
    ) -> str:
        changes = [
            f"{form[name].label} from {form[name].initial!r} to {form.cleaned_data[name]!r}"
            for name in form.changed_data
        ]
        removed = [f"removed {record}" for formset in formsets or () for record in formset.deleted_objects]
        return "; ".join([*changes, *removed])[:2000]


class ReadOnlyAdmin(ScopedAdmin):
    ordering: tuple[str, ...] = ("-id",)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_add_permission = has_delete_permission = has_change_permission
