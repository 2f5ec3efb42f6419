from unittest import mock

from django.test import Client
from django.utils import timezone

from competitions.judging import workers
from competitions.models import Competition, Worker
from competitions.teams import tokens
from podium.urls import handler500
from tests.support.entries import entry

SCRIPT = "<script>alert(1)</script>"


def test_users_text_stays_text(event):
    Competition.objects.update(rules=f"**Be kind** {SCRIPT} [x](javascript:alert(1))", description=SCRIPT)
    event.play(entry(f"print({SCRIPT!r})\ndef score(trial): return 101", f"{SCRIPT}.py"), SCRIPT)
    event.play(entry(f"raise ValueError({SCRIPT!r})"), SCRIPT)
    for route in (
        "/",
        *(event.site + page for page in ("", "rules/", "submissions/", "submissions/1/", "submissions/2/")),
    ):
        reply = event.browser(SCRIPT).get(route)
        assert "&lt;script&gt;" in reply.text
        assert SCRIPT not in reply.text
        assert 'href="javascript' not in reply.text
        assert "default-src 'self'" in reply["Content-Security-Policy"]


def test_a_team_signs_in_to_read_its_verdict_until_its_token_is_replaced(event, client):
    event.play(entry("import os"))
    page, sign_in = f"{event.site}submissions/1/", f"{event.site}sign-in/?submission=1"
    assert client.get(page).status_code == 404
    assert client.post(sign_in, {"token": "wrong"}).status_code == 403
    assert client.post(sign_in, {"token": f" {event.tokens['Red']}\n"}).url == page
    assert "importing os is not allowed" in client.get(page).text
    tokens.replace_tokens(event.team())
    assert client.get(page).status_code == 404


def test_the_rules_page_states_the_settings_in_force(make_event, client):
    event = make_event(challenge="warehouse", settings={"ticks": 1234}, cooldown_seconds=5400)
    text = client.get(f"{event.site}rules/").text
    for phrase in (
        "1,234",
        "waits 1 h 30 min",
        "Whatever runs and scores is valid",
        "Nobody wins a contested cell",
    ):
        assert phrase in text


def test_a_long_board_has_pages(event, client):
    for score, team in enumerate("ABC", 101):
        event.play(score, team)
    with mock.patch("leaderboards.snapshot.PAGE_ROWS", 2):
        table = client.get(f"{event.api}leaderboard/?page=2").json()["tables"]["standings"]
    assert (table["count"], [(row["rank"], row["team"]) for row in table["rows"]]) == (3, [(3, "A")])
    assert client.get(f"{event.api}leaderboard/?page=0").status_code == 400
    assert client.get(f"{event.site}?phase=none").status_code == 404


def test_every_page_says_so_when_there_is_no_sandbox(event, client, admin_client, settings):
    def warned():
        pages = [
            client.get(route) for route in ("/", event.site, "/nothing/", "/accounts/login/", "/api/docs/")
        ]
        return {"without a sandbox" in page.text for page in (*pages, admin_client.get("/admin/"))}

    for name in ("bubblewrap", "none"):
        assert warned() == {False}
        Worker.objects.create(name=name, sandbox=name, seen_at=timezone.now())
    assert warned() == {True}
    assert (
        "A worker is running with no sandbox: none." in admin_client.get("/admin/desk/event/checklist/").text
    )
    Worker.objects.update(seen_at=timezone.now() - workers.SILENT_AFTER)
    assert warned() == {False}
    settings.PODIUM_SANDBOX = "none"
    assert warned() == {True}


def test_the_page_of_a_server_error_needs_no_database(rf):
    assert handler500(rf.get("/")).status_code == 500


def test_once_it_is_over_the_overview_offers_the_results_and_not_to_submit(event):
    def offers():
        page = Client().get(f"{event.site}overview/").text
        return [
            text for text in ("Sign in to submit", "podium.pyz submit", "See the results") if text in page
        ]

    assert offers() == ["Sign in to submit", "podium.pyz submit"]
    event.press("", "end_now")
    assert offers() == ["See the results"]
