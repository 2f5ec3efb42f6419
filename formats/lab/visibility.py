"""What a viewer may see of claims.

A claim's manifest, status and rulings are public. Its files are public while it is accepted for display and
is not withdrawn. Its entrant, maintainers and organizers can always see the files.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import OuterRef, Q, QuerySet, Subquery, prefetch_related_objects
from django.urls import reverse

from competitions import blobs
from competitions.disclosure import Viewer
from competitions.judging.rulings import claim_status, set_aside
from competitions.models import Artifact, Competition, Ruling, Submission
from formats.lab.contracts import values
from formats.lab.contracts.challenge import CHECKS, Check, read_checks, read_enclosed
from formats.lab.models import Claim
from formats.lab.services import verification
from formats.lab.services.briefs import challenge_of
from scoring.ledger import CLAIM_ACTIONS, Action, ClaimStatus


@dataclass(frozen=True)
class ShownRuling:
    action: str
    by: str  # a maintainer's name, or the entrant's
    note: str
    digest: str
    at: datetime


@dataclass(frozen=True, kw_only=True)
class ShownClaim:
    competition: str
    number: int
    team: str
    team_id: int
    digest: str
    manifest: str  # its SHA-256
    submitted_at: datetime
    brief_key: int
    brief: values.Brief
    content: values.Claim
    status: ClaimStatus
    displayed: bool
    has_files: bool
    unranked: str
    checks: Mapping[str, Check]  # by criterion; their output goes with the files
    rulings: Sequence[ShownRuling]

    @property
    def note(self) -> ShownRuling | None:
        """The ruling that gave the claim its status."""
        deciding = [each for each in self.rulings if each.action not in (Action.SHOW, Action.HIDE)]
        return deciding[-1] if deciding and self.status is not ClaimStatus.UNVERIFIED else None

    @property
    def obstacles(self) -> list[str]:
        """The reasons why the claim can never be verified."""
        has_failed = not all(each.passed for each in self.checks.values())
        return [*self.content.obstacles, *[verification.CHECK_FAILED] * has_failed]

    @property
    def exhibits(self) -> list[values.Exhibit]:
        return [*self.content.artifacts, *self.content.evidence]

    def file(self, digest: str) -> values.Exhibit | None:
        """Return the file with this digest, if the viewer may download it."""
        if digest == self.manifest:
            return values.Exhibit(id="", kind="text", location="result.json", sha256=digest)
        return next((each for each in self.exhibits if self.has_files and each.sha256 == digest), None)

    def file_url(self, digest: str) -> str:
        return reverse("podium-api:record-file", args=[self.competition, self.number, digest])


def gallery(visible: QuerySet[Submission]) -> QuerySet[Submission]:
    """Return the visible submissions that a maintainer has accepted for display."""
    last = Ruling.objects.filter(submission=OuterRef("pk"), action__in=(Action.SHOW, Action.HIDE)).reverse()
    return visible.alias(shown=Subquery(last.values("action")[:1])).filter(shown=Action.SHOW)


def unreviewed(visible: QuerySet[Submission]) -> QuerySet[Submission]:
    """Return the visible submissions that are checked and unverified, oldest first."""
    deciding = (Action.ATTEST, Action.DISPUTE, Action.SETTLE, Action.WITHDRAW)
    last = Ruling.objects.filter(submission=OuterRef("pk"), action__in=deciding).reverse()
    checked = visible.filter(status=Submission.Status.SUCCEEDED).order_by("number")
    checked = checked.alias(decided=Subquery(last.values("action")[:1]))
    return checked.filter(Q(decided__isnull=True) | Q(decided=Action.SETTLE))


def earlier_claims(
    visible: QuerySet[Submission], claim: ShownClaim, competition: Competition
) -> list[Submission]:
    """Return the visible earlier claims to the same brief that share an artifact with it, newest first."""
    challenge, own = challenge_of(competition), {each.sha256 for each in claim.content.artifacts}
    earlier = visible.filter(number__lt=claim.number, claim__brief__name=claim.brief.id)
    others = Claim.objects.filter(submission__in=earlier).select_related("submission__team")
    return [
        other.submission
        for other in others.order_by("-submission__number")
        if own.intersection(each.sha256 for each in other.as_value(challenge, claim.brief).artifacts)
    ]


def show_claims(viewer: Viewer, competition: Competition, listed: Sequence[Submission]) -> list[ShownClaim]:
    """Return what the viewer may see of each claim. `listed` must come from `disclosure.submissions`."""
    challenge = challenge_of(competition)
    prefetch_related_objects(listed, "claim__brief", "rulings__author", "rulings__submission")
    prefetch_related_objects(listed, "runs__result__rulings", "team__rulings")
    briefs = {brief: brief.as_value(challenge) for brief in {each.claim.brief for each in listed}}
    artifacts = Artifact.objects.filter(run__submission__in=listed, name=CHECKS)
    check_digests = dict(artifacts.values_list("run__submission", "digest"))
    shown = []
    for submission in listed:
        brief = briefs[submission.claim.brief]
        claim, checks = submission.claim.as_value(challenge, brief), {}
        if submission.pk in check_digests:
            checks = read_checks(content := blobs.read(check_digests[submission.pk]))
            claim = replace(claim, evidence=[*claim.evidence, *read_enclosed(content)])
        shown.append(_show_claim(viewer, submission, brief, claim, checks))
    return shown


def _show_ruling(ruling: Ruling, submission: Submission) -> ShownRuling:
    by = ruling.author.get_username() if ruling.author else submission.team.name
    return ShownRuling(ruling.action, by, ruling.reason, ruling.digest, ruling.recorded_at)


def _show_claim(
    viewer: Viewer, submission: Submission, brief: values.Brief, claim: values.Claim, checks: dict[str, Check]
) -> ShownClaim:
    status, displayed = claim_status(submission), verification.is_displayed(submission)
    has_lapsed = status is ClaimStatus.VERIFIED and verification.has_failed_a_check(submission)
    is_insider = viewer.is_organizer or viewer.is_maintainer or viewer.team == submission.team
    has_files = is_insider or (displayed and status is not ClaimStatus.WITHDRAWN)
    rulings = (each for each in submission.rulings.all() if each.action in CLAIM_ACTIONS)
    return ShownClaim(
        competition=submission.competition.slug,
        number=submission.number,
        team=submission.team.name,
        team_id=submission.team_id,
        digest=submission.digest,
        manifest=submission.claim.manifest,
        submitted_at=submission.submitted_at,
        brief_key=submission.claim.brief_id,
        brief=brief,
        content=claim,
        status=status,
        displayed=displayed,
        has_files=has_files,
        unranked=set_aside(submission) or verification.CHECK_FAILED * has_lapsed or submission.claim.unranked,
        checks=checks if has_files else {id: replace(each, output="") for id, each in checks.items()},
        rulings=[_show_ruling(each, submission) for each in rulings],
    )
