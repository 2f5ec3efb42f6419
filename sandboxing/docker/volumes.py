"""Copies large folders into Docker volumes, once. The engine may be on another machine than the worker."""

import hashlib
import re
import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from docker import APIClient
from docker.errors import NotFound

from sandboxing.docker import image
from sandboxing.files import tar_stream, walk

CONTENT = "podium.volume"  # the label by which an empty volume names one that is completely filled


def of_folder(api: APIClient, folder: Path) -> str:
    """Return the name of a volume with the folder's files. A folder named by a digest never changes."""
    if not re.fullmatch("[0-9a-f]{64}", key := folder.name):
        listing = [(name, (status := path.stat()).st_size, status.st_mtime_ns) for name, path in walk(folder)]
        key = hashlib.sha256(repr((folder.resolve(), listing)).encode()).hexdigest()
    return _filled(api, key, lambda container: tar_stream(walk(folder)))


def of_own_image(api: APIClient) -> str:
    """Return the name of a volume with the files of the sandbox's own image, and so with the warden."""
    return _filled(api, api.inspect_image(image.name())["Id"].partition(":")[2], api.export)


def _filled(api: APIClient, key: str, tar: Callable[[str], Iterable[bytes]]) -> str:
    marker = f"podium-{key}"
    with suppress(NotFound):
        name = api.inspect_volume(marker)["Labels"][CONTENT]
        try:
            return str(api.inspect_volume(name)["Name"])
        except NotFound:  # somebody has removed it
            api.remove_volume(marker)
    name = f"{marker}-{secrets.token_hex(4)}"
    config = api.create_host_config(binds=[f"{name}:/volume"], network_mode="none")
    container = api.create_container(image.name(), ["true"], host_config=config)["Id"]
    try:
        api.put_archive(container, "/volume", filter(None, tar(container)))  # an empty piece would end it
    finally:
        api.remove_container(container)
    # If another worker was quicker, the marker exists already, and keeps its label.
    if (first := api.create_volume(marker, labels={CONTENT: name})["Labels"][CONTENT]) != name:
        api.remove_volume(name)
    return str(first)
