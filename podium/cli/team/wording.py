"""Describing a submission in words, from the API's JSON."""

from typing import Any

PURPOSES = {"screen": "screening", "review": "review by a model", "trial": "trial", "score": "scoring"}


def stage(submission: dict[str, Any]) -> str:
    """Describe the progress of an unfinished submission."""
    progress, position = submission["progress"], submission["queue_position"]
    unfinished = (run["purpose"] for run in submission["runs"] if run["status"] in ("queued", "running"))
    step = PURPOSES.get(next(unfinished, "score"), "scoring")
    step = f"{progress['done']} of {progress['total']} cases done" if progress else step
    return f"Number {position} in the queue ({step})." if position else f"Running ({step})."


def has_bad_grade(submission: dict[str, Any]) -> bool:
    """Return whether the entry was judged in full and did not pass, as with a wrong answer."""
    from challenges.contracts.requests import PASSING_GRADES

    return bool(submission.get("problem")) and submission["grade"] not in ("", *PASSING_GRADES)


def outcome(submission: dict[str, Any]) -> str:
    head, score, points = f"Submission {submission['id']}", submission["score"], submission["points"]
    if submission["status"] in ("queued", "running"):
        return f"{head} has no verdict yet. {stage(submission)}"
    if submission["status"] != "succeeded":
        words = {
            "rejected": "was rejected",
            "cancelled": "was cancelled",
            "held": "is held for the organizer",
            "error": "hit a platform fault",
        }
        return f"{head} {words.get(submission['status'], submission['status'].replace('_', ' '))}."
    if submission["claim_status"]:
        return f"{head} is a claim, and is {submission['claim_status']}."
    if score is None:
        return f"{head} was accepted."
    earned = "" if points is None else f" and earned {points:,} point{'s' * (points != 1)}"
    hidden = " Others will see it when the board is revealed." * submission["hidden"]
    if submission.get("problem") and (grade := submission["grade"].replace("_", " ")):
        return f"{head}, for {submission['problem']}: {grade}, score {round(score, 6):,.10g}.{hidden}"
    passed = " No case passed." if submission["progress"] and not submission["progress"]["passed"] else ""
    return f"{head} scored {round(score, 6):,.10g}{earned}.{passed}{hidden}"
