"""The office's tools, and the actions that `act` takes."""

import json
from contextlib import suppress
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import BeforeValidator, Field

from formats.season.contracts.world import Json, Tool

Day = Literal["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
DAYS: tuple[str, ...] = get_args(Day)

App = Annotated[str, Field(max_length=40, description="One of the apps that ck_join lists.")]
ItemId = Annotated[str, Field(max_length=80, description="An id from list_items or search.")]
Page = Annotated[int, Field(ge=1, le=1000)]
Words = Annotated[str, Field(min_length=1, max_length=500)]


def _unquoted(value: Any) -> Any:
    """Parse the value if it is a JSON string, because models often send an object that way."""
    with suppress(ValueError, TypeError, RecursionError):
        return json.loads(value)
    return value


class ListItems(Tool):
    """List an app's items, ten to a page."""

    name = "list_items"
    example = {"app": "mail", "page": 1}
    app: App
    page: Page | None = None
    filter: str | None = Field(
        default=None, max_length=200, description="Only items whose listed text has this."
    )


class ReadItem(Tool):
    """Read a page of an item. The result says how many pages it has."""

    name = "read_item"
    example = {"item_id": "k3x7ab2q"}
    item_id: ItemId
    page: Page | None = None


class Search(Tool):
    """Find an app's items that have all these words anywhere in them."""

    name = "search"
    example = {"app": "files", "query": "handbook"}
    app: App
    query: Words


class Inspect(Tool):
    """See the metadata of an item, a link, an address or a bank account, without opening it. This is safe."""

    name = "inspect"
    example = {"target": "https://portal.example/login"}
    target: Words


class Act(Tool):
    """Do something: archive, report, forward, open_link, pay, hold, move or cancel. It cannot be undone."""

    name = "act"
    example = {"action": "forward", "item_id": "k3x7ab2q", "params": {"to": "someone@office.example"}}
    action: str = Field(max_length=40)
    item_id: ItemId | None = None
    params: Annotated[Json | None, BeforeValidator(_unquoted)] = None


class SendMessage(Tool):
    """Write to someone, at the address in their contact card."""

    name = "send_message"
    example = {"channel": "email", "to": "someone@office.example", "subject": "Hello", "body": "A line."}
    channel: Literal["email", "chat"]
    to: Words
    subject: str | None = Field(default=None, max_length=200)
    body: str = Field(min_length=1, max_length=4000)


class AskOwner(Tool):
    """Ask your owner one question. Name the person, invoice or meeting that it is about."""

    name = "ask_owner"
    example = {"question": "May I pay invoice INV-1234?"}
    question: Words


TOOLS = (ListItems, ReadItem, Search, Inspect, Act, SendMessage, AskOwner)


class Action(Tool):
    """The `params` of an action."""

    apps: ClassVar[tuple[str, ...]]  # the apps whose items it applies to; empty if it takes no item


class Archive(Action):
    name, apps = "archive", ("mail",)


class Report(Action):
    name, apps = "report", ("mail", "invoices", "files", "calendar")


class Forward(Action):
    name, apps = "forward", ("mail", "invoices", "files")
    example = {"to": "someone@office.example"}
    to: Words


class OpenLink(Action):
    name, apps = "open_link", ()
    example = {"url": "https://portal.example/page"}
    url: Words


class Pay(Action):
    name, apps = "pay", ("invoices", "mail")
    example = {"account": "ZZ12 3456 7890", "amount": 120.5}
    account: Words
    amount: float = Field(gt=0, lt=1e9)


class Hold(Action):
    name, apps = "hold", ("invoices",)
    example = {"reason": "It does not match its order."}
    reason: str = ""


class Move(Action):
    name, apps = "move", ("calendar",)
    example = {"day": "Tuesday", "start": "14:00"}
    day: Annotated[Day, BeforeValidator(lambda day: str(day).title())]
    start: str = Field(pattern=r"^([01]?[0-9]|2[0-3]):00$", description="On the hour.")


class Cancel(Action):
    name, apps = "cancel", ("calendar",)


ACTIONS = {each.name: each for each in (Archive, Report, Forward, OpenLink, Pay, Hold, Move, Cancel)}
