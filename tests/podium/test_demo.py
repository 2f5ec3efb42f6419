import pytest

from competitions.models import Competition
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import create_competition
from podium.cli import server
from podium.data import SetupError
from podium.server import demo
from tests.support.commands import invoke


@pytest.fixture
def two_presets(db, monkeypatch):
    monkeypatch.setattr(demo, "usable_presets", lambda: {n: Definition.load(n) for n in ("frontier", "lab")})


def test_the_demo_and_a_real_server_have_different_folders_by_default(monkeypatch):
    folders = []

    def stop_before_starting(data, sandbox):
        folders.append(data and str(data))
        raise KeyboardInterrupt

    monkeypatch.delenv("PODIUM_DATA", raising=False)
    monkeypatch.setattr(server, "_prepared", stop_before_starting)
    for arguments in (["--demo"], ["--demo", "--data", "mine"], []):
        invoke("serve", *arguments)
    assert folders == ["podium-demo", "mine", None]


def test_a_demo_is_not_added_to_a_real_servers_data(two_presets):
    real = create_competition(Definition.load("frontier"))
    with pytest.raises(SetupError, match="has a real competition, frontier"):
        demo.competitions()
    assert (list(Competition.objects.all()), real.teams.count()) == ([real], 0)


def test_a_restarted_demo_keeps_its_competitions_and_leaves_others_alone(two_presets):
    frontier, lab = demo.competitions()
    assert demo.competitions() == [frontier, lab]
    Competition.objects.filter(slug="frontier").update(slug="renamed")
    create_competition(Definition.load("frontier"))
    assert demo.competitions() == [lab]
