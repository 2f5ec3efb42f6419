"""The conformance checks of a schedule."""

import itertools
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cached_property

from challenges.contracts.challenge import Challenge
from competitions.schedules.contract import Candidate, PlannedRun, Purpose, Schedule, Situation
from formats.cases.contracts.case import Split
from formats.cases.contracts.challenge import CaseChallenge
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


class ScheduleSubject(Subject[Schedule]):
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

    def planned_runs(self, name: str, number: int = 1, status: Status = Status.SUCCEEDED) -> list[PlannedRun]:
        """Return every run that the schedule plans for a submission whose runs all end with `status`."""
        screening = PlannedRun.alone(Purpose.SCREEN, number, name)
        runs: dict[str, Status | None] = {screening.key: Status.SUCCEEDED}
        planned: list[PlannedRun] = []
        for _ in range(MAX_STEPS):
            plans = self.plugin.plan(self.situation(name, Candidate(number, dict(runs))))
            if not (new := [plan for plan in plans if plan.key not in runs]):
                return planned
            planned += new
            runs |= dict.fromkeys((plan.key for plan in new), status)
        raise Breach(f"For {name}, it is still planning runs after {MAX_STEPS} steps, so no verdict comes.")

    def finals(self, name: str, number: int = 1) -> list[PlannedRun]:
        if not self.plugin.plays_final:
            return []
        return list(self.plugin.plan_final(self.situation(name, Candidate(number, {}))))


def it_accepts_a_challenge_or_says_why_not(subject: ScheduleSubject) -> None:
    assert subject.accepted


def every_submission_comes_to_a_verdict(subject: ScheduleSubject) -> None:
    for name in subject.accepted:
        subject.planned_runs(name, status=Status.FAILED)
        is_scored = any(plan.purpose is Purpose.SCORE for plan in subject.planned_runs(name))
        is_scored_later = (
            isinstance(subject.plugin, RoundSchedule | CalendarSchedule)
            or subject.plugin.plays_earlier_entries
        )
        require(is_scored or is_scored_later, f"For {name}, it never plans a run with the purpose SCORE.")


def its_runs_can_be_played(subject: ScheduleSubject) -> None:
    for name, challenge in subject.accepted.items():
        keys: set[str] = set()
        for number in (1, 2):
            for plan in (*subject.planned_runs(name, number), *subject.finals(name, number)):
                run = f"For {name}, the run {plan.key!r}"
                require(plan.key not in keys, f"{run} has the key of another. Add the submission's number.")
                keys.add(plan.key)
                require(plan.problem == name, f"{run} is for the unknown problem {plan.problem!r}.")
                is_seated = len(plan.seats) == challenge.seats and {*plan.seats} <= {number, *HOUSE}
                needed = f"It needs {challenge.seats} seats, filled by the candidate and house bots."
                require(is_seated, f"{run} seats {plan.seats}. {needed}")
                if isinstance(challenge, CaseChallenge):
                    is_known = any(plan.case in each for each in CASES.values())
                    require(is_known, f"{run} is on no case of the phase.")
                else:
                    require(plan.seeds, f"{run} has no seed.")


def the_same_situation_gives_the_same_plan(subject: ScheduleSubject) -> None:
    for name in subject.accepted:
        plans = [(subject.planned_runs(name), subject.finals(name)) for _ in range(2)]
        require(plans[0] == plans[1], f"For {name}, it plans other runs when it is asked again.")


def what_is_hidden_is_played_only_unseen(subject: ScheduleSubject) -> None:
    """Teams can read the logs of trials and practice runs, and can see how each scored case ended."""
    splits = {Purpose.SCORE: CASES[Split.VALIDATION], Purpose.FINAL: CASES[Split.TEST]}
    for name in subject.accepted:
        for plan in (*subject.planned_runs(name), *subject.finals(name)):
            run = f"For {name}, the {plan.purpose} run {plan.key!r}"
            if plan.purpose not in splits:
                require({*plan.seeds}.isdisjoint(HIDDEN), f"{run} shows a hidden seed to its team.")
            allowed = splits.get(plan.purpose, CASES[Split.DEVELOPMENT])
            require(plan.case is None or plan.case in allowed, f"{run} is on a case of another split.")


def its_rounds_are_whole_and_repeatable(subject: ScheduleSubject) -> None:
    if not isinstance(schedule := subject.plugin, RoundSchedule):
        return
    for last in (NOW, NOW + timedelta(days=1, seconds=7)):
        require(schedule.next_round_at(NOW, last) > last, "The next round is due no later than the last one.")
    for (name, challenge), count in itertools.product(subject.accepted.items(), (1, 2, 7, 24)):
        strengths, seeds = {bot: float(bot % 5) for bot in range(1, count + 1)}, []
        for seed in HIDDEN[:2]:
            draw = Draw(seed=seed, strengths=strengths, seats={name: challenge.seats}, house={name: HOUSE})
            draw = replace(draw, teams={bot: bot for bot in strengths})
            if schedule.has_finished(draw):
                continue
            lobbies = list(schedule.draw(draw))
            require(lobbies == list(schedule.draw(draw)), "The same draw gives other lobbies.")
            for lobby in lobbies:
                is_full = len(lobby.seats) == challenge.seats and {*lobby.seats} <= {*strengths, *HOUSE}
                require(is_full and lobby.problem == name, f"With {count} bots, {lobby} cannot be played.")
            seeds += [lobby.seed for lobby in lobbies]
        are_fresh = len({*seeds, *HIDDEN}) == len(seeds) + len(HIDDEN)
        require(are_fresh, "A match's seed is published, so each needs a fresh one.")


def its_calendar_is_in_order(subject: ScheduleSubject) -> None:
    if not isinstance(schedule := subject.plugin, CalendarSchedule):
        return
    windows = list(itertools.islice(schedule.windows(NOW, ["one", "other"], []), MAX_WINDOWS + 1))
    require(0 < len(windows) <= MAX_WINDOWS, f"It must have from 1 to {MAX_WINDOWS:,} windows.")
    free_from = NOW
    for number, window in enumerate(windows, 1):
        start, end = window.opens_at, window.closes_at
        require(free_from <= start < end, f"Window {number} is empty, or opens too early.")
        for each in window.sub_rounds:
            times = [start, each.opens_at, each.gate_closes_at, each.deadline_at, each.results_at, end]
            require(times == sorted(times), f"A sub-round of window {number} has times out of order: {each}.")
        free_from = end
    later = schedule.windows(NOW, ["one", "other"], [windows[0].closes_at])
    require(all(each.opens_at >= windows[0].closes_at for each in later), "It plans a kept window again.")


CHECKS = (
    it_accepts_a_challenge_or_says_why_not,
    every_submission_comes_to_a_verdict,
    its_runs_can_be_played,
    the_same_situation_gives_the_same_plan,
    what_is_hidden_is_played_only_unseen,
    its_rounds_are_whole_and_repeatable,
    its_calendar_is_in_order,
)
