"""The two protocols by which an agent gets a package and hands in its repair as a diff."""

import json
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from challenges.contracts.faults import EntryFault
from challenges.contracts.requests import Assignment
from challenges.files.documents import DocumentError, read_json
from challenges.repair import git
from challenges.repair.package import LOG, Package
from formats.cases.contracts import exchange
from sandboxing.files import Files


class Result(BaseModel):
    """`result.json` in `result.zip`."""

    case_id: str
    status: Literal["repaired", "no_repair"]
    patch_path: str | None = Field(default=None, description="The diff's name. The default is repair.diff.")


class Task(BaseModel):
    """`input/task.json`."""

    schema_version: Literal["0.1"] = "0.1"
    case_id: str
    worktree: str = "/workspace/work/repo"
    initial_build_log: str = "/workspace/input/initial-build.log"


class AgentResult(BaseModel):
    """`output/agent-result.json`."""

    schema_version: Literal["0.1"]
    status: Literal["completed", "no_fix"]
    case_id: str | None = None
    message: str | None = None
    modified_paths: Annotated[list[str], Field(fail_fast=True)] | None = Field(
        default=None, description="For information. The worktree decides."
    )


RESULT, AGENT_RESULT = TypeAdapter(Result), TypeAdapter(AgentResult)


class ZipExchange:
    @staticmethod
    def assignment(package: Package) -> Assignment:
        return exchange.assignment(package.manifest.case_id, package.files)

    @staticmethod
    def diff(package: Package, outputs: Files) -> bytes:
        files = exchange.result(package.manifest.case_id, outputs)
        try:
            result = read_json(RESULT, "result.json", files["result.json"])
        except DocumentError as error:
            raise EntryFault(exchange.MALFORMED, str(error)) from None
        if result.status == "no_repair":
            return b""
        if (name := (result.patch_path or "repair.diff").removeprefix("./")) not in files:
            raise EntryFault(exchange.MALFORMED, f"There is no {name[:100]!r} in {exchange.RESULT}.")
        return files[name]


class Worktree:
    RESULT = "agent-result.json"

    @classmethod
    def assignment(cls, package: Package) -> Assignment:
        task = json.dumps(Task(case_id=package.manifest.case_id).model_dump(), indent=2)
        return Assignment(
            inputs={"task.json": task.encode(), "initial-build.log": package.files[LOG]},
            worktree={f"repo/input/{name}": content for name, content in package.files.items()},
            environment={"PODIUM_CASE_ID": package.manifest.case_id},
            outputs=(cls.RESULT,),
            derive=git.DERIVE,
        )

    @classmethod
    def diff(cls, package: Package, outputs: Files) -> bytes:
        try:
            result = read_json(AGENT_RESULT, f"output/{cls.RESULT}", outputs.get(cls.RESULT))
        except DocumentError as error:
            raise EntryFault(exchange.MALFORMED, str(error)) from None
        exchange.check_case_id(package.manifest.case_id, result.case_id or package.manifest.case_id)
        if result.status == "no_fix":
            return b""
        if Assignment.DERIVED not in outputs:
            raise EntryFault("The agent left its worktree in a state that git cannot read.")
        return outputs[Assignment.DERIVED]


BY_VERSION: dict[str, type[ZipExchange | Worktree]] = {exchange.PROTOCOL: ZipExchange, "0.1": Worktree}
