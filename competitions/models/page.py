"""The pages that an organizer writes for the site, and the images in them."""

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import models
from django.urls import reverse

from competitions.models.competition import Competition


class Page(models.Model):
    competition = models.ForeignKey(Competition, models.CASCADE, related_name="pages")
    slug = models.SlugField(help_text="Its name in URLs.")
    title = models.CharField(max_length=40, help_text="It becomes a tab.")
    text = models.TextField(max_length=100_000, help_text="Markdown.")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["competition", "slug"], name="podium_page_slug")]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("podium:page", args=[self.competition.slug, self.slug])


class Image(models.Model):
    """An uploaded picture, which the rules and the pages refer to by its name, or which brands the site."""

    class Use(models.TextChoices):
        TEXT = "", "Only where Markdown names it"
        LOGO = "logo", "The logo, beside the title"
        BANNER = "banner", "The banner, on the overview and in link previews"
        SPONSOR = "sponsor", "A sponsor, at the foot of each page"

    competition = models.ForeignKey(Competition, models.CASCADE, related_name="images")
    name = models.CharField(max_length=80)
    digest = models.CharField("SHA-256", max_length=64, editable=False)
    media_type = models.CharField(max_length=20, editable=False)
    use = models.CharField(max_length=10, blank=True, choices=Use)
    sponsor = models.CharField("sponsor's name", max_length=80, blank=True)
    link = models.URLField("sponsor's site", blank=True, validators=[URLValidator(["http", "https"])])

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["competition", "name"], name="podium_image_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("podium:image", args=[self.competition.slug, self.name])

    def clean(self) -> None:
        if self.use == self.Use.SPONSOR and not self.sponsor:
            raise ValidationError({"sponsor": "Name the sponsor, for readers who cannot see the image."})
