"""Live boards. A socket gets a snapshot, then an update whenever the board's number goes up.

Every message holds the whole first page. Changes that come close together are therefore sent as one, and
a client that missed some has nothing to catch up on.
"""

import json
from dataclasses import dataclass
from typing import Any

from channels.db import database_sync_to_async
from django.db.models import QuerySet
from django.http import Http404
from django.template.loader import render_to_string

from competitions.compiled_queries import compiled
from competitions.disclosure import VISITOR
from competitions.models import Competition, Phase
from competitions.phases.lookup import chosen_phase
from leaderboards import replays
from leaderboards.first_page_cache import CachedFirstPage
from leaderboards.live.change_watcher import ChangeWatcher, Key
from leaderboards.live.consumer import CompetitionConsumer
from leaderboards.models import Board


@dataclass(frozen=True)
class State:
    number: int
    is_public: bool
    body: str  # the JSON message without its opening brace and its type


@compiled
def _phase_with_board(phase: int) -> QuerySet[Phase]:
    return Phase.objects.filter(pk=phase).select_related("competition", "board").defer("board__rank_changes")


def _state(key: Key) -> State:
    phase_id, form = key
    [phase] = _phase_with_board(phase_id)
    board = (first_page := CachedFirstPage(phase)).board
    # The rows may be newer than the phase. With the phase's number, the next update is sure to be sent.
    number = phase.board.version if hasattr(phase, "board") else 0
    parts: dict[str, Any] = {"board": board | {"number": number}}
    if form != "json":
        parts = {"html": first_page.html("board" if form == "html" else "wall")}
    if form == "projector":
        parts |= {"replay": replays.projector_replay(phase.competition, board), "record": _record(board)}
    body = json.dumps({"number": number, **parts})[1:]
    return State(number, VISITOR.may_visit(phase.competition), body)


def _record(board: dict[str, Any]) -> dict[str, Any] | None:
    if not (records := board["records"]) or not records["steps"]:
        return None
    step = records["steps"][-1]
    is_cheered = step["points"] != 0  # a best score below the baseline is no news
    html = render_to_string("podium/_cheer.html", {"step": step, "records": records}) if is_cheered else ""
    return {"merit": step["merit"], "html": html}


class BoardConsumer(CompetitionConsumer[State]):
    """The socket of a board, chosen with `?phase=SLUG`. Every permitted visitor gets the same board."""

    watcher = ChangeWatcher(
        lambda keys: Board.objects.filter(pk__in=keys).values_list("pk", "version"), _state
    )
    number = -1

    def find_key(self, competition: Competition) -> int:
        if competition.stoppage:
            raise Http404
        return chosen_phase(competition, self.query.get("phase")).pk

    async def show(self, state: State) -> None:
        if state.number > self.number:
            if not state.is_public:
                await database_sync_to_async(self.admitted)()
            kind, self.number = "snapshot" if self.number < 0 else "update", state.number
            await self.send(f'{{"type": "{kind}", {state.body}')
