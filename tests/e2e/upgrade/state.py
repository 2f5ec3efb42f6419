"""Reads a server's state over HTTP: each reply, by viewer and path.

A release runs this module to record its state, and today's code is then asked for the same paths.
So it imports nothing from Podium.
"""

import csv
import hashlib
import io
import json
import tomllib
import zipfile
from datetime import datetime

import httpx

from tests.e2e.upgrade.organizer import Organizer, audit_entries

API = "/api/v1/competitions/"
VISITOR, ORGANIZER = "visitor", "organizer"
# The routes that no reply links to. The kit and schedule.ics are left out: today's code generates them.
ROUTES = ("", "leaderboard/", "messages/", "submissions/", "team/")
ROUTES_BY_SCORING = {
    "ladder": ("matches/",),
    "season": ("schedule/", "attempts/", "model/"),
    "pass-rate": ("cases/", "final-entry/", "provider-key/"),
    "verified": ("briefs/", "briefs.zip", "records/"),
}
DOWNLOADS = ("competition.toml?seeds", "teams.csv", "submissions.json")


class Reader:
    """`credentials` has the admin's password, and the tokens by competition and team."""

    def __init__(self, address, credentials):
        self.address, self.tokens = address, credentials["tokens"]
        self.organizer = Organizer(address, "admin", credentials["admin_password"])
        self.http = httpx.Client(base_url=address, trust_env=False, timeout=120)

    def close(self):
        self.organizer.close()
        self.http.close()

    def get(self, viewer, path):
        """A viewer is VISITOR, ORGANIZER or a team, written as "SLUG/NAME"."""
        if viewer == ORGANIZER:
            return self.organizer.http.get(path)
        slug, _, team = viewer.partition("/")
        headers = {"Authorization": f"Bearer {self.tokens[slug][team]}"} if team else {}
        return self.http.get(path, headers=headers)

    def read(self, viewer, path):
        """The reply as JSON data. A stored file is represented by its SHA-256, and an error by its status."""
        reply = self.get(viewer, path)
        if not reply.is_success:
            return {"status": reply.status_code}
        if path.endswith("/audit/"):
            return {"audit": audit_entries(reply.text)}
        if path.endswith(".toml?seeds"):
            return {"toml": parse_toml(reply.text)}
        if path.endswith(".csv"):
            return {"csv": list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))}
        if path.endswith("/briefs.zip"):  # it is packed on request, and zlib versions compress differently
            with zipfile.ZipFile(io.BytesIO(reply.content)) as archive:
                return {"zip": {name: _sha256(archive.read(name)) for name in archive.namelist()}}
        if path.endswith(".json") or "Content-Disposition" not in reply.headers:
            return {"json": json.loads(reply.text.replace(self.address, ""))}  # the port differs each time
        return {"sha256": _sha256(reply.content)}

    def read_again(self, state):
        return {viewer: {path: self.read(viewer, path) for path in paths} for viewer, paths in state.items()}

    def read_all(self):
        """Everything that a visitor, each team and the organizer can reach."""
        state = {VISITOR: {API: self.read(VISITOR, API)}, ORGANIZER: {}}
        for slug, tokens in self.tokens.items():
            teams, base = [f"{slug}/{team}" for team in tokens], f"{API}{slug}/"
            competition = self.read(teams[0], base)["json"]
            board = self.read(teams[0], f"{base}leaderboard/")["json"]
            routes = [*ROUTES, *ROUTES_BY_SCORING.get(competition["scoring"], ())]
            routes += ["archive.zip"] if competition["archive"] else []
            profiles = [f"teams/{row['team_id']}/" for row in board["tables"]["standings"]["rows"]]
            for viewer in (VISITOR, *teams):
                paths = [base + route for route in routes + (profiles if viewer == teams[0] else [])]
                self._crawl(viewer, paths, state.setdefault(viewer, {}), state[VISITOR])
            downloads = [*DOWNLOADS, *(f"{table}.json" for table in board["tables"])]
            for page in ("audit/", *(f"downloads/{name}" for name in downloads)):
                path = f"/admin/desk/{slug}/{page}"
                state[ORGANIZER][path] = self.read(ORGANIZER, path)
        return state

    def _crawl(self, viewer, paths, replies, public):
        """Follow every link. To keep the test quick, a team skips the replies that equal the visitor's."""
        for path in paths:  # the list grows
            reply = self.read(viewer, path)
            paths += [link for link in dict.fromkeys(_links(reply)) if link not in paths]
            if public.get(path) != reply:
                replies[path] = reply


def parse_toml(text):
    """With its times as text, so that it can be stored as JSON."""
    return json.loads(json.dumps(tomllib.loads(text), default=datetime.isoformat))


def _sha256(content):
    return hashlib.sha256(content).hexdigest()


def _links(value):
    if isinstance(value, str) and value.startswith(API):
        yield value
    elif isinstance(value, dict | list):
        if isinstance(value, dict) and value.get("progress") and "url" in value:
            yield f"{value['url']}cases/"
        for each in value.values() if isinstance(value, dict) else value:
            yield from _links(each)
