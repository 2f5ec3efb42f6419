"""The evidence lab's challenge."""

import hashlib
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from challenges.contracts.challenge import Steps
from challenges.contracts.faults import ChallengeError, EntryRejected
from challenges.contracts.requests import Ask, Execute, Executed
from challenges.contracts.submission_kind import Entry
from challenges.files.archive import Archive
from challenges.lab import brief as briefs
from challenges.lab import fields, findings
from challenges.lab.brief import CHECKS, Terms
from challenges.lab.kind import HARD_LIMITS, EvidenceBundle, open_bundle
from challenges.lab.reading import claim_of
from challenges.lab.result import INSTRUCTIONS, NAME, BriefReference, Result
from formats.lab.contracts.challenge import Check, ClaimChallenge, Shelf
from formats.lab.contracts.values import Brief, Bundle, Claim, Exhibit
from sandboxing.contract import Limits
from sandboxing.files import Files
from scoring.ledger import ClaimStatus

HERE = Path(__file__).parent
MAX_FINDINGS = 100
MAX_BRIEFS_NAMED = 30
NOT_STARTED = (126, 127)  # a shell's exit codes for a program that cannot be run, or found
EXAMPLES = {
    "lights_out": ClaimStatus.VERIFIED,
    "lights_out_plain": ClaimStatus.UNVERIFIED,
    "clock": ClaimStatus.VERIFIED,
    "clock_hasty": ClaimStatus.DISPUTED,
    "kiln_report": ClaimStatus.WITHDRAWN,
    "orbits": ClaimStatus.UNVERIFIED,
}


class Lab(ClaimChallenge):
    """Give an AI system one shot at a frozen brief, and hand in what it made, with evidence."""

    entry = EvidenceBundle()
    briefs = HERE / "briefs"
    rules = HERE / "rules.md"
    examples = tuple(HERE / "examples" / name for name in EXAMPLES)
    example_statuses = EXAMPLES

    budget_seconds: float = Field(default=60, gt=0, description="The time for each automated check.")

    def read_briefs(self, source: Path | bytes) -> Iterator[Brief]:
        return briefs.read_all(source)

    def brief(self, files: Files) -> Brief:
        return briefs.read(files)

    def revised(self, brief: Brief, version: str, prompt: str) -> Brief:
        return briefs.revised(brief, version, prompt)

    def examine(self, entry: Entry, shelf: Shelf) -> Bundle:
        (archive, manifest), found = open_bundle(entry.content), list[str]()
        document = fields.parsed(NAME, manifest, found)
        brief = _brief_named(document, shelf, found)
        if result := fields.validated(Result, NAME, document, found):
            found += findings.check_against_brief(brief, result, archive) if brief else ()
            found += [*findings.check_consistency(result), *findings.check_files(result, archive)]
        if found or not (result and brief):
            lines = [f"- {each}" for each in list(dict.fromkeys(found))[:MAX_FINDINGS]]
            raise EntryRejected("\n".join(["The machine checks found:", *lines]))
        files = {path: archive.read(path) for path, _, _ in findings.listed_files(result)}
        files |= {each.location: archive.read(each.location) for each in _enclosed(result, archive)}
        return Bundle(brief, self.claim(manifest, brief), manifest, files)

    def claim(self, manifest: bytes, brief: Brief) -> Claim:
        return claim_of(_result(manifest), Terms.of(brief.files))

    def check(self, brief: Brief) -> Steps[tuple[Claim, Sequence[Check]]]:
        content = yield Ask("bundle", expect=bytes, max_bytes=HARD_LIMITS.unpacked_bytes)
        self.examine(Entry("", content), Shelf.of([brief]))  # the code below assumes a valid bundle
        archive, manifest = open_bundle(content)
        result, terms = _result(manifest), Terms.of(brief.files)
        files = {name: content for name, content in brief.files.items() if name.startswith(CHECKS)}
        for path, artifact in findings.delivered(terms, result).items():
            files[f"artifacts/{path}"] = archive.read(artifact.path)
        limits, checks = Limits(wall_seconds=self.budget_seconds, memory_mb=1024, disk_mb=512), []
        for criterion in (each for each in terms.verification if each.check):
            ran: Executed = yield Execute(criterion.check, files, limits=limits, logs_stdout=True)
            if ran.code in NOT_STARTED and not ran.limit:
                raise ChallengeError(
                    f"The check of {criterion.id!r} in {brief.id} version {brief.version} cannot be run: "
                    f"`{shlex.join(criterion.check)}` exits with {ran.code}. The organizer must install its "
                    f"program, or fix the brief in a new version.\n{ran.log}".strip()
                )
            stopped = f"\nIt passed {limits.describe(ran.limit)}." if ran.limit else ""
            checks.append(Check(criterion.id, not (ran.code or ran.limit), (ran.log + stopped).strip()))
        return replace(claim_of(result, terms), enclosed=_enclosed(result, archive)), checks


def _result(manifest: bytes) -> Result:
    return Result.model_validate(fields.parsed(NAME, manifest, []))


def _enclosed(result: Result, archive: Archive) -> list[Exhibit]:
    if (path := findings.unlisted_instructions(result)) is None:
        return []
    digest = hashlib.sha256(archive.read(path)).hexdigest()
    description = "How to reproduce it."
    return [Exhibit(id="", kind=INSTRUCTIONS, location=path, sha256=digest, description=description)]


def _brief_named(document: dict[str, object] | None, shelf: Shelf, found: list[str]) -> Brief | None:
    if not (named := document and fields.validated(BriefReference, NAME, document.get("challenge"), [])):
        return None  # validating the whole document reports the cause
    if not (versions := shelf.versions(named.id)):
        ids = ", ".join(shelf.ids[:MAX_BRIEFS_NAMED]) + ", and more" * (len(shelf.ids) > MAX_BRIEFS_NAMED)
        found.append(f"There is no brief {named.id!r}. There is: {ids or 'none'}. {shelf.advice}".strip())
    elif named.version not in versions:
        has = f"It has: {', '.join(versions)}. {shelf.advice}".strip()
        found.append(f"The brief {named.id} has no version {named.version!r}. {has}")
    return versions.get(named.version)
