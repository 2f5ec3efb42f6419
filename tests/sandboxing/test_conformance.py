import os
import re
import secrets
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from sandboxing import checkup
from sandboxing.bubblewrap.process import title
from sandboxing.conformance import CASES, Breach, Protection, cleanup
from sandboxing.conformance.case import python
from sandboxing.contract import Limit, Limits, SandboxFailure
from tests.sandboxing.broken import Careless, Garbling
from tests.support.commands import PODIUM
from tests.support.needs import missing
from tests.support.waiting import PATIENCE_SECONDS, until

ORDINARY_USER = 54321
NEEDS_ROOT = "is_not_root_on_the_host_either"
ABOUT_THE_WIRE = (
    "a_huge_message_is_refused_unread",
    "a_half_written_message_times_out_and_can_be_resumed",
    "dying_in_mid_message_closes_the_channel",
)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_conforms(backend, case):
    case.run(backend)


def as_ordinary_user():
    """Return a command prefix. Root-only folders are opened up in a private view, not on the host."""
    view, closed = ["bwrap", "--dev-bind", "/", "/"], set()
    for needed in sorted({Path(sys.base_prefix), Path(sys.prefix), Path(__file__).parents[2]}):
        for folder in (*reversed(needed.parents), needed):
            if not folder.stat().st_mode & 0o001 and folder not in closed:
                closed.add(folder)
                view += ["--tmpfs", folder]
        view += ["--dir", needed.parent, "--ro-bind", needed, needed]
    return [*view, "setpriv", f"--reuid={ORDINARY_USER}", f"--regid={ORDINARY_USER}", "--clear-groups"]


def as_root_without_cgroups():
    return ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/sys/fs/cgroup"]


@pytest.mark.parametrize("prefix", [as_ordinary_user, as_root_without_cgroups])
@pytest.mark.root
def test_bubblewrap_conforms_where_it_must_watch_the_totals_itself(sandbox, prefix):
    if os.geteuid() != 0:
        missing("Changing the user needs root. The other tests have just run as an ordinary one.")
    command = [*prefix(), PODIUM, "doctor", "--sandbox", "bubblewrap"]
    done = subprocess.run(command, capture_output=True, text=True, cwd="/", env={"PATH": os.environ["PATH"]})
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert "Sandboxes get no cgroup" in done.stdout
    assert sum(map(int, re.findall(r"^holds .* \((\d+) of", done.stdout, re.MULTILINE))) == len(CASES) >= 30


@pytest.mark.parametrize(
    "case",
    [pytest.param(each, marks=[pytest.mark.root] * (each.name == NEEDS_ROOT)) for each in CASES],
    ids=str,
)
@pytest.mark.slow
def test_each_case_can_fail(case, sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr(cleanup, "GONE_SECONDS", 0.3)
    monkeypatch.setattr(cleanup, "DETACH", cleanup.DETACH.replace(str(cleanup.LINGER_SECONDS), "3"))
    monkeypatch.setattr(cleanup, "LINGER_SECONDS", 3)
    broken = Careless(tmp_path)
    if case.protection is Protection.RUNTIME or case.name in ABOUT_THE_WIRE:
        broken = Garbling(sandbox)
    elif case.name == NEEDS_ROOT:
        if os.geteuid() != 0:
            missing("Only root can start a sandbox that is root outside.")
        broken.wrapper = ("bwrap", "--unshare-user", "--uid", "65534", "--dev-bind", "/", "/")
    elif case.name == "gets_no_more_cpus_than_allowed" and len(os.sched_getaffinity(0)) < 2:
        missing("Using too many CPUs takes two.")

    with pytest.raises(Breach) as breach:
        case.run(broken)
    assert not re.search("The probe|did not start|neither processes", str(breach.value))


@pytest.mark.parametrize(
    ("wrapper", "limit", "fooled", "catches"),
    [
        (
            ("prlimit", f"--data={100 << 20}"),
            Limit.MEMORY,
            "memory_of_one_process",
            "memory_spread_over_children",
        ),
        (("timeout", "0.5"), Limit.TIME, "a_faked_clock", "ignoring_sigterm"),
    ],
    ids=["a cap for each process", "only SIGTERM"],
)
@pytest.mark.slow
def test_a_half_measure_that_passes_one_case_fails_the_harder_one(
    sandbox, tmp_path, wrapper, limit, fooled, catches
):
    cases, half = {case.name: case for case in CASES}, Careless(tmp_path, wrapper, limit)
    cases[fooled].run(half)
    with pytest.raises(Breach):
        cases[catches].run(half)


@pytest.mark.parametrize("step", ["_read_init_pid", "_wait_for_mounts", "_begin_watching"])
def test_a_worker_that_dies_while_bubblewrap_starts_leaves_nothing_running(sandbox, step):
    marker = secrets.token_hex(16)
    worker = f"""if True:
        import os
        from sandboxing.bubblewrap.process import BubblewrapProcess
        from sandboxing.contract import Program
        real = BubblewrapProcess.{step}
        BubblewrapProcess.{step} = lambda *arguments: (real(*arguments), os._exit(9))
        BubblewrapProcess(Program(command=("sh", "-c", "sleep {2 * PATIENCE_SECONDS}; true", "{marker}")))
    """
    assert subprocess.run([sys.executable, "-c", worker]).returncode == 9

    def running():
        return [each for each in psutil.process_iter(["cmdline"]) if marker in (each.info["cmdline"] or ())]

    if step == "_read_init_pid":  # bubblewrap may not have tied its child to itself yet
        sandbox.reap()
    assert until(lambda: not running())
    sandbox.reap()


def test_reaping_ends_the_bubblewrap_of_a_dead_worker_and_spares_that_of_a_living_one(sandbox):
    dead = subprocess.Popen(["true"])
    dead.wait()
    stray, owned = (
        subprocess.Popen([f"{title()}{owner}", "-c", "read _"], executable="sh", stdin=subprocess.PIPE)
        for owner in (dead.pid, os.getpid())
    )
    with stray, owned:
        until(lambda: sandbox.reap() or stray.poll() is not None)
        assert (stray.returncode, owned.poll()) == (-9, None)


def test_a_large_output_does_not_count_against_memory_twice(backend):
    source = "with open('/tmp/big', 'wb') as file:\n  for _ in range(50): file.write(b'x' * 2**20)"
    exited, _ = backend.run(python(source, outputs=("big",), limits=Limits(memory_mb=80)))
    assert (exited.limit, exited.outputs["big"] == b"x" * (50 << 20)) == (None, True)


def test_the_self_test_names_each_protection_that_fails_and_its_fix(tmp_path, monkeypatch):
    quick = [case for case in CASES if case.protection is Protection.RUNTIME or "listener" in case.name]
    monkeypatch.setattr(checkup, "CASES", quick)
    with pytest.raises(SandboxFailure) as failure:
        checkup.self_test(Careless(tmp_path))
    assert str(failure.value).splitlines()[1:] == [
        "FAILS  No network",
        "       cannot connect to a listener on the host: It connected by TCP.",
        f"       Fix: {Protection.NETWORK.fix}",
    ]
