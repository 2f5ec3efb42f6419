"""A form that refuses to save over changes that were made after it was opened."""

import hashlib
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.forms.models import model_to_dict

STALE = (
    "Nothing was saved. These values have changed since this page was opened, and saving would undo that. "
    "Open the page in another tab, and make your changes there."
)


class StampedForm(forms.ModelForm):  # type: ignore[type-arg]
    """The hidden field `stamp` is a digest of the values that the page was opened with."""

    stamp = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.instance.pk:
            self.initial["stamp"] = hashlib.sha256(self.stored_values().encode()).hexdigest()

    def stored_values(self) -> str:
        return repr(model_to_dict(self.instance, list(self.fields)))

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("stamp") != self.initial.get("stamp", ""):
            raise ValidationError(STALE)
