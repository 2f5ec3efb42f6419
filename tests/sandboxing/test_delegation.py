"""Getting a version 2 cgroup. Ordinary files stand in for the kernel's, and a function for systemd."""

import errno
import os
from pathlib import Path

import pytest

from sandboxing import cgroup, delegation, systemd
from sandboxing.bubblewrap.backend import Bubblewrap
from sandboxing.contract import MB, Limits

ME, SIBLING = str(os.getpid()), "77"
SERVICE = "system.slice/podium-worker.service"
SESSION = "user.slice/user-1000.slice/session-3.scope"
USER_APPS = "user.slice/user-1000.slice/user@1000.service/app.slice"
EMPTY_FILES = ("cgroup.procs", "cgroup.subtree_control", "memory.max", "pids.max", "cpu.max")
mkdir, write_text = Path.mkdir, Path.write_text


class Host:
    def __init__(self, folder):
        self.root, self.own_cgroups = folder / "cgroup", folder / "own"
        self.controllers = "cpu io memory pids"
        self.delegated = set()  # of (manager, unit)
        self.refusal = ""
        self.scope_requests = []
        self.is_session_kept_open = False

    def start_in(self, path):
        (self.root / path).mkdir(parents=True, exist_ok=True)
        for pid in (ME, SIBLING):
            self.write(self.root / path / "cgroup.procs", pid)
        return self.root / path

    def processes(self, folder):
        return set((folder / "cgroup.procs").read_text().split())

    def changed_folders(self):
        return [file.parent for file in self.root.rglob("cgroup.subtree_control") if file.read_text()]

    def make_group(self, folder, *arguments, **options):
        mkdir(folder, *arguments, **options)
        if folder.is_relative_to(self.root) and not (folder / "cgroup.procs").exists():
            write_text(folder / "cgroup.controllers", self.controllers)
            for name in EMPTY_FILES:
                write_text(folder / name, "")

    def write(self, file, text):
        """Apply the kernel's rules: a process is in one group, and such a group cannot enable controllers."""
        if file.name == "cgroup.subtree_control" and self.processes(file.parent):
            raise OSError(errno.EBUSY, "Device or resource busy")
        if file.name == "cgroup.procs":
            for other in self.root.rglob("cgroup.procs"):
                write_text(other, "\n".join(self.processes(other.parent) - {text}))
            if text == ME:
                write_text(self.own_cgroups, f"0::{Path('/', file.parent.relative_to(self.root))}\n")
            text = "\n".join({*self.processes(file.parent), text})
        write_text(file, text)

    def answer(self, program, manager, *words):
        if program == "systemctl":
            return "Delegate=yes" if (manager, words[-1]) in self.delegated else "Delegate=no"
        if self.refusal:
            raise systemd.SystemdError(self.refusal)
        self.scope_requests.append(f"{manager} {' '.join(words)}")
        scope = self.root / USER_APPS / next(word for word in words if word.endswith(".scope"))
        scope.mkdir(parents=True)
        self.write(scope / "cgroup.procs", words[words.index("PIDs") + 3])
        return ""


@pytest.fixture
def host(tmp_path, monkeypatch):
    host = Host(tmp_path)
    monkeypatch.setattr(Path, "mkdir", lambda *arguments, **options: host.make_group(*arguments, **options))
    monkeypatch.setattr(Path, "write_text", lambda file, text: host.write(file, text))
    monkeypatch.setattr(cgroup, "ROOT", host.root)
    monkeypatch.setattr(cgroup, "_parent_or_reason", cgroup._parent_or_reason.__wrapped__)  # with no cache
    monkeypatch.setattr(delegation, "OWN_CGROUPS", host.own_cgroups)
    monkeypatch.setattr(systemd, "RUNTIME_FOLDER", tmp_path)
    monkeypatch.setattr(systemd, "_run", host.answer)
    monkeypatch.setattr(systemd, "_keep_session_open", lambda: setattr(host, "is_session_kept_open", True))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(os, "isatty", lambda descriptor: False)
    return host


