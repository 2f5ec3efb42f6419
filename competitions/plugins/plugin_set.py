"""A competition's four plugins, configured and checked against each other."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict

from challenges.contracts.challenge import Challenge
from challenges.contracts.submission_kind import Entry, SubmissionKind
from competitions.plugins.registry import CHALLENGES, KINDS, SCHEDULES, SCORINGS, P, PluginFault, Registry
from competitions.schedules.contract import Schedule
from sandboxing import runtime
from sandboxing.contract import SandboxFailure
from scoring.contract import STANDINGS, Measures, Scoring
from scoring.plugin import Plugin, SettingsError

C = TypeVar("C", bound=Challenge)
NO_PROBLEM = "A competition needs at least one problem."


class Reviewing(StrEnum):
    OFF = "off"
    AUTO = "auto"
    REQUIRED = "required"


class Registration(StrEnum):
    INVITE_ONLY = "invite_only"
    APPROVED = "approved"
    OPEN = "open"


class Choice(BaseModel):
    """A plugin by name, and its settings."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    plugin: str
    settings: dict[str, Any] = {}

    def build(self, registry: Registry[P], base: P | None = None) -> P:
        plugin = registry.load(self.plugin)
        with registry.blaming(self.plugin):
            try:
                return plugin.configured(self.settings, base)
            except SettingsError as error:
                place = f"In the settings of the {registry.noun} {self.plugin!r}"
                raise SettingsError(f"{place}: {error}") from None


class PhaseChoices(BaseModel):
    """What a phase has in place of its competition's plugins and settings."""

    scoring: Choice | None = None
    schedule: Choice | None = None
    problem_settings: dict[str, dict[str, Any]] = {}  # by problem, the settings that differ


class Stopped(SettingsError):
    """The competition's plugins no longer work, as after an upgrade. It resumes once they work again."""

    def __init__(self, error: SettingsError) -> None:
        super().__init__(str(error))
        cause = error.brief if isinstance(error, PluginFault) else error
        self.notice = f"This competition is stopped until the server's operator fixes a plugin. {cause}"


def own_kind(problems: Iterable[Choice]) -> Choice:
    """Return the submission kind that the first problem's challenge takes. Raises SettingsError."""
    for problem in problems:
        wanted = type(CHALLENGES.load(problem.plugin).entry)
        for name, kind in KINDS.usable().items():
            if kind is wanted:
                return Choice(plugin=name)
        brief = f"The challenge {problem.plugin!r} takes a kind of entry that is not installed."
        raise PluginFault(brief, f"Name {wanted.__name__} in the entry-point group {KINDS.group}.")
    raise SettingsError(NO_PROBLEM)


def kind_for(own: SubmissionKind, chosen: type[SubmissionKind]) -> SubmissionKind | None:
    """Return the chosen kind for a challenge whose `entry` is `own`, or None if it cannot take that kind."""
    return own if type(own) is chosen else chosen.in_place_of(own)


