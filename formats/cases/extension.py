"""Connects the cases format to Podium."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from challenges.contracts.challenge import Game
from challenges.contracts.faults import EntryFault
from challenges.contracts.submission_kind import Entry
from challenges.files.archive import pack
from challenges.files.kit import CASES
from challenges.runtime.driver import run_steps
from competitions.disclosure import Viewer
from competitions.extensions import ChecklistItem, Extension, ReferenceRun, Tab
from competitions.judging import reference_runs
from competitions.models import Competition, Phase, Problem, Run, Submission
from competitions.phases import finals
from competitions.refusal import Refusal
from competitions.setup.competition_file import Definition
from competitions.submissions.starter_kit import starter_name
from formats.cases.contracts.agents import AgentChallenge
from formats.cases.contracts.case import CaseError, Split, case_files
from formats.cases.contracts.challenge import CaseChallenge, on_case
from formats.cases.models import Baseline, Case, case_counts, cases_in_force
from formats.cases.services import cases, provider_keys
from sandboxing.contract import Sandbox
from scoring.contract import CaseCounts, Measures
from scoring.plugin import SettingsError

if TYPE_CHECKING:
    from podium.client import Client
    from podium.server.supervisor import Server


class CasesExtension(Extension):
    """Runs each entry on each of the organizer's cases."""

    input_model = Case
    refusal_statuses = {"own_keys_off": HTTPStatus.FORBIDDEN}

    def applies_to(self, competition: Competition) -> bool:
        return bool(competition.plugins.challenge_of(CaseChallenge))

    def tabs(self, competition: Competition, viewer: Viewer) -> list[Tab]:
        return [Tab("Cases", reverse("podium:cases", args=[competition.slug]), ("cases/case",))]

    def page_context(self, page: str, context: Mapping[str, Any]) -> Mapping[str, Any]:
        from formats.cases import pages

        challenge = _challenge(context["competition"])
        added = {"marks": pages.outcome_marks(challenge), "has_agents": isinstance(challenge, AgentChallenge)}
        if page == "submission" and context["submission"].progress:
            return added | pages.submission_context(context)
        return added | {"case_counts": case_counts(context["phase"])} if page == "rules" else added

    def baseline_summaries(self, submissions: Sequence[Submission]) -> Mapping[int, str]:
        own = Baseline.objects.filter(submission__in=submissions).select_related("submission")
        return {each.submission.number: each.summary() for each in own}

    def settings_sections(self, competition: Competition) -> Iterator[tuple[str, Mapping[str, Any]]]:
        from competitions.admin.scope import add_url, links, list_url

        phase = competition.current_phase(timezone.now())
        urls = {
            f"{cases_in_force(phase).count()} in force": list_url(Case, competition),
            "Add cases": add_url(Case, phase=phase.pk),
            "Add a baseline": add_url(Baseline, phase=phase.pk),
        }
        has_agents = competition.plugins.challenge_of(AgentChallenge)
        quotas = ("open_baselines", "closed_baselines") if has_agents else ()
        yield "Cases and baselines", {"description": links(urls), "fields": quotas}

    def admin_tabs(self, competition: Competition) -> list[tuple[str, str]]:
        from competitions.admin.scope import list_url

        return [("Cases", list_url(Case, competition))]

    def checklist(self, competition: Competition) -> Iterator[ChecklistItem]:
        from competitions.admin.scope import add_url

        missing = set(cases.missing_hidden_cases(competition))
        public = set(cases.public_hidden_cases(competition))
        link = "Add cases", add_url(Case, phase=competition.current_phase(timezone.now()).pk)
        for text in cases.cautions(competition):
            is_failed = text in missing | public
            yield ChecklistItem(
                "failed" if is_failed else "caution", text, text in public, link if is_failed else None
            )
        for phase in competition.phases.all():
            if finals.is_played(phase) and not finals.is_planned(phase):
                text = f"The phase {phase.slug} has no test cases, so it will have no final."
                yield ChecklistItem("caution", text, link=("Add cases", add_url(Case, phase=phase.pk)))
        agents = competition.plugins.challenge_of(AgentChallenge)
        if agents and agents.network == "broker" and not settings.PODIUM_PROVIDER:
            text = "PODIUM_PROVIDER_URL is not set, so a case that calls a model is an infrastructure error."
            yield ChecklistItem("caution", text)

    def populate(
        self, competition: Competition, definition: Definition, source: Competition | None, is_demo: bool
    ) -> None:
        files = {each.slug: each.cases for each in definition.phases}
        for index, phase in enumerate(competition.phases.all()):
            try:
                if source:
                    cases.copy(source.phases.all()[index], phase)
                elif name := files[phase.slug]:
                    cases.import_initial(phase, definition.attachment(name))
                else:
                    cases.add_defaults(phase, is_demo=is_demo)
            except CaseError as error:
                raise SettingsError(f"In {files[phase.slug] or 'the challenge'}: {error}") from None

    def settings_saved(self, competition: Competition) -> None:
        for phase in competition.phases.all():
            cases.add_defaults(phase)

    def locks_challenge(self, problem: Problem) -> bool:
        return problem.cases.exists()

    def policies(self, phase: Phase) -> Mapping[str, Any]:
        found = {}
        for split in Split:
            if digests := sorted(cases_in_force(phase).filter(split=split).values_list("digest", flat=True)):
                set_digest = hashlib.sha256("".join(digests).encode()).hexdigest()[:12]
                found[f"{split}_cases"] = f"{len(digests)} (set {set_digest})"
        return found

    def export_files(
        self, competition: Competition, definition: Definition
    ) -> Mapping[str, Callable[[], bytes]]:
        files, inherited = {}, set(cases.defaults(_challenge(competition)))
        for phase, each in zip(competition.phases.all(), definition.phases, strict=True):
            if (own := cases.reusable(phase)) and set(own) != inherited:
                each.cases, inherited = f"{competition.slug}-{phase.slug}-cases.zip", set(own)
                files[each.cases] = partial(pack, case_files(map(Case.as_value, own.values())))
        return files

    def kit_version(self, phase: Phase) -> object:
        return list(_development_cases(phase).values_list("name", "digest"))

    def add_to_kit(self, phase: Phase, files: dict[str, bytes]) -> None:
        public = [case.as_value() for case in _development_cases(phase)]
        if sample := public and public[0].sample:  # it takes the place of the challenge's example
            starter = starter_name(phase.plugins)
            for name in [each for each in files if each.split("/")[0] == starter]:
                del files[name]
            files[sample[0]] = sample[1]
        files |= {f"{CASES}/{name}": content for name, content in case_files(public)}

    def upload_obstacle(self, phase: Phase) -> Refusal | None:
        return cases.no_cases_refusal(phase)

    def run_inputs(self, phase: Phase) -> Mapping[str, Sequence[int]]:
        ids: dict[str, list[int]] = {split: [] for split in Split}
        for pk, split in cases_in_force(phase).values_list("pk", "split"):
            ids[split].append(pk)
        return ids

    def measures(self, phase: Phase, measures: Measures) -> Measures:
        counts = case_counts(phase)
        return replace(measures, cases=CaseCounts(counts.get(Split.VALIDATION, 0), counts.get(Split.TEST, 0)))

    def prepare_entry(self, run: Run, submission: Submission, entry: Entry) -> Entry:
        return provider_keys.with_broker_settings(entry, submission, run.phase.competition)

    def prepare_game(self, run: Run, entry: Entry, game: Game) -> Game:
        return on_case(game, run.input.as_value()) if run.input else game

    def plan_reference_runs(self, phase: Phase, planned: list[ReferenceRun]) -> list[ReferenceRun]:
        if (smoke := _development_cases(phase).first() or cases_in_force(phase).first()) is None:
            return []
        sample = smoke.as_value().sample
        examples = [sample[0]] if sample else [name for name, _ in planned]
        return [*((name, smoke) for name in examples), *(("", case) for case in cases_in_force(phase))]

    def play_reference_run(self, run: Run, sandbox: Sandbox) -> str | None:
        assert run.input
        challenge, case = _challenge(run.phase.competition), run.input.as_value()
        if run.example:
            return reference_runs.play_entry(run, Entry(*case.sample), sandbox) if case.sample else None
        if flaws := run_steps(challenge, challenge.prove(case), sandbox).flaws:
            raise EntryFault(" ".join(flaws))
        return "It is sound."

    def start_demo(self, competition: Competition, address: str, token: str) -> list[str]:
        from formats.cases import rehearsal

        rehearsal.enter_baseline(competition.phases.all()[0], _challenge(competition))
        return [f"  Note            {caution}" for caution in cases.cautions(competition)]

    def rehearse(self, server: "Server", visitor: "Client", phase: Phase, say: Callable[[str], None]) -> None:
        from formats.cases import rehearsal

        rehearsal.enter_baseline(phase, challenge := _challenge(phase.competition))
        rehearsal.prove_cases(phase, challenge, say)
        rehearsal.play_final(server, visitor, phase, say)


def _challenge(competition: Competition) -> CaseChallenge:
    challenge = competition.plugins.challenge_of(CaseChallenge)
    assert challenge
    return challenge


def _development_cases(phase: Phase) -> QuerySet[Case]:
    return cases_in_force(phase).filter(split=Split.DEVELOPMENT)
