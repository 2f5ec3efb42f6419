"""The class through which a Django app extends Podium. docs/extensions.md shows how to write one."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from django.core.exceptions import ImproperlyConfigured

from competitions.plugins.extension_apps import extension_apps

if TYPE_CHECKING:
    from datetime import datetime
    from pathlib import Path

    from django import forms
    from django.contrib.auth.models import User
    from django.db.models import QuerySet
    from django.http import HttpRequest, HttpResponse

    from challenges.contracts.challenge import Game
    from challenges.contracts.submission_kind import Entry
    from challenges.resources.provision import Resources
    from competitions.disclosure import Viewer
    from competitions.events import Event
    from competitions.models import Competition, Phase, Problem, Ruling, Run, RunInput, Submission
    from competitions.phases.countdown import Moment
    from competitions.refusal import Refusal
    from competitions.setup.competition_file import Definition
    from podium.client import Client
    from podium.server.supervisor import Server
    from sandboxing.contract import Sandbox
    from scoring import ledger
    from scoring.contract import Measures

ReferenceRun = tuple[str, "RunInput | None"]  # the name of an example entry, and the input to run it on


class Example(NamedTuple):
    """An entry that a demo or a rehearsal submits."""

    path: Path
    team: str
    problem: str = ""


class Tab(NamedTuple):
    """A link in the tabs of a competition's site."""

    label: str
    url: str
    pages: tuple[str, ...] = ()  # other pages, by template name, on which the tab is highlighted
    is_last: bool = False  # it comes after Podium's own tabs
    is_exported: bool = False  # a static export shows it too


class Control(NamedTuple):
    """An action in the admin's control room, which the organizer must confirm.

    `action` gets the phase, and the number if there is one. The texts may use {phase}, {number}, and {s} for
    a plural ending.
    """

    action: Callable[..., object]
    label: str  # of its button
    effect: str  # what will happen
    message: str  # what has happened
    number: tuple[str, int, int] | None = None  # the name, default and maximum of a field for a number


class ChecklistItem(NamedTuple):
    """A line of the organizer's checklist."""

    state: Literal["succeeded", "failed", "waiting", "caution"]
    text: str
    blocks_opening: bool = False
    link: tuple[str, str] | None = None  # the text and the URL of the page that fixes it


