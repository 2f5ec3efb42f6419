"""Downloads, previews and archives of a large event. Here that is any event of over one result."""

from datetime import timedelta

import pytest
from django.utils import timezone

from competitions import blobs, jobs
from competitions.judging import rejudge_previews, rulings
from competitions.models import BackgroundJob, Ruling
from leaderboards import downloads
from tests.support import rejudge
from tests.support.event import work

DESK = "/admin/desk/event/"


@pytest.fixture
def played(event):
    for value, team in ((101, "Red"), (102, "=Blue"), (103, "Red")):
        event.play(value, team)
    return event


@pytest.fixture
def enlarge(monkeypatch, settings):
    def enlarge():
        monkeypatch.setattr(downloads, "BATCH_SIZE", 2)
        monkeypatch.setattr(downloads, "MAX_ROWS_IN_REQUEST", 1)
        settings.PODIUM_SMALL_BOARD_RESULTS = 1

    return enlarge


def percentages(competition):
    return bytes(BackgroundJob.objects.get().percent for _ in jobs.with_progress(range(4), 4))


def failing(competition):
    raise ValueError("no good")


@pytest.mark.both_databases
def test_a_large_download_is_made_in_the_background_and_equals_a_small_one(played, enlarge, make_event):
    names = ["standings.csv", "results.json", "submissions.csv", "teams.csv"]
    direct = [played.organizer.get(f"{DESK}downloads/{name}").getvalue() for name in names]
    enlarge()
    for name, content in zip(names, direct, strict=True):
        [page] = {played.organizer.get(f"{DESK}downloads/{name}").url for _ in range(2)}
        assert "Making the file: 0%" in played.organizer.get(f"{page}?file").text
        jobs.run_due()
        assert "The file is ready" in played.organizer.get(page).text
        assert played.organizer.get(f"{page}?file").getvalue() == content
    stranger = make_event("other").organizer
    assert stranger.get(f"{page}?file").status_code == 404
    assert stranger.get(f"{page.replace('event', 'other')}?file").status_code == 302


def test_a_large_rejudge_is_applied_only_with_a_current_preview(played, enlarge, admin_user):
    batch = rejudge.started(played)
    work()
    direct, page = rejudge_previews.preview(batch), f"batches/{batch.pk}/"
    enlarge()
    assert "Working out what it would change" in played.organizer.get(DESK + page).text
    jobs.run_due()
    assert "Runs played again: 3" in played.organizer.get(DESK + page).text
    rulings.append(Ruling(action="warn", team=played.team(), reason="test", author=admin_user))
    assert "Its preview is out of date" in played.press(page, "apply")
    jobs.run_due()
    assert "Applied" in played.press(page, "apply")
    batch.refresh_from_db()
    assert batch.changes == direct
    assert "is applied already" in played.press(page, "apply")


def test_a_large_archive_is_made_in_the_background(played, enlarge):
    enlarge()
    played.competition.phases.update(ends_at=timezone.now())
    played.press("afterwards/", "reveal_seeds")
    assert "Making the file" in played.press("afterwards/", "archive")
    jobs.run_due()
    played.competition.refresh_from_db()
    assert blobs.read(played.competition.archive) == BackgroundJob.objects.get().output


def test_a_job_reports_its_progress_and_is_deleted_after_an_hour(event, time_machine):
    jobs.request(event.competition, "Steps", percentages)
    jobs.run_due()
    jobs.delete_expired()
    assert list(BackgroundJob.objects.get().output) == [0, 25, 50, 75]
    time_machine.move_to(timezone.now() + timedelta(hours=1))
    jobs.delete_expired()
    assert not BackgroundJob.objects.exists()


def test_a_failed_job_names_the_cause(event):
    job = jobs.request(event.competition, "Broken", failing)
    jobs.run_due()
    assert "no good" in event.organizer.get(f"{DESK}jobs/{job.pk}/").text


@pytest.mark.parametrize(("tries", "state"), [(2, "done"), (3, "failed")])
def test_a_job_whose_process_died_is_tried_three_times(event, time_machine, tries, state):
    jobs.request(event.competition, "Steps", percentages)
    BackgroundJob.objects.update(state="running", tries=tries, due_at=timezone.now() + timedelta(seconds=20))
    assert not jobs.due().exists()
    time_machine.move_to(timezone.now() + timedelta(seconds=20))
    jobs.run_due()
    assert BackgroundJob.objects.get().state == state
