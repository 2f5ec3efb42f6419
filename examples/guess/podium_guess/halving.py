"""Halves what is left with each guess."""

low, high = 0, 99


def guess(hint: str | None) -> int:
    global low, high
    if hint == "higher":
        low = (low + high) // 2 + 1
    elif hint == "lower":
        high = (low + high) // 2 - 1
    return (low + high) // 2
