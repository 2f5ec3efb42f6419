"""What may be seen of claims.

A record's manifest, status and rulings are public. Its files are, too, while it is accepted for display and
is not withdrawn. Its entrant, maintainers and organizers always see them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.db.models import OuterRef, Q, QuerySet, Subquery, prefetch_related_objects

from competitions import blobs
from competitions.disclosure import Viewer
from competitions.judging.rulings import claim_status, set_aside
from competitions.models import Artifact, Competition, Ruling, Submission
from formats.lab.contracts import values
from formats.lab.contracts.challenge import CHECKS, Check, ClaimChallenge, read_checks, read_enclosed
from formats.lab.models import Claim
from formats.lab.services import verification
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
    claim: values.Claim
    status: ClaimStatus
    displayed: bool
    has_files: bool
    unranked: str
    checks: Mapping[str, Check]  # by criterion; their output goes with the files
    rulings: Sequence[ShownRuling]

    @property
    def note(self) -> ShownRuling | None:
        """The ruling that gave it its status."""
        deciding = [each for each in self.rulings if each.action not in (Action.SHOW, Action.HIDE)]
        return deciding[-1] if deciding and self.status is not ClaimStatus.UNVERIFIED else None

    @property
    def obstacles(self) -> list[str]:
        """To its ever being verified."""
        has_failed = not all(each.passed for each in self.checks.values())
        return [*self.claim.obstacles, *[verification.CHECK_FAILED] * has_failed]

    def file(self, digest: str) -> values.Exhibit | None:
        """One that the viewer may have."""
        if digest == self.manifest:
            return values.Exhibit(id="", kind="text", location="result.json", sha256=digest)
        exhibits = [*self.claim.artifacts, *self.claim.evidence] if self.has_files else []
        return next((each for each in exhibits if each.sha256 == digest), None)


def gallery(visible: QuerySet[Submission]) -> QuerySet[Submission]:
    """Of submissions that come from `submissions`, those that a maintainer has accepted for display."""
    last = Ruling.objects.filter(submission=OuterRef("pk"), action__in=(Action.SHOW, Action.HIDE)).reverse()
    return visible.alias(shown=Subquery(last.values("action")[:1])).filter(shown=Action.SHOW)


def unreviewed(visible: QuerySet[Submission]) -> QuerySet[Submission]:
    """Of those, the records that are checked and unverified, oldest first."""
    deciding = (Action.ATTEST, Action.DISPUTE, Action.SETTLE, Action.WITHDRAW)
    last = Ruling.objects.filter(submission=OuterRef("pk"), action__in=deciding).reverse()
    checked = visible.filter(status=Submission.Status.SUCCEEDED).order_by("number")
    return checked.alias(decided=Subquery(last.values("action")[:1])).filter(
        Q(decided__isnull=True) | Q(decided=Action.SETTLE)
    )


def forerunners(
    visible: QuerySet[Submission], record: ShownClaim, competition: Competition
) -> list[Submission]:
    """Of those, the earlier records for its brief that have one of its artifacts, newest first."""
    challenge, own = (
        competition.plugins.challenge_of(ClaimChallenge),
        {each.sha256 for each in record.claim.artifacts},
    )
    assert challenge
    earlier = visible.filter(number__lt=record.number, claim__brief__name=record.brief.id)
    claims = Claim.objects.filter(submission__in=earlier).select_related("submission__team")
    return [
        claim.submission
        for claim in claims.order_by("-submission__number")
        if own.intersection(each.sha256 for each in claim.as_value(challenge, record.brief).artifacts)
    ]


def show_claims(viewer: Viewer, competition: Competition, listed: Sequence[Submission]) -> list[ShownClaim]:
    """What the viewer may see of each of these, which come from `submissions`."""
    challenge = competition.plugins.challenge_of(ClaimChallenge)
    assert challenge
    prefetch_related_objects(listed, "claim__brief", "rulings__author", "rulings__submission")
    prefetch_related_objects(listed, "runs__result__rulings", "team__rulings")
    briefs = {brief: brief.as_value(challenge) for brief in {each.claim.brief for each in listed}}
    kept = dict(
        Artifact.objects.filter(run__submission__in=listed, name=CHECKS).values_list(
            "run__submission", "digest"
        )
    )
    shown = []
    for submission in listed:
        brief = briefs[submission.claim.brief]
        claim, checks = submission.claim.as_value(challenge, brief), {}
        if submission.pk in kept:
            checks = read_checks(content := blobs.read(kept[submission.pk]))
            claim = replace(claim, evidence=[*claim.evidence, *read_enclosed(content)])
        shown.append(_claim(viewer, submission, brief, claim, checks))
    return shown


def _claim(
    viewer: Viewer, submission: Submission, brief: values.Brief, claim: values.Claim, checks: dict[str, Check]
) -> ShownClaim:
    status, displayed = claim_status(submission), verification.is_displayed(submission)
    has_lapsed = status is ClaimStatus.VERIFIED and verification.has_failed_a_check(submission)
    is_inside = viewer.is_organizer or viewer.is_maintainer or viewer.team == submission.team
    has_files = is_inside or (displayed and status is not ClaimStatus.WITHDRAWN)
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
        claim=claim,
        status=status,
        displayed=displayed,
        has_files=has_files,
        unranked=set_aside(submission) or verification.CHECK_FAILED * has_lapsed or submission.claim.unranked,
        checks=checks if has_files else {id: replace(each, output="") for id, each in checks.items()},
        rulings=[
            ShownRuling(
                each.action,
                each.author.get_username() if each.author else submission.team.name,
                each.reason,
                each.digest,
                each.recorded_at,
            )
            for each in submission.rulings.all()
            if each.action in CLAIM_ACTIONS
        ],
    )
