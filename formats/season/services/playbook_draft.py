"""A first draft of a playbook. It takes only counts and tool names from replays, so it holds no content."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from statistics import median
from typing import Any

OPENING_CALLS = 3


def draft(replays: Sequence[Mapping[str, Any]], tools: Collection[str], budget: int) -> str:
    """There must be a replay. A name that is not one of `tools` was the agent's own text, and is left out."""
    attempts = [[call for call in replay["calls"] if call["tool"] in tools] for replay in replays]
    calls = [call for attempt in attempts for call in attempt]
    failed = [call for call in calls if "error" in call["result"]]
    repeats = sum(
        "error" in one["result"] and (one["tool"], one["arguments"]) == (other["tool"], other["arguments"])
        for attempt in attempts
        for one, other in pairwise(attempt)
    )
    openings = Counter(
        tuple(call["tool"] for call in attempt[:OPENING_CALLS]) for attempt in attempts if attempt
    )
    [(opening, times)] = openings.most_common(1) or [((), len(attempts))]
    seconds = median(attempt[-1]["seconds"] if attempt else 0 for attempt in attempts)
    submitted = sum(replay["ending"] == "submitted" for replay in replays)
    shares = (
        f"| `{tool}` | {count / len(attempts):.1f} | {count / len(calls):.0%} |"
        for tool, count in Counter(call["tool"] for call in calls).most_common()
    )
    first_calls = ", ".join(f"`{tool}`" for tool in opening) or "none"
    notes = sum(bool(replay["note"]) for replay in replays)
    lines = [
        "## How the champion worked\n",
        f"These figures come from the replays of its counted attempts ({len(replays)}).\n",
        f"- **Budget.** Typically {median(map(len, attempts)):g} of {budget} calls, in {seconds:.0f} s.",
        f"- **Opening.** Its usual first calls were {first_calls} ({times} of {len(attempts)} attempts).",
        f"- **Errors.** {len(failed)} of {len(calls)} calls failed. It repeated {repeats} of those.",
        f"- **Finishing.** It ended {submitted} of its attempts itself, and wrote a note in {notes}.\n",
        "| tool | calls in an attempt | share |",
        "| --- | --- | --- |",
    ]
    return "\n".join([*lines, *shares])
