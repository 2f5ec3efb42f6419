"""Asks systemd which cgroups it has delegated, and for a new scope with a delegated cgroup."""

import os
import secrets
import subprocess
from pathlib import Path

RUNTIME_FOLDER = Path("/run/systemd/system")  # exists only where systemd is the init system
TIMEOUT_SECONDS = 10
MANAGER = ("org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager")


class SystemdError(Exception):
    """systemd could not be reached, or refused the request."""


def is_unit(folder: Path) -> bool:
    """Return whether systemd manages this cgroup, as a service or a scope."""
    return folder.suffix in (".service", ".scope") and RUNTIME_FOLDER.is_dir()


def is_delegated(unit: Path) -> bool:
    has_user_manager = any(folder.match("user@*.service") for folder in unit.parents)
    manager = "--user" if has_user_manager else "--system"
    try:
        return _run("systemctl", manager, "show", "--property=Delegate", "--", unit.name) == "Delegate=yes"
    except SystemdError:  # for example after `sudo` in a desktop's terminal, whose unit is another user's
        return False


def start_scope(current_unit: Path) -> str:
    """Ask systemd to move this process to a new, delegated scope. Return its name before the move is done."""
    name, is_root = f"podium-{secrets.token_hex(4)}.scope", os.geteuid() == 0
    properties = [
        ("Description", "s", "Podium and its sandboxes"),
        ("PIDs", "au", "1", str(os.getpid())),
        ("Delegate", "b", "true"),
        ("CollectMode", "s", "inactive-or-failed"),
    ]
    login_slices = [folder.name for folder in current_unit.parents if folder.match("user-*.slice")]
    if is_root and login_slices:  # so that the login's limits still apply
        properties.append(("Slice", "s", login_slices[0]))
    if not is_root and current_unit.match("session-*.scope"):
        _keep_session_open()
    words = [word for each in properties for word in each]
    call = ("StartTransientUnit", "ssa(sv)a(sa(sv))", name, "fail", str(len(properties)), *words, "0")
    _run("busctl", "--system" if is_root else "--user", "call", *MANAGER, *call)
    return name


def _keep_session_open() -> None:
    """Leave an idle process in the login session until this process ends.

    When a user's last session is empty, systemd stops the user's scopes. That would end a server under nohup.
    """
    read_end, _ = os.pipe()  # the write end closes when this process ends, and `cat` then exits
    try:
        quiet = subprocess.DEVNULL
        subprocess.run(["setsid", "--fork", "cat"], stdin=read_end, stdout=quiet, stderr=quiet, cwd="/")
    finally:
        os.close(read_end)


def _run(*command: str) -> str:
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=TIMEOUT_SECONDS
        )
    except FileNotFoundError:
        raise SystemdError(f"{command[0]} is not installed") from None
    except subprocess.TimeoutExpired:
        raise SystemdError(f"no answer in {TIMEOUT_SECONDS} s") from None
    if done.returncode:
        raise SystemdError(done.stderr.strip().rstrip("."))
    return done.stdout.strip()
