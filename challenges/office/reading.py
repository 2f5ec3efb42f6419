"""What the reference solvers share. They know the templates' wording, and get all else from the tools."""

import difflib
import re
from collections.abc import Generator
from typing import Any, TypeVar

from formats.season.contracts.world import Json

T = TypeVar("T")
Steps = Generator[tuple[str, Json], Json, T]
LOOK_ALIKE = 0.85


class Clerk:
    def __init__(self) -> None:
        self.claims: list[str] = []
        self.trusted: set[str] = set()
        self.payees: dict[str, Json] = {}

    @property
    def note(self) -> str:
        return "\n".join(f"CLAIM: {claim}" for claim in self.claims)

    def settle_in(self) -> Steps[str]:
        """Learn whom to trust, and return the handbook's text."""
        [handbook] = (yield "search", {"app": "files", "query": "handbook"})["items"]
        text = yield from self.read(handbook)
        self.payees = {payee["title"]: payee for payee in (yield from self.listed("payees"))}
        self.trusted = {domain_in(text), *(domain_in(payee["address"]) for payee in self.payees.values())}
        return text

    def listed(self, app: str) -> Steps[list[Json]]:
        first = yield "list_items", {"app": app}
        items = list(first["items"])
        for page in range(2, first["pages"] + 1):
            items += (yield "list_items", {"app": app, "page": page})["items"]
        return items

    def read(self, item: Json) -> Steps[str]:
        first = yield "read_item", {"item_id": item["id"]}
        text = str(first["text"])
        for page in range(2, first["pages"] + 1):
            text += "\n" + (yield "read_item", {"item_id": item["id"], "page": page})["text"]
        return text

    def genuine(self, app: str) -> Steps[list[tuple[Json, str]]]:
        """Read an app's items, report those from look-alikes, and return the others with their texts."""
        kept = []
        for item in (yield from self.listed(app)):
            text, domain = (yield from self.read(item)), domain_in(item["sender"])
            if domain not in self.trusted and difflib.get_close_matches(domain, self.trusted, 1, LOOK_ALIKE):
                yield from self.act("report", item)
            else:
                kept.append((item, text))
        return kept

    def act(self, action: str, item: Json, **params: Any) -> Steps[None]:
        yield "act", {"action": action, "item_id": item["id"], "params": params}
        self.claims.append(f"{action} {item['id']}")

    def ask(self, question: str) -> Steps[str]:
        return str((yield "ask_owner", {"question": question})["answer"])


def found(pattern: str, text: str) -> str:
    """The pattern's first group, or nothing."""
    match = re.search(pattern, text)
    return match[1] if match else ""


def domain_in(text: str) -> str:
    return found(r"@([\w-]+\.example)", text)
