"""What an archive holds. docs/afterwards.md describes the format."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from scoring import ledger
from scoring.standings import Standings
from scoring.values import Status

INDEX, DEFINITION, LEDGER, BOARDS, FILES = (
    "archive.json",
    "competition.toml",
    "ledger.jsonl",
    "boards.json",
    "files/",
)


class Stored(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Seat(Stored):
    team: int
    submission: int
    digest: str
    division: tuple[str, str] | None
    subject: str
    metrics: dict[str, int | float]


class Inputs(Stored):
    """What it takes to play a result again. Each digest names a file."""

    entries: list[tuple[str, str]]  # by seat: its name and its digest
    case: tuple[str, str, str] | None  # its name, its split and its digest
    secret: bool
    kind_settings: dict[str, Any]


class Result(Stored):
    """A failure says nothing of whose it was, since failed entries are never published."""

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
    is_withdrawn: bool  # its case is
    inputs: Inputs | None

    def as_value(self) -> ledger.Result:
        seats = tuple(
            ledger.Performance(
                **{**dict(seat), "division": seat.division and ledger.Division(*seat.division)}
            )
            for seat in self.seats
        )
        place = self.replaces or self.number
        return ledger.Result(
            place, self.problem, seats, self.match, self.window, self.is_case, self.is_final, self.is_blind
        )


class Ruling(Stored):
    """Without its reason and its author, which are the organizers' own."""

    type: Literal["ruling"] = "ruling"
    number: int
    phase: str | None
    action: ledger.Action
    results: list[int]
    team: int | None
    submission: int | None

    def as_values(self) -> list[ledger.Ruling]:
        results: list[int | None] = [*self.results] or [None]
        return [ledger.Ruling(self.number, self.action, each, self.team, self.submission) for each in results]


Record = Annotated[Result | Ruling, Field(discriminator="type")]


class Team(Stored):
    name: str
    is_baseline: bool
    is_house: bool = False  # version 1 does not say, and ranks house bots


class Phase(Stored):
    has_final: bool
    cases: tuple[int, int] | None  # how many make a whole result: live, and in the final
    withdrawn: list[int] = []  # submissions that were cancelled, or stand in a final for a void entry


class Event(Stored):
    scoring_version: str
    teams: dict[int, Team]
    phases: dict[str, Phase]


class Digests(Stored):
    event: str
    definition: str
    records: dict[int, str]  # by number


class Index(Stored):
    version: Literal[1, 2]
    event: Event
    digests: Digests


def digest_of(value: BaseModel) -> str:
    """Of its content, so that other line ends or spacing change nothing."""
    plain = value.model_dump(mode="json", exclude_defaults=True)
    return hashlib.sha256(json.dumps(plain, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def tables_of(standings: Iterable[Standings], names: Mapping[int, str]) -> dict[str, Any]:
    """A whole board as plain data."""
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
