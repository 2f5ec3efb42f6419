from pathlib import Path

from pydantic import Field

from podium.plugin import Ask, Challenge, EntryFault, Game, Metric, Outcome, Play, PythonFile

HERE = Path(__file__).parent


class MyPlugin(Challenge):
    """Pack the most value into a bag."""

    entry = PythonFile(functions=["pack"])
    metrics = (Metric("value"), Metric("weight", better="lower"))
    examples = (HERE / "examples" / "starter.py",)
    rules = HERE / "rules.md"

    # Fields are the organizer's settings. They are public.
    items: int = Field(default=30, ge=1, le=1000, description="The items to choose from.")
    capacity: int = Field(default=200, ge=1, description="The weight that the bag holds.")

    def play(self, game: Game) -> Play:
        dice = game.random  # all chance comes from here, so that a seed decides the game
        items = [{"weight": dice.randint(1, 50), "value": dice.randint(1, 50)} for _ in range(self.items)]
        chosen = yield Ask("pack", items, self.capacity, expect=list[int])
        if len(set(chosen)) < len(chosen) or not all(0 <= index < len(items) for index in chosen):
            raise EntryFault("The entry chose an item twice, or one that does not exist.")
        weight = sum(items[index]["weight"] for index in chosen)
        if weight > self.capacity:
            raise EntryFault("The bag is too heavy.", f"It weighs {weight}.")
        return Outcome(value=sum(items[index]["value"] for index in chosen), weight=weight)
