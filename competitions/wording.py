"""Formats lists, counts and changed values for messages and the audit log."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from django.utils.text import Truncator, capfirst, get_text_list

from competitions.phases.local_times import format_time
from competitions.submissions.cooldown_and_limits import format_duration

MAX_LISTED = 5
MAX_VALUE_LENGTH = 120
UNITS = {"mb": "MB", "ms": "ms", "cpus": "CPUs", "k": "K"}


def listed(items: Iterable[object]) -> str:
    """List items, as in "Red, Blue and Green". A long list ends in "and 12 more"."""
    names = list(dict.fromkeys(map(str, items)))
    rest = len(names) - MAX_LISTED
    return get_text_list([*names[:MAX_LISTED], f"{rest:,} more"] if rest > 1 else [*names], "and")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def setting_label(name: str) -> str:
    return capfirst(" ".join(UNITS.get(word, word) for word in name.split("_")))


def describe_change(label: str, old: object, new: object, zone: str, place: str = "") -> str:
    """Describe a change, as in "Cooldown: 30 min → 10 min". `place` says whose value it is."""
    values = [old, new]
    if label.endswith(" seconds") and all(isinstance(each, int | float) and each % 1 == 0 for each in values):
        label = label.removesuffix(" seconds")
        values = [format_duration(int(each)) for each in values]  # type: ignore[call-overload]
    before, after = (Truncator(_as_text(each, zone)).chars(MAX_VALUE_LENGTH) for each in values)
    label = f"{label} ({place})" if place else label
    return f"{label}: changed" if before == after else f"{label}: {before} → {after}"


def _as_text(value: object, zone: str) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.10g}"
        case datetime():
            return format_time(value, zone, "exact" if value.second else "full")
        case None | str():
            return " ".join((value or "").split()) or "(empty)"
        case Mapping():
            return _as_text([f"{name} = {_as_text(each, zone)}" for name, each in value.items()], zone)
        case Iterable():
            return ", ".join(_as_text(each, zone) for each in value) or "(empty)"
    return str(value)
