import os
import socket
import subprocess

import pytest
from django.utils import timezone

from competitions.judging import runs, workers
from competitions.models import Worker

pytestmark = pytest.mark.both_databases


def test_a_new_server_takes_back_the_runs_of_dead_workers_on_its_machine_only(event):
    with subprocess.Popen(["true"]) as dead:
        pass
    here = socket.gethostname()
    names = [f"{here}, process {dead.pid}", f"{here}, process {os.getpid()}", f"other, process {dead.pid}"]
    claimed = []
    for name in names:
        Worker.objects.create(name=name, seen_at=timezone.now())
        event.submit(101, f"Team {len(claimed)}")
        claimed.append(runs.claim(name))
    workers.remove_dead()
    assert set(Worker.objects.values_list("name", flat=True)) == set(names[1:])
    assert (runs.claim(), runs.claim()) == (claimed[0], None)
