"""Plugins that cannot be used."""

import json
import os

import pytest
from django.test import Client

from competitions import tasks
from competitions.models import Run, Submission
from competitions.plugins.inventory import inventory
from competitions.plugins.registry import CHALLENGES, PluginFault
from formats.season.tools.dispatch import dispatch
from tests.support import routes
from tests.support.clock import tick
from tests.support.commands import podium
from tests.support.entries import claiming
from tests.support.event import work
from tests.support.packages import restart, written

SOUND = "from podium_test_plugin import Claim as Plugin\n"
BARE = "from podium.plugin import Challenge\nclass Plugin(Challenge): pass"
FAULTS = {
    "raising": ("raise OSError('/private/place')", "", "does not load. It raised OSError"),
    "exiting": ("import sys; sys.exit(3)", "", "does not load. It raised SystemExit"),
    "misspelt": ("def (", "", "does not load. It raised SyntaxError"),
    "absent": ("", "", "does not load. It raised AttributeError"),
    "foreign": ("Plugin = dict", "", "not a subclass of Challenge"),
    "bare": (BARE, "", "It lacks entry, metrics, play()."),
    "later": (SOUND, "podium>=99; extra == 'host'", "later 1.0 needs podium>=99, and this is 0."),
}


def offering(folder, package, name, source=SOUND, requires=""):
    return written(
        folder / package, package, f"[podium.challenges]\n{name} = {package}:Plugin", source, requires
    )


@pytest.mark.parametrize("name", FAULTS)
def test_a_plugin_that_cannot_be_used_is_named_with_the_cause(name, tmp_path, monkeypatch):
    source, requires, cause = FAULTS[name]
    restart(monkeypatch, offering(tmp_path, name, name, source, requires))
    [item] = (each for each in inventory() if each.fault)
    assert item.fault.startswith(f"The challenge '{name}' ")
    assert cause in item.fault
    assert "warehouse" in CHALLENGES.usable()


def test_a_requirement_that_is_met_or_is_of_another_package_is_no_obstacle(tmp_path, monkeypatch):
    restart(
        monkeypatch,
        offering(tmp_path, "met", "met", SOUND, "Podium >=0.1"),
        offering(tmp_path, "near", "near", SOUND, "podium-guess>=99"),
    )
    assert {"met", "near"} <= CHALLENGES.usable().keys()


def test_of_two_with_one_name_neither_is_used_and_both_are_named(tmp_path, monkeypatch):
    restart(monkeypatch, offering(tmp_path, "rival", "warehouse"))
    with pytest.raises(PluginFault, match=r"more than once. It is offered by podium \S+ and by rival 1.0"):
        CHALLENGES.load("warehouse")
    assert [each.name for each in inventory() if each.fault] == ["warehouse", "frontier"]


@pytest.mark.slow
def test_the_commands_report_it_without_a_traceback(tmp_path):
    points = "".join(f"[podium.{each}]\nodd = oddity\n" for each in ("scorings", "presets", "sandboxes"))
    environment = os.environ | {"PYTHONPATH": str(written(tmp_path, "oddity", points))}
    listed = podium("plugins", "--json", env=environment)
    faulty = [each["sort"] for each in json.loads(listed.stdout)["plugins"] if each["fault"]]
    assert (listed.returncode, faulty) == (1, ["scoring", "preset", "sandbox"])
    checked = podium("check", "odd", env=environment)
    assert (checked.returncode, checked.stderr.partition(" It is")[0]) == (
        1,
        "The scoring 'odd' does not keep to its contract.",
    )


def test_check_names_the_line_on_which_a_challenge_breaks(tmp_path, installed_examples, sandbox):
    source = (installed_examples["guess"] / "podium_guess/__init__.py").read_text()
    source = source.replace("if guess == secret:", "if secret / guess == 1:").replace(
        "Path(__file__)", f"Path('{installed_examples['guess']}/podium_guess/x')"
    )
    environment = os.environ | {
        "PYTHONPATH": str(written(tmp_path, "ratio", "[podium.challenges]\nratio = ratio:Guess", source))
    }
    done = podium("check", "ratio", env=environment)
    assert (done.returncode, done.stdout.count("FAILED")) == (1, 1)
    assert "ratio.py:19: if secret / guess == 1:" in done.stdout


@pytest.mark.parametrize(
    "source", ["raise OSError('/private/place')", "from podium_test_plugin import Golf as Plugin", None]
)
@pytest.mark.slow
def test_its_competition_says_so_and_loses_nothing_while_the_others_go_on(
    source, make_event, tmp_path, monkeypatch
):
    """The plugin breaks, or no longer takes the stored settings, or is removed."""
    with monkeypatch.context() as installed:
        restart(installed, offering(tmp_path, "sound", "own"))
        event, other = make_event("own", "own"), make_event("other")
        event.play(110, "Blue")
        waiting = event.submit(120)

    with monkeypatch.context() as installed:
        package = f"upgraded{len(source or '')}"
        restart(installed, *[offering(tmp_path, package, "own", source)] if source else ())
        other.submit(130)
        for _ in range(5):
            tasks.work()
        tick()
        assert other.standings("score") == [("Red", 130)]
        assert list(Run.objects.filter(submission=waiting).values_list("state", "tries")) == [("queued", 0)]

        for reply in (
            event.browser().get(event.site),
            event.upload(claiming(1), "Blue"),
            Client().get(f"{event.api}leaderboard/"),
        ):
            assert reply.status_code == 503
            assert "This competition is stopped" in reply.text
            assert "own" in reply.text
        assert (
            dispatch(event.competition.teams.model.objects.get(pk=event.team().pk), "ck_status", {})["code"]
            == "stopped"
        )
        assert Client().get(event.api).json()["state"] == "stopped"
        assert "This competition is stopped" in Client().get("/").text
        assert "/private/place" not in routes.everything(event.client(), event, allowed=503)
        assert "Stopped" in event.organizer.get("/admin/").text
        assert "The competition is stopped." in event.organizer.get("/admin/desk/own/", follow=True).text
        routes.whole_admin(event.organizer, allowed=503)

    restart(monkeypatch, tmp_path / "sound")
    work()
    assert Submission.objects.get(pk=waiting.pk).status == "succeeded"
    assert event.standings("score") == [("Red", 120), ("Blue", 110)]
