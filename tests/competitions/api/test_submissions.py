import hashlib
from collections import Counter
from datetime import timedelta
from unittest import mock
from uuid import uuid4

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from competitions.models import Submission, Token
from competitions.teams import tokens
from tests.support.entries import claiming, entry
from tests.support.event import at_once, work

BROKEN = entry("def score(trial):\n    return 1 / 0")


def error(response):
    return response.status_code, response.json()["error"]["code"]


def later(**delta):
    return time_machine.travel(timezone.now() + timedelta(**delta), tick=False)


def test_an_upload_is_queued_then_scored_and_published(event):
    response = event.upload(claiming(203))
    assert (response.status_code, response.json()["status"]) == (201, "queued")
    assert response.json()["digest"] == hashlib.sha256(claiming(203).content).hexdigest()
    assert error(Client().get(response["Location"])) == (404, "not_found")

    work()

    done = Client().get(response["Location"]).json()
    assert (done["status"], done["score"], done["points"], done["verdict"]) == ("succeeded", 203, 5356, "")
    assert [run["purpose"] for run in done["runs"]] == ["screen", "trial", "score"]
    assert Client().get(done["source_url"]).getvalue() == claiming(203).content


def test_a_token_is_stored_only_as_its_sha_256(event):
    event.team()
    assert Token.objects.get().digest == hashlib.sha256(event.tokens["Red"].encode()).hexdigest()
    assert event.tokens["Red"] not in str(Token.objects.values().get())


def test_only_a_current_token_of_this_competition_may_submit(make_event):
    event, other = make_event(), make_event("other")
    route = f"{event.api}submissions/"
    assert error(Client().post(route)) == (401, "not_authenticated")
    assert error(event.browser().post(route)) == (401, "not_authenticated")
    assert error(Client().post(route, headers={"Authorization": "Bearer ñ"})) == (401, "invalid_token")
    assert error(other.client().post(route)) == (403, "wrong_competition")
    tokens.replace_tokens(event.team())
    assert error(event.upload(claiming(1))) == (401, "invalid_token")


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        (entry(b""), "The file is empty."),
        (entry(b"\x7fELF\x02\x01\0\0"), "The file is binary"),
        (entry(b"#" * (256 * 1024 + 1)), "too large: the limit is 262,144 bytes"),
        (entry(b"x = 1", "entry.ipynb"), "ends in .py"),
    ],
)
def test_the_wrong_sort_of_file_is_refused_at_once_and_costs_nothing(event, sent, cause):
    response = event.upload(sent)
    assert error(response) == (400, "entry_refused")
    assert cause in response.json()["error"]["message"]
    assert not Submission.objects.exists()


def test_a_file_at_the_limit_with_a_name_in_capitals_is_scored(event):
    assert event.play(entry(claiming(5).content.ljust(256 * 1024, b"#"), "ENTRY.PY")).status == "succeeded"


def test_malformed_requests_say_what_to_send(event):
    client, route = event.client(), f"{event.api}submissions/"
    two = [SimpleUploadedFile(name, b"x = 1") for name in ("a.py", "b.py")]
    assert "curl -F file=@" in client.post(route, {"file": "text"}).json()["error"]["message"]
    assert error(client.post(route, {"file": two})) == (400, "invalid")
    assert error(client.post(route, {}, content_type="application/json")) == (415, "unsupported_media_type")
    assert error(client.post(route, b"x", content_type="multipart/form-data")) == (400, "parse_error")
    assert error(event.upload(claiming(1), headers={"Idempotency-Key": "k" * 256})) == (400, "invalid")
    assert error(client.delete(route)) == (405, "method_not_allowed")
    assert error(client.post(route.rstrip("/"))) == (404, "not_found")
    assert error(client.get(f"{route}{10**30}/")) == (404, "not_found")


