"""The competitions in a fixture, played on a release's server through its commands, API and admin."""

import html
import re
import shutil
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import httpx
import tomli_w

from tests.e2e.upgrade.organizer import audit_entries
from tests.e2e.upgrade.state import API

PODIUM = Path(sys.executable).with_name("podium")
ADMIN = "/admin/podium_competitions/"
RED, BLUE = "Red", "Équipe Bleue 青"
ROSTER = f"Team,Affiliation,Members\n{RED},Example Lab,Member 1; Member 2\n{BLUE},Université,Member 3\n"
PROVIDER_KEY = "throwaway-provider-key"
CRASHING_ENTRY = b"def act(observation):\n    raise ValueError('on purpose')\n"
WAIT_SECONDS = 300


def until(condition, what):
    deadline = time.monotonic() + WAIT_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Timed out waiting for {what}."
        time.sleep(0.5)
    return value


class Scenario:
    def __init__(self, checkout, folder, address, organizer):
        self.checkout, self.folder, self.address, self.organizer = checkout, folder, address, organizer
        self.http = httpx.Client(base_url=address, trust_env=False, timeout=120)
        self.tokens = {}

    def play(self):
        """Five competitions are played to their end and archived. Two stay open, with no end date."""
        for play in (frontier, ladder, season, agent_zip, lab, open_frontier, open_agent_zip):
            print(f"Playing {play.__name__}", flush=True)
            play(self)

    def run(self, *arguments):
        subprocess.run([PODIUM, *arguments], check=True, cwd=self.folder)


class Competition:
    """A preset with small settings and two teams. `changes` has settings by table, and top-level values."""

    def __init__(self, scenario, preset, slug=None, problem=(), phase=(), **changes):
        self.scenario, self.organizer, self.slug = scenario, scenario.organizer, slug or preset
        definition = tomllib.loads((scenario.checkout / f"competitions/presets/{preset}.toml").read_text())
        for table in ("scoring", "schedule"):
            definition[table].setdefault("settings", {}).update(changes.pop(table, {}))
        definition["problems"][0].setdefault("settings", {}).update(problem)
        definition["phases"][0].pop("minutes", None)
        definition["phases"][0].update(phase, cooldown_seconds=0, failure_limit=0, daily_limit=0)
        self.definition = definition | changes | {"slug": self.slug}
        (file := scenario.folder / f"{self.slug}.toml").write_text(tomli_w.dumps(self.definition))
        scenario.run("competition", "import", file)
        self.tokens = scenario.tokens[self.slug] = self._import_roster()

    def _import_roster(self):
        path = f"/admin/desk/{self.slug}/roster/"
        preview = self.organizer.post(path, {"file": ("roster.csv", ROSTER.encode())}).text
        roster = html.unescape(re.search(r'name="roster" value="(.*?)"', preview)[1])
        cards = self.organizer.post(path, action="import", roster=roster).text
        return dict(zip((RED, BLUE), dict.fromkeys(re.findall(r"podium_[\w-]{43}", cards)), strict=True))

    def request(self, method, route, team=RED, **options):
        headers = {"Authorization": f"Bearer {self.tokens[team]}"}
        reply = self.scenario.http.request(method, f"{API}{self.slug}/{route}", headers=headers, **options)
        assert reply.is_success, reply.text
        return reply.json()

    def wait_for(self, route, condition, team=RED):
        return until(lambda: condition(reply := self.request("GET", route, team)) and reply, route)

    def submit(self, team, example, status="succeeded", **fields):
        """`example` is a path below challenges/, or the text of an entry. Waits for the verdict."""
        if isinstance(example, bytes):
            file = ("entry.py", example)
        else:
            path = self.scenario.checkout / "challenges" / example
            if path.is_dir():
                packed = self.scenario.folder / f"{self.slug}-{path.name}.zip"
                self.scenario.run("pack", self.definition["problems"][0]["plugin"], path, "--out", packed)
                path = packed
            file = (path.name, path.read_bytes())
        sent = self.request("POST", "submissions/", team, files={"file": file}, data=fields)
        done = self.wait_for(f"submissions/{sent['id']}/", lambda reply: reply["finished_at"], team)
        assert done["status"] == status, done
        return done

    def press(self, page, action, **fields):
        assert self.try_to_press(page, action, **fields), f"{action} was refused."

    def try_to_press(self, page, action, **fields):
        """A button on one of the organizer's pages. A refusal also redirects, but adds no audit entry."""
        audit = f"/admin/desk/{self.slug}/audit/"
        before = audit_entries(self.organizer.get(audit).text)
        self.organizer.submit(
            f"/admin/desk/{self.slug}/{page}/".replace("//", "/"), action=action, confirmed="1", **fields
        )
        return audit_entries(self.organizer.get(audit).text) != before

    def void(self, submission):
        path = f"{ADMIN}submission/?q={submission['digest']}"
        [key] = re.findall(r'name="_selected_action" value="(\d+)"', self.organizer.get(path).text)
        self.organizer.submit(path, action="void", _selected_action=key, confirmed="1", reason="Sent twice.")
        assert self.request("GET", f"submissions/{submission['id']}/")["set_aside"]

    def keep_cases(self, *names):
        source, kept = self.scenario.checkout / "challenges/repair/cases", self.scenario.folder / self.slug
        for name in ("shared", *names):
            shutil.copytree(source / name, kept / name)
        self.scenario.run("cases", "add", self.slug, kept, "--replace", "--announce", "Fewer cases.")

    def archive(self):
        self.try_to_press("", "end_now")  # a published final has ended the phase already
        self.press("afterwards", "reveal_seeds")
        self.press("afterwards", "archive")


