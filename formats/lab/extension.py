"""Connects the evidence lab to Podium."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from challenges.contracts.challenge import Game
from challenges.contracts.faults import EntryRejected
from challenges.contracts.requests import Audience
from challenges.contracts.submission_kind import Entry
from challenges.files.archive import pack
from competitions.disclosure import Viewer
from competitions.extensions import ChecklistItem, Extension, ReferenceRun, Tab
from competitions.models import Competition, Maintainer, Phase, Problem, Ruling, Run, Submission
from competitions.setup.competition_file import Definition
from formats.lab import visibility
from formats.lab.contracts.challenge import ClaimChallenge
from formats.lab.contracts.values import BriefError, Bundle
from formats.lab.models import Brief, briefs_of
from formats.lab.services import briefs, claims, reports, verification
from scoring.ledger import CLAIM_ACTIONS
from scoring.plugin import SettingsError

if TYPE_CHECKING:
    from podium.client import Client
    from podium.server.supervisor import Server


class LabExtension(Extension):
    """Takes claims to have met a brief, which maintainers verify and show in a gallery."""

    refusal_statuses = {"already_submitted": HTTPStatus.CONFLICT}

    def applies_to(self, competition: Competition) -> bool:
        return bool(competition.plugins.challenge_of(ClaimChallenge))

    def tabs(self, competition: Competition, viewer: Viewer) -> Iterator[Tab]:
        args = [competition.slug]
        yield Tab("Gallery", reverse("podium:gallery", args=args), ("lab/compare",), is_exported=True)
        yield Tab("Briefs", reverse("podium:briefs", args=args), ("lab/brief",), is_exported=True)
        yield Tab("To review", reverse("podium:queue", args=args))

    def submission_page(self, request: HttpRequest, submission: Submission) -> HttpResponse:
        from formats.lab.pages import claim
        from podium.web.visit import Visit

        return claim.page(Visit(request, submission.competition.slug), submission)

    def settings_sections(self, competition: Competition) -> Iterator[tuple[str, Mapping[str, Any]]]:
        from competitions.admin.scope import add_url, links, list_url

        urls = {
            f"{briefs_of(competition).count()} versions": list_url(Brief, competition),
            "Import briefs": add_url(Brief, competition=competition.pk),
        }
        yield "Briefs", {"description": links(urls), "fields": ()}

    def admin_tabs(self, competition: Competition) -> list[tuple[str, str]]:
        from competitions.admin.scope import list_url

        return [("Briefs", list_url(Brief, competition))]

    def next_step(self, phase: Phase) -> str:
        if not phase.hidden_from and visibility.unreviewed(phase.submissions.all()).exists():
            return "Unverified claims do not count. Verify those that you can, then finish under Afterwards."
        return ""

    def alerts(self, competition: Competition) -> Iterator[tuple[int, str, str]]:
        queue = reverse("podium:queue", args=[competition.slug])
        yield visibility.unreviewed(competition.submissions.all()).count(), "Claims to review", queue
        yield reports.reported(competition).count(), "Claims that visitors have reported", queue

    def checklist(self, competition: Competition) -> Iterator[ChecklistItem]:
        from competitions.admin.scope import add_url

        if not competition.maintainers.exists():
            link = "List a maintainer", add_url(Maintainer, competition=competition.pk)
            text = "No maintainer is listed, so no claim can be verified or shown."
            yield ChecklistItem("caution", text, link=link)

    def populate(
        self, competition: Competition, definition: Definition, source: Competition | None, is_demo: bool
    ) -> None:
        try:
            if source:
                for each in briefs_of(source).values("name", "version", "title", "digest"):
                    competition.problems.all()[0].briefs.create(**each)
            elif definition.briefs:
                briefs.add(competition, definition.attachment(definition.briefs))
            elif shipped := briefs.challenge_of(competition).briefs:
                briefs.add(competition, shipped)
        except BriefError as error:
            raise SettingsError(f"In {definition.briefs or 'the challenge'}: {error}") from None

    def settings_saved(self, competition: Competition) -> None:
        not_owner = competition.phases.exclude(source_audience=Audience.OWNER)
        if self.applies_to(competition) and not_owner.exists():
            raise SettingsError("Maintainers decide which claims show, so the source audience must be owner.")

    def locks_challenge(self, problem: Problem) -> bool:
        return problem.briefs.exists()

    def export_files(
        self, competition: Competition, definition: Definition
    ) -> Mapping[str, Callable[[], bytes]]:
        if not briefs_of(competition).exists() or briefs.are_shipped(competition):
            return {}
        definition.briefs = f"{competition.slug}-briefs.zip"
        return {definition.briefs: partial(pack, briefs.files(competition))}

    def kit_version(self, phase: Phase) -> object:
        return list(briefs_of(phase.competition).values_list("digest"))

    def add_to_kit(self, phase: Phase, files: dict[str, bytes]) -> None:
        files |= {f"briefs/{name}": content for name, content in briefs.files(phase.competition)}

    def check_entry(self, competition: Competition, entry: Entry) -> Callable[[Submission], None]:
        return partial(claims.save, bundle=_examine(competition, entry))

    def prepare_game(self, run: Run, entry: Entry, game: Game) -> Game:
        competition, seat = run.phase.competition, run.seats.first()
        if seat is None:  # a reference run
            return replace(game, inputs={"brief": _examine(competition, entry).brief})
        brief = seat.submission.claim.brief.as_value(briefs.challenge_of(competition))
        return replace(game, inputs={"brief": brief})

    def plan_reference_runs(self, phase: Phase, planned: list[ReferenceRun]) -> list[ReferenceRun]:
        usable: list[ReferenceRun] = []
        for example in briefs.challenge_of(phase.competition).examples:
            with suppress(EntryRejected):  # the organizer may have other briefs
                _examine(phase.competition, Entry.read(example))
                usable.append((example.name, None))
        return usable

    def check_ruling(self, ruling: Ruling) -> None:
        if ruling.action in CLAIM_ACTIONS:
            verification.check(ruling)

    def start_demo(self, competition: Competition, address: str, token: str) -> list[str]:
        for user in User.objects.filter(is_superuser=True):  # so that the admin can try a review
            competition.maintainers.get_or_create(user=user)
        return [f"  Gallery         {address}{competition.get_absolute_url()}gallery/"]

    def after_example(self, competition: Competition, example: Path, number: int, team: "Client") -> str:
        from formats.lab import rehearsal

        return rehearsal.review_example(competition, example, number, team)

    def rehearse(self, server: "Server", visitor: "Client", phase: Phase, say: Callable[[str], None]) -> None:
        from formats.lab import rehearsal

        rehearsal.visit_gallery(visitor, phase.competition, say)


def _examine(competition: Competition, entry: Entry) -> Bundle:
    return briefs.challenge_of(competition).examine(entry, briefs.shelf(competition))
