"""Checks an archive's ledger items against their digests, and its boards against the ledger."""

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
LEDGER_ITEM: TypeAdapter[contents.LedgerItem] = TypeAdapter(contents.LedgerItem)


class Checker:
    """Checks one archive. Each check yields its findings, and raises ArchiveError if a file is unreadable."""

    def __init__(self, content: bytes) -> None:
        self._zip = Archive(content, BOUNDS)
        try:
            index = contents.Index.model_validate_json(self._text(contents.INDEX))
        except ValidationError as error:
            reason = explain(error)[:300]
            raise ArchiveError(f"{contents.INDEX} is damaged, or of a newer Podium. {reason}") from None
        try:
            self.definition = Definition.parse(self._read(contents.DEFINITION))
            self.plugins = self.definition.assembled()
        except SettingsError as error:
            raise ArchiveError(f"{contents.DEFINITION} cannot be used here. {error}") from None
        self.event, self.digests, self.version = index.event, index.digests, index.version
        self.ledger: dict[int, contents.LedgerItem] = {}

    def check_ledger(self) -> Iterator[str]:
        """Load the ledger items and check their digests. Call this before the other checks."""
        if contents.digest_of(self.definition) != self.digests.definition:
            yield f"{contents.DEFINITION} has been altered."
        if contents.digest_of(self.event) != self.digests.event:
            yield f"The teams or the phases in {contents.INDEX} have been altered."
        for line_number, line in enumerate(self._text(contents.LEDGER).split("\n"), 1):
            try:
                item = LEDGER_ITEM.validate_json(line) if line.strip() else None
            except ValidationError as error:
                yield f"Line {line_number} of {contents.LEDGER} is not a ledger item. {explain(error)[:200]}"
                continue
            if item and self.ledger.setdefault(item.number, item) is not item:
                yield f"Ledger item {item.number} is there twice."
        self.ledger = dict(sorted(self.ledger.items()))
        listed = self.digests.records
        for number in sorted({*self.ledger, *listed, *range(1, len(listed) + 1)}):
            if (item := self.ledger.get(number)) is None:
                yield f"Ledger item {number} is missing."
            elif listed.get(number) != contents.digest_of(item):
                yield f"{self._describe(item)} has been {'altered' if number in listed else 'added'}."
            elif isinstance(item, contents.Result) and item.inputs:
                yield from self._check_files(item, item.inputs)

    @property
    def has_other_scoring(self) -> bool:
        """Whether the archive was made with a different version of the scoring than the installed one."""
        stated = {
            slug: each.scoring_version or self.event.scoring_version
            for slug, each in self.event.phases.items()
        }
        return any(self.plugins.in_phase(slug).scoring.version != each for slug, each in stated.items())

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
                    rows = stated[phase][key]["rows"]
                    errors = _differences(f"{key} in {phase}", rows, tables[key]["rows"])
                    yield from itertools.islice(errors, None if self.has_other_scoring else MAX_ROWS_NAMED)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            yield f"The ledger gives no boards that can be compared with {contents.BOARDS}: {error!r}."

    def playable(self) -> list[contents.Result]:
        return [each for each in self.ledger.values() if isinstance(each, contents.Result) and each.inputs]

    def is_installed(self, item: contents.Result) -> bool:
        return CHALLENGES.load(item.challenge).version == item.challenge_version

    def check_by_playing(self, item: contents.Result, sandbox: Sandbox) -> Iterator[str]:
        """Play a result again and compare its metrics. For a case, skip all but the score: they are times."""
        inputs = item.inputs
        assert inputs
        challenge = Choice(plugin=item.challenge, settings=item.settings).build(CHALLENGES)
        challenge.warm_up()
        entries = [Entry(name, self._file(digest)) for name, digest in inputs.entries]
        game, case = Game(tuple(item.seeds), len(entries), secret=inputs.secret), inputs.case
        if case:
            game = challenge.with_archived_input(game, case[0], case[1], self._file(case[2]))
        kinds = (challenge.entry, *self.plugins.kinds.values())  # the organizer may have changed the kind
        base = next(
            (each for each in kinds if inputs.kind_settings.keys() <= each.setting_fields().keys()), kinds[0]
        )
        kind = base.configured(inputs.kind_settings, base)
        try:
            report = evaluate(challenge, game, entries, sandbox, kind)
        except ChallengeError as error:
            yield f"{self._describe(item)} cannot be played again. {error}"
            return
        if not report.outcome:
            yield f"{self._describe(item)} does not succeed when it is played again."
            return
        compared = [metric.name for metric in challenge.configured_metrics()[: 1 if case else None]]
        for seat, again in zip(item.seats, report.outcome.seats, strict=False):
            if name := next((name for name in compared if seat.metrics.get(name) != again[name]), None):
                stated = f"{self._describe(item)} has {name} {seat.metrics.get(name)}"
                yield f"{stated}, but playing it again gives {again[name]}."

    def _boards(self) -> Iterator[tuple[str, dict[str, Any]]]:
        teams = self.event.teams
        house = tuple(key for key, team in teams.items() if team.is_house or team.is_guest)
        unranked = {*house, *(key for key, team in teams.items() if team.is_baseline)}
        previous: dict[int, int] = {}
        for slug, start in ((each.slug, each.starts_at) for each in self.definition.phases):
            phase, plugins = self.event.phases[slug], self.plugins.in_phase(slug)
            scoring, previous = plugins.scoring, previous if plugins.scoring.looks_back else {}
            items = [item for item in self.ledger.values() if item.phase in (None, slug)]
            played = (item for item in items if isinstance(item, contents.Result))
            results = [item.as_value() for item in played if not item.is_withdrawn]
            ruled = (item for item in items if isinstance(item, contents.Ruling))
            rulings = [value for item in ruled for value in item.as_values()]
            cases = phase.cases and CaseCounts(*phase.cases)
            measures = replace(plugins.measures, cases=cases, previous=previous, house=house)
            measures = replace(
                measures, started_at=start.timestamp() if start else 0, format_data=phase.format_data
            )
            rulings += withdrawals(phase.withdrawn)
            board = scoring.tally(results, rulings, measures, with_final=phase.has_final)
            if self.plugins.looks_back:
                official = board.ranked(FINAL if phase.has_final else STANDINGS)
                ranking = (row.team for row in official if row.team not in unranked)
                previous = {team: rank for rank, team in enumerate(ranking, 1)}
            standings = standings_of(board, scoring, measures, unranked)
            yield slug, contents.tables_of(standings, {key: team.name for key, team in teams.items()})

    def _check_files(self, item: contents.Result, inputs: contents.Inputs) -> Iterator[str]:
        for *_, digest in filter(None, [*inputs.entries, inputs.case]):
            name = self._zip.find(f"{contents.FILES}{digest}")
            if not name or hashlib.sha256(self._zip.read(name)).hexdigest() != digest:
                problem = "has been altered" if name else "is missing"
                yield f"{self._describe(item)} needs {contents.FILES}{digest}, which {problem}."

    def _describe(self, item: contents.LedgerItem) -> str:
        if isinstance(item, contents.Ruling):
            subject = "a ruling"
        elif item.match:
            subject = f"match {item.match}"
        else:
            subject = f"submission {item.seats[0].submission}" if item.seats else "a failure"
        return f"Ledger item {item.number} ({subject})"

    def _file(self, digest: str) -> bytes:
        return self._read(f"{contents.FILES}{digest}")

    def _read(self, name: str) -> bytes:
        if (found := self._zip.find(name)) is None:
            raise ArchiveError(f"It has no {name}, so it is not a competition's archive, or not a whole one.")
        return self._zip.read(found)

    def _text(self, name: str) -> str:
        return decode_text(self._read(name), errors="replace")


def _differences(table: str, stated_rows: list[Any], computed_rows: list[Any]) -> Iterator[str]:
    for number, (stated, computed) in enumerate(itertools.zip_longest(stated_rows, computed_rows), 1):
        if not _agree(stated, computed):
            yield f"Row {number} of {table} is {_row(stated)}, but the ledger gives {_row(computed)}."


def _agree(stated: Any, computed: Any) -> bool:
    if isinstance(stated, dict) and isinstance(computed, dict):
        return stated.keys() == computed.keys() and all(_agree(stated[key], computed[key]) for key in stated)
    if isinstance(stated, float) and isinstance(computed, float):
        return math.isclose(stated, computed, rel_tol=FLOAT_TOLERANCE)
    return bool(stated == computed)


def _row(row: Any) -> str:
    if row is None:
        return "nothing"
    cells = ", ".join(f"{key} {value}" for key, value in row["cells"].items())
    return f"rank {row['rank']}: {row['team']!r} with submission {row['submission']} ({cells})"
