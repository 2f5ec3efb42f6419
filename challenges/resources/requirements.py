"""A runtime that is a requirements file: pinned once, and then installed from wheels on each worker."""

import json
import os
import re
import subprocess
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from challenges.contracts.faults import EntryRejected, ServiceFailure
from challenges.files.cache import digest_of
from challenges.files.documents import DocumentError
from challenges.resources import dependencies, lock, wheels
from sandboxing.contract import MB
from scoring.plugin import SettingsError

MAX_BYTES = 8192 * MB
SECONDS = 1800


def pinned(text: str) -> str:
    """Return exact pins for the requirements and all that they need. Raises SettingsError."""
    if not (wanted := _requirements(text)):
        return ""
    source, environment = wheels.source(), dict(os.environ)
    options = ["--dry-run", "--ignore-installed", "--only-binary=:all:", "--quiet", "--report=-"]
    options += ["--no-input", "--disable-pip-version-check", "--retries=2"]
    if "://" in source:  # in the environment, since an address may hold a password
        environment |= {"PIP_INDEX_URL": source, "PIP_EXTRA_INDEX_URL": source}
    elif source:
        options += ["--no-index", f"--find-links={source}"]
    command = wheels.limited_command("pip", "install", *options, *wanted, max_bytes=MAX_BYTES)
    try:
        done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise SettingsError(f"pip did not resolve the requirements within {SECONDS} s.") from None
    if done.returncode:
        causes = re.findall(r"^ERROR: (.*)", done.stderr, re.MULTILINE) or [done.stderr.strip()]
        raise SettingsError(f"The requirements cannot be installed from wheels. {causes[-1][:500]}")
    chosen = (each["metadata"] for each in json.loads(done.stdout)["install"])
    pins = "".join(sorted((f"{each['name']}=={each['version']}\n" for each in chosen), key=str.lower))
    try:
        lock.read(pins.encode())
    except DocumentError as error:
        raise SettingsError(str(error).replace(lock.NAME, "The list of requirements")) from None
    return pins


def install(pins: str) -> tuple[Path, str]:
    """Return the folder with the pinned packages, and a digest of its files. Raises ServiceFailure."""
    try:
        folder = dependencies.install(lock.read(pins.encode()), (), MAX_BYTES, SECONDS)
    except (EntryRejected, DocumentError) as error:
        raise ServiceFailure(f"The problem's runtime cannot be installed. {error}") from None
    records = [(path.parent.name, path.read_bytes()) for path in sorted(folder.glob("*.dist-info/RECORD"))]
    return folder, digest_of(records)


def _requirements(text: str) -> list[str]:
    """Return the named packages. Addresses and pip's options are never passed on."""
    found = []
    for number, line in lock.lines(text):
        if lock.SOURCE_OPTION.fullmatch(line):
            continue
        try:
            if (requirement := Requirement(lock.HASH.sub("", line))).url or line.endswith(
                (".whl", ".zip", ".gz")
            ):
                raise InvalidRequirement
        except InvalidRequirement:
            message = f"Line {number} of the requirements is not a package such as numpy>=2: {line[:100]!r}."
            raise SettingsError(f"{message} Addresses and other files are not allowed.") from None
        found.append(str(requirement))
    return found
