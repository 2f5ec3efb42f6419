"""The repair challenge."""

import json
import re
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import Field

from challenges.contracts.challenge import Steps
from challenges.contracts.requests import Artifact, Ask, Audience, Grade, Judgement
from challenges.kinds.agent_zip.kind import AgentZip
from challenges.repair import protocols
from challenges.repair.package import CHECKS_SHAPE, LOG, MANIFEST_SHAPE, REFERENCE, Package
from challenges.repair.validator import TRY_SECONDS, RepairGrade, Validator
from formats.cases.contracts.agents import SPARE_SECONDS, AgentChallenge, agent_metrics
from formats.cases.contracts.case import Case, CaseError
from formats.cases.contracts.challenge import Proof
from sandboxing.contract import Limits
from sandboxing.files import Files, under

HERE = Path(__file__).parent
FEEDBACK_BYTES = 12 * 1024


class Repair(AgentChallenge):
    """Repair a package whose build fails on a new target."""

    entry = AgentZip(wheel_folders=(HERE / "examples" / "wheels",))
    grades = dict(zip(RepairGrade, "T\N{EN DASH}P", strict=True))
    metrics = agent_metrics(*grades)
    protocols = tuple(protocols.BY_VERSION)
    cases = HERE / "cases"
    case_guide = (
        "A case is a package whose build fails: its manifest.json, source/, spec/build.sh, metadata/ and "
        "logs/target-build.log. Its hidden/ folder holds checks.json, with commands and their exact output, "
        "and reference.diff, a fix."
    )
    rules = HERE / "rules.md"
    examples = tuple(HERE / "examples" / name for name in ("minimal", "trial_and_error", "rule_based"))

    build_seconds: float = Field(default=1800, gt=0, description="The time for a build and its tests.")
    check_seconds: float = Field(default=60, gt=0, description="The time for each hidden check.")
    trial_builds: int = Field(default=3, ge=0, le=20, description="The trial builds allowed in one case.")

    def judge(self, case: Case) -> Steps[Judgement]:
        validator = self._validator(case)
        protocol = protocols.BY_VERSION[(yield Ask("protocol", expect=str))]
        assignment = replace(protocol.assignment(validator.package), trials=self.trial_builds)
        outputs = yield from self.supervise(assignment, partial(_trial_build, validator))
        diff = protocol.diff(validator.package, outputs)
        built = yield from validator.validate(diff)
        kept = {"repair.diff": diff[: validator.package.manifest.patch_policy.max_bytes]}
        for name, content in (kept | {"build.log": built.log.encode()}).items():
            if content:
                yield Artifact(name, content, Audience.PUBLIC)
        return built.judgement

    def check_case(self, case: Case) -> None:
        official = Package.of(case).manifest.build
        for word in (*official.command, *official.test):
            if re.fullmatch(r"(metadata|spec)/[\w./-]+", word) and word not in case.files:
                raise CaseError(f"Its commands name {word}, which it lacks. Is shared/ missing?")
        if LOG not in case.files:
            raise CaseError(f"There is no {LOG}. `podium cases prove --write` makes it from a real build.")

    def tools_for(self, case: Case) -> tuple[str, ...]:
        return ("git", *Package.of(case).manifest.build.tools)

    def prove(self, case: Case) -> Steps[Proof]:
        validator, flaws = self._validator(case), []
        given = yield from validator.build(None)
        if given.judgement.grade == Grade.SUCCEEDED:
            flaws.append("It builds and passes its tests as it is given.")
        if REFERENCE not in case.hidden:
            flaws.append(f"There is no hidden/{REFERENCE}.")
        else:
            copies = (name for name, content in case.public.items() if content == case.hidden[REFERENCE])
            flaws += (f"Agents would get its reference fix, as {name}." for name in copies)
            fixed = yield from validator.validate(case.hidden[REFERENCE])
            if (judgement := fixed.judgement).grade != Grade.SUCCEEDED:
                message = f"{judgement.verdict} {judgement.detail}\n{fixed.log[-1000:]}".strip()
                flaws.append(f"With its reference fix: {message}")
        log = given.log.replace(f"{sys.base_prefix}/lib/", "$PYTHON_HOME/lib/")  # it will be read elsewhere
        return Proof(tuple(flaws), {LOG: log.encode()})

    def kit(self) -> Files:
        schemas = {
            "manifest": MANIFEST_SHAPE.json_schema(),
            "checks": CHECKS_SHAPE.json_schema(),
            "result": protocols.RESULT.json_schema(),
            "task": protocols.Task.model_json_schema(),
            "agent-result": protocols.AGENT_RESULT.json_schema(),
        }
        return {f"schemas/{name}.json": json.dumps(each, indent=2).encode() for name, each in schemas.items()}

    def limits(self) -> Limits:
        """Return limits with extra time, because the agent's sandbox stays up during its trial builds."""
        trials = self.trial_builds * (TRY_SECONDS + self.build_seconds + SPARE_SECONDS)
        return replace(super().limits(), wall_seconds=super().limits().wall_seconds + trials)

    def _validator(self, case: Case) -> Validator:
        files = under("files", case.hidden)
        return Validator(Package.of(case), files, self.limits_for, self.build_seconds, self.check_seconds)


def _trial_build(validator: Validator, diff: bytes) -> Steps[Mapping[str, Any]]:
    built = yield from validator.build(diff)
    return {
        "status": built.judgement.grade,
        "message": f"{built.judgement.verdict} {built.judgement.detail}".strip(),
        "log": built.log.encode()[-FEEDBACK_BYTES:].decode(errors="ignore"),
    }
