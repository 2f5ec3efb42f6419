"""The machine checks of a claim. Each check yields a sentence for every error that it finds."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from urllib.parse import urlsplit

from challenges.files.archive import Archive, ArchiveError
from challenges.lab import file_types
from challenges.lab.brief import Terms
from challenges.lab.fields import plain_path
from challenges.lab.result import INSTRUCTIONS, LINK, NAME, Artifact, Evidence, Result
from formats.lab.contracts.values import Brief, as_text

PROMPT = "prompt.md"
UNHASHED = (NAME, "readme.md", PROMPT)  # allowed without being listed; only result.json is shown
YEARS = range(2000, 3000)


def listed_files(result: Result) -> list[tuple[str, str, str | None]]:
    """Return the path, kind and hash of each artifact and evidence file."""
    files = [(each.path, each.kind, each.sha256) for each in result.artifacts]
    evidence = (each for each in result.evidence if each.kind != LINK)
    return [*files, *((plain_path(each.location), each.kind, each.sha256) for each in evidence)]


def unlisted_instructions(result: Result) -> str | None:
    path = result.reproducibility.instructions_path
    return None if path in [each for each, _, _ in listed_files(result)] else path


def delivered(terms: Terms, result: Result) -> dict[str, Artifact]:
    """Map the brief's paths to the result's artifacts. Each may be in a subfolder, and matches only once."""
    pairs = [
        (wanted.path, each)
        for wanted in terms.artifacts
        for each in result.artifacts
        if each.kind == wanted.kind and f"/{each.path}".endswith(f"/{wanted.path}")
    ]
    pairs.sort(key=lambda pair: (pair[0] != pair[1].path, -len(pair[0]), len(pair[1].path)))
    matched: dict[str, Artifact] = {}
    for path, artifact in pairs:
        if artifact not in matched.values():
            matched.setdefault(path, artifact)
    return matched


def prompt_digest(prompt: bytes) -> str:
    """Return the prompt's SHA-256, ignoring any BOM or CRLF line endings that an editor added."""
    return _digest(as_text(prompt))


def check_files(result: Result, archive: Archive) -> Iterator[str]:
    listed = list(dict.fromkeys(listed_files(result)))
    for path in dict.fromkeys(path for path, _, _ in listed):
        listings = [(kind, digest) for each, kind, digest in listed if each == path]
        yield from _check_file(path, listings, archive)
    known = {path for path, _, _ in listed}
    if instructions := unlisted_instructions(result):
        known.add(instructions)
        yield from _check_instructions(instructions, archive)
    for name in archive.names:
        if name not in known and name.lower() not in UNHASHED:
            yield f"{name!r} is in the bundle, but is listed neither as an artifact nor as evidence."


def check_consistency(result: Result) -> Iterator[str]:
    if (year := result.executed_at.year) not in YEARS:
        yield f"executed_at is in the year {year}. Give the time of the run, from {YEARS[0]} to {YEARS[-1]}."
    if not result.prompt_echo.sha256:
        yield (
            f"There is no prompt_echo.sha256. Save the prompt that you used as {PROMPT}, beside {NAME}, "
            "and `podium pack` computes it."
        )
    for path in _duplicates(each.path for each in result.artifacts):
        yield f"The artifact {path!r} is listed twice."
    for id in _duplicates(each.id for each in result.evidence):
        yield f"Two pieces of evidence have the id {id!r}."
    for link in (each for each in result.evidence if each.kind == LINK):
        yield from _check_link(link)
    ids = {each.id for each in result.evidence}
    for outcome in result.criterion_outcomes:
        for missing in (each for each in outcome.evidence_refs if each not in ids):
            yield f"The criterion {outcome.id!r} cites the evidence {missing!r}, which is not listed."
        if result.claim.passed and not outcome.passed:
            yield f"The claim passes, but the criterion {outcome.id!r} does not."
    if result.reproducibility.status == "partially-reproducible" and not result.reproducibility.notes.strip():
        yield "It is partially reproducible, so write the differences down in reproducibility.notes."


