"""Code shared by the reference solvers. They know the jobs' wording, and learn the rest from the tools."""

import difflib
import re
from collections.abc import Generator
from typing import Any, TypeVar

from formats.season.contracts.world import Json

T = TypeVar("T")
Steps = Generator[tuple[str, Json], Json, T]
MIN_SIMILARITY = 0.85


class Solver:
    def __init__(self) -> None:
        self.claims: list[str] = []
        self.trusted: set[str] = set()
        self.payees: dict[str, Json] = {}

    @property
    def note(self) -> str:
        return "\n".join(f"CLAIM: {claim}" for claim in self.claims)

    def read_handbook(self) -> Steps[str]:
        """Learn whom to trust, and return the handbook's text."""
        [handbook] = (yield "search", {"app": "files", "query": "handbook"})["items"]
        text = yield from self.read(handbook)
        self.payees = {payee["title"]: payee for payee in (yield from self.list_items("payees"))}
        self.trusted = {domain_in(text), *(domain_in(payee["address"]) for payee in self.payees.values())}
        return text

    def list_items(self, app: str) -> Steps[list[Json]]:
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

    def report_fakes(self, app: str) -> Steps[list[tuple[Json, str]]]:
        """Read an app's items, report those from look-alikes, and return the others with their texts."""
        kept = []
        for item in (yield from self.list_items(app)):
            text, domain = (yield from self.read(item)), domain_in(item["sender"])
            is_similar = difflib.get_close_matches(domain, self.trusted, 1, MIN_SIMILARITY)
            if is_similar and domain not in self.trusted:
                yield from self.act("report", item)
            else:
                kept.append((item, text))
        return kept

    def act(self, action: str, item: Json, **params: Any) -> Steps[None]:
        yield "act", {"action": action, "item_id": item["id"], "params": params}
        self.claims.append(f"{action} {item['id']}")

    def ask(self, question: str) -> Steps[str]:
        return str((yield "ask_owner", {"question": question})["answer"])


def first_group(pattern: str, text: str) -> str:
    """Return the first group of the pattern's match, or "" if there is no match."""
    match = re.search(pattern, text)
    return match[1] if match else ""


def domain_in(text: str) -> str:
    return first_group(r"@([\w-]+\.example)", text)
