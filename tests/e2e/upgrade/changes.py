"""The replies that have changed on purpose since a release. CHANGELOG.md tells users of each."""

from unittest.mock import ANY

from tests.e2e.upgrade.state import API, ORGANIZER, VISITOR

BLUE = "Équipe Bleue 青"
GENERIC_REFERENCES = [
    ("run", "cause", "round"),
    ("run", "cause", "attempt"),
    ("run", "input", "case"),
    ("result", "input", "case"),
    ("ruling", "target", "attempt"),
    ("ruling", "target", "sub_round"),
]


def replies_to(state, ending):
    """The JSON of each reply to a path with that ending, whoever got it."""
    replies = (reply for paths in state.values() for path, reply in paths.items() if path.endswith(ending))
    return [reply["json"] for reply in replies if "json" in reply]


def every_board_is_counted_again(state):
    for board in replies_to(state, "/leaderboard/"):
        board["number"] += 1


def house_bots_take_no_place(state):
    ranks, could_be = {BLUE: 1, "Red": 2}, {BLUE: "1\N{EN DASH}2", "Red": "1\N{EN DASH}2"}
    tables = [
        table for board in replies_to(state, "/ladder/leaderboard/") for table in board["tables"].values()
    ]
    tables += [
        *replies_to(state, "/ladder/downloads/standings.json"),
        *replies_to(state, "/ladder/downloads/final.json"),
    ]
    for row in (row for table in tables for row in table["rows"]):
        row["rank"] = ranks.get(row["team"])
        if "places" in row:
            row["places"] = could_be.get(row["team"])


def the_audit_log_has_the_changed_ranks(state):
    changes = ["safe_expander (house) from 2 to no rank", "Red from 3 to 2"]
    changes += ["greedy (house) from 4 to no rank", "random (house) from 5 to no rank"]
    listed = " ".join(f"{table}: {each}." for table in ("Final ranking", "Standings") for each in changes)
    entry = [ANY, "Podium", f"An upgrade changed ranks in Ladder. {listed}"]
    state[ORGANIZER]["/admin/desk/ladder/audit/"]["audit"].insert(0, entry)


def a_published_final_gives_a_teams_standing(state):
    for slug in ("ladder", "agent-zip"):
        final = state[VISITOR][f"{API}{slug}/leaderboard/"]["json"]["tables"]["final"]
        for row in final["rows"]:
            cells = {column["key"]: row[column["key"]] for column in final["columns"]}
            for team in replies_to(state, f"/{slug}/teams/{row['team_id']}/"):
                team["standing"] = {"rank": row["rank"], "columns": final["columns"], "cells": cells}


def an_export_has_no_end_that_was_set_under_controls(state):
    for slug in ("frontier", "season", "lab"):
        export = state[ORGANIZER][f"/admin/desk/{slug}/downloads/competition.toml?seeds"]
        del export["toml"]["phases"][0]["ends_at"]


def a_closed_bounty_does_not_say_what_to_aim_for(state):
    for board in replies_to(state, "frontier/leaderboard/"):
        record, pays, paid = board["headlines"]
        targets = [{"key": "next_step_at", "value": ANY}, pays | {"label": ANY}]
        is_open = board["competition"] != "frontier"
        board["headlines"] = [record | {"label": "Best score"}, *targets * is_open, paid]


def a_labs_records_are_called_claims(state):
    for table in (board["tables"]["standings"] for board in replies_to(state, "/lab/leaderboard/")):
        table["note"] = table["note"].replace("records", "claims")


def the_audit_logs_times_have_their_year_and_offset(state):
    for entry in (entry for reply in state[ORGANIZER].values() for entry in reply.get("audit", ())):
        if entry[0] is not ANY:
            entry[0] = entry[0].replace(",", " 2020,").replace("CET", "UTC+1")


def with_foreign_keys(tables):
    """The migrated rows, with each generic reference read back as the foreign key that release 0.1.0 had."""
    models = {key: row["model"] for key, row in tables["django_content_type"].items()}
    for table, reference, key in GENERIC_REFERENCES:
        for row in tables[f"podium_competitions_{table}"].values():
            is_to_it = models.get(row[f"{reference}_type_id"]) == key.replace("_", "")
            row[f"{key}_id"] = row[f"{reference}_id"] if is_to_it else None
    return tables


SINCE = {
    "0.1.0": [
        every_board_is_counted_again,
        house_bots_take_no_place,
        the_audit_log_has_the_changed_ranks,
        a_published_final_gives_a_teams_standing,
        an_export_has_no_end_that_was_set_under_controls,
        a_closed_bounty_does_not_say_what_to_aim_for,
        a_labs_records_are_called_claims,
        the_audit_logs_times_have_their_year_and_offset,
    ]
}
"""By release. Each edits the recorded replies into those that are due today."""
