"""What a schedule promises."""

import itertools
from datetime import UTC, datetime, timedelta
from functools import cached_property

from challenges.contracts.challenge import Challenge
from competitions.schedules.contract import Candidate, PlannedRun, Purpose, Schedule, Situation
from formats.cases.contracts.case import Split
from formats.cases.contracts.challenge import CaseChallenge
from formats.cases.contracts.schedule import CaseSchedule
from formats.ladder.contracts import Draw, RoundSchedule
from formats.season.contracts.schedule import CalendarSchedule
from podium.plugin.conformance.check import Breach, Subject, require
from podium.plugin.conformance.example_game import SEEDS
from scoring.plugin import SettingsError
from scoring.values import Status

NOW = datetime(2030, 1, 1, tzinfo=UTC)
HIDDEN = SEEDS[:3]
HOUSE = (901, 902)
CASES = {Split.DEVELOPMENT: (1, 2), Split.VALIDATION: (3, 4), Split.TEST: (5, 6)}
MAX_STEPS = 100
MAX_WINDOWS = 1000


class Pairings(Subject[Schedule]):
    @cached_property
    def accepted(self) -> dict[str, Challenge]:
        accepted, refusal = {}, None
        for name, challenge in self.partners.items():
            try:
                self.plugin.check({name: challenge})
            except SettingsError as error:
                refusal = error
            except Exception as error:
                raise Breach(f"For {name}, check() raises {error!r}. Refuse with SettingsError.") from error
            else:
                accepted[name] = challenge
        require(accepted, f"It refuses every challenge that it was tried with. {refusal}")
        return accepted

    def situation(self, name: str, candidate: Candidate) -> Situation:
        challenge = self.accepted[name]
        return Situation(
            now=NOW,
            problems={name: challenge},
            hidden_seeds=HIDDEN,
            candidates=[candidate],
            house={name: HOUSE if challenge.seats > 1 else ()},
            cases={split: CASES[split] if isinstance(challenge, CaseChallenge) else () for split in Split},
        )

    def course(self, name: str, number: int = 1, status: Status = Status.SUCCEEDED) -> list[PlannedRun]:
        """All that it plans for a submission whose runs end like that, as a server would ask for it."""
        runs: dict[str, Status | None] = {
            PlannedRun.alone(Purpose.SCREEN, number, name).key: Status.SUCCEEDED
        }
        made: list[PlannedRun] = []
        for _ in range(MAX_STEPS):
            plans = self.plugin.plan(self.situation(name, Candidate(number, dict(runs))))
            if not (new := [plan for plan in plans if plan.key not in runs]):
                return made
            made += new
            runs |= dict.fromkeys((plan.key for plan in new), status)
        raise Breach(
            f"For {name}, it is still planning new runs after {MAX_STEPS} turns, so no verdict comes."
        )

    def finals(self, name: str, number: int = 1) -> list[PlannedRun]:
        if not isinstance(self.plugin, CaseSchedule):
            return []
        return list(self.plugin.plan_final(self.situation(name, Candidate(number, {}))))


def it_accepts_a_challenge_or_says_why_not(subject: Pairings) -> None:
    assert subject.accepted


def every_submission_comes_to_a_verdict(subject: Pairings) -> None:
    for name in subject.accepted:
        subject.course(name, status=Status.FAILED)
        is_scored = any(plan.purpose is Purpose.SCORE for plan in subject.course(name))
        is_scored_later = isinstance(subject.plugin, RoundSchedule | CalendarSchedule)
        require(is_scored or is_scored_later, f"For {name}, it never plans a run with the purpose SCORE.")


def its_runs_can_be_played(subject: Pairings) -> None:
    for name, challenge in subject.accepted.items():
        keys: set[str] = set()
        for number in (1, 2):
            for plan in (*subject.course(name, number), *subject.finals(name, number)):
                run = f"For {name}, the run {plan.key!r}"
                require(
                    plan.key not in keys,
                    f"{run} has the key of another. Put the submission's number into it.",
                )
                keys.add(plan.key)
                require(
                    plan.problem == name, f"{run} is of the problem {plan.problem!r}, which does not exist."
                )
                is_seated = len(plan.seats) == challenge.seats and {*plan.seats} <= {number, *HOUSE}
                require(
                    is_seated,
                    f"{run} seats {plan.seats}. It needs {challenge.seats} of the candidate and the house.",
                )
                if isinstance(challenge, CaseChallenge):
                    require(
                        any(plan.case in each for each in CASES.values()),
                        f"{run} is on no case of the phase.",
                    )
                else:
                    require(plan.seeds, f"{run} has no seed.")


