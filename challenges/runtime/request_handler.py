"""Serves a challenge's requests from the players in its seats."""

import math
import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from challenges.contracts.arena import Arena, SeatReport
from challenges.contracts.challenge import Challenge
from challenges.contracts.faults import ChallengeError, CompileError, EntryFault, EntryTimedOut
from challenges.contracts.requests import (
    Artifact,
    Ask,
    Assign,
    Compile,
    Dialogue,
    Dismiss,
    Execute,
    Executed,
    Interact,
    Job,
    JobPair,
    Judgement,
    Request,
    Restart,
    RunEntry,
    Turn,
)
from challenges.contracts.submission_kind import Aftermath, Player
from challenges.resources.provision import NO_RESOURCES, Resources
from challenges.runtime import jobs
from challenges.runtime.budget import Budget
from challenges.runtime.dialogue import converse
from challenges.runtime.execution import execute, finish, launched
from challenges.runtime.replies import parse_reply
from challenges.runtime.timed_requests import TimedRequest, TimeLimits, wait_for
from challenges.runtime.watchdog import Watchdog
from sandboxing.contract import MB, Sandbox

if TYPE_CHECKING:
    from challenges.languages.builds import Build
    from challenges.languages.source import Source

MAX_COMMANDS = MAX_ARTIFACTS = 10_000  # in one run


class Exchange(NamedTuple):
    """A question and its reply. Playing the same replies again gives the same outcome."""

    seat: int
    function: str
    reply: Any
    asked_at: float  # seconds into the run
    seconds: float


Observer = Callable[[Exchange], object]
"""Receives each exchange as it happens. The handler stores none, because replies can be many and large."""