@pytest.mark.parametrize(
    ("source", "status", "cause"),
    [
        ("def score(:", "rejected", "Line 1: syntax error"),
        ("\nimport os", "rejected", "Line 2: importing os is not allowed"),
        ("def score(trial): raise SystemExit", "failed", "SystemExit"),
        ("while True: pass", "timed_out", "time budget of 0.5 s"),
    ],
)
def test_a_failure_is_explained_to_its_team_and_never_published(make_event, source, status, cause):
    event = make_event(settings={"budget_seconds": 0.5})
    submission = event.play(entry(source))
    shown = event.read(submission)
    assert (shown["status"], shown["score"]) == (status, None)
    assert cause in shown["verdict"]
    for route in (shown["url"], shown["source_url"]):
        assert error(event.client("Blue").get(route)) == (404, "not_found")
    assert event.client("Blue").get(f"{event.api}submissions/").json()["results"] == []


def test_the_cooldown_follows_a_scored_entry(make_event):
    event = make_event(cooldown_seconds=1800)
    with time_machine.travel(timezone.now(), tick=False):
        event.play(101)
        response = event.upload(claiming(102))
        assert (*error(response), response["Retry-After"]) == (429, "cooldown", "1800")
        assert event.client().get(f"{event.api}team/").json()["obstacle"] == response.json()["error"]
        assert event.upload(claiming(102), "Blue").status_code == 201
    with later(seconds=1800):
        assert event.upload(claiming(102)).status_code == 201


def test_each_failure_expires_on_its_own(event):
    for minutes in (0, 10, 20):
        with later(minutes=minutes):
            event.play(BROKEN)
    with later(minutes=29):
        assert error(event.upload(BROKEN)) == (429, "failure_limit")
    with later(minutes=31):
        assert event.play(BROKEN).status == "failed"
        assert error(event.upload(BROKEN)) == (429, "failure_limit")
    with later(minutes=41):
        assert event.upload(BROKEN).status_code == 201


def test_a_phase_is_open_from_its_first_instant_and_closed_at_its_last(event):
    phase, tick = event.phase, timedelta(microseconds=1)
    moments = (phase.starts_at - tick, phase.starts_at, phase.ends_at - tick, phase.ends_at)
    statuses = []
    for team, moment in zip("ABCD", moments, strict=True):
        with time_machine.travel(moment, tick=False):
            statuses.append(event.upload(claiming(101), team).status_code)
    assert statuses == [403, 201, 201, 403]
    with time_machine.travel(phase.ends_at + timedelta(hours=1)):
        work()
    assert [team for team, _ in event.standings()] == ["B", "C"]


def test_an_idempotency_key_gives_the_same_submission_even_in_a_cooldown(make_event):
    event, key = make_event(cooldown_seconds=1800), {"headers": {"Idempotency-Key": "k"}}
    first = event.upload(claiming(101), **key)
    work()
    again = event.upload(claiming(101), **key)
    assert (again.status_code, again.json()["id"], again.json()["score"]) == (200, first.json()["id"], 101)
    assert error(event.upload(claiming(102), **key)) == (409, "idempotency_key_reused")
    assert event.upload(claiming(101), "Blue", **key).status_code == 201


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("headers", "rest"), [({}, 429), ({"Idempotency-Key": "k"}, 200)])
def test_of_simultaneous_uploads_exactly_one_gets_in(event, headers, rest):
    event.play(BROKEN)
    event.play(BROKEN)
    responses = at_once([lambda: event.upload(BROKEN, headers=headers)] * 16)
    assert Counter(response.status_code for response in responses) == {201: 1, rest: 15}
    work()
    assert {error(response) for response in at_once([lambda: event.upload(BROKEN)] * 8)} == {
        (429, "failure_limit")
    }


def test_refused_uploads_are_limited_too(event):
    with later(minutes=1):  # the clock stands still, so they fall into one minute
        codes = Counter(error(event.upload(entry(b""))) for _ in range(121))
    assert codes == {(400, "entry_refused"): 120, (429, "throttled"): 1}


def test_a_full_disk_refuses_cleanly(event):
    unseen = claiming(f"101  # {uuid4()}")  # a file that is stored already needs no space
    with mock.patch("os.fsync", side_effect=OSError(28, "No space left on device")):
        assert error(event.upload(unseen)) == (503, "storage_failed")
    assert event.play(unseen).number == 1


def test_mine_lists_only_the_teams_own(event):
    event.play(101, "Blue")
    event.play(BROKEN)
    listed = [event.client().get(f"{event.api}submissions/{query}").json() for query in ("", "?mine=true")]
    assert [[each["id"] for each in page["results"]] for page in listed] == [[2, 1], [2]]
