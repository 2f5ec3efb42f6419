"""A real `podium serve` on a data folder of the test's own."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import psutil
from django.conf import settings

PODIUM = Path(sys.executable).with_name("podium")


def podium(*arguments, **options):
    return subprocess.run(
        [PODIUM, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
    )


def until(condition, seconds=90):
    """The first true value that the condition gives."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def having(word, processes):
    """Those with the word in their command. A process may end at any moment, and then it has none."""
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):  # a zombie too
            if word in process.cmdline():
                found.append(process)
    return found


@cache
def _migrated():
    """An empty database. Making one takes seconds, and the rehearsals test that."""
    folder = settings.DATA / "migrated"
    podium("manage", "migrate", env={**os.environ, "PODIUM_DATA": str(folder)}).check_returncode()
    return folder / "podium.sqlite3"


class Server:
    def __init__(self, folder, *arguments, program=PODIUM, **environment):
        self.data = folder / "data"
        if not self.data.exists():
            self.data.mkdir()
            shutil.copy(_migrated(), self.data)
        self._log = folder / "server.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [program, "serve", "--port", "0", "--data", self.data, *arguments],
                stdout=log,
                stderr=log,
                env={**os.environ, "PODIUM_LEASE_SECONDS": "4", **environment},
            )

    def __enter__(self):
        until(lambda: "Ctrl-C" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.address = self.printed(r"running at (\S+)/")
        return self

    def __exit__(self, *exception):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(30)

    @property
    def log(self):
        return self._log.read_text()

    def printed(self, pattern):
        return re.search(pattern, self.log)[1]

    def command(self, *arguments):
        done = podium(*arguments, "--data", self.data)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def open(self, teams, **competitions):
        """Each is the frontier preset with other text, as {old: new}. Gives the tokens by slug and team."""
        script = f"""if True:
            import json, tomllib
            from competitions.definition import Definition
            from competitions.services import definitions, teams
            from importlib.resources import files
            tokens = {{}}
            for slug, changes in {competitions!r}.items():
                text = (files("competitions.presets") / "frontier.toml").read_text()
                for old, new in changes.items():
                    text = text.replace(old, new)
                made = definitions.create_competition(Definition(**tomllib.loads(text) | {{"slug": slug}}))
                tokens[slug] = {{name: teams.create_team(made, name)[1] for name in {teams!r}}}
            print(json.dumps(tokens))
        """
        done = podium("manage", "shell", "-v0", "-c", script, env={**os.environ, "PODIUM_DATA": self.data})
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def query(self, sql):
        with closing(sqlite3.connect(self.data / "podium.sqlite3", timeout=20)) as database:
            return database.execute(sql).fetchall()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def child(self, role):
        found = having(role, psutil.Process(self.process.pid).children())
        assert found, self.log
        return found[0]

    def sandbox_owners(self, *words):
        """The worker's pool processes whose sandbox, with these words in its command, is running now."""
        found = []
        for pool in self.child("worker").children():
            with suppress(psutil.NoSuchProcess):
                running = [each for each in pool.children() if each.name() == "bwrap"]
                for word in words:
                    running = having(word, running)
                found += [pool] * bool(running)
        return found