def frontier(scenario):
    settings = {"problem": {"ticks": 60}, "scoring": {"baseline": 0}, "phase": {"seed_count": 1}}
    competition = Competition(scenario, "frontier", time_zone="Europe/Madrid", **settings)
    competition.press("messages", "announce", text="Welcome! ¡Bienvenidos!")
    competition.request("POST", "messages/", BLUE, json={"question": "Is there a lunch break?"})
    first = competition.submit(RED, "warehouse/examples/starter.py")
    competition.submit(BLUE, CRASHING_ENTRY, status="failed")
    competition.submit(BLUE, "warehouse/examples/yielding.py", based_on=first["id"])
    competition.void(competition.submit(RED, "warehouse/examples/one_way.py"))
    competition.tokens[f"{RED}, with a replaced token"] = competition.tokens[RED]
    competition.tokens[RED] = competition.request("POST", "team/token/")["token"]
    competition.archive()


def ladder(scenario):
    # The generous clock keeps a busy machine from causing strikes.
    problem = {"ticks": 60, "size": 41, "decision_ms": 1000, "setup_seconds": 10, "silence_seconds": 5}
    competition = Competition(scenario, "ladder", problem=problem)
    competition.press("", "pause")
    competition.submit(RED, "territory/examples/raider.py")
    competition.submit(BLUE, "territory/examples/surveyor.py")
    competition.press("", "converge", rounds=3)
    competition.wait_for(
        "leaderboard/", lambda board: board["rounds"]["state"] == "over" and not board["rounds"]["unplayed"]
    )
    competition.press("", "publish_final")
    competition.archive()


def season(scenario):
    schedule = {"window_count": 1, "waves": 1, "lead_hours": 0.003, "window_hours": 0, "margin_minutes": 0}
    schedule |= {"play_minutes": 0.25, "join_minutes": 0.25}
    phase = {"starts_at": "2999-01-01T00:00:00Z"}  # teams must register before the window opens
    competition = Competition(scenario, "season", schedule=schedule, phase=phase)
    competition.press("", "begin_now")
    bots = []
    for team, agent in ((RED, "careful"), (BLUE, "gullible")):
        competition.request("PUT", "model/", team, json={"model": "Script", "version": agent})
        arguments = [f"{scenario.address}/mcp", competition.tokens[team], "--agent", agent]
        bots.append(subprocess.Popen([sys.executable, "-P", "-m", "podium.example_bot", *arguments]))
    assert [bot.wait(WAIT_SECONDS) for bot in bots] == [0, 0]
    expected = ["scored"] * len(bots) * len(competition.definition["problems"])
    competition.wait_for("attempts/", lambda reply: [each["status"] for each in reply["results"]] == expected)
    competition.archive()


def agent_zip(scenario):
    competition = Competition(scenario, "agent-zip")
    competition.keep_cases("development/linecount", "validation/bitcount", "validation/slugify", "test/adler")
    competition.submit(RED, "repair/examples/rule_based")
    picked = competition.submit(BLUE, "repair/examples/minimal")
    competition.request("PUT", "final-entry/", BLUE, json={"submission": picked["id"]})
    competition.press("", "freeze")
    competition.press("", "start_final")
    until(lambda: competition.try_to_press("", "publish_final"), "the final's runs")
    competition.archive()


def lab(scenario):
    competition, organizer = Competition(scenario, "lab"), scenario.organizer
    form = f"{ADMIN}maintainer/add/"
    key = re.search(
        rf'<option value="(\d+)"[^>]*>{competition.definition["title"]}<', organizer.get(form).text
    )
    organizer.submit(form, competition=key[1], user="admin")
    verified = competition.submit(RED, "lab/examples/clock")
    decision = {"action": "attest", "digest": verified["digest"], "note": "Reproduced.", "show": "on"}
    organizer.submit(f"/competitions/lab/submissions/{verified['id']}/decide/", **decision)
    competition.submit(BLUE, "lab/examples/clock_hasty")
    competition.archive()


def open_frontier(scenario):
    settings = {"problem": {"ticks": 60}, "scoring": {"baseline": 0}, "phase": {"seed_count": 1}}
    competition = Competition(scenario, "frontier", "open-frontier", **settings)
    competition.submit(RED, "warehouse/examples/planner.py")


def open_agent_zip(scenario):
    problem = {"network": "broker", "models": ["small"], "own_keys": True}
    competition = Competition(
        scenario, "agent-zip", "open-agent-zip", problem=problem, schedule={"smoke": False}, private=True
    )
    competition.keep_cases("validation/slugify")
    competition.request("PUT", "provider-key/", json={"key": PROVIDER_KEY})
