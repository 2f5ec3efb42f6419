"""Briefs, and the claims that are made to them."""

from django.db import models
from django.db.models import UniqueConstraint
from django.urls import reverse

from challenges.files.archive import Archive, Bounds
from competitions import blobs
from competitions.models import Competition, Problem, Submission
from formats.lab.contracts import values
from formats.lab.contracts.challenge import ClaimChallenge

STORED_VERSION = b"podium-brief 1"
NO_LIMITS = Bounds(files=10**6, unpacked_bytes=2**40)


class Brief(models.Model):
    """One version of a brief. It never changes."""

    problem = models.ForeignKey(Problem, models.CASCADE, related_name="briefs")
    name = models.CharField("id", max_length=80)
    version = models.CharField(max_length=80)
    title = models.CharField(max_length=120)
    digest = models.CharField("SHA-256", max_length=64, help_text="Of the zip of its files.")
    added_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "podium_competitions_brief"
        ordering = ["id"]
        constraints = [UniqueConstraint(fields=["problem", "name", "version"], name="podium_brief_version")]

    def __str__(self) -> str:
        return f"{self.title}, version {self.version}"

    def get_absolute_url(self) -> str:
        return reverse("podium:brief", args=[self.problem.competition.slug, self.pk])

    def as_value(self, challenge: ClaimChallenge) -> values.Brief:
        return challenge.brief(dict(Archive(blobs.read(self.digest), NO_LIMITS, top_names=None).items()))


def briefs_of(competition: Competition) -> models.QuerySet[Brief]:
    return Brief.objects.filter(problem__competition=competition)


class Claim(models.Model):
    """What a submission claims. Its status is not stored, but computed from the ledger's rulings."""

    submission = models.OneToOneField(Submission, models.PROTECT, primary_key=True, related_name="claim")
    brief = models.ForeignKey(Brief, models.PROTECT, related_name="claims")
    manifest = models.CharField(max_length=64, help_text="The SHA-256 of its manifest, which is stored.")
    first_only = models.TextField(blank=True)
    unranked = models.TextField(blank=True, help_text="Why it is kept off the board.")

    class Meta:
        db_table = "podium_competitions_claim"

    def __str__(self) -> str:
        return f"Claim {self.submission.number}"

    def as_value(self, challenge: ClaimChallenge, brief: values.Brief | None = None) -> values.Claim:
        return challenge.claim(blobs.read(self.manifest), brief or self.brief.as_value(challenge))


class Report(models.Model):
    """A visitor's doubt about a claim. Only maintainers and organizers see it."""

    claim = models.ForeignKey(Claim, models.CASCADE, related_name="reports")
    text = models.TextField()
    sent_at = models.DateTimeField(auto_now_add=True)
    is_open = models.BooleanField(default=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Report on {self.claim}"