class RequestHandler:
    """Holds the players of one run and their time budgets, and serves the challenge's requests."""

    def __init__(
        self,
        challenge: Challenge,
        players: Sequence[Player],
        sandbox: Sandbox | None,
        observe: Observer | None = None,
        resources: Resources = NO_RESOURCES,
    ) -> None:
        self.challenge, self.players = challenge, players
        self.sandbox, self.resources = sandbox, resources  # for the challenge's own commands
        self.started = time.monotonic()
        self.observe = observe or (lambda exchange: None)
        self.max_play_seconds = challenge.limits().wall_seconds * max(1, len(players))
        self.budgets = [Budget(player, challenge.budget_seconds) for player in players]
        self.aftermaths = [Aftermath()] * len(players)
        self.seat_reports = [SeatReport() for _ in players]
        self.cpu_charged = [math.inf] * len(players)  # see `TimedRequest.cpu_charged`
        self.last_asked: int | None = None
        self.is_secret = False  # whether the entries' logs stay hidden
        self.commands = 0
        self.executed_seconds = 0.0
        self.executed = Aftermath()  # the CPU time and memory of the commands
        self.judgement: Judgement | None = None
        self.artifacts: list[Artifact] = []

    def play(self, play: Generator[Request, Any, object]) -> object:
        watchdog = Watchdog(
            self.max_play_seconds, lambda: sum(each.busy_wait.seconds for each in self.budgets)
        )
        with watchdog.watching():
            return self._play(play, watchdog)

    def _play(self, play: Generator[Request, Any, object], watchdog: Watchdog) -> object:
        reply: Any = None
        while True:
            watchdog.check()
            watchdog.is_in_challenge = True
            try:
                request = play.throw(reply) if isinstance(reply, EntryFault) else play.send(reply)
            except StopIteration as end:
                return end.value
            except (EntryFault, ChallengeError):
                raise
            except Exception as error:
                raise ChallengeError(f"The challenge raised {error!r}.") from error
            finally:
                watchdog.is_in_challenge = False
            try:
                reply = self.serve(request)
            except EntryFault as fault:
                reply = fault

    def serve(self, request: object) -> Any:
        match request:
            case Ask():
                return self.ask(request)
            case Turn():
                return self.turn(request)
            case Restart():
                self.stop(request.seat)
            case Dismiss(seat):
                self.stop(seat)
                seconds = self.budgets[seat].spent + self.executed_seconds
                return replace(self.aftermaths[seat], seconds=seconds)
            case Assign(assignment, seat):
                player = self.player(seat)
                self.budgets[seat].settle()
                player.assign(assignment)
            case Execute():
                return self.execute(request)
            case Compile(source):
                return self.compile(source)
            case RunEntry():
                return self.run_entry(request)
            case Interact():
                return self.interact(request)
            case Job():
                return self.job(request)
            case JobPair():
                return self.job_pair(request)
            case Judgement():
                self.judgement = request
            case Artifact():
                if len(self.artifacts) == MAX_ARTIFACTS:
                    raise ChallengeError(f"The challenge yielded more than {MAX_ARTIFACTS:,} artifacts.")
                self.artifacts.append(request)
            case _:
                raise ChallengeError(f"The challenge yielded {request!r}, which is not a request.")
        return None

    def ask(self, ask: Ask) -> Any:
        self.last_asked, player = ask.seat, self.player(ask.seat)
        self.cpu_charged[ask.seat], budget = math.inf, self.budgets[ask.seat]
        if budget.left <= 0:
            raise budget.exceeded()
        player.prepare()
        asked = time.monotonic()
        raw, seconds = budget.ask(ask), time.monotonic() - asked
        reply = parse_reply(raw, ask)
        self.observe(Exchange(ask.seat, ask.function, reply, asked - self.started, seconds))
        return reply

    def execute(self, request: Execute) -> Executed:
        executed = execute(request, self.command_sandbox(request.datasets))
        self.executed_seconds += executed.seconds
        self.executed = self.executed.then(_usage(executed))
        return executed

    def compile(self, source: "Source") -> "Build":
        from challenges.languages.builds import build  # most challenges never need it

        try:
            return build(source, self.command_sandbox())
        except CompileError as error:
            raise ChallengeError(f"In one of the challenge's own programs: {error}") from None

    def run_entry(self, request: RunEntry) -> Executed:
        with self.player(request.seat).launch(request, is_dialogue=False) as process:
            executed = finish(process, request.limits, request.limits.output_mb * MB)
        self.aftermaths[request.seat] = self.aftermaths[request.seat].then(_usage(executed))
        return executed

    def interact(self, request: Interact) -> Dialogue:
        seat, sandbox = request.entry.seat, self.command_sandbox(request.judge.datasets)
        with (
            launched(request.judge, sandbox, is_dialogue=True) as (judge, printed),
            self.player(seat).launch(request.entry, is_dialogue=True) as entry,
        ):
            dialogue = converse(request, entry, judge, printed)
        self.aftermaths[seat] = self.aftermaths[seat].then(_usage(dialogue.entry))
        return dialogue

    def job(self, job: Job) -> Executed:
        visible = self.resources.readable_by_entries(self.is_secret) if job.datasets is None else ()
        executed = jobs.run_job(job, self.command_sandbox(visible), self.mounts_of(job))
        self.count_job(job, executed)
        return executed

    def job_pair(self, pair: JobPair) -> tuple[Executed | None, Executed | None]:
        mounts = self.mounts_of(pair.entry), self.mounts_of(pair.judge)
        played, judged = jobs.run_pair(pair, self.command_sandbox(), *mounts)
        if played:
            self.count_job(pair.entry, played)
        return played, judged

    def mounts_of(self, job: Job) -> jobs.Mounts:
        return self.resources.folders(job.datasets or {}, job.runs_entry, self.is_secret)

    def count_job(self, job: Job, executed: Executed) -> None:
        if job.runs_entry:
            self.aftermaths[0] = self.aftermaths[0].then(replace(_usage(executed), log=executed.log))

    def command_sandbox(self, datasets: Sequence[str] = ()) -> Sandbox:
        if self.sandbox is None:
            raise ChallengeError("The challenge asked to run a command, but it is played with no sandbox.")
        if self.commands == MAX_COMMANDS:
            raise ChallengeError(f"The challenge asked to run more than {MAX_COMMANDS:,} commands.")
        self.commands += 1
        return self.resources.for_commands(self.sandbox, datasets)

    def turn(self, turn: Turn) -> dict[int, Any]:
        if not isinstance(arena := self.challenge, Arena):
            raise ChallengeError("Only a subclass of Arena may yield a Turn.")
        on_time = arena.setup_seconds if turn.is_setup else arena.decision_ms / 1000
        timeout = on_time if turn.is_setup else max(on_time, arena.silence_seconds)
        seated = [(self.player(ask.seat), ask) for ask in turn.asks()]
        playing = [(player, ask) for player, ask in seated if not self.seat_reports[ask.seat].out]
        for player, ask in playing:
            self.budgets[ask.seat].settle()
            player.prepare()
        requests = []
        for player, ask in playing:
            limits = TimeLimits(on_time, timeout, self.budgets[ask.seat].left)
            requests.append(TimedRequest(player, ask, limits, self.cpu_charged[ask.seat]))
        wait_for(requests, on_time)
        judged = {request.ask.seat: self.judge(arena, turn, request) for request in requests}
        return {seat: judged.get(seat, turn.default) for seat in turn.arguments}

    def judge(self, arena: Arena, turn: Turn, request: TimedRequest) -> Any:
        """Return the seat's reply, or the turn's default. A seat that is out is stopped at once."""
        ask, fault, reply = request.ask, request.fault, None
        seat_report, budget = self.seat_reports[ask.seat], self.budgets[ask.seat]
        budget.charge(request.wall_seconds)
        self.cpu_charged[ask.seat] = request.cpu_charged
        if budget.left < 0:
            fault = budget.exceeded()
        elif request.raw is not None:
            try:
                reply = parse_reply(request.raw, ask)
                if turn.check:
                    turn.check(ask.seat, reply)
            except EntryFault as invalid:
                fault = invalid
        elif not fault:
            fault = EntryTimedOut(f"The entry was silent for {arena.silence_seconds:g} s.")
        accepts = seat_report.accepts_setup if turn.is_setup else seat_report.accepts_decision
        if not accepts(arena, request.own_seconds, fault):
            reply = turn.default
        if seat_report.out:
            self.stop(ask.seat)
            seat_report.out = self.aftermaths[ask.seat].fault or seat_report.out
        asked_at = request.asked_at - self.started
        self.observe(Exchange(ask.seat, ask.function, reply, asked_at, request.wall_seconds))
        return reply

    def player(self, seat: int) -> Player:
        if not 0 <= seat < len(self.players):
            raise ChallengeError(f"The challenge addressed seat {seat} of {len(self.players)}.")
        return self.players[seat]

    def stop(self, seat: int) -> None:
        player = self.player(seat)
        try:
            self.budgets[seat].settle()
        finally:
            aftermath, self.cpu_charged[seat] = player.stop(), math.inf
        self.aftermaths[seat] = self.aftermaths[seat].then(aftermath)


def _usage(executed: Executed) -> Aftermath:
    return Aftermath(cpu_seconds=executed.cpu_seconds, peak_memory_mb=executed.peak_memory_mb)