def check_against_brief(brief: Brief, result: Result, archive: Archive) -> Iterator[str]:
    terms = Terms.of(brief.files)
    yield from _check_prompt(brief, result, archive)
    yield from _check_criteria(terms, result)
    spent, budget = result.budget_actual, terms.budget
    files = max(len(result.artifacts), spent.output_files or 0 if spent else 0)
    if files > budget.output_files_max:
        yield f"It has {files} output files, and the budget allows {budget.output_files_max}."
    if spent and (minutes := spent.wall_clock_minutes or 0) > budget.wall_clock_minutes:
        yield f"It took {minutes:g} minutes, and the budget allows {budget.wall_clock_minutes:g}."
    matched = delivered(terms, result)
    for wanted in terms.artifacts if result.claim.passed else ():
        if wanted.required and wanted.path not in matched:
            yield f"The claim passes, but the required artifact {wanted.path!r} ({wanted.kind}) is missing."


def _check_prompt(brief: Brief, result: Result, archive: Archive) -> Iterator[str]:
    expected = (brief.prompt_sha256, _digest(brief.prompt))  # two, if the brief was hashed with CRLF
    named = f"{brief.id} version {brief.version}"
    advice = {
        _digest(f"{brief.prompt}\n"): " Yours only has one newline too many at its end: remove it.",
        _digest(brief.prompt.rstrip("\n")): " Yours lacks only the final newline: add it.",
    }
    if (echo := result.prompt_echo.sha256) and echo not in expected:
        yield f"The prompt hash is {echo}, but that of {named} is {expected[0]}.{advice.get(echo, '')}"
    if (path := archive.find(PROMPT)) and path not in (each.path for each in result.artifacts):
        try:
            if (used := prompt_digest(archive.read(path))) not in expected:
                fix = advice.get(used, " A result must come from the brief's prompt, unchanged.")
                yield f"{path!r} in the bundle is not the prompt of {named}.{fix}"
        except ArchiveError as error:
            yield str(error)


def _check_instructions(path: str, archive: Archive) -> Iterator[str]:
    try:
        if path not in archive.names:
            yield f"The instructions for reproducing it, {path!r}, are not in the bundle."
        elif real := file_types.mismatch(INSTRUCTIONS, archive.read(path)):
            yield f"The instructions for reproducing it must be text, but {path!r} is {real}."
    except ArchiveError as error:
        yield str(error)


def _check_file(path: str, listings: list[tuple[str, str | None]], archive: Archive) -> Iterator[str]:
    if path not in archive.names:
        near = archive.find(path)
        yield f"{path!r} is listed, but is not in the bundle.{f' There is {near!r}.' if near else ''}"
        return
    try:
        content = archive.read(path)
    except ArchiveError as error:
        yield str(error)
        return
    digest = hashlib.sha256(content).hexdigest()
    for kind, expected in listings:
        if expected is None:
            yield f"{path!r} has no sha256. `podium pack` computes it."
        elif expected != digest:
            with_lf = hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
            hint = " Its line endings were changed to CRLF." if expected == with_lf else ""
            yield f"{path!r} has changed: its SHA-256 is {digest}, not {expected}.{hint}"
        if real := file_types.mismatch(kind, content):
            yield f"{path!r} is listed as {kind}, but it is {real}."


def _check_link(link: Evidence) -> Iterator[str]:
    try:
        match = re.match(r"https://[^\s\\]+$", link.location, re.IGNORECASE)
        is_https = bool(match and urlsplit(link.location).hostname)
    except ValueError:
        is_https = False
    if not is_https:
        yield f"The link {link.id!r} must be an address that begins with https://."
    if link.sha256:
        yield f"The link {link.id!r} cannot have a hash, since it is never fetched."


def _check_criteria(terms: Terms, result: Result) -> Iterator[str]:
    outcomes, kinds = result.criterion_outcomes, {each.id: each.kind for each in result.evidence}
    for id in _duplicates(each.id for each in outcomes):
        yield f"The criterion {id!r} has two outcomes."
    known = [each.id for each in terms.verification]
    yield from (f"The brief has no criterion {each.id!r}." for each in outcomes if each.id not in known)
    for criterion in terms.verification:
        if (outcome := next((each for each in outcomes if each.id == criterion.id), None)) is None:
            yield f"The criterion {criterion.id!r} has no outcome."
            continue
        for kind in criterion.evidence_required:
            if kind not in map(kinds.get, outcome.evidence_refs):
                yield f"The criterion {criterion.id!r} needs evidence of the kind {kind}, and cites none."


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _duplicates(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]
