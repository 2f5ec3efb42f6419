"""The cases that ship with a challenge are public, so no real competition may rank on them."""

from dataclasses import replace

import pytest

from challenges.files.archive import pack
from competitions.models import Competition
from competitions.setup import checklist
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import cautions, create_competition, create_hurried
from competitions.submissions import intake
from competitions.teams import registration
from formats.cases.contracts.case import CaseError, Split, case_files
from formats.cases.models import case_counts
from formats.cases.services import cases
from formats.cases.services.cases import no_cases_refusal
from tests.support.admin import ADMIN
from tests.support.agents import cases as shipped

pytestmark = [pytest.mark.django_db, pytest.mark.both_databases]


def demo():
    """It also stands for a competition that an earlier release made."""
    return create_hurried(Definition.load("agent-zip"), 1)


def test_a_preset_has_no_hidden_cases_and_takes_no_entries_until_it_gets_some():
    competition = create_competition(Definition.load("agent-zip"))
    phase = competition.phases.get()
    assert list(case_counts(phase)) == ["development"]
    assert "no validation cases" in str(no_cases_refusal(phase))
    assert any(
        item.state == "failed" and "Add your own" in item.text for item in checklist.items(competition)
    )


def test_a_draft_with_shipped_hidden_cases_cannot_open_until_they_are_withdrawn(admin_client):
    phase = demo().phases.get()
    Competition.objects.update(is_draft=True)

    def press_open():
        return admin_client.post(
            "/admin/desk/agent-zip/checklist/", {"action": "open", "confirmed": "1"}, follow=True
        ).text

    assert "which are public" in press_open()
    assert Competition.objects.get().is_draft
    cases.withdraw(phase, list(phase.cases.exclude(split=Split.DEVELOPMENT)))
    press_open()
    assert not Competition.objects.get().is_draft


def test_a_competition_that_is_running_on_them_goes_on_and_its_organizer_is_told():
    competition = demo()
    team, phase = registration.create_team(competition, "Red")[0], competition.phases.get()
    assert intake.obstacle(team, phase, phase.starts_at) is None
    assert any("which are public" in each for each in cautions(competition))


def test_a_copy_leaves_them_out(admin_client):
    admin_client.post(f"{ADMIN}competition/add/", {"preset": f"clone:{demo().slug}", "title": "Copy"})
    assert list(case_counts(Competition.objects.get(slug="copy").phases.get())) == ["development"]


@pytest.mark.parametrize("disguise", ["none", "renamed", "new log", "moved from development"])
def test_they_cannot_be_uploaded_as_hidden_cases(disguise):
    case = shipped()["slugify"]
    given = {
        "none": case,
        "renamed": replace(case, id="mine"),
        "new log": replace(case, files={**case.files, "logs/target-build.log": b"Another run."}),
        "moved from development": replace(shipped()["confmerge"], split=Split.TEST),
    }[disguise]
    phase = create_competition(Definition.load("agent-zip")).phases.get()
    with pytest.raises(CaseError, match=f"{given.id}.*public"):
        cases.add(phase, pack(case_files([given])))
