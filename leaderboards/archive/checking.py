"""Checks an archive's records against their digests and the rules, and its boards against them."""

import hashlib
import itertools
import json
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from challenges.contracts.challenge import Game
from challenges.contracts.faults import ChallengeError
from challenges.contracts.submission_kind import Entry
from challenges.files.archive import Archive, ArchiveError, Bounds
from challenges.files.documents import decode_text
from challenges.runtime.driver import evaluate
from competitions.plugins.plugin_set import Choice
from competitions.plugins.registry import CHALLENGES
from competitions.setup.competition_file import Definition
from leaderboards.archive import contents
from sandboxing.contract import Sandbox
from scoring.contract import FINAL, STANDINGS, CaseCounts
from scoring.ledger import withdrawals
from scoring.plugin import SettingsError, explain
from scoring.standings import standings_of

BOUNDS = Bounds(files=200_000, unpacked_bytes=4 * 2**30)
MAX_ROWS_NAMED = 3
FLOAT_TOLERANCE = 1e-9  # the last digits of a fitted number depend on the CPU; ranks must be equal
RECORD: TypeAdapter[contents.Result | contents.Ruling] = TypeAdapter(contents.Record)


class Checker:
    """Each of its checks yields what is wrong. It raises ArchiveError for what cannot be read at all."""

    def __init__(self, content: bytes) -> None:
        self._zip = Archive(content, BOUNDS)
        try:
            index = contents.Index.model_validate_json(self._text(contents.INDEX))
        except ValidationError as error:
            raise ArchiveError(
                f"{contents.INDEX} is damaged, or of a newer Podium. {explain(error)[:300]}"
            ) from None
        try:
            self.definition = Definition.parse(self._read(contents.DEFINITION))
            self.plugins = self.definition.assembled()
        except SettingsError as error:
            raise ArchiveError(f"{contents.DEFINITION} cannot be used here. {error}") from None
        self.event, self.digests = index.event, index.digests
        self.version = index.version
        self.records: dict[int, contents.Result | contents.Ruling] = {}

    def check_records(self) -> Iterator[str]:
        """It reads them, so it comes first."""
        if contents.digest_of(self.definition) != self.digests.definition:
            yield f"{contents.DEFINITION} has been altered."
        if contents.digest_of(self.event) != self.digests.event:
            yield f"The teams or the phases in {contents.INDEX} have been altered."
        for place, line in enumerate(self._text(contents.LEDGER).split("\n"), 1):
            try:
                record = RECORD.validate_json(line) if line.strip() else None
            except ValidationError as error:
                yield f"Line {place} of {contents.LEDGER} is no record. {explain(error)[:200]}"
                continue
            if record and self.records.setdefault(record.number, record) is not record:
                yield f"Record {record.number} is there twice."
        self.records = dict(sorted(self.records.items()))
        listed = self.digests.records
        for number in sorted({*self.records, *listed, *range(1, len(listed) + 1)}):
            if (record := self.records.get(number)) is None:
                yield f"Record {number} is missing."
            elif listed.get(number) != contents.digest_of(record):
                yield f"{self._named(record)} has been {'altered' if number in listed else 'added'}."
            elif isinstance(record, contents.Result) and record.inputs:
                yield from self._check_files(record, record.inputs)

    @property
    def has_other_scoring(self) -> bool:
        """Whether it was made with another version of the scoring than the one that is installed."""
        return self.event.scoring_version != self.plugins.scoring.version

    def check_boards(self) -> Iterator[str]:
        text = self._text(contents.BOARDS)
        try:
            stated = json.loads(text)
            for phase in stated.keys() - {each.slug for each in self.definition.phases}:
                yield f"{contents.BOARDS} has a board for {phase!r}, which is no phase of the competition."
            for phase, tables in self._boards():
                if tables.keys() != stated.setdefault(phase, {}).keys():
                    yield f"The board of {phase} should have the tables {', '.join(tables)}."
                for key in (key for key in tables if key in stated[phase]):
                    wrong = _differences(f"{key} in {phase}", stated[phase][key]["rows"], tables[key]["rows"])
                    yield from itertools.islice(wrong, None if self.has_other_scoring else MAX_ROWS_NAMED)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            yield f"These records give no boards that can be compared with {contents.BOARDS}: {error!r}."

    def playable(self) -> list[contents.Result]:
        return [each for each in self.records.values() if isinstance(each, contents.Result) and each.inputs]

    def is_installed(self, record: contents.Result) -> bool:
        return CHALLENGES.load(record.challenge).version == record.challenge_version

    def check_by_playing(self, record: contents.Result, sandbox: Sandbox) -> Iterator[str]:
        """Of a case only the score is compared, since its other metrics are times."""
        inputs = record.inputs
        assert inputs
        challenge = Choice(plugin=record.challenge, settings=record.settings).build(CHALLENGES)
        challenge.warm_up()
        entries = [Entry(name, self._file(digest)) for name, digest in inputs.entries]
        game, case = Game(tuple(record.seeds), len(entries), secret=inputs.secret), inputs.case
        if case:
            game = challenge.with_archived_input(game, case[0], case[1], self._file(case[2]))
        kind = challenge.entry.configured(inputs.kind_settings, challenge.entry)
        try:
            report = evaluate(challenge, game, entries, sandbox, kind)
        except ChallengeError as error:
            yield f"{self._named(record)} cannot be played again. {error}"
            return
        if not report.outcome:
            yield f"{self._named(record)} does not succeed when it is played again."
            return
        compared = [metric.name for metric in challenge.metrics[: 1 if case else None]]
        for seat, again in zip(record.seats, report.outcome.seats, strict=False):
            if name := next((name for name in compared if seat.metrics.get(name) != again[name]), None):
                stated = f"{self._named(record)} has {name} {seat.metrics.get(name)}"
                yield f"{stated}, but playing it again gives {again[name]}."

    def _boards(self) -> Iterator[tuple[str, dict[str, Any]]]:
        scoring, teams = self.plugins.scoring, self.event.teams
        house = tuple(key for key, team in teams.items() if team.is_house)
        unranked = {*house, *(key for key, team in teams.items() if team.is_baseline)}
        previous: dict[int, int] = {}
        for slug in (each.slug for each in self.definition.phases):
            phase = self.event.phases[slug]
            own = [record for record in self.records.values() if record.phase in (None, slug)]
            results = [
                each.as_value() for each in own if isinstance(each, contents.Result) and not each.is_withdrawn
            ]
            rulings = [
                value for each in own if isinstance(each, contents.Ruling) for value in each.as_values()
            ]
            cases = phase.cases and CaseCounts(*phase.cases)
            measures = replace(self.plugins.measures, cases=cases, previous=previous, house=house)
            rulings += withdrawals(phase.withdrawn)
            board = scoring.tally(results, rulings, measures, with_final=phase.has_final)
            if scoring.looks_back:
                official = board.ranked(FINAL if phase.has_final else STANDINGS)
                ranking = (row.team for row in official if row.team not in unranked)
                previous = {team: rank for rank, team in enumerate(ranking, 1)}
            standings = standings_of(board, scoring, measures, unranked)
            yield slug, contents.tables_of(standings, {key: team.name for key, team in teams.items()})

    def _check_files(self, record: contents.Result, inputs: contents.Inputs) -> Iterator[str]:
        for *_, digest in filter(None, [*inputs.entries, inputs.case]):
            name = self._zip.find(f"{contents.FILES}{digest}")
            if not name or hashlib.sha256(self._zip.read(name)).hexdigest() != digest:
                fate = "has been altered" if name else "is missing"
                yield f"{self._named(record)} needs {contents.FILES}{digest}, which {fate}."

    def _named(self, record: contents.Result | contents.Ruling) -> str:
        if isinstance(record, contents.Ruling):
            return f"Record {record.number} (a ruling)"
        what = f"submission {record.seats[0].submission}" if record.seats else "a failure"
        return f"Record {record.number} ({f'match {record.match}' if record.match else what})"

    def _file(self, digest: str) -> bytes:
        return self._read(f"{contents.FILES}{digest}")

    def _read(self, name: str) -> bytes:
        if (found := self._zip.find(name)) is None:
            raise ArchiveError(f"It has no {name}, so it is not a competition's archive, or not a whole one.")
        return self._zip.read(found)

    def _text(self, name: str) -> str:
        return decode_text(self._read(name), errors="replace")


def _differences(table: str, stated: list[Any], computed: list[Any]) -> Iterator[str]:
    for place, (said, due) in enumerate(itertools.zip_longest(stated, computed), 1):
        if not _agree(said, due):
            yield f"Row {place} of {table} is {_row(said)}, but the ledger gives {_row(due)}."


def _agree(said: Any, due: Any) -> bool:
    if isinstance(said, dict) and isinstance(due, dict):
        return said.keys() == due.keys() and all(_agree(said[key], due[key]) for key in due)
    if isinstance(said, float) and isinstance(due, float):
        return math.isclose(said, due, rel_tol=FLOAT_TOLERANCE)
    return bool(said == due)


def _row(row: Any) -> str:
    if row is None:
        return "nothing"
    cells = ", ".join(f"{key} {value}" for key, value in row["cells"].items())
    return f"rank {row['rank']}: {row['team']!r} with submission {row['submission']} ({cells})"
