"""Chooses a sandbox that works on this machine."""

import sys

from sandboxing.bubblewrap import Bubblewrap
from sandboxing.contract import Limits, Program, Sandbox, SandboxFailure
from sandboxing.plain import Plain

AUTO = "auto"
BACKENDS: dict[str, type[Sandbox]] = {backend.name: backend for backend in (Bubblewrap, Plain)}

FIX = """\
To get one:
  Debian, Ubuntu  sudo apt-get install bubblewrap
  Fedora          sudo dnf install bubblewrap
  Arch            sudo pacman -S bubblewrap
It must be version 0.8 or later. Ubuntu 24.04 and later also need an AppArmor profile that lets it start:
  echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | \\
    sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap
It does not start inside a default Docker container.
If you trust every entry as you trust yourself, pass --sandbox none."""


def choose(name: str = AUTO) -> Sandbox:
    """The named sandbox, or the first that isolates and works. It is never "none" unless asked for."""
    if name != AUTO and name not in BACKENDS:
        raise SandboxFailure(f"There is no sandbox {name!r}. Choose from: {', '.join([AUTO, *BACKENDS])}.")
    candidates = [each for each in BACKENDS.values() if each.isolates] if name == AUTO else [BACKENDS[name]]
    reasons = []
    for backend in candidates:
        try:
            return _tried(backend())
        except SandboxFailure as failure:
            reasons.append(f"  {backend.name}: {failure}")
    raise SandboxFailure("\n".join(["No sandbox works here.", *reasons, FIX]))


def _tried(sandbox: Sandbox) -> Sandbox:
    if sandbox.isolates and sys.platform != "linux":
        raise SandboxFailure("It needs Linux.")
    ending, _ = sandbox.run(Program(command=("python", "-S", "-c", ""), limits=Limits(wall_seconds=30)))
    if ending.code:
        raise SandboxFailure(ending.log.strip() or f"Python ended with code {ending.code} in it.")
    return sandbox