@pytest.mark.parametrize(
    ("path", "manager"), [(SERVICE, "--system"), (f"{USER_APPS}/podium-worker.service", "--user"), ("", "")]
)
def test_sandboxes_are_limited_inside_a_delegated_service_or_a_container(host, path, manager):
    host.delegated.add((manager, "podium-worker.service"))
    own = host.start_in(path)
    group = cgroup.parent().create(Limits(memory_mb=64)).folders["memory"]
    assert (group.parent, (group / "memory.max").read_text()) == (own, str(72 * MB))
    assert host.processes(own / "podium-main") == {ME, SIBLING}
    assert (own / "cgroup.subtree_control").read_text() == "+cpu +memory +pids"
    assert (host.changed_folders(), host.scope_requests) == ([own], [])


def test_a_child_process_uses_the_cgroup_that_its_parent_prepared(host):
    host.start_in(SESSION)
    prepared = cgroup.parent()
    assert prepared
    assert cgroup.parent() == prepared
    assert len(host.scope_requests) == 1


def test_a_service_without_delegation_is_not_left_and_its_slice_is_not_used(host):
    own = host.start_in(SERVICE)
    (own.parent / "cgroup.subtree_control").write_text("memory pids")
    assert cgroup.parent() is None
    assert Bubblewrap().remarks()[-1] == "Add Delegate=yes to podium-worker.service."
    assert host.processes(own) == {ME, SIBLING}


def test_an_ordinary_user_gets_a_scope_and_the_login_session_stays_open(host):
    session = host.start_in(SESSION)
    scope = cgroup.parent().folders["memory"]
    assert (scope.parent, host.changed_folders()) == (host.root / USER_APPS, [scope])
    assert (host.processes(scope / "podium-main"), host.processes(session)) == ({ME}, {SIBLING})
    assert host.scope_requests[0].startswith("--user ")
    assert "Delegate b true" in host.scope_requests[0]
    assert host.is_session_kept_open
    assert str(scope) in Bubblewrap().remarks()[0]


@pytest.mark.parametrize("path", [SESSION, f"{USER_APPS}/terminal.scope"])
def test_roots_scope_stays_in_the_slice_of_its_login(host, monkeypatch, path):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    host.start_in(path)
    assert cgroup.parent()
    assert host.scope_requests[0].startswith("--system ")
    assert "Slice s user-1000.slice" in host.scope_requests[0]


def test_a_terminal_that_is_a_service_is_left_for_a_scope(host, monkeypatch):
    monkeypatch.setattr(os, "isatty", lambda descriptor: descriptor == 2)
    host.start_in(f"{USER_APPS}/terminal.service")
    assert cgroup.parent().folders["memory"].suffix == ".scope"


def test_the_operator_is_told_why_systemd_gave_no_scope(host):
    host.refusal = "Failed to connect to bus"
    host.start_in(SESSION)
    assert cgroup.parent() is None
    assert "(Failed to connect to bus). Log in as this user directly" in Bubblewrap().remarks()[-1]


def test_cpu_time_is_read_where_the_cpu_controller_is_not_delegated(host):
    host.controllers = "memory pids"
    host.start_in(SESSION)
    group = cgroup.parent().create(Limits())
    (group.folders["memory"] / "cpu.stat").write_text("usage_usec 1500000\n")
    assert (group.caps_cpu, group.cpu_seconds()) == (False, 1.5)


def test_no_process_is_moved_where_the_memory_controller_is_missing(host):
    host.controllers = "cpu pids"
    own = host.start_in("")
    assert cgroup.why_no_parent() == f"Enable these cgroup controllers for {own}: memory."
    assert host.processes(own) == {ME, SIBLING}


def test_a_cgroup_that_cannot_be_emptied_is_given_up(host, monkeypatch):
    monkeypatch.setattr(delegation, "_move_processes_to_leaf", lambda folder: None)
    host.start_in("")
    assert "holds processes that Podium cannot move" in cgroup.why_no_parent()
