"""The contents of an archive. docs/afterwards.md describes the format."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from scoring import ledger
from scoring.standings import Standings
from scoring.values import Status

INDEX = "archive.json"
DEFINITION = "competition.toml"
LEDGER = "ledger.jsonl"
BOARDS = "boards.json"
FILES = "files/"


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Seat(Stored):
    team: int
    submission: int
    digest: str
    division: tuple[str, str] | None
    subject: str
    metrics: dict[str, int | float]
    cases: dict[str, int | float | None] = {}

    def as_value(self) -> ledger.Performance:
        division = self.division and ledger.Division(*self.division)
        return ledger.Performance(**{**dict(self), "division": division})


class Inputs(Stored):
    """The inputs needed to play a result again. Each digest is the name of a file in the archive."""

    entries: list[tuple[str, str]]  # each seat's file name and digest
    case: tuple[str, str, str] | None  # name, split and digest
    secret: bool
    kind_settings: dict[str, Any]


class Result(Stored):
    """An archived result. A failure does not name its team, because failed entries are never published."""

    type: Literal["result"] = "result"
    number: int
    phase: str
    status: Status
    replaces: int | None
    problem: str
    challenge: str
    challenge_version: str
    settings: dict[str, Any]
    seeds: list[str]
    seats: list[Seat]
    match: int | None
    window: int | None
    is_case: bool
    is_final: bool
    is_blind: bool
    is_withdrawn: bool  # whether the result's case was withdrawn
    inputs: Inputs | None
    entered_at: float = 0  # these are new in version 3
    runtime_digest: str = ""
    resources_digest: str = ""
    stage: str = ""  # new in version 4

    def as_value(self) -> ledger.Result:
        seats = tuple(seat.as_value() for seat in self.seats)
        place, flags = self.replaces or self.number, (self.is_case, self.is_final, self.is_blind)
        return ledger.Result(
            place, self.problem, seats, self.match, self.window, *flags, self.entered_at, self.stage
        )


class Ruling(Stored):
    """An archived ruling. Its reason and author are left out, because only organizers may see them."""

    type: Literal["ruling"] = "ruling"
    number: int
    phase: str | None
    action: ledger.Action
    results: list[int]
    team: int | None
    submission: int | None
    into: int | None = None  # new in version 4

    def as_values(self) -> list[ledger.Ruling]:
        results: list[int | None] = [*self.results] or [None]
        subjects = self.team, self.submission, self.into
        return [ledger.Ruling(self.number, self.action, each, *subjects) for each in results]


LedgerItem = Annotated[Result | Ruling, Field(discriminator="type")]


class Team(Stored):
    name: str
    is_baseline: bool
    is_house: bool = False  # version 1 lacks this key, and ranks house bots
    is_guest: bool = False  # new in version 4


class Phase(Stored):
    has_final: bool
    cases: tuple[int, int] | None  # the cases in a complete result: on the live board, and in the final
    withdrawn: list[int] = []  # submissions that were cancelled, or stand in a final for a void entry
    scoring_version: str = ""  # if the phase has a scoring of its own; these two are new in version 4
    format_data: dict[str, Any] = {}  # as in `Measures`


class Event(Stored):
    scoring_version: str
    teams: dict[int, Team]
    phases: dict[str, Phase]


class Digests(Stored):
    event: str
    definition: str
    records: dict[int, str]  # the digest of each ledger item, by number


class Index(Stored):
    version: Literal[1, 2, 3, 4]
    event: Event
    digests: Digests


def digest_of(value: BaseModel) -> str:
    """Return a digest of the parsed content, so that line ends and spacing do not affect it."""
    plain = value.model_dump(mode="json", exclude_defaults=True)
    return hashlib.sha256(json.dumps(plain, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def tables_of(standings: Iterable[Standings], names: Mapping[int, str]) -> dict[str, Any]:
    """Return all tables of a board as plain data."""
    return {
        table.key: {
            "title": table.title,
            "columns": {column.key: column.label for column in table.columns},
            "rows": [
                {
                    "rank": rank,
                    "team": names.get(row.team),
                    "submission": row.submission,
                    "division": row.division.label if row.division else "",
                    "cells": {column.key: row.cells.get(column.key) for column in table.columns},
                }
                for rank, row in rows
            ],
        }
        for table, rows in standings
    }
