"""Saving the claim of a new submission."""

from competitions.models import Submission
from competitions.refusal import Refusal
from competitions.submissions.storing import stored
from formats.lab.contracts.values import Bundle
from formats.lab.models import Claim, briefs_of

RETRY = "It is a retry of claim {}, and in its lane a retry never replaces the first."


def save(submission: Submission, bundle: Bundle) -> None:
    """Save the claim before its submission is run, under the competition's lock. Refuses a duplicate."""
    competition = submission.competition
    others = Claim.objects.filter(submission__competition=competition).order_by("submission__number")
    manifest = stored(bundle.manifest)
    copies = others.filter(manifest=manifest)  # it has the files' hashes, however they are zipped
    # Every team may try the kit's example once.
    if same := (
        copies.filter(submission__team=submission.team) if bundle.claim.is_example else copies
    ).first():
        message = f"This very result is claim {same.submission.number} already, so hand in a new one."
        raise Refusal("already_submitted", message)
    claim = bundle.claim
    brief = briefs_of(competition).get(name=bundle.brief.id, version=bundle.brief.version)
    earlier = others.filter(submission__team=submission.team, brief=brief)
    first = earlier.filter(first_only=claim.first_only).first() if claim.first_only else None
    for content in bundle.files.values():
        stored(content)
    saved = Claim.objects.create(
        submission=submission,
        brief=brief,
        manifest=manifest,
        first_only=claim.first_only,
        unranked=claim.unranked or (RETRY.format(first.submission.number) if first else ""),
    )
    submission.label, submission.subject = claim.id, brief.name
    if not saved.unranked:
        submission.division, submission.division_label = claim.division
    submission.save()
