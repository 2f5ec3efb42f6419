import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from competitions.models import Competition
from formats.cases.contracts.case import read_cases
from tests.support.admin import ADMIN, change
from tests.support.contest import collection, deliver_cases, shouting
from tests.support.event import work


def upload(client, contest, content, **fields):
    file = SimpleUploadedFile("cases.zip", content)
    return client.post(
        "/admin/podium_cases/case/add/", {"phase": contest.phase.pk, "file": file, **fields}, follow=True
    )


def test_cases_are_uploaded_downloaded_and_withdrawn(contest, admin_client):
    assert "Nothing was changed. This is not a zip" in upload(admin_client, contest, b"text").text
    reply = upload(admin_client, contest, collection(validation=["vole", "emu"]), replace_all="on")
    assert "Cases added: 1. Withdrawn: 4. Already there: 1." in reply.text
    page = f"/admin/podium_cases/case/{contest.phase.cases.get(name='emu').pk}/"
    [case] = read_cases(admin_client.get(f"{page}download/").getvalue())
    assert (case.id, case.hidden) == ("emu", {"answer.txt": b"EMU"})
    contest.team()
    assert "needs an announcement" in admin_client.post(f"{page}change/", {"announcement": " "}).text
    assert (
        "It is withdrawn." in admin_client.post(f"{page}change/", {"announcement": "Bad."}, follow=True).text
    )
    assert contest.browser().get(f"{page}download/").status_code == 302


@pytest.mark.slow
def test_policies_lock_once_a_team_can_submit(contest, admin_client):
    def save(**fields):
        return change(admin_client, contest.competition, locks_policies="on", **fields)

    def versions():
        listed = contest.client().get(contest.api).json()["policy_versions"]
        return [(each["announcement"], each["changes"]) for each in listed]

    assert save(phases_0_daily_limit="5").status_code == 302
    contest.team()
    assert save(title="Another title").status_code == 302
    stored = contest.competition.policy_versions.get()
    del stored.policies["main.total_limit"]  # as before an upgrade
    contest.competition.policy_versions.update(policies=stored.policies)
    assert save(title="Renamed").status_code == 302
    refused = save(phases_0_daily_limit="7")
    assert ("Changing main.daily_limit makes version 2" in refused.text, 'value="7"' in refused.text) == (
        True,
        True,
    )
    assert (contest.phase.daily_limit, versions()) == (5, [("", [])])
    assert save(phases_0_daily_limit="7", announcement="<b>More.").status_code == 302
    assert versions()[1] == ("<b>More.", [["main.daily_limit", 5, 7]])
    assert "&lt;b&gt;More." in contest.client().get(contest.site).text


def test_a_baseline_is_added_and_the_final_is_run_and_published(contest, admin_client):
    form = {"phase": contest.phase.pk, "name": "Ours", "weights": "none"}
    admin_client.post(
        "/admin/podium_cases/baseline/add/",
        {**form, "file": SimpleUploadedFile("a.zip", shouting().content)},
    )
    work()
    for action in ("freeze", "start_final", "publish_final"):
        page = contest.press("", action)
    assert ("Runs that are done: 0 of 2" in page, "still being played: 2" in page) == (True, True)
    work()
    contest.press("", "publish_final")
    assert [(row["team"], row["score"]) for row in contest.board()["tables"]["final"]["rows"]] == [
        ("Ours", 100)
    ]


def test_a_competition_whose_cases_were_never_run_can_be_deleted(contest, admin_client):
    admin_client.post(f"{ADMIN}competition/{contest.competition.pk}/delete/", {"post": "yes"})
    assert not Competition.objects.exists()


def test_the_list_of_runs_names_each_case_and_its_grade(contest, admin_client):
    contest.submit(shouting())
    deliver_cases(lambda run: True)
    run = contest.phase.runs.exclude(input_id=None).last()
    page = admin_client.get(f"{ADMIN}run/").text
    assert (f" on {run.input}<" in page, ">Succeeded<" in page) == (True, True)


def test_an_entry_whose_cases_are_all_voided_says_so(contest):
    submission = contest.submit(shouting())
    deliver_cases(lambda run: True)
    assert contest.read(submission)["set_aside"] == ""
    contest.act_on([submission], "void", reason="A test.")
    assert "voided" in contest.read(submission)["set_aside"]
    page = contest.browser().get(submission.get_absolute_url()).text
    assert ("Does not count" in page, "for the final" in page) == (True, False)


def test_a_phase_without_test_cases_is_warned_of_and_needs_no_final(make_contest):
    contest = make_contest(words={"validation": ["vole"]})
    assert "has no test cases" in contest.organizer.get("/admin/desk/contest/checklist/").text
    assert "The results are final" in contest.press("", "end_now")
