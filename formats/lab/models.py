"""Briefs, and the claims that are made to them."""

from django.db import models
from django.urls import reverse

from challenges.files.archive import Archive, Bounds
from competitions import blobs
from competitions.models import Problem, Submission
from formats.lab.contracts import values
from formats.lab.contracts.challenge import ClaimChallenge

STORED_VERSION = b"podium-brief 1"
ANY_STORED = Bounds(files=10**6, unpacked_bytes=2**40)


class Brief(models.Model):
    """One version, which never changes."""

    problem = models.ForeignKey(Problem, models.CASCADE, related_name="briefs")
    name = models.CharField("id", max_length=80)
    version = models.CharField(max_length=80)
    title = models.CharField(max_length=120)
    digest = models.CharField("SHA-256", max_length=64, help_text="Of the zip of its files.")
    added_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        db_table = "podium_competitions_brief"
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["problem", "name", "version"], name="podium_brief_version")
        ]

    def __str__(self) -> str:
        return f"{self.title}, version {self.version}"

    def get_absolute_url(self) -> str:
        return reverse("podium:brief", args=[self.problem.competition.slug, self.pk])

    def as_value(self, challenge: ClaimChallenge) -> values.Brief:
        return challenge.brief(dict(Archive(blobs.read(self.digest), ANY_STORED, top_names=None).items()))


class Claim(models.Model):
    """What a submission claims. Its status is not here: it follows from the ledger's rulings."""

    submission = models.OneToOneField(Submission, models.PROTECT, primary_key=True, related_name="claim")
    brief = models.ForeignKey(Brief, models.PROTECT, related_name="claims")
    manifest = models.CharField(max_length=64, help_text="The SHA-256 of its manifest, which is stored.")
    first_only = models.TextField(blank=True)
    unranked = models.TextField(blank=True, help_text="Why it is kept off the board.")

    class Meta:
        db_table = "podium_competitions_claim"

    def __str__(self) -> str:
        return f"Record {self.submission.number}"

    def as_value(self, challenge: ClaimChallenge, brief: values.Brief | None = None) -> values.Claim:
        return challenge.claim(blobs.read(self.manifest), brief or self.brief.as_value(challenge))
