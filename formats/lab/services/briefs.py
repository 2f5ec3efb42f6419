"""Adding and reading a competition's briefs. A brief never changes: a new version is added instead."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from django.db import transaction

from challenges.files.archive import pack
from competitions import blobs
from competitions.models import Competition, Ledger
from formats.lab.contracts import values
from formats.lab.contracts.challenge import ClaimChallenge, Shelf
from formats.lab.contracts.values import BriefError
from formats.lab.models import STORED_VERSION, Brief, briefs_of


def add(competition: Competition, source: Path | bytes) -> str:
    """Add all the briefs or none, and return a summary. Raises BriefError if one is invalid."""
    given = list(challenge_of(competition).read_briefs(source))
    new = _store(competition, given)
    remarks = (f"{each.id} version {each.version}: {remark}" for each in given for remark in each.remarks)
    return "\n".join([f"Briefs added: {len(new)}. Already there: {len(given) - len(new)}.", *remarks])


def revise(brief: Brief, version: str, prompt: str) -> Brief:
    """Add and return a new version of the brief with another prompt. Raises BriefError if it is invalid."""
    competition = brief.problem.competition
    old = brief.as_value(challenge := challenge_of(competition))
    if prompt.split() == old.prompt.split():
        raise BriefError("The prompt is the same as before.")
    new = _store(competition, [challenge.revised(old, version, prompt)])
    return new[0] if new else brief.problem.briefs.get(name=brief.name, version=version)


def are_shipped(competition: Competition) -> bool:
    """Return whether the competition's briefs are exactly the challenge's own."""
    challenge = challenge_of(competition)
    shipped = challenge.read_briefs(challenge.briefs) if challenge.briefs else ()
    stored = (each.as_value(challenge) for each in briefs_of(competition))
    shipped_files = {(each.id, each.version): each.files for each in shipped}
    return shipped_files == {(each.id, each.version): each.files for each in stored}


def shelf(competition: Competition) -> Shelf:
    stored, challenge = briefs_of(competition), challenge_of(competition)
    return Shelf(
        sorted(set(stored.values_list("name", flat=True))),
        lambda id: {each.version: each.as_value(challenge) for each in stored.filter(name=id)},
    )


def files(competition: Competition) -> Iterator[tuple[str, bytes]]:
    """Yield the files of every version of every brief, in the layout that `add` reads."""
    for stored in briefs_of(competition):
        brief = stored.as_value(challenge_of(competition))
        yield from ((f"{brief.id}/{brief.version}/{name}", content) for name, content in brief.files.items())


@transaction.atomic
def _store(competition: Competition, given: Iterable[values.Brief]) -> list[Brief]:
    Ledger.lock(competition.pk)
    problem, new = competition.problems.get(), []
    for each in given:
        _check_spelling(each, problem.briefs.filter(name__iexact=each.id))
        if (known := problem.briefs.filter(name=each.id, version=each.version).first()) is None:
            digest = blobs.store(pack(sorted(each.files.items()), STORED_VERSION))
            brief = problem.briefs.create(name=each.id, version=each.version, title=each.title, digest=digest)
            new.append(brief)
        elif (old := known.as_value(challenge_of(competition))).files != each.files:
            what = "another prompt" if old.prompt_sha256 != each.prompt_sha256 else "other terms or checks"
            raise BriefError(
                f"{each.id} version {each.version} is there already, with {what}. Results stay with their "
                "version, so give this a new one."
            )
    return new


def _check_spelling(brief: values.Brief, same_name: Iterable[Brief]) -> None:
    """Refuse an id or a version that differs only in letter case, because they are used as folder names."""
    for known in same_name:
        for what, old, new in (("id", known.name, brief.id), ("version", known.version, brief.version)):
            if old != new and old.lower() == new.lower():
                raise BriefError(
                    f"{brief.id} version {brief.version}: its {what} differs from {old!r} only in letter "
                    f"case. Spell it the same, or choose another {what}."
                )


def challenge_of(competition: Competition) -> ClaimChallenge:
    if (challenge := competition.plugins.challenge_of(ClaimChallenge)) is None:
        raise BriefError(f"{competition} has no briefs.")
    return challenge
