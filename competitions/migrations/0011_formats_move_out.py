from django.db import migrations

# The formats' own first migrations take these tables over as they are.
MOVED = "Signal Call Attempt SubRound Window Playbook Round Case Baseline ProviderKey Claim Brief"
RENAMED_MODELS = {"descent": "ParentLink", "sketch": "SourceFingerprint", "edition": "PolicyVersion"}
RENAMED_FIELDS = [
    ("competition", "archived_records", "archived_length"),
    ("ledger", "records", "length"),
    ("phase", "is_frozen", "uploads_frozen"),
    ("phase", "is_paused", "rounds_paused"),
    ("run", "attempts", "tries"),
]


class Migration(migrations.Migration):
    dependencies = [("podium_competitions", "0010_fill_generic_references")]

    operations = [
        migrations.RemoveConstraint("run", "podium_run_has_one_cause"),
        migrations.RemoveConstraint("ruling", "podium_ruling_subject"),
        migrations.RemoveIndex("run", "podium_comp_round_i_f061fa_idx"),
        *(migrations.RemoveField("run", name) for name in ("round", "attempt", "case")),
        *(migrations.RemoveField("ruling", name) for name in ("attempt", "sub_round")),
        migrations.RemoveField("result", "case"),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                *map(migrations.DeleteModel, MOVED.split()),
                *(migrations.AlterModelTable(old, f"podium_competitions_{old}") for old in RENAMED_MODELS),
                *(migrations.RenameModel(old, new) for old, new in RENAMED_MODELS.items()),
                *(migrations.RenameField(*names) for names in RENAMED_FIELDS),
            ]
        ),
    ]
