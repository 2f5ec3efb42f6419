"""Checks which protections hold on this host, for `podium doctor` and for a worker that is starting."""

from collections.abc import Iterator
from dataclasses import dataclass

from sandboxing.conformance import CASES, Protection
from sandboxing.contract import Sandbox, SandboxFailure


@dataclass(frozen=True)
class Finding:
    protection: Protection
    cases: int
    breaches: tuple[str, ...]

    def __str__(self) -> str:
        if not self.breaches:
            return f"holds  {self.protection.title} ({self.cases} of {self.cases} cases)"
        lines = (*self.breaches, f"Fix: {self.protection.fix}")
        return "\n       ".join([f"FAILS  {self.protection.title}", *lines])


def examine(sandbox: Sandbox, *, essentials_only: bool = False) -> Iterator[Finding]:
    for protection in Protection:
        cases = [c for c in CASES if c.protection is protection and (c.is_essential or not essentials_only)]
        breaches = []
        for case in cases:
            try:
                case.run(sandbox)
            except Exception as error:  # a case that cannot run counts as failed
                breaches.append(f"{case.name.replace('_', ' ')}: {str(error).strip() or repr(error)}")
        if cases:
            yield Finding(protection, len(cases), tuple(breaches))


def self_test(sandbox: Sandbox) -> None:
    """Run the essential cases, and raise SandboxFailure if any fails. The "none" sandbox is exempt."""
    findings = examine(sandbox, essentials_only=True) if sandbox.isolates else ()
    if failed := [str(finding) for finding in findings if finding.breaches]:
        raise SandboxFailure("\n".join([f"The sandbox {sandbox.name} failed its self-test.", *failed]))
