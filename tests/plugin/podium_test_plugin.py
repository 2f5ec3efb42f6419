"""Plugins for the tests. They are found by their entry points and use only what any author can."""

from podium.plugin import (
    STANDINGS,
    Artifact,
    Ask,
    Audience,
    Challenge,
    Column,
    Game,
    Metric,
    Outcome,
    Play,
    PythonFile,
    Row,
    Scoring,
    Table,
)


class Guess(Challenge):
    """Find the hidden number in as few guesses as you can."""

    entry = PythonFile(functions=["guess"])
    metrics = [Metric("guesses", better="lower")]

    def play(self, game: Game) -> Play:
        secret, hint = game.random.randrange(100), None
        for turn in range(1, 101):  # noqa: B007
            guess = yield Ask("guess", hint, expect=int)
            if guess == secret:
                break
            hint = "higher" if guess < secret else "lower"
        return Outcome(guesses=turn)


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
