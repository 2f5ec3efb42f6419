"""A zip with `result.json`, artifacts and evidence."""

import hashlib
from pathlib import Path
from typing import Any

from pydantic import Field

from challenges.contracts.faults import EntryRejected
from challenges.contracts.submission_kind import DataPlayer, Entry, Player, SubmissionKind
from challenges.files.archive import Archive, ArchiveError, Bounds, pack
from challenges.lab import fields
from challenges.lab.findings import PROMPT, prompt_digest
from challenges.lab.result import INSTRUCTIONS, LINK, NAME
from sandboxing.contract import MB, Limits, Sandbox
from sandboxing.files import Files

HARD_LIMITS = Bounds(files=1000, unpacked_bytes=256 * MB)  # no setting can exceed these


class EvidenceBundle(SubmissionKind):
    """A zip with result.json, and the artifacts and evidence that it lists."""

    max_mb: float = Field(default=20, gt=0, le=200, description="The largest zip, in MiB.")
    max_files: int = Field(
        default=200, gt=0, le=HARD_LIMITS.files, description="The maximum number of files."
    )
    max_unpacked_mb: float = Field(default=50, gt=0, le=256, description="The unpacked size limit, in MiB.")

    def max_entry_bytes(self) -> int:
        return int(self.max_mb * MB)

    def check(self, entry: Entry) -> None:
        if len(entry.content) > self.max_mb * MB:
            raise EntryRejected(f"The zip is too large: the limit is {self.max_mb:g} MiB.")
        open_bundle(entry.content, Bounds(self.max_files, int(self.max_unpacked_mb * MB)))

    def player(self, entry: Entry, sandbox: Sandbox, limits: Limits) -> Player:
        return DataPlayer(lambda ask: entry.content)

    def kit(self) -> Files:
        return {"INTERFACE.md": Path(__file__).with_name("interface.md").read_bytes()}

    def pack(self, folder: Path) -> Entry:
        """Zip the prompt, `result.json` with its hashes filled in, and the files that it lists."""
        whole, findings = super().pack(folder), list[str]()
        archive, manifest = open_bundle(whole.content, place=f"the folder {folder}")
        if (document := fields.parsed(NAME, manifest, findings)) is None or findings:
            raise EntryRejected(" ".join(findings))
        files = {}
        for item, path in _listed(document):
            if path in archive.names:  # the machine checks report missing files
                files[path] = archive.read(path)
                item["sha256"] = hashlib.sha256(files[path]).hexdigest()
        # Hash the prompt that was really used: copying the brief's hash would prove nothing.
        if prompt := archive.find(PROMPT):
            files[prompt] = archive.read(prompt)
            document["prompt_echo"] = {"sha256": prompt_digest(files[prompt])}
        files[NAME] = fields.serialized(document).encode() + b"\n"
        return Entry(whole.filename, pack(sorted(files.items())))


def open_bundle(
    content: bytes, bounds: Bounds = HARD_LIMITS, place: str = "the bundle"
) -> tuple[Archive, bytes]:
    """Return the zip and the content of its `result.json`. Raises EntryRejected if either is unreadable."""
    try:
        archive = Archive(content, bounds)
        if not (name := archive.find(NAME)):
            raise EntryRejected(f"There is no {NAME} at the top of {place}. Write one that lists its files.")
        return archive, archive.read(name)
    except ArchiveError as error:
        raise EntryRejected(str(error)) from None


def _listed(document: dict[str, Any]) -> list[tuple[dict[str, Any], str]]:
    """Return each item that names a file, with its path. Add the instructions as evidence, to hash them."""
    lists = [each for key in ("artifacts", "evidence") if isinstance(each := document.get(key), list)]
    items = [item for each in lists for item in each if isinstance(item, dict)]
    places = [(item, item.get("path", item.get("location"))) for item in items if item.get("kind") != LINK]
    listed = [(item, fields.plain_path(path)) for item, path in places if isinstance(path, str)]
    match document.get("reproducibility"), document.get("evidence"):
        case {"instructions_path": str(path)}, list(evidence) if path:
            if fields.plain_path(path) not in (each for _, each in listed):
                evidence.append({"id": "instructions", "kind": INSTRUCTIONS, "location": path})
                listed.append((evidence[-1], fields.plain_path(path)))
    return listed
