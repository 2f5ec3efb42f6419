"""Plugins for the tests. They are found by their entry points and use only what any author can."""

from datetime import timedelta
from pathlib import Path
from typing import Literal

from podium.plugin import (
    STANDINGS,
    AgentChallenge,
    AgentZip,
    Arena,
    Artifact,
    Ask,
    Audience,
    Challenge,
    Column,
    EntryFault,
    Grade,
    Judgement,
    Lobby,
    Metric,
    Outcome,
    PythonFile,
    RoundSchedule,
    Row,
    Scoring,
    Table,
    Turn,
)


class Claim(Challenge):
    """The score is whatever the entry says, so that a test can choose it."""

    entry = PythonFile(functions=["score"])
    metrics = [Metric("value")]
    has_bug: bool = False

    def play(self, game):
        for audience in Audience:
            yield Artifact(f"for-{audience}", audience.encode(), audience)
        value = yield Ask("score", game.trial, expect=int)
        return Outcome(value=value // (not self.has_bug))


class Golf(Challenge):
    """Lower is better. The entry says its score, and the organizer can change what is made of it."""

    entry = PythonFile(functions=["score"])
    metrics = [Metric("strokes", better="lower")]
    factor: int = 1
    least: int = -1000
    gives: Literal["score", "nothing", "nan", "inf", "-inf", "huge", "text"] = "score"
    note: str | None = None
    extras: dict[str, int] = {}

    def play(self, game):
        value = yield Ask("score", game.trial, expect=int)
        if value < self.least:
            raise EntryFault("That is too good to be true.")
        if game.trial or self.gives == "score":
            return Outcome(strokes=value * self.factor)
        odd = {"nothing": None, "huge": -(10**400), "text": "1"}
        return Outcome(strokes=odd[self.gives] if self.gives in odd else float(self.gives))


class Auction(Arena):
    """The same for several seats."""

    entry = PythonFile(functions=["score"])
    metrics = [Metric("value")]
    house_bots = sorted(Path(__file__).with_name("house").glob("*.py"))
    seats: int = 5
    is_careless: bool = False

    def play(self, game):
        for seat in range(game.seats * self.is_careless):
            yield Ask("score", seat=seat)
        bids = yield Turn("score", dict.fromkeys(range(game.seats), ()), expect=int, default=0, is_setup=True)
        return Outcome(*({"value": bid} for bid in bids.values()))


class Fragile(Scoring):
    """Ranks by the last result, and breaks on a chosen score."""

    breaks_on: int = 13

    def tables(self, measures):
        return [Table(STANDINGS, "Standings", (Column("score", "Score"),))]

    def count(self, board, result, measures):
        [seat] = result.seats
        value = seat.metrics["value"]
        assert value != self.breaks_on
        cells = {"score": value}
        board.put(
            Row(
                table=STANDINGS,
                key=seat.team,
                team=seat.team,
                submission=seat.submission,
                order=(-value,),
                cells=cells,
            )
        )


class KingOfTheHill(RoundSchedule):
    """The last winner meets the next team, until all have played."""

    sees_results = True

    def plan(self, situation):
        return [trial for candidate in situation.candidates for trial in situation.trials(candidate)]

    def next_round_at(self, opening, last):
        return (last or opening) + timedelta(seconds=1)

    def has_finished(self, draw):
        return draw.number >= len(draw.teams)

    def draw(self, draw):
        queue = sorted(draw.teams, key=draw.teams.get)
        last = [seat for result in draw.results[-1:] for seat in result.seats]
        king = max(last, key=lambda seat: seat.metrics["value"]).submission if last else queue[0]
        [problem] = draw.seats
        yield Lobby(problem, (king, queue[draw.number]), draw.seed, stage=f"Challenge {draw.number}")


class Shout(AgentChallenge):
    """Write a word in capitals."""

    entry = AgentZip()

    def judge(self, case):
        answer = (yield from self.exchange(case)).get("answer.txt", b"")
        yield Artifact("answer.txt", answer, Audience.PUBLIC)
        if answer == case.hidden["answer.txt"]:
            return Judgement(Grade.SUCCEEDED)
        return Judgement(Grade.FAILED, f"That is not {case.id} in capitals.", answer.decode())
