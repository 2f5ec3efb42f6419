"""A plugin's settings as a form, made from its pydantic fields."""

import types
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Union, cast, get_args, get_origin

import pydantic
from django import forms
from django.core.exceptions import ValidationError
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python
from unfold import widgets

from competitions.admin.fields import ListField, TableField, TextField, ValueField, plain_number
from competitions.plugins.registry import Registry
from competitions.wording import setting_label
from scoring.plugin import Plugin, SettingsError, explain


class SettingsForm(forms.Form):
    def __init__(self, plugin: Plugin | type[Plugin], stored: dict[str, Any], data: Any, prefix: str) -> None:
        """A setting that is not stored takes its value from the plugin, or from its class's default."""
        self.plugin, self._stored = plugin, stored
        infos = plugin.setting_fields()
        defaults = plugin.settings() if isinstance(plugin, Plugin) else _defaults(infos)
        initial = {name: plain_number(value) for name, value in {**defaults, **stored}.items()}
        super().__init__(data, prefix=prefix, initial=initial, use_required_attribute=False)
        self.fields = {name: _field(name, info) for name, info in infos.items()}

    def clean(self) -> None:
        for name in self.cleaned_data.keys() & self.changed_data:
            info = self.plugin.setting_fields()[name]
            if (value := self.cleaned_data[name]) in ("", []) and _is_optional(info):
                value = None
            bounded: Any = Annotated[(info.annotation, None, *info.metadata)]
            adapter = pydantic.TypeAdapter(bounded)
            try:
                self.cleaned_data[name] = adapter.dump_python(adapter.validate_python(value), mode="json")
            except pydantic.ValidationError as error:
                self.add_error(name, explain(error))

    def has_changed(self) -> bool:
        """Also return True if the plugin no longer has a stored setting, so that saving drops the setting."""
        return super().has_changed() or bool(self._stored.keys() - self.fields.keys())

    def settings(self) -> dict[str, Any]:
        """Return the settings to store. An unchanged setting keeps its stored value exactly."""
        kept = {name: value for name, value in self._stored.items() if name in self.fields}
        return kept | {name: self.cleaned_data[name] for name in self.changed_data} if self.is_bound else kept


class SettingsWidget(forms.Widget):
    plugin_name = ""
    form: SettingsForm | None = None

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        context = {"form": self.form, "marker": f"{name}_of", "plugin_name": self.plugin_name}
        return render_to_string("podium/admin/_settings.html", context)

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        return False

    def id_for_label(self, id_: str) -> str:
        return ""


class SettingsField(forms.Field):
    """Holds a `SettingsForm` for the plugin that another field of its form names."""

    widget: Any = SettingsWidget

    def __init__(self) -> None:
        super().__init__(label="Settings", required=False)

    def clean(self, value: Any) -> dict[str, Any]:
        if (form := self.widget.form) is None:
            return {}
        if form.errors:
            raise ValidationError("Fix the errors in these settings.")
        return dict(form.settings())

    def has_changed(self, initial: Any, data: Any) -> bool:
        return bool(self.widget.form and self.widget.form.is_bound and self.widget.form.has_changed())


def show_settings(
    form: Any, plugin_field: str, name: str, registry: Registry[Any], base: Plugin | None = None
) -> None:
    """Fill the `SettingsField` called `name`. A newly chosen plugin keeps only shared settings."""
    if name not in form.fields:
        return
    chosen = saved = getattr(form.instance, plugin_field)
    if form.is_bound and not form.fields[plugin_field].disabled:
        chosen = form.data.get(form.add_prefix(plugin_field), "")
    try:
        plugin = registry.load(chosen)
    except SettingsError:
        return  # the error is reported on save
    prefix, widget = form.add_prefix(name), form.fields[name].widget
    stored = getattr(form.instance, name) if chosen == saved else {}
    data = form.data if form.is_bound and form.data.get(f"{prefix}_of") == chosen else None
    if form.is_bound and data is None:
        stored = {**stored, **_carried_over(form, name, registry, plugin)}
    widget.plugin_name = chosen
    widget.form = SettingsForm(base if base and type(base) is plugin else plugin, stored, data, prefix)


def _carried_over(form: Any, name: str, registry: Registry[Any], plugin: type[Plugin]) -> dict[str, Any]:
    """Return the values typed for the plugin that the page showed, where the new one has those settings."""
    try:
        shown = registry.load(form.data.get(f"{form.add_prefix(name)}_of", ""))
    except SettingsError:
        return {}
    (typed := SettingsForm(shown, {}, form.data, form.add_prefix(name))).is_valid()
    old, new = shown.setting_fields(), plugin.setting_fields()
    shared = (key for key in old.keys() & new.keys() if repr(old[key]) == repr(new[key]))
    return {
        key: typed.cleaned_data[key]
        for key in shared
        if key in typed.cleaned_data and key in typed.changed_data
    }


def _field(name: str, info: FieldInfo) -> forms.Field:
    texts: dict[str, Any] = {"label": info.title or setting_label(name), "help_text": info.description or ""}
    kind, field_options = _without_none(info), {"required": not _is_optional(info), **texts}
    if kind is bool and not _is_optional(info):
        return forms.BooleanField(required=False, widget=widgets.UnfoldBooleanSwitchWidget, **texts)
    if kind is int:
        return forms.IntegerField(widget=widgets.UnfoldAdminIntegerFieldWidget, **field_options)
    if kind is float:
        return forms.FloatField(widget=widgets.UnfoldAdminIntegerFieldWidget, **field_options)
    if kind is str:
        is_long = "\n" in str(info.default)
        widget = widgets.UnfoldAdminTextareaWidget if is_long else widgets.UnfoldAdminTextInputWidget
        return TextField(required=False, widget=widget, **texts)
    if choices := _choices(kind):
        return forms.TypedChoiceField(
            choices=[(each, each) for each in [*[""] * _is_optional(info), *choices]],
            coerce=choices.__getitem__,
            widget=widgets.UnfoldAdminSelectWidget,
            **field_options,
        )
    if get_origin(kind) in (list, tuple) and set(get_args(kind)) <= {str, int, float, ...}:
        texts["help_text"] = f"{texts['help_text']} Put commas between them.".strip()
        return ListField(required=False, widget=widgets.UnfoldAdminTextareaWidget({"rows": 2}), **texts)
    if get_origin(kind) is dict:
        texts["help_text"] = f"{texts['help_text']} Write a line for each, as NAME = VALUE.".strip()
        return TableField(**texts)
    return ValueField(**texts)


def _choices(kind: Any) -> dict[str, Any]:
    if isinstance(kind, type) and hasattr(kind, "__members__"):  # an enum
        return {str(each.value): each.value for each in cast(Any, kind)}
    return {str(value): value for value in get_args(kind)} if get_origin(kind) is Literal else {}


def _is_optional(info: FieldInfo) -> bool:
    is_union = get_origin(info.annotation) in (Union, types.UnionType)
    return is_union and types.NoneType in get_args(info.annotation)


def _without_none(info: FieldInfo) -> Any:
    others = [each for each in get_args(info.annotation) if each is not types.NoneType]
    return others[0] if _is_optional(info) and len(others) == 1 else info.annotation


def _defaults(fields: Mapping[str, FieldInfo]) -> dict[str, Any]:
    return {
        name: to_jsonable_python(info.get_default(call_default_factory=True))
        for name, info in fields.items()
        if not info.is_required()
    }
