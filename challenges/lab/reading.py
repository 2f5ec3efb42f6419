"""Builds a `Claim` from a result: what it claims, its ranking group, and what blocks its verification."""

import re
from collections.abc import Iterator
from datetime import UTC

from challenges.lab.brief import Terms
from challenges.lab.fields import plain_path
from challenges.lab.result import LINK, Result
from formats.lab.contracts.values import Answer, Claim, Exhibit

ONE_SHOT = re.compile(r"((autonomous|unassisted|strict|pure)[ _-])?one[ _-]?shot", re.IGNORECASE)
VERIFIABLE = ("reproducible", "partially-reproducible")


def claim_of(result: Result, terms: Terms) -> Claim:
    model, agent, spent = result.executor.model, result.executor.agent, result.budget_actual
    identity = " ".join(_quoted(each) for each in (model.name, model.version) if each)
    identity += f" @ {_quoted(model.snapshot_id)}" if model.snapshot_id else ""
    tiers = "T3" if terms.effective_tier == "showcase" else "T0-T2"
    facts = {
        "Lane": result.run_lane,
        "Model": identity,
        "Agent": str(agent),
        "Tool profile": agent.profile,
        "Host": str(result.executor.host),
        "Run class": result.run_class,
        "Time taken": f"{spent.wall_clock_minutes:g} min" if spent and spent.wall_clock_minutes else "",
        "Reproducibility": f"{result.reproducibility.status}. {result.reproducibility.notes}".strip(),
        "Instructions": result.reproducibility.instructions_path or "",
    }
    is_one_shot = ONE_SHOT.fullmatch(result.run_class)
    return Claim(
        id=result.id,
        passed=result.claim.passed,
        summary=result.claim.summary,
        executed_at=result.executed_at.replace(tzinfo=result.executed_at.tzinfo or UTC),
        facts={label: fact for label, fact in facts.items() if fact},
        answers={
            each.id: Answer(each.passed, each.evidence_refs, each.notes) for each in result.criterion_outcomes
        },
        artifacts=[
            Exhibit(
                id=each.path, kind=each.kind.replace("log", "text"), location=each.path, sha256=each.sha256
            )
            for each in result.artifacts
        ],
        evidence=[
            Exhibit(
                id=each.id,
                kind=each.kind,
                location=each.location if each.kind == LINK else plain_path(each.location),
                sha256=each.sha256 or "",
                description=each.description,
            )
            for each in result.evidence
        ],
        group=(tiers, result.run_lane, identity, f"tools: {agent.profile}", str(terms.budget)),
        first_only=identity if result.run_lane == "raw-completion" else "",
        unranked="" if is_one_shot else f"Its run class is {result.run_class!r}, not one-shot.",
        obstacles=list(_obstacles(result)),
        remarks=list(_remarks(result)),
        is_example=result.example,
    )


def _quoted(part: str) -> str:
    """Quote a part of a model's name if needed, so that two different models never get the same label."""
    return repr(part) if re.search(r"[\s'\"@]", part) else part


def _obstacles(result: Result) -> Iterator[str]:
    if not result.claim.passed:
        yield "It does not claim to have passed."
    if result.reproducibility.status not in VERIFIABLE:
        yield f"It is {result.reproducibility.status}, and must be {' or '.join(VERIFIABLE)}."


def _remarks(result: Result) -> Iterator[str]:
    if result.status.lower() not in ("", "unverified"):
        yield f"Its file says {result.status!r}, but every claim starts unverified."
