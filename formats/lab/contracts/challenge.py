"""The contract of a challenge that takes claims."""

import json
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import ClassVar, Self

from challenges.contracts.challenge import Challenge, Game, Play, Steps
from challenges.contracts.requests import Artifact, Audience
from challenges.contracts.submission_kind import Entry
from formats.lab.contracts.values import Brief, Bundle, Claim, Exhibit
from sandboxing.files import Files
from scoring.contract import Measures
from scoring.ledger import CHECKS_FAILED, ClaimStatus
from scoring.values import Metric, Outcome

CHECKS = "checks.json"


@dataclass(frozen=True)
class Shelf:
    """The briefs that a claim may name."""

    ids: Sequence[str]
    versions: Callable[[str], Mapping[str, Brief]]  # returns a brief's versions, given its id
    advice: str = ""  # shown when a claim names an unknown brief

    @classmethod
    def of(cls, briefs: Sequence[Brief], advice: str = "") -> Self:
        ids = sorted({brief.id for brief in briefs})
        return cls(ids, lambda id: {brief.version: brief for brief in briefs if brief.id == id}, advice)


@dataclass(frozen=True)
class Check:
    """The result of an automated check of one criterion."""

    criterion: str
    passed: bool
    output: str


class ClaimChallenge(Challenge):
    """A challenge whose entries are claims. Podium checks each claim, and a maintainer may then verify it."""

    metrics = (Metric("criteria_passed"), Metric(CHECKS_FAILED, "lower"))

    briefs: ClassVar[Path | None] = None
    """A folder of briefs that a new competition begins with."""

    extension = "lab"
    replays_entries = False
    source_terms = (
        "Your manifest is public at once, and the files that it lists when a maintainer accepts them for "
        "display."
    )
    local_runner = "formats.lab.local_runner:ClaimRunner"

    example_statuses: ClassVar[Mapping[str, ClaimStatus]] = {}
    """The status that a demo gives to each of `examples`, by name."""

    @abstractmethod
    def read_briefs(self, source: Path | bytes) -> Iterator[Brief]:
        """Yield the briefs in a folder or a zip. Raises BriefError if one is invalid."""

    @abstractmethod
    def brief(self, files: Files) -> Brief:
        """Return the brief that is made of these files."""

    @abstractmethod
    def revised(self, brief: Brief, version: str, prompt: str) -> Brief:
        """Return a new version of the brief with another prompt. Raises BriefError if it is invalid."""

    @abstractmethod
    def examine(self, entry: Entry, shelf: Shelf) -> Bundle:
        """Check an upload quickly, and return its bundle. Raises EntryRejected with all the findings."""

    @abstractmethod
    def claim(self, manifest: bytes, brief: Brief) -> Claim:
        """Return the claim in the manifest of a bundle that has passed `examine`."""

    @abstractmethod
    def check(self, brief: Brief) -> Steps[tuple[Claim, Sequence[Check]]]:
        """Get the entry from its seat, and run the brief's automated checks on it."""

    def measures(self, measures: Measures) -> Measures:
        return replace(measures, has_claims=True)

    def play(self, game: Game) -> Play:

        claim, checks = yield from self.check(game.brief)
        document = {
            "version": 1,
            "checks": [asdict(check) for check in checks],
            "enclosed": [asdict(each) for each in claim.enclosed],
        }
        yield Artifact(CHECKS, json.dumps(document, indent=2).encode(), Audience.OWNER)
        refuted = {check.criterion for check in checks if not check.passed}
        claimed = {criterion for criterion, answer in claim.answers.items() if answer.passed}
        return Outcome(criteria_passed=len(claimed - refuted), checks_failed=len(refuted))


def read_checks(content: bytes) -> dict[str, Check]:
    """Return the checks in the artifact CHECKS, by criterion."""
    return {each["criterion"]: Check(**each) for each in json.loads(content)["checks"]}


def read_enclosed(content: bytes) -> list[Exhibit]:
    """Return the evidence that the artifact CHECKS lists in addition to the manifest's."""
    return [Exhibit(**each) for each in json.loads(content).get("enclosed", ())]
