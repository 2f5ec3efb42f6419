"""Packs the installed Podium as a wheel, so that teams install the command line from the server itself."""

import base64
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from django.conf import settings
from django.http import FileResponse, Http404, HttpRequest
from django.views.decorators.http import require_safe

from challenges.files.archive import pack
from competitions.api.downloads import download
from podium.web import light_client

PACKAGES = (
    "sandboxing",
    "scoring",
    "challenges",
    "competitions",
    "leaderboards",
    "formats",
    "notifications",
    "podium",
)
KITS = ("warehouse", "warehouse_api", "territory_api", "env_api")  # in a checkout, these are in `challenges`
WHEEL = b"Wheel-Version: 1.0\nGenerator: podium\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@cache
def filename() -> str:
    return f"podium-{metadata.version('podium')}-py3-none-any.whl"


@require_safe
def client(request: HttpRequest, name: str) -> FileResponse:
    if name == light_client.NAME:
        return download(light_client.packed(), name)
    if name != filename() or settings.PODIUM_CLIENT_SOURCE:
        raise Http404
    return download(_wheel(), name)


@cache
def _wheel() -> bytes:
    installed = metadata.distribution("podium")
    info = f"podium-{installed.version}.dist-info"
    files = dict(_files()) | {f"{info}/WHEEL": WHEEL}
    files |= {
        f"{info}/{name}": (installed.read_text(name) or "").encode()
        for name in ("METADATA", "entry_points.txt")
    }
    record = [f"{name},sha256={_digest(content)},{len(content)}" for name, content in files.items()]
    return pack([*files.items(), (f"{info}/RECORD", "\n".join([*record, f"{info}/RECORD,,"]).encode())])


def _files() -> Iterator[tuple[str, bytes]]:
    roots = [*map(_location, (*KITS, *PACKAGES)), _location("podium").with_name("templates")]
    for root in roots:
        for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
            owner = next(each for each in roots if path.is_relative_to(each))
            name = path.relative_to(root.parent)
            # An operator's hidden files, such as .env, are not part of Podium.
            is_stray = any(
                part.startswith((".", "__pycache__")) and part != ".gitignore" for part in name.parts
            )
            if owner == root and path.is_file() and not is_stray:
                yield name.as_posix(), path.read_bytes()


def _location(name: str) -> Path:
    spec = find_spec(name)
    assert spec
    assert spec.origin
    return Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