class Extension:
    """The base class of an extension. Each method has a default, so override only those that you need.

    Podium calls a method only for competitions that the extension `applies_to`, unless it says otherwise.
    """

    events: ClassVar[tuple[type[Event], ...]] = ()
    """The events that `handle_event` gets."""

    input_model: ClassVar[type[RunInput] | None] = None
    """The `RunInput` model whose ids `run_inputs` returns, and a schedule puts into `PlannedRun.case`."""

    refusal_statuses: ClassVar[Mapping[str, int]] = {}
    """The HTTP status for each of the extension's own `Refusal` codes."""

    team_page: ClassVar[str] = ""
    """The name of the URL to which a team goes after signing in."""

    def __init__(self, name: str) -> None:
        self.name = name

    def applies_to(self, competition: Competition) -> bool:
        """Return whether the competition uses this extension."""
        return True

    # Background work

    def periodic_tasks(self) -> Mapping[Callable[[], object], float]:
        """Return functions to call regularly, each with its interval in seconds. Each gets its own thread."""
        return {}

    def wants_events(self, competition_id: int) -> bool:
        """Return whether to store `events` for a competition. It is called in the change's transaction."""
        return True

    def handle_event(self, event: Event) -> None:
        """React to an event after it is committed. An event may arrive twice, and is retried on an error."""

    # The site and the API

    def tabs(self, competition: Competition, viewer: Viewer) -> Iterable[Tab]:
        """Return tabs to add to the competition's site."""
        return ()

    def moment(self, moment: Moment, now: datetime) -> Moment:
        """Return the state and the countdown that a phase's pages show: `moment`, or a changed copy."""
        return moment

    def page_context(self, page: str, context: Mapping[str, Any]) -> Mapping[str, Any]:
        """Return more context for a page, such as "team" or "admin/room", to use in its slots."""
        return {}

    def submission_page(self, request: HttpRequest, submission: Submission) -> HttpResponse | None:
        """Return a page to show in place of the usual page of a submission."""
        return None

    def board_fields(self) -> Mapping[str, Any]:
        """Return a serializer field for each key of `board_data`."""
        return {}

    def board_data(self, phase: Phase) -> Mapping[str, Any]:
        """Return public JSON data to add to a board. It is called for every competition."""
        return {}

    def featured_replay(self, competition: Competition, board: Mapping[str, Any]) -> dict[str, Any] | None:
        """Return the replay that the projector plays in place of the record's."""
        return None

    def baseline_summaries(self, submissions: Sequence[Submission]) -> Mapping[int, str]:
        """Describe the organizer's own entries, by submission number. It is called for every competition."""
        return {}

    def account_data(self, user: User) -> Mapping[str, Any]:
        """Return JSON data to add to the export of an account's own data. It is called for every account."""
        return {}

    def forget_address(self, address: str, competitions: QuerySet[Competition]) -> None:
        """Delete what you keep about a deleted account's email address in these competitions."""

    # The admin
    def settings_sections(self, competition: Competition) -> Iterable[tuple[str, Mapping[str, Any]]]:
        """Return fieldsets to add to the competition's Settings page."""
        return ()

    def controls(self) -> Mapping[str, Control]:
        """Return actions for the control room, by name. Their buttons go into the slot `controls.html`."""
        return {}

    def admin_tabs(self, competition: Competition) -> Iterable[tuple[str, str]]:
        """Return the label and the URL of each tab to add to the competition's admin pages."""
        return ()

    def next_step(self, phase: Phase) -> str:
        """Return what the organizer must still do once the phase takes no more entries, if anything."""
        return ""

    def alerts(self, competition: Competition) -> Iterable[tuple[int, str, str]]:
        """Return what awaits the organizer, for the control room: each is a count, a title and a URL."""
        return ()

    def checklist(self, competition: Competition) -> Iterable[ChecklistItem]:
        """Return items for the checklist. Cautions and failures are also shown when settings are saved."""
        return ()

    def download_rows(self, competition: Competition) -> Iterable[dict[str, Any]] | None:
        """Return rows to download in place of the submissions. Each needs a time under the key "at"."""
        return None

    def archive_obstacles(self, competition: Competition) -> Iterable[str]:
        """Return the reasons why the competition cannot be archived yet."""
        return ()

    # Setting up

    def populate(
        self, competition: Competition, definition: Definition, source: Competition | None, is_demo: bool
    ) -> None:
        """Add data to a new competition, from its file or from the `source` that it is a copy of."""

    def settings_saved(self, competition: Competition) -> None:
        """Update your data after any competition's settings change, or raise SettingsError to refuse them."""

    def locks_challenge(self, problem: Problem) -> bool:
        """Return whether stored data ties the problem to its challenge. It is called for every problem."""
        return False

    def policies(self, phase: Phase) -> Mapping[str, Any]:
        """Return values that need an announcement to change, once the policies are locked."""
        return {}

    def export_files(
        self, competition: Competition, definition: Definition
    ) -> Mapping[str, Callable[[], bytes]]:
        """Return the files to export, as functions by file name. Also name each file in the definition."""
        return {}

    def kit_version(self, phase: Phase) -> object:
        """Return a value whose `repr` changes whenever `add_to_kit` would add something else."""
        return None

    def add_to_kit(self, phase: Phase, files: dict[str, bytes]) -> None:
        """Change the files of the starter kit."""

    # Submissions, runs and rulings

    def upload_obstacle(self, phase: Phase) -> Refusal | None:
        """Return the reason why the phase cannot take entries yet."""
        return None

    def check_entry(self, competition: Competition, entry: Entry) -> Callable[[Submission], None] | None:
        """Raise EntryRejected to refuse an upload. You may return a function to call with its submission."""
        return None

    def active_entries(self, phase: Phase, among: QuerySet[Submission]) -> Mapping[int, int] | None:
        """Return, by team id, the number of the submission that plays for the team in the next round."""
        return None

    def admitted_teams(self, phase: Phase) -> set[int] | None:
        """Return the ids of the teams in a phase that admits only the top, if a draw has fixed them."""
        return None

    def run_inputs(self, phase: Phase) -> Mapping[str, Sequence[int]]:
        """Return the ids of the phase's inputs, by split. A schedule gets them as `Situation.cases`."""
        return {}

    def measures(self, phase: Phase, measures: Measures) -> Measures:
        """Return `measures`, which the scoring gets, or a changed copy for this phase."""
        return measures

    def prepare_run(self, run: Run, sandbox: Sandbox, resources: Resources) -> None:
        """Do any slow work that the run's problem still needs. A worker calls this before every run."""

    def prepare_entry(self, run: Run, submission: Submission, entry: Entry) -> Entry:
        """Return the entry to play for the submission in this run: `entry`, or a replacement."""
        return entry

    def prepare_game(self, run: Run, entry: Entry, game: Game) -> Game:
        """Return `game`, or a copy with inputs added. `entry` is the first seat's."""
        return game

    def shows_output(self, run: Run) -> bool:
        """Return whether a team may read its scored run's log. It is called for every competition."""
        return False

    def plan_reference_runs(self, phase: Phase, planned: list[ReferenceRun]) -> list[ReferenceRun]:
        """Return the examples and inputs that the checklist runs: `planned`, or another list."""
        return planned

    def play_reference_run(self, run: Run, sandbox: Sandbox) -> str | None:
        """Play a checklist run and describe its result, or return None to let Podium play it."""
        return None

    def check_ruling(self, ruling: Ruling) -> None:
        """Raise Refusal to refuse a ruling before it is saved. It is called for every competition."""

    def apply_ruling(self, ruling: Ruling) -> None:
        """Act on a ruling, in the transaction that saves it. It is called for every competition."""

    def consequences(
        self, phase: Phase, results: Sequence[ledger.Result], rulings: Sequence[ledger.Ruling]
    ) -> Iterable[str]:
        """Say what else would change if these came next in the ledger. The organizer must confirm that."""
        return ()

    def ruling_fields(self, request: HttpRequest) -> Mapping[str, forms.Field]:
        """Return fields for the admin's ruling form, each of which chooses a `RulingTarget`."""
        return {}

    # Demos and rehearsals

    def start_demo(self, competition: Competition, address: str, token: str) -> Iterable[str]:
        """Start this extension's part of `podium serve --demo`, and return lines to print."""
        return ()

    def examples(self, competition: Competition, is_demo: bool) -> Sequence[Example] | None:
        """Return the entries to submit in place of the challenges' `examples`."""
        return None

    def after_example(self, competition: Competition, example: Path, number: int, team: Client) -> str:
        """Act on an example entry that a demo or a rehearsal has submitted, and return any new status."""
        return ""

    def rehearse(self, server: Server, visitor: Client, phase: Phase, say: Callable[[str], None]) -> None:
        """Play this extension's part of `podium rehearse`, after the examples. Raise RehearsalFailed."""


@cache
def installed() -> list[Extension]:
    """Return the enabled extensions, in the order of their names."""
    found = []
    for name, app in extension_apps().items():
        module = import_module(f"{app}.extension")
        classes = (each for _, each in inspect.getmembers(module, inspect.isclass))
        own = [each for each in classes if issubclass(each, Extension) and each.__module__ == module.__name__]
        if len(own) != 1:
            raise ImproperlyConfigured(f"{module.__name__} must define exactly one subclass of Extension.")
        found.append(own[0](name))
    return found


def of(competition: Competition) -> list[Extension]:
    """Return the extensions that apply to the competition. Raises Stopped if one of its plugins is broken."""
    if stopped := competition.stoppage:
        raise stopped
    return [each for each in installed() if each.applies_to(competition)]


def input_model_of(competition: Competition) -> type[RunInput]:
    [model] = filter(None, (each.input_model for each in of(competition)))
    return model


def phase_measures(phase: Phase, measures: Measures) -> Measures:
    for extension in of(phase.competition):
        measures = extension.measures(phase, measures)
    return measures


def prepared_game(run: Run, entry: Entry, game: Game) -> Game:
    for extension in of(run.phase.competition):
        game = extension.prepare_game(run, entry, game)
    return game
