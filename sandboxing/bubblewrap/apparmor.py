"""Lets root's sandboxes change to `nobody` under the AppArmor profile of Ubuntu 25.04 and later.

The profile, bwrap-userns-restrict, keeps ordinary users from gaining capabilities through bubblewrap. It
denies every capability to bubblewrap's children, also under root, whose sandboxes need three to give up root.
So root starts bubblewrap without that profile. No other profile is overridden.
"""

import os
import subprocess
from functools import cache
from pathlib import Path

ATTRIBUTES = Path("/proc/thread-self/attr/apparmor")
UNCONFINED = "unconfined"
CHILD_PROFILE = "unpriv_bwrap"


def blocks_user_change(bwrap: str) -> bool:
    return os.geteuid() == 0 and _applies_child_profile(bwrap)


def start_children_unconfined() -> None:
    """Tell AppArmor to attach no profile to the programs that the calling thread starts."""
    (ATTRIBUTES / "exec").write_text(f"exec {UNCONFINED}")


@cache
def _applies_child_profile(bwrap: str) -> bool:
    """Ask a child of bubblewrap for its profile, because a container cannot list the host's profiles."""
    try:
        if (ATTRIBUTES / "current").read_text().strip() != UNCONFINED:
            return False  # the administrator has given Podium a profile, which decides
    except OSError:  # there is no AppArmor
        return False
    command = [bwrap, "--ro-bind", "/", "/", "/bin/cat", str(ATTRIBUTES / "current")]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    return CHILD_PROFILE in done.stdout