def the_same_situation_gives_the_same_plan(subject: Pairings) -> None:
    for name in subject.accepted:
        plans = [(subject.course(name), subject.finals(name)) for _ in range(2)]
        require(plans[0] == plans[1], f"For {name}, it plans other runs when it is asked again.")


def what_is_hidden_is_played_only_unseen(subject: Pairings) -> None:
    """A team reads the log of a trial and of a practice run, and sees how a scored case ended."""
    splits = {Purpose.SCORE: CASES[Split.VALIDATION], Purpose.FINAL: CASES[Split.TEST]}
    for name in subject.accepted:
        for plan in (*subject.course(name), *subject.finals(name)):
            run = f"For {name}, the {plan.purpose} run {plan.key!r}"
            require(
                plan.purpose in splits or not {*plan.seeds} & {*HIDDEN},
                f"{run} shows a hidden seed to its team.",
            )
            allowed = splits.get(plan.purpose, CASES[Split.DEVELOPMENT])
            require(plan.case is None or plan.case in allowed, f"{run} is on a case of another split.")


def its_rounds_are_whole_and_repeatable(subject: Pairings) -> None:
    """For a RoundSchedule."""
    if not isinstance(schedule := subject.plugin, RoundSchedule):
        return
    for last in (NOW, NOW + timedelta(days=1, seconds=7)):
        require(
            schedule.next_round_at(NOW, last) > last, "The next round is due no later than the last began."
        )
    for (name, challenge), count in itertools.product(subject.accepted.items(), (1, 2, 7, 24)):
        strengths, seeds = {bot: float(bot % 5) for bot in range(1, count + 1)}, []
        for seed in HIDDEN[:2]:
            draw = Draw(seed=seed, strengths=strengths, seats={name: challenge.seats}, house={name: HOUSE})
            require(
                (lobbies := list(schedule.draw(draw))) == list(schedule.draw(draw)),
                "The same draw gives other lobbies.",
            )
            for lobby in lobbies:
                is_full = len(lobby.seats) == challenge.seats and {*lobby.seats} <= {*strengths, *HOUSE}
                require(is_full and lobby.problem == name, f"With {count} bots, {lobby} cannot be played.")
            seeds += [lobby.seed for lobby in lobbies]
        require(
            len({*seeds, *HIDDEN}) == len(seeds) + len(HIDDEN),
            "A match's seed is published, so each needs a fresh one.",
        )


def its_calendar_is_in_order(subject: Pairings) -> None:
    """For a CalendarSchedule."""
    if not isinstance(schedule := subject.plugin, CalendarSchedule):
        return
    windows = list(itertools.islice(schedule.windows(NOW, ["one", "other"], []), MAX_WINDOWS + 1))
    require(0 < len(windows) <= MAX_WINDOWS, f"It must have from 1 to {MAX_WINDOWS:,} windows.")
    free_from = NOW
    for number, window in enumerate(windows, 1):
        require(
            free_from <= window.opens_at < window.closes_at, f"Window {number} is empty, or opens too early."
        )
        for each in window.sub_rounds:
            times = [
                window.opens_at,
                each.opens_at,
                each.gate_closes_at,
                each.deadline_at,
                each.results_at,
                window.closes_at,
            ]
            require(
                times == sorted(times),
                f"In window {number}, the times of a sub-round are out of order: {each}.",
            )
        free_from = window.closes_at
    later = schedule.windows(NOW, ["one", "other"], [windows[0].closes_at])
    require(
        all(each.opens_at >= windows[0].closes_at for each in later), "It plans a window that was kept again."
    )


CHECKS = (
    it_accepts_a_challenge_or_says_why_not,
    every_submission_comes_to_a_verdict,
    its_runs_can_be_played,
    the_same_situation_gives_the_same_plan,
    what_is_hidden_is_played_only_unseen,
    its_rounds_are_whole_and_repeatable,
    its_calendar_is_in_order,
)
