"""The lab preset in the test database, and bundles for it."""

import itertools
import json

from django.contrib.auth.models import User
from django.test import Client

from challenges.files.archive import Archive, Bounds, pack
from challenges.lab.challenge import Lab
from competitions.blobs import digest_of
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import create_competition
from podium.plugin import Entry
from tests.support.event import Event

_ids = itertools.count()


def example(name="clock"):
    """Its manifest as plain data, and its other files."""
    files = dict(Archive(Entry.read(Lab.examples[0].with_name(name)).content, Bounds(99, 10**6)).items())
    return json.loads(files.pop("result.json")), files


def zipped(manifest, files):
    text = manifest if isinstance(manifest, bytes) else json.dumps(manifest).encode()
    return Entry("result.zip", pack({**files, "result.json": text}.items()))


def bundle(name="clock", files=None, **changes):
    """An example with other files, hashed anew, and other values: `executor__model__name="x"`."""
    manifest, own = example(name)
    files, manifest["id"] = own | (files or {}), f"result-{next(_ids)}"
    for item in (*manifest["artifacts"], *manifest["evidence"]):
        item["sha256"] = digest_of(files[item.get("path") or item["location"]])
    for path, value in changes.items():
        *parents, last = (int(part) if part.isdigit() else part for part in path.split("__"))
        target = manifest
        for parent in parents:
            target = target[parent]
        target[last] = value
    return zipped(manifest, files)


class Laboratory(Event):
    def __init__(self):
        self.open(create_competition(Definition.load("lab")))
        self.maintainer = self.signed_in("board_store", is_listed=True)

    def signed_in(self, name, is_listed=False, teams=(), **fields):
        client, user = Client(), User.objects.create(username=name, **fields)
        if is_listed:
            self.competition.maintainers.create(user=user).teams.set(map(self.team, teams))
        client.force_login(user)
        return client

    def decide(self, submission, action, client=None, **fields):
        form = {"action": action, "digest": submission.digest, "note": "Because.", **fields}
        return (client or self.maintainer).post(f"{self.site}submissions/{submission.number}/decide/", form)

    def verified(self, entry, team="Red"):
        submission = self.play(entry, team)
        assert self.decide(submission, "attest", show="on").status_code == 302
        return submission

    def record(self, submission, client=None):
        return (client or Client()).get(f"{self.api}records/{submission.number}/").json()

    def groups(self):
        rows = self.board()["tables"]["standings"]["rows"]
        return {
            label: [
                (row["rank"], row["team"], row["briefs"], row["criteria"], row["unverified"]) for row in group
            ]
            for label, group in itertools.groupby(rows, lambda row: row["division"])
        }


def brief_zip(name="clock-face", prompt=None, **changes):
    """One of the shipped briefs, changed."""
    folder = Lab.briefs / name
    terms = json.loads((folder / "challenge.json").read_text()) | changes
    prompt = prompt or (folder / "prompt.md").read_bytes()
    terms["prompt"]["sha256"] = digest_of(prompt)
    checks = {f"checks/{path.name}": path.read_bytes() for path in folder.glob("checks/*.py")}
    return pack({"challenge.json": json.dumps(terms).encode(), "prompt.md": prompt, **checks}.items())


def checked_by(*command):
    """The criteria of clock-face, with another command."""
    criteria = json.loads((Lab.briefs / "clock-face/challenge.json").read_text())["verification"]
    return [criteria[0] | {"check": command}, *criteria[1:]]
