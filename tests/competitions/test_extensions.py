import os
import re

import pytest
from django.db import connection, transaction
from django.db.models import ProtectedError
from django.utils import timezone

from competitions import events, extensions
from competitions.judging import rulings
from competitions.models import Competition, PendingEvent, Ruling
from competitions.phases import controls, timing
from competitions.plugins.plugin_set import Stopped
from competitions.setup import exports
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import create_competition
from formats.ladder.models import Round
from podium import data
from scoring.plugin import SettingsError
from tests.support.commands import podium
from tests.support.data_folders import data_folder
from tests.support.packages import ROOT

EVERY_EVENT = tuple(events.Event.__subclasses__())


class Listener(extensions.Extension):
    events = EVERY_EVENT
    failures_left = 0

    def handle_event(self, event):
        if self.failures_left:
            self.failures_left -= 1
            raise OSError("The mail server is away.")
        self.heard.append(event)

    def news(self, kind=object):
        self.heard = []
        events.publish_phase_changes()
        events.deliver_pending()
        return [each for each in self.heard if isinstance(each, kind)]


@pytest.fixture
def listener(monkeypatch):
    everything = [*extensions.installed(), Listener("listener")]
    monkeypatch.setattr(extensions, "installed", lambda: everything)
    return everything[-1]


@pytest.mark.both_databases
def test_each_event_is_delivered_once_and_in_order(golf, listener, admin_user):
    key, phase = golf.competition.pk, golf.competition.phases.get()
    assert listener.news() == [events.PhaseChanged(key, phase.pk, "open")]
    first = golf.play(90)
    assert listener.news() == [
        events.SubmissionReceived(key, first.pk),
        events.SubmissionScored(key, first.pk),
        events.SubmissionJudged(key, first.pk, "succeeded"),
        events.RecordBroken(key, phase.pk, first.number),
    ]
    rulings.append(ruling := Ruling(action="disqualify", team=first.team, reason="Test.", author=admin_user))
    timing.end_now(phase)
    assert listener.news() == [
        events.RulingMade(key, ruling.pk),
        events.PhaseChanged(key, phase.pk, "closed"),
    ]
    assert (listener.news(), PendingEvent.objects.count()) == ([], 0)


def test_only_a_better_score_breaks_the_record_and_only_once_it_is_public(golf, listener):
    golf.play(90)
    listener.news()
    golf.play(95)
    controls.freeze_board(phase := golf.competition.phases.get())
    best = golf.play(80)
    assert listener.news(events.RecordBroken) == []
    controls.reveal(phase)
    assert [each.submission_number for each in listener.news(events.RecordBroken)] == [best.number]


def test_an_event_of_a_change_that_is_rolled_back_is_not_delivered(event, listener):
    with transaction.atomic():
        events.publish(events.RulingMade(event.competition.pk, 1))
        transaction.set_rollback(True)
    assert listener.news(events.RulingMade) == []


def test_a_failed_event_is_retried_later_and_holds_up_no_other(event, listener, time_machine):
    first, second = (events.RulingMade(event.competition.pk, key) for key in (1, 2))
    events.publish(first)
    events.publish(second)
    listener.failures_left = 1
    assert (listener.news(events.RulingMade), listener.news()) == ([second], [])
    time_machine.move_to(timezone.now() + events.FIRST_RETRY)
    assert listener.news(events.RulingMade) == [first]


def test_no_event_is_stored_if_nothing_subscribes(golf):
    golf.play(90)
    assert not PendingEvent.objects.exists()


def test_what_a_ruling_refers_to_cannot_be_deleted(season, admin_user):
    season.rule(admin_user, "void", target=season.round())
    with pytest.raises(ProtectedError):
        season.round().delete()


@pytest.mark.slow
def test_a_preset_of_a_disabled_format_is_refused_with_the_reason(tmp_path):
    variables = os.environ | {"PODIUM_DISABLED_EXTENSIONS": "ladder"}
    done = podium("competition", "import", "ladder", "--data", data_folder(tmp_path), env=variables)
    assert (done.returncode, "'rounds' needs the extension 'ladder'" in done.stderr) == (2, True)


def test_a_misspelt_extension_to_disable_is_named(tmp_path):
    done = podium("manage", "check", env=os.environ | {"PODIUM_DISABLED_EXTENSIONS": "lader"}, cwd=tmp_path)
    assert (done.returncode, "'lader', which is not installed" in done.stderr) == (2, True)


def test_data_of_a_disabled_extension_is_refused_rather_than_left_out(ladder, monkeypatch):
    ladder.phase.rounds.create(
        number=1, started_at=timezone.now(), settings={}, strengths=[], seats={}, house={}
    )
    installed = set(connection.introspection.django_table_names()) - {Round._meta.db_table}
    monkeypatch.setattr(connection.introspection, "django_table_names", lambda: installed)
    with pytest.raises(data.SetupError, match="podium_competitions_round has data"):
        data.migrate(connection.alias, may_migrate=False)


def test_a_stopped_competition_is_not_exported_without_its_cases(contest):
    contest.competition.problems.update(challenge="absent")
    with pytest.raises(Stopped):
        exports.export_zip(Competition.objects.get())


@pytest.mark.parametrize("name", ["cases", "briefs"])
def test_a_file_that_names_attachments_for_another_format_is_refused(db, name):
    definition = Definition.load("frontier")
    setattr(definition.phases[0] if name == "cases" else definition, name, "own.zip")
    with pytest.raises(SettingsError, match=f"The file names {name}"):
        create_competition(definition)


def test_the_manual_shows_the_examples_own_code():
    source = "".join(path.read_text() for path in ROOT.glob("examples/highlights/*/*.py"))
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/extensions.md").read_text(), re.S)
    assert [block in source for block in blocks] == [True] * 5
