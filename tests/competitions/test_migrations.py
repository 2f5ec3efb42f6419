from importlib import import_module

from django.apps import apps
from django.core.management import call_command
from django.db import connection

from tests.support.entries import policy


def test_the_migrations_describe_the_models(db, capsys):
    call_command("makemigrations", "--dry-run")
    assert capsys.readouterr().out == "No changes detected\n"


def test_a_stored_warehouse_with_no_submissions_stops_publishing_a_hidden_seeds_replay(make_event):
    events = [make_event(slug, "warehouse", {"replay": "first"}) for slug in ("planned", "running")]
    events[1].submit(policy("idle"))

    migration = import_module("competitions.migrations.0007_public_replays")
    migration.hide_unplayed_seeds(apps, connection.schema_editor())

    assert [each.competition.problems.get().settings["replay"] for each in events] == ["public", "first"]
