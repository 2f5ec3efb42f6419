"""Tells an organizer what their rulings would do, and what they did."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from competitions import extensions
from competitions.boards import board_store
from competitions.models import Competition, Ledger, Phase, Ruling, Team
from competitions.wording import listed


def consequences(competition: Competition, proposed: Sequence[Ruling]) -> list[str]:
    """Return what extensions would do about these unsaved rulings, such as playing later matches again."""
    if competition.stoppage:
        return []
    found: list[str] = []
    next_number = Ledger.objects.get(pk=competition.pk).length + 1
    for phase in competition.phases.all():
        applying = (ruling for ruling in proposed if ruling.phase_id in (None, phase.pk))
        values = [replace(value, number=next_number) for each in applying for value in each.as_values()]
        for extension in extensions.of(competition) if values else ():
            found += extension.consequences(phase, (), values)
    return found


class RulingReport:
    """Create it before the rulings are made, so that it can compare the public boards afterwards."""

    def __init__(self, *competitions: Competition) -> None:
        working = (each for each in dict.fromkeys(competitions) if not each.stoppage)
        self._before = {phase: _leaders(phase) for each in working for phase in each.phases.all()}

    def text(self, made: Sequence[Ruling]) -> str:
        """Return a report such as "Voided submission 12 by Red. Blue now holds the record."."""
        actions = groupby(made, lambda ruling: ruling.verb)
        sentences = [f"{verb} {listed(each.subject_name for each in group)}." for verb, group in actions]
        return " ".join([*sentences, *self.board_changes()]) or "Nothing changed, because it was so already."

    def board_changes(self) -> Iterator[str]:
        for phase, (old_holder, old_leader) in self._before.items():
            holder, leader = _leaders(phase)
            where = f" in {phase}" if len(self._before) > 1 else ""
            if board_store().is_updating(phase):
                yield f"The board{where} is being recomputed, and will change in a few seconds."
            if holder != old_holder:
                yield f"{holder or 'Nobody'} now holds the record{where}."
            if leader != old_leader and leader != holder:
                yield f"{leader or 'Nobody'} now leads{where}."


def _leaders(phase: Phase) -> tuple[Team | None, Team | None]:
    """Return the holder of the record and the team in first place."""
    teams, record = phase.competition.teams, board_store().record_entry(phase)
    first = None if phase.plugins.measures.has_claims else board_store().leader(phase)
    return teams.filter(submissions__number=record or 0).first(), teams.filter(pk=first or 0).first()
