"""Describes what changed between two definitions of a competition, for the audit log."""

from collections.abc import Iterator, Mapping
from typing import Any

from competitions.setup.competition_file import Definition
from competitions.wording import describe_change, setting_label

LISTS = {
    "phases": "phase",
    "problems": "problem",
    "pages": "page",
    "divisions": "division",
    "questions": "question",
}
PLUGINS = {"submission": "Submission kind", "scoring": "Scoring", "schedule": "Schedule"}


def between(old: Definition, new: Definition) -> Iterator[str]:
    before, after, zone = old.model_dump(), new.model_dump(), new.time_zone
    for key, noun in LISTS.items():
        olds, news = (
            {each.get("slug") or each["text"]: each for each in side.pop(key)} for side in (before, after)
        )
        for slug, item in (olds | news).items():
            name = item.get("title", slug)
            if slug in olds and slug in news:
                place = name if len(news) > 1 or noun not in ("phase", "problem") else ""
                yield from _changes(olds[slug], item, zone, place, "Challenge")
            else:
                yield f"{'Added' if slug in news else 'Removed'} the {noun} {name}"
    for key, label in PLUGINS.items():
        yield from _changes(before.pop(key), after.pop(key), zone, "", label)
    yield from _changes(before, after, zone, "", "")


def _changes(
    old: Mapping[str, Any], new: Mapping[str, Any], zone: str, place: str, plugin: str
) -> Iterator[str]:
    """`plugin` is the label of the key "plugin"."""
    for key in {**old, **new}:
        values = old.get(key), new.get(key)
        if values[0] == values[1]:
            continue
        if key == "settings" and plugin:
            yield from _changes(values[0] or {}, values[1] or {}, zone, place, "")
        elif key in PLUGINS and plugin:  # a phase's own
            yield from _changes(values[0] or {}, values[1] or {}, zone, place, PLUGINS[key])
        elif key == "seeds":  # they are secret, so only say that they changed
            yield describe_change("Hidden seeds", None, None, zone, place)
        else:
            yield describe_change(plugin if key == "plugin" else setting_label(key), *values, zone, place)
