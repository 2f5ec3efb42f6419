"""A real `podium serve` on a data folder of the test's own."""

import json
import os
import re
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager, suppress
from importlib.resources import files

import psutil

from competitions.plugins.registry import PRESETS
from tests.support.commands import PODIUM, podium
from tests.support.data_folders import data_folder
from tests.support.processes import having, is_alive, is_stopped, stopped_descendant
from tests.support.waiting import PATIENCE_SECONDS, until

CREATE = """
import json, sys, tomllib
from competitions.setup.competition_file import Definition
from competitions.setup import definitions
from competitions.teams import registration
names, texts = json.load(sys.stdin)
tokens = {}
for slug, text in texts.items():
    made = definitions.create_competition(Definition(**tomllib.loads(text) | {"slug": slug}), is_demo=True)
    tokens[slug] = {name: registration.create_team(made, name)[1] for name in names}
print(json.dumps(tokens))
"""


def preset(name="frontier", **settings):
    """A preset's text, with other values for settings that it names once."""
    text = (files(PRESETS.imported(name)) / f"{name}.toml").read_text()
    for key, value in settings.items():
        text, count = re.subn(rf"\b{key} = [\w.]+", f"{key} = {json.dumps(value)}", text)
        assert count == 1, key
    return text


def prepare(data, teams, **competitions):
    """Makes a data folder with these competitions, given as TOML. Returns the tokens by slug and team."""
    variables = os.environ | {"PODIUM_DATA": str(data_folder(data))}
    done = podium(
        "manage", "shell", "-v0", "-c", CREATE, input=json.dumps([teams, competitions]), env=variables
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


class Server:
    def __init__(self, folder, *arguments, program=PODIUM, **environment):
        self.data = folder / "data"
        if not self.data.exists():
            data_folder(self.data)
        self._log = folder / "server.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [program, "serve", "--port", "0", "--data", self.data, *arguments],
                stdout=log,
                stderr=log,
                env=os.environ | environment,
            )

    def __enter__(self):
        until(lambda: "Ctrl-C" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.address = self.printed(r"running at (\S+)/")
        return self

    def __exit__(self, *exception):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(PATIENCE_SECONDS)

    @property
    def log(self):
        return self._log.read_text()

    def printed(self, pattern):
        return re.search(pattern, self.log)[1]

    def command(self, *arguments):
        done = podium(*arguments, "--data", self.data)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def query(self, sql):
        with self.database() as database:
            return database.execute(sql).fetchall()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def child(self, role):
        """Waits for it, since the supervisor may be restarting it."""
        return until(lambda: having(role, psutil.Process(self.process.pid).children()))[0]

    def slots(self):
        """Waits until the worker has started all of them."""
        worker = self.child("worker")
        count = int(worker.cmdline()[-1])

        def started():
            """A child of the sandbox's self-test has the worker's command until its exec, but one thread."""
            with suppress(psutil.NoSuchProcess):
                found = [each for each in having("worker", worker.children()) if each.num_threads() > 1]
                return len(found) == count and found

        return until(started)

    def suspend(self, process):
        """Never in the middle of a write, or the whole server would wait for SQLite's lock."""
        with self.database() as database:
            database.execute("BEGIN IMMEDIATE")
            process.suspend()
            until(lambda: is_stopped(process))

    @contextmanager
    def worker_suspended(self):
        """Its slots take no run meanwhile."""
        for slot in (slots := self.slots()):
            self.suspend(slot)
        try:
            yield
        finally:
            for slot in slots:
                slot.resume()

    def stopped_entry(self):
        """Waits for an entry that stops itself with SIGSTOP, and so stays in mid-run until it is resumed."""
        return stopped_descendant(self.process.pid)

    def kill_in_mid_run(self, *, whole_worker=False):
        """Kills the process that runs such an entry, and lets the second attempt go on."""
        entry, worker = self.stopped_entry(), self.child("worker")
        slot = next(each for each in entry.parents() if each.ppid() == worker.pid)
        (worker if whole_worker else slot).kill()
        until(lambda: not (is_alive(entry) or is_alive(slot)))
        self.stopped_entry().resume()

    def database(self):
        path = self.data / "podium.sqlite3"
        return closing(sqlite3.connect(path, timeout=PATIENCE_SECONDS, isolation_level=None))
