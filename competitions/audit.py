"""Writes the audit log. Call `note` in the same transaction as the change."""

from competitions.models import AuditEntry

SHELL = "The command line"


def note(competition_id: int, who: object, what: str) -> None:
    AuditEntry.objects.create(competition_id=competition_id, who=str(who)[:200], what=what)
