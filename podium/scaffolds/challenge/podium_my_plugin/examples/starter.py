"""Takes each item that still fits."""


def pack(items: list[dict[str, int]], capacity: int) -> list[int]:
    chosen = []
    for index, item in enumerate(items):
        if item["weight"] <= capacity:
            chosen.append(index)
            capacity -= item["weight"]
    return chosen
