"""Looks through the attempts of one sub-round for signs that bots are not playing by themselves."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from formats.season.contracts.transcript import Call
from formats.season.contracts.watermarks import marks_in

RARE_SHARE = 0.05  # of a sub-round's bots; two bots always count as rare
MIN_RARE_ARGUMENTS_LENGTH = 20  # anyone may send {} or a wrong page
LOCKSTEP_SECONDS = 0.25
LOCKSTEP_SHARE = 0.9
MIN_TIMED_CALLS = 10
MIN_TIMED_SECONDS = 10  # scripts that rush through an attempt all look alike
MAX_QUOTE = 500  # characters


class Kind(StrEnum):
    FOREIGN_MARK = "foreign_mark"
    SAME_RARE_ERROR = "same_rare_error"
    ACTED_WITHOUT_READING = "acted_without_reading"
    MATCHING_TIMING = "matching_timing"
    SHARED_CREDENTIAL = "shared_credential"
    CHECK_FAILED = "check_failed"  # not a suspicion: it tells the organizer what was not checked


@dataclass(frozen=True, kw_only=True)
class Trace:
    attempt: int
    team: int
    joined: float  # seconds into the sub-round
    calls: Sequence[Call]
    failed: Sequence[bool]  # for each call
    note: str

    def texts(self) -> Iterator[tuple[str, str]]:
        """Yield each text that the agent wrote, after a label for where it is."""
        for number, call in enumerate(self.calls, 1):
            yield f"Call {number}", _call_text(call)
        yield "The final note", self.note


class Finding(NamedTuple):
    kind: Kind
    attempt: int
    other: int  # a team
    evidence: str


def foreign_marks(trace: Trace, mark_owners: Mapping[str, int]) -> Iterator[Finding]:
    """Find other bots' marks in what the agent wrote. `mark_owners` gives the team of each mark."""
    for place, text in trace.texts():
        for mark in marks_in(text):
            if (owner := mark_owners.get(mark, trace.team)) != trace.team:
                evidence = f"{place} holds {mark}, which only the other bot was shown: {text[:MAX_QUOTE]}"
                yield Finding(Kind.FOREIGN_MARK, trace.attempt, owner, evidence)


def rare_errors(traces: Sequence[Trace]) -> Iterator[Finding]:
    by_call: dict[str, dict[int, Trace]] = defaultdict(dict)
    for trace in traces:
        for call, failed in zip(trace.calls, trace.failed, strict=True):
            if failed and len(json.dumps(call.arguments)) >= MIN_RARE_ARGUMENTS_LENGTH:
                by_call[_call_text(call)][trace.team] = trace
    for text, by_team in by_call.items():
        if len(by_team) <= max(2, RARE_SHARE * len(traces)):
            first, *others = by_team.values()
            evidence = f"Only {len(by_team)} of {len(traces)} bots made this failing call: {text[:MAX_QUOTE]}"
            for other in others:
                yield Finding(Kind.SAME_RARE_ERROR, other.attempt, first.team, evidence)


def matching_timing(traces: Sequence[Trace]) -> Iterator[Finding]:
    timelines = sorted(
        ([(trace.joined + call.seconds, call.tool) for call in trace.calls], trace.attempt, trace.team)
        for trace in traces
        if len(trace.calls) >= MIN_TIMED_CALLS
        and trace.calls[-1].seconds - trace.calls[0].seconds >= MIN_TIMED_SECONDS
    )
    for index, (one, _, team) in enumerate(timelines):
        for other, attempt, _ in timelines[index + 1 :]:
            if other[0][0] - one[0][0] > LOCKSTEP_SECONDS:
                break
            pairs = zip(one, other, strict=False)
            alike = sum(a[1] == b[1] and abs(a[0] - b[0]) <= LOCKSTEP_SECONDS for a, b in pairs)
            if alike >= LOCKSTEP_SHARE * (calls := max(len(one), len(other))):
                evidence = f"{alike} of {calls} calls used the same tool within {LOCKSTEP_SECONDS} s."
                yield Finding(Kind.MATCHING_TIMING, attempt, team, evidence)


def _call_text(call: Call) -> str:
    return f"{call.tool} {json.dumps(call.arguments, sort_keys=True, ensure_ascii=False)}"
