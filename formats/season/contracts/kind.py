"""The submission kind for which nothing is uploaded: the team's own agent connects, and calls tools."""

import json
import re
import unicodedata

from pydantic import BaseModel, Field, field_validator

from challenges.contracts.faults import EntryRejected
from challenges.contracts.submission_kind import DataPlayer, Entry, Player, SubmissionKind
from sandboxing.contract import Limits, Sandbox
from scoring.ledger import MULTI_MODEL, Division

MULTI_MODEL_WORDS = {"auto", "ensemble", "ensembles", "multi", "multimodel", "routed", "router", "routing"}


class Declaration(BaseModel, frozen=True, extra="forbid", str_strip_whitespace=True):
    """The model that a bot runs on, as its owner declares it. This is the team's submission."""

    model: str = Field(default="", max_length=80)
    version: str = Field(default="", max_length=40)
    multi_model: bool = False

    @field_validator("model", "version")
    @classmethod
    def _is_one_line(cls, text: str) -> str:
        if not text.isprintable():
            raise ValueError("Use one line of plain text")
        return text

    @property
    def division(self) -> Division | None:
        name = f"{self.model} {self.version}".strip()
        words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())
        if self.multi_model or MULTI_MODEL_WORDS.intersection(words):
            return MULTI_MODEL
        # Ignore a "v" before a number, so that "v2" and "2" are the same division.
        return Division("".join(re.sub(r"^v(?=\d)", "", word) for word in words), name) if words else None


class RemoteAgent(SubmissionKind):
    """An agent that runs on its owner's side, and plays by tool calls over MCP or REST."""

    takes_uploads = False

    def check(self, entry: Entry) -> None:
        raise EntryRejected("Nothing is uploaded here. Connect your agent instead: see the Connect page.")

    def player(self, entry: Entry, sandbox: Sandbox, limits: Limits) -> Player:
        """Return a player that replays an attempt's transcript. That is data, so it needs no sandbox."""
        lines = iter(entry.content.split(b"\n"))
        return DataPlayer(lambda ask: json.loads(next(lines)))
