"""An agent in a zip, with its manifest and its pinned dependencies."""

import json
import sys
from pathlib import Path

from pydantic import Field

from challenges.contracts.faults import EntryRejected
from challenges.contracts.submission_kind import Entry, Player, SubmissionKind
from challenges.files.archive import Archive, ArchiveError, Bounds
from challenges.files.documents import DocumentError
from challenges.kinds.agent_zip import credentials, manifest
from challenges.kinds.agent_zip.player import Agent, AgentPlayer
from challenges.kinds.zipped_source import as_text
from challenges.resources import dependencies, lock
from sandboxing.contract import MB, Limits, Sandbox
from sandboxing.files import Files

PROFILES = tuple(dict.fromkeys(["python-3.11", f"python-3.{sys.version_info.minor}"]))


class AgentZip(SubmissionKind):
    """A zip with an agent: agent.yaml, src/, README.md and requirements.lock."""

    wheel_folders: tuple[Path, ...] = Field(default=(), exclude=True)
    """Folders of wheels that come with the challenge. A wheel may be an unpacked folder."""

    max_mb: float = Field(default=20, gt=0, le=200, description="The largest zip, in MiB.")
    max_files: int = Field(default=1000, gt=0, le=50_000, description="The maximum number of files.")
    max_unpacked_mb: float = Field(default=100, gt=0, le=2048, description="The unpacked size limit, in MiB.")
    dependencies_mb: int = Field(default=512, gt=0, description="The limit for its dependencies, in MiB.")
    setup_seconds: float = Field(
        default=300, gt=0, description="The time for fetching dependencies. The agent is not charged for it."
    )

    def max_entry_bytes(self) -> int:
        return int(self.max_mb * MB)

    def check(self, entry: Entry) -> None:
        archive = self._agent(entry).archive
        try:
            for name, content in archive.items():
                if found := credentials.find_secret(content):
                    raise EntryRejected(
                        f"Line {found[1]} of {name!r} looks like {found[0]}. Take it out of the zip, and "
                        "revoke it if it is real. An agent needs no key."
                    )
        except ArchiveError as error:
            raise EntryRejected(str(error)) from None

    def screen(self, entry: Entry, sandbox: Sandbox) -> None:
        self._agent(entry).install()

    def player(self, entry: Entry, sandbox: Sandbox, limits: Limits) -> Player:
        return AgentPlayer(entry, lambda: self._agent(entry), sandbox, limits)

    def label(self, entry: Entry) -> str:
        identity = self._agent(entry).manifest.agent
        return f"{identity.name} {identity.version}"

    def kit(self) -> Files:
        schema = json.dumps(manifest.Manifest.model_json_schema(), indent=2).encode()
        interface = Path(__file__).with_name("interface.md").read_bytes()
        return {"INTERFACE.md": interface, "schemas/agent.json": schema}

    def text(self, entry: Entry) -> str | None:
        try:
            return as_text(self._agent(entry).archive)
        except EntryRejected:  # the limits were lowered since
            return None

    def _agent(self, entry: Entry) -> Agent:
        if len(entry.content) > self.max_mb * MB:
            raise EntryRejected(f"The zip is too large: the limit is {self.max_mb:g} MiB.")
        try:
            archive = Archive(entry.content, Bounds(self.max_files, int(self.max_unpacked_mb * MB)))
            if not (name := archive.find(manifest.NAME) or archive.find("agent.yml")):
                tops = sorted({each.partition("/")[0] for each in archive.names})
                listed = ", ".join(map(repr, tops[:10])) or "nothing"
                raise EntryRejected(f"There is no {manifest.NAME} at the top of the zip. It has {listed}.")
            declared = manifest.read(archive.read(name))
            pins = lock.read(archive.read(name)) if (name := archive.find(lock.NAME)) else []
        except (ArchiveError, DocumentError) as error:
            has_venv = "site-packages/" in str(error) or "venv/" in str(error)
            hint = " Leave the virtual environment out." if has_venv else ""
            raise EntryRejected(f"{error}{hint}") from None
        if name is None and archive.find("requirements.txt"):
            raise EntryRejected(f"requirements.txt is not read. Pin the dependencies in {lock.NAME}.")
        if declared.runtime.profile not in PROFILES:
            raise EntryRejected(f"In {manifest.NAME}: runtime.profile must be {' or '.join(PROFILES)}.")
        options = self.wheel_folders, self.dependencies_mb * MB, self.setup_seconds
        return Agent(archive, declared, lambda: dependencies.install(pins, *options) if pins else None)
