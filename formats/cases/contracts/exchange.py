"""The zip exchange: an agent gets `case.zip`, and hands in `result.zip`."""

from pydantic import BaseModel, TypeAdapter

from challenges.contracts.faults import EntryFault
from challenges.contracts.requests import MAX_HANDED_IN_BYTES, Assignment
from challenges.files.archive import Archive, ArchiveError, Bounds, pack
from challenges.files.documents import DocumentError, read_json
from sandboxing.files import Files

PROTOCOL = "1"
RESULT = "result.zip"
BOUNDS = Bounds(files=100, unpacked_bytes=MAX_HANDED_IN_BYTES)
MALFORMED = "The agent's output is malformed."


class ResultHeader(BaseModel):
    """The field that every `result.json` has."""

    case_id: str


RESULT_HEADER = TypeAdapter(ResultHeader)


def assignment(case_id: str, files: Files) -> Assignment:
    return Assignment(
        inputs={"case.zip": pack(files.items())}, environment={"PODIUM_CASE_ID": case_id}, outputs=(RESULT,)
    )


def result(case_id: str, outputs: Files) -> dict[str, bytes]:
    """Return the files of the agent's `result.zip`. Raises EntryFault if it is missing or malformed."""
    if RESULT not in outputs:
        raise EntryFault(f"The agent left no output/{RESULT}, or it is not an ordinary file.")
    try:
        files = dict(Archive(outputs[RESULT], BOUNDS).items())
        header = read_json(RESULT_HEADER, "result.json", files.get("result.json"))
    except (ArchiveError, DocumentError) as error:
        raise EntryFault(MALFORMED, f"In {RESULT}: {error}") from None
    check_case_id(case_id, header.case_id)
    return files


def check_case_id(expected: str, given: str) -> None:
    if given != expected:
        raise EntryFault(
            "The agent's result is for another case.", f"It names {given[:100]!r}, not {expected!r}."
        )
