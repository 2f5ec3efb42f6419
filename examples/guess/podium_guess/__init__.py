from pathlib import Path

from podium.plugin import Ask, Challenge, Game, Metric, Outcome, Play, PythonFile


class Guess(Challenge):
    """Find the hidden number, from 0 to 99, in as few guesses as you can."""

    entry = PythonFile(functions=["guess"])
    metrics = (Metric("guesses", better="lower"),)
    examples = (Path(__file__).with_name("halving.py"),)

    most_guesses: int = 100  # a setting

    def play(self, game: Game) -> Play:
        secret, hint = game.random.randrange(100), None
        for guesses in range(1, self.most_guesses):
            guess = yield Ask("guess", hint, expect=int)
            if guess == secret:
                return Outcome(guesses=guesses)
            hint = "higher" if guess < secret else "lower"
        return Outcome(guesses=self.most_guesses)
