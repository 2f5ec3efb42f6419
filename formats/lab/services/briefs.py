"""A competition's briefs. One is never changed: a new version stands beside the old."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from django.db import transaction

from challenges.files.archive import pack
from competitions import blobs
from competitions.models import Competition, Ledger
from formats.lab.contracts import values
from formats.lab.contracts.challenge import ClaimChallenge, Shelf
from formats.lab.contracts.values import BriefError
from formats.lab.models import STORED_VERSION, Brief


def add(competition: Competition, source: Path | bytes) -> str:
    """All of them or none, and says what was done. Raises BriefError."""
    given = list(challenge_of(competition).read_briefs(source))
    new = _store(competition, given)
    remarks = (f"{each.id} version {each.version}: {remark}" for each in given for remark in each.remarks)
    return "\n".join([f"Briefs added: {len(new)}. Already there: {len(given) - len(new)}.", *remarks])


def revise(brief: Brief, version: str, prompt: str) -> Brief:
    """A new version with another prompt. Raises BriefError."""
    competition = brief.problem.competition
    old = brief.as_value(challenge := challenge_of(competition))
    if prompt.split() == old.prompt.split():
        raise BriefError("The prompt is the same as before.")
    new = _store(competition, [challenge.revised(old, version, prompt)])
    return new[0] if new else brief.problem.briefs.get(name=brief.name, version=version)


def provide(competition: Competition) -> None:
    """A new competition gets the challenge's own."""
    challenge = competition.plugins.challenge_of(ClaimChallenge)
    if challenge and challenge.briefs:
        add(competition, challenge.briefs)


def are_shipped(competition: Competition) -> bool:
    """Whether its briefs are exactly the challenge's own."""
    challenge = challenge_of(competition)
    shipped = challenge.read_briefs(challenge.briefs) if challenge.briefs else ()
    stored = (each.as_value(challenge) for each in Brief.objects.filter(problem__competition=competition))
    return {(each.id, each.version): each.files for each in shipped} == {
        (each.id, each.version): each.files for each in stored
    }


def shelf(competition: Competition) -> Shelf:
    stored, challenge = Brief.objects.filter(problem__competition=competition), challenge_of(competition)
    return Shelf(
        sorted(set(stored.values_list("name", flat=True))),
        lambda id: {each.version: each.as_value(challenge) for each in stored.filter(name=id)},
    )


def files(competition: Competition) -> Iterator[tuple[str, bytes]]:
    """Every version of each, laid out as `add` reads them."""
    for stored in Brief.objects.filter(problem__competition=competition):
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
            new.append(
                problem.briefs.create(name=each.id, version=each.version, title=each.title, digest=digest)
            )
        elif (old := known.as_value(challenge_of(competition))).files != each.files:
            what = "another prompt" if old.prompt_sha256 != each.prompt_sha256 else "other terms or checks"
            raise BriefError(
                f"{each.id} version {each.version} is there already, with {what}. Results stay with their "
                "version, so give this a new one."
            )
    return new


def _check_spelling(brief: values.Brief, namesakes: Iterable[Brief]) -> None:
    """Ids and versions name folders, which many disks do not tell apart by letter case."""
    for known in namesakes:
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