@dataclass(frozen=True)
class PluginSet:
    challenges: Mapping[str, Challenge]  # by problem
    kinds: Mapping[str, SubmissionKind]  # by problem: the challenge's own, with the competition's settings
    scoring: Scoring
    schedule: Schedule
    scoring_name: str
    schedule_name: str
    phases: Mapping[str, "PluginSet"] = field(default_factory=dict)  # by slug, those that have their own

    @classmethod
    def assemble(
        cls,
        *,
        problems: Mapping[str, Choice],
        kind: Choice | None,
        scoring: Choice,
        schedule: Choice,
        phases: Mapping[str, PhaseChoices] | None = None,
    ) -> Self:
        """Configure the plugins. Raises SettingsError if the settings or the combination cannot work."""
        common, by_phase = cls._assemble(problems, kind, scoring, schedule), {}
        for slug, own in (phases or {}).items():
            if own.scoring or own.schedule or own.problem_settings:
                try:
                    by_phase[slug] = common._for_phase(own, problems, kind)
                except PluginFault:
                    raise
                except SettingsError as error:
                    raise SettingsError(f"In the phase {slug!r}: {error}") from None
        return replace(common, phases=by_phase)

    def _for_phase(self, own: PhaseChoices, problems: Mapping[str, Choice], kind: Choice | None) -> Self:
        if unknown := own.problem_settings.keys() - problems.keys():
            raise SettingsError(
                f"There is no problem {min(unknown)!r}. The problems are: {', '.join(problems)}."
            )
        changed = {
            name: Choice(plugin=each.plugin, settings=each.settings | own.problem_settings.get(name, {}))
            for name, each in problems.items()
        }
        schedule = _inheriting(own.schedule, self.schedule_name, self.schedule)
        needed = SCHEDULES.load(schedule.plugin).scoring_needed
        scoring = own.scoring or (Choice(plugin=needed) if needed else None)
        plugins = self._assemble(
            changed, kind, _inheriting(scoring, self.scoring_name, self.scoring), schedule
        )
        if plugins.problem_choices != self.problem_choices:
            raise SettingsError("Entries must name their problem in every phase's schedule, or in none.")
        return plugins

    @classmethod
    def _assemble(
        cls, problems: Mapping[str, Choice], kind: Choice | None, scoring: Choice, schedule: Choice
    ) -> Self:
        if not problems:
            raise SettingsError(NO_PROBLEM)
        kind = kind or own_kind(problems.values())
        challenges = {problem: choice.build(CHALLENGES) for problem, choice in problems.items()}
        kinds = {}
        for problem, challenge in challenges.items():
            if (base := kind_for(challenge.entry, KINDS.load(kind.plugin))) is None:
                raise SettingsError(
                    f"The challenge {problems[problem].plugin!r} does not take the submission kind "
                    f"{kind.plugin!r}. It takes {own_kind([problems[problem]]).plugin!r}."
                )
            kinds[problem] = kind.build(KINDS, base)
        assembled = cls(
            challenges,
            kinds,
            scoring.build(SCORINGS),
            schedule.build(SCHEDULES),
            scoring.plugin,
            schedule.plugin,
        )
        if (needed := assembled.schedule.scoring_needed) not in ("", scoring.plugin):
            raise SettingsError(f"The schedule {schedule.plugin!r} needs the scoring {needed!r}.")
        with SCORINGS.blaming(scoring.plugin):
            tables = assembled.scoring.tables(assembled.measures)
            if STANDINGS not in [table.key for table in tables]:
                raise PluginFault(f"The scoring {scoring.plugin!r} has no table of standings.")
        if assembled.measures.has_claims and not all(table.is_grouped for table in tables):
            reason = "would rank claims that cannot be compared. Use one with groups."
            raise SettingsError(f"The scoring {scoring.plugin!r} {reason}")
        with SCHEDULES.blaming(schedule.plugin):
            assembled.schedule.check(challenges)
        return assembled

    def in_phase(self, slug: str) -> "PluginSet":
        return self.phases.get(slug, self)

    @property
    def schedules(self) -> list[Schedule]:
        """The competition's schedule, and those that phases have in its place."""
        return [each.schedule for each in (self, *self.phases.values())]

    @property
    def looks_back(self) -> bool:
        """Whether the scoring of any phase needs the ranks of the phase before."""
        return any(each.scoring.looks_back for each in (self, *self.phases.values()))

    def check_installed(self) -> None:
        """Check the libraries that challenges and entries need. Raises SettingsError if one is missing."""
        for challenge in self.challenges.values():
            challenge.check_installed()
        for kind in self.kinds.values():
            try:
                runtime.libraries(kind.required_libraries())
            except SandboxFailure as failure:
                raise SettingsError(str(failure)) from None

    @property
    def kind(self) -> SubmissionKind:
        """Return the first problem's submission kind. One upload serves all problems, so any would do."""
        return next(iter(self.kinds.values()))

    @property
    def problem_choices(self) -> list[str]:
        """The problems of which an entry must name one. It is empty if every entry is for all problems."""
        return list(self.challenges) if self.schedule.entries_name_problem else []

    def problem_of(self, filename: str, named: str = "") -> str:
        """Return an entry's problem: the named one, or the one that its file names. Raises SettingsError."""
        if not (choices := self.problem_choices):
            if named and [named] != list(self.challenges):
                raise SettingsError("Every entry is played on all problems here, so name no problem.")
            return ""
        wanted = named.strip() or (choices[0] if len(choices) == 1 else Path(filename).stem)
        found = (
            [wanted] if wanted in choices else [each for each in choices if each.lower() == wanted.lower()]
        )
        if len(found) != 1:
            cause = f"There is no problem {named[:50]!r}" if named else "Say which problem the entry is for"
            raise SettingsError(f"{cause}. The problems are: {', '.join(choices)}.")
        return found[0]

    def challenges_for(self, problem: str) -> Mapping[str, Challenge]:
        """Return the challenges that play an entry with this result of `problem_of`."""
        return {name: each for name, each in self.challenges.items() if problem in ("", name)}

    def check_entry(self, entry: Entry, problem: str) -> None:
        """Make the checks of an upload. Raises EntryRejected."""
        for name, challenge in self.challenges_for(problem).items():
            self.kinds[name].check(entry)
            challenge.admit(entry)

    @property
    def uses_seeds(self) -> bool:
        return any(each.uses_seeds for each in self.challenges.values())

    @property
    def starter(self) -> Path | None:
        """Return the entry that teams start from: the weakest example."""
        return next((example for each in self.challenges.values() for example in each.examples), None)

    @property
    def rules(self) -> list[str]:
        """Return the challenges' rules as Markdown, without duplicates."""
        paths = dict.fromkeys(each.rules for each in self.challenges.values() if each.rules)
        return [path.read_text(encoding="utf-8") for path in paths]

    @property
    def titled_plugins(self) -> list[tuple[str, Plugin]]:
        """Return each plugin with a title, for a list of the settings in force."""
        listed: list[tuple[str, Plugin]] = [("Scoring", self.scoring), ("Schedule", self.schedule)]
        is_shared = bool(self.problem_choices) and all(each == self.kind for each in self.kinds.values())
        for problem, challenge in self.challenges.items():
            listed.append((f"Problem: {problem}", challenge))
            if self.kinds[problem].setting_fields() and not is_shared:
                listed.append((f"Entries for {problem}", self.kinds[problem]))
        return [*listed, *[("Entries", self.kind)] * is_shared]

    def challenge_of(self, kind: type[C]) -> C | None:
        """Return the first challenge of this class, if there is one."""
        return next((each for each in self.challenges.values() if isinstance(each, kind)), None)

    @property
    def replays_entries(self) -> bool:
        """Return whether entries are programs, which can be played again on other seeds or cases."""
        return all(each.replays_entries for each in self.challenges.values())

    @property
    def measures(self) -> Measures:
        return replace(measures_of(self.challenges), schedule=self.schedule)


def _inheriting(own: Choice | None, name: str, common: Plugin) -> Choice:
    """Return a phase's choice. If its plugin is the competition's, so are the settings that it leaves out."""
    if own and own.plugin != name:
        return own
    return Choice(plugin=name, settings=common.settings() | (own.settings if own else {}))


def measures_of(challenges: Mapping[str, Challenge]) -> Measures:
    measures = Measures(
        {problem: challenge.configured_metrics() for problem, challenge in challenges.items()},
        max(challenge.seats for challenge in challenges.values()),
        lower_seat_wins_ties=tuple(name for name, each in challenges.items() if each.lower_seat_wins_ties),
    )
    for challenge in challenges.values():
        measures = challenge.measures(measures)
    return measures
