"""Chooses a sandbox that works on this machine."""

from sandboxing.contract import Limits, Program, Sandbox, SandboxFailure
from sandboxing.installed import Group, Unusable

SANDBOXES = Group("sandbox", "podium.sandboxes")
AUTO = "auto"
TRIED_IN_ORDER = ("bubblewrap", "docker")

INSTALL_HELP = """\
To get one:
  Debian, Ubuntu  sudo apt-get install bubblewrap
  Fedora          sudo dnf install bubblewrap
  Arch            sudo pacman -S bubblewrap
It must be version 0.8 or later. Ubuntu 24.04 also needs an AppArmor profile that lets it start:
  echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | \\
    sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap
It does not start inside a default Docker container. There, or instead, use a Docker engine:
  podium sandbox build
If you trust every entry as you trust yourself, pass --sandbox none."""


def choose(name: str = AUTO) -> Sandbox:
    """Return the named sandbox, or the first one that isolates and works. "none" is used only if named."""
    if name != AUTO and name not in SANDBOXES.names():
        choices = ", ".join([AUTO, *SANDBOXES.names()])
        raise SandboxFailure(f"There is no sandbox {name!r}. Choose from: {choices}.")
    reasons = []
    for candidate in TRIED_IN_ORDER if name == AUTO else (name,):
        try:
            return _smoke_test(backend(candidate)())
        except (SandboxFailure, Unusable) as failure:
            reasons.append(f"  {candidate}: {failure}")
    if name in (AUTO, "bubblewrap"):
        raise SandboxFailure("\n".join(["No sandbox works here.", *reasons, INSTALL_HELP]))
    raise SandboxFailure("\n".join(["That sandbox does not work here.", *reasons]))


def backend(name: str) -> type[Sandbox]:
    """Return the sandbox class with this name. Raises Unusable if it is missing or broken."""
    if not (isinstance(found := SANDBOXES.imported(name), type) and issubclass(found, Sandbox)):
        raise Unusable(f"The sandbox {name!r} is not a subclass of Sandbox.")
    return found


def _smoke_test(sandbox: Sandbox) -> Sandbox:
    exited, _ = sandbox.run(Program(command=("python", "-S", "-c", ""), limits=Limits(wall_seconds=30)))
    if exited.code:
        raise SandboxFailure(exited.log.strip() or f"Python ended with code {exited.code} in it.")
    return sandbox
