"""A kill from outside is the platform's failure. Whatever a program does to itself is not."""

import os
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

from sandboxing import cgroup
from sandboxing.conformance.case import await_ready, probe, python, soon
from sandboxing.contract import Limit, Limits, SandboxFailure
from tests.support import agents
from tests.support.needs import missing
from tests.support.processes import is_stopped
from tests.support.waiting import until

LIBC = "import ctypes; libc = ctypes.CDLL(None)"
SELF_KILLS = {
    "kill": "os.kill(os.getpid(), 9)",
    "killpg": "os.killpg(0, 9)",
    "raise": "signal.raise_signal(9)",
    "by a child": "os.system(f'kill -9 {os.getpid()}')",
    "pidfd": f"{LIBC}; libc.syscall(424, libc.syscall(434, os.getpid(), 0), 9, 0, 0)",
    "exit code": "os._exit(137)",
    "exit code that wraps": "os._exit(137 + 256)",
    "CPU limit": "import resource; resource.setrlimit(resource.RLIMIT_CPU, (0, 0))\nwhile True: pass",
    "timer": f"""{LIBC}; timer = ctypes.c_void_p()
libc.timer_create(1, (ctypes.c_int * 16)(0, 0, 9, 0), ctypes.byref(timer))
libc.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 0, 0, 1), None)""",
    "input signal": """import fcntl; reader, writer = os.pipe()
for command in ((fcntl.F_SETOWN, os.getpid()), (fcntl.F_SETSIG, 9), (fcntl.F_SETFL, os.O_ASYNC)):
    fcntl.fcntl(reader, *command)
os.write(writer, b"!")""",
}


def stopped_process(name):
    """Return the process that took this name and then stopped. Under Docker it is not the test's child."""
    return until(
        lambda: [
            each for each in psutil.process_iter(["name"]) if each.info["name"] == name and is_stopped(each)
        ]
    )[0]


@contextmanager
def killed_when_it_stops():
    """Yield source code with which a program stops itself, and kill that program once it has stopped."""
    name = secrets.token_hex(7)
    with ThreadPoolExecutor() as pool:
        killing = pool.submit(lambda: stopped_process(name).kill())
        yield f"{LIBC}; libc.prctl(15, b'{name}'); os.kill(os.getpid(), 19)"
        killing.result()


def test_a_program_that_is_killed_from_outside_is_the_platforms_failure(backend):
    with killed_when_it_stops() as stop, pytest.raises(SandboxFailure, match="killed from outside"):
        backend.run(python(stop))
    assert backend.holdings(os.getpid()) == []


def test_an_agent_that_is_killed_from_outside_is_the_platforms_failure(backend):
    with killed_when_it_stops() as stop, pytest.raises(SandboxFailure, match="killed from outside"):
        agents.play(backend, agents.agent(stop))


def test_an_agent_that_kills_itself_has_crashed(backend):
    judgement = agents.play(backend, agents.agent("os.kill(os.getpid(), 9)")).judgement
    assert (judgement.verdict, judgement.detail) == ("The agent crashed.", "It was killed by signal 9.")


@pytest.mark.parametrize("how", SELF_KILLS)
def test_a_program_that_kills_itself_is_not_taken_for_killed_from_outside(backend, how):
    exited, _ = backend.run(python(f"{SELF_KILLS[how]}\ntime.sleep(20)"))
    assert (exited.code, exited.limit) == (137, None)


def test_a_program_may_kill_its_own_child(backend):
    source = """
        import subprocess
        child = subprocess.Popen(["sleep", "60"])
        child.kill()
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        os.write(1, b"!")
        time.sleep(60)
    """
    with backend.start(python(source)) as process:
        await_ready(process)
        assert process.stop().limit is None


def test_a_program_cannot_change_the_process_that_reports_its_end(sandbox):
    source = "found = [os.path.isfile(path) for path in ('/proc/1/mem', '/proc/1/task/1/mem')]"
    assert probe(sandbox, source) == [False, False]


def test_an_interrupted_program_was_not_killed_from_outside(sandbox):
    with sandbox.start(python("os.write(1, b'!'); time.sleep(60)")) as process:
        await_ready(process)
        process.interrupt()
        assert (process.read(soon()), process.stop(grace_seconds=30).code) == (b"", 137)


@pytest.mark.root
def test_a_host_that_runs_out_of_memory_is_the_platforms_failure(sandbox, monkeypatch):
    """A small cgroup around the sandbox's stands in for the host. The kernel's OOM killer does the rest."""
    if not (parent := cgroup.parent()):
        missing("It needs the right to make cgroups.")
    host = parent.create(Limits(memory_mb=64))
    try:
        if host.is_unified:
            (host.folders["memory"] / "cgroup.subtree_control").write_text(
                " ".join(f"+{name}" for name in host.folders)
            )
        monkeypatch.setattr(cgroup, "parent", lambda: host)
        hoard = "hoard = b'x' * (200 << 20)"
        with pytest.raises(SandboxFailure, match="host ran out of memory"):
            sandbox.run(python(hoard, limits=Limits(memory_mb=512)))
        assert sandbox.run(python(hoard, limits=Limits(memory_mb=32)))[0].limit is Limit.MEMORY
    finally:
        host.remove()
