"""Taking in a claim with its submission."""

from competitions.models import Submission
from competitions.refusal import Refusal
from competitions.submissions.storing import stored
from formats.lab.contracts.values import Bundle
from formats.lab.models import Brief, Claim

RETRY = "It is a retry of record {}, and in its lane a retry never replaces the first."


def record(submission: Submission, bundle: Bundle) -> None:
    """Call it under the competition's lock, before the submission is run. Raises Refusal."""
    others = Claim.objects.filter(submission__competition=submission.competition).order_by(
        "submission__number"
    )
    manifest = stored(bundle.manifest)
    if same := others.filter(manifest=manifest).first():  # it has the files' hashes, however they are zipped
        message = (
            f"This very result is record {same.submission.number} already, so hand in a new one of your own."
        )
        raise Refusal("already_submitted", message)
    claim, brief = bundle.claim, bundle.brief
    earlier = others.filter(
        submission__team=submission.team, brief__name=brief.id, brief__version=brief.version
    )
    first = earlier.filter(first_only=claim.first_only).first() if claim.first_only else None
    for content in bundle.files.values():
        stored(content)
    made = Claim.objects.create(
        submission=submission,
        brief=Brief.objects.get(
            problem__competition=submission.competition, name=brief.id, version=brief.version
        ),
        manifest=manifest,
        first_only=claim.first_only,
        unranked=claim.unranked or (RETRY.format(first.submission.number) if first else ""),
    )
    submission.label, submission.subject = claim.id, brief.id
    if not made.unranked:
        submission.division, submission.division_label = claim.division
    submission.save()
