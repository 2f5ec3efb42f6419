"""Runs the warden in an organizer's image, which need not have Python.

The sandbox's own image is mounted as a volume, and its Python is started through its own dynamic loader.
"""

import re
import subprocess
import sys
from functools import cache
from pathlib import PurePosixPath

from docker import APIClient
from docker.errors import ImageNotFound

from sandboxing import runtime
from sandboxing.docker.engine import engine_errors

OWN_ROOT = "/.podium"
WARDEN_ENVIRONMENT = {"PYTHONHOME": f"{OWN_ROOT}{sys.base_prefix}", "PYTHONPATH": "", "LD_PRELOAD": ""}


def image_id(api: APIClient, name: str) -> str:
    """Return the image's digest. An image that the engine lacks is pulled first."""
    with engine_errors():
        try:
            return str(api.inspect_image(name)["Id"])
        except ImageNotFound:
            api.pull(name)
            return str(api.inspect_image(name)["Id"])


def environment(api: APIClient, image: str) -> dict[str, str]:
    """Return the variables that the image sets, such as its PATH."""
    pairs = (each.partition("=") for each in api.inspect_image(image)["Config"].get("Env") or ())
    return {"PATH": f"/usr/local/bin:{runtime.PATH}"} | {name: value for name, _, value in pairs}


@cache
def python_command() -> list[str]:
    listing = subprocess.run(["ldd", runtime.interpreter()], capture_output=True, text=True).stdout
    loader = re.findall(r"^\t(/\S+) ", listing, re.MULTILINE)[-1]
    folders = sorted({str(PurePosixPath(each).parent) for each in re.findall(r"=> (/\S+)", listing)})
    library_path = ":".join(OWN_ROOT + each for each in folders)
    return [OWN_ROOT + loader, "--library-path", library_path, f"{OWN_ROOT}{runtime.interpreter()}"]
