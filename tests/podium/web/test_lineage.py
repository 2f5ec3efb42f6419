import re
from html import unescape
from unittest.mock import Mock

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from competitions import blobs, disclosure
from competitions.disclosure import VISITOR, Relative, Viewer
from competitions.models import ParentLink, SourceFingerprint
from podium.web import highlighting, lineage_graph
from tests.support.entries import entry
from tests.support.event import work


def idea(score, name="alpha", more=""):
    table = "\n".join(f"{name}_{n} = [{n}, '{name}', {n * n}]" for n in range(20))
    return entry(f"{table}\n{more}\ndef score(trial):\n    return {score}\n")


def upload(event, file, team, based_on):
    form = {"file": SimpleUploadedFile(file.filename, file.content), "based_on": based_on}
    reply = event.client(team).post(f"{event.api}submissions/", form)
    work()
    return reply


def parents(event, viewer=VISITOR):
    found = disclosure.parents(viewer, event.competition, range(1, 9))
    return {
        n: [(each.number, each.share is None) for each in listed] for n, listed in found.items() if listed
    }


def test_a_parent_is_declared_or_else_inferred_and_the_pages_say_which(event, client):
    event.play(idea(101), "Red")
    event.play(idea(102, "beta"), "Blue")
    event.play(idea(103, more="tweak = '<b>'"), "Green")
    assert upload(event, idea(104), "Gold", "#2, 3").status_code == 201
    assert parents(event) == {3: [(1, False)], 4: [(3, True), (2, True)]}

    page = client.get(f"{event.site}lineage/").text
    assert (page.count("<path"), page.count('class="team inferred"'), page.count(">Declared<")) == (3, 1, 2)
    assert re.search(
        r"Led to .*No. 3.*\s+.*Inferred, \d+% shared", client.get(f"{event.site}submissions/1/").text
    )
    changes = client.get(f"{event.site}submissions/3/diff/").text
    assert ("+2<" in changes, "&lt;b&gt;" in changes, "alpha_3" in changes) == (True, True, False)
    assert "beta_3" in client.get(f"{event.site}submissions/3/diff/?with=2").text


def test_of_equally_similar_entries_the_record_of_the_moment_is_the_parent(event):
    for score, team in ((101, "Red"), (150, "Blue"), (120, "Green"), (160, "Gold"), (170, "Red")):
        event.play(idea(score), team)
    assert {number: found[0][0] for number, found in parents(event).items()} == {2: 1, 3: 2, 4: 2, 5: 4}


def test_an_earlier_entry_that_cannot_be_read_does_not_stop_an_upload(event, monkeypatch):
    event.play(idea(101))
    monkeypatch.setattr(blobs, "read", Mock(side_effect=FileNotFoundError))
    assert event.upload(idea(102), "Blue").status_code == 201


def test_the_full_text_decides_where_the_samples_are_the_same(event):
    def variant(score, tweak):
        return idea(score, more=f"table = {list(range(3000))}\n{tweak}")

    for score, tweak in ((150, ""), (101, "a = 1"), (102, "a = 1; b = 2")):
        event.play(variant(score, tweak))
    assert len({bytes(each.hashes) for each in SourceFingerprint.objects.all()}) == 1
    assert parents(event)[3] == [(2, False)]


@pytest.mark.parametrize(
    ("based_on", "cause"),
    [
        ("1", "Submission 1 is neither your team's nor published"),
        ("77", "Submission 77 is neither your team's nor published"),
        ("9" * 40, "is neither"),
        ("the record", "as in 12,15"),
        ("1,2,3,4,5,6", "at most 5"),
    ],
)
def test_a_wrong_parent_is_refused_and_costs_nothing(event, based_on, cause):
    event.play(entry("import os"), "Blue")
    reply = upload(event, idea(101), "Red", based_on)
    assert (reply.status_code, cause in reply.json()["error"]["message"]) == (400, True)
    assert not event.team().submissions.exists()


@pytest.mark.slow
def test_what_a_viewer_may_not_read_is_in_no_diff_and_no_lineage(event):
    event.play(idea(101), "Red")
    event.play(idea("1 // 0", more="failed_secret = 1"), "Blue")
    upload(event, idea(102), "Blue", "2")
    event.competition.phases.update(board_frozen_at=timezone.now())
    event.play(idea(103, "frozen_secret"), "Blue")
    event.play(idea(104, "frozen_secret"), "Red")
    assert parents(event) == {}
    assert parents(event, Viewer(team=event.team("Red"))) == {}
    assert parents(event, Viewer(team=event.team("Blue"))) == {2: [(1, False)], 3: [(2, True)]}
    pairs = [(1, 2), (2, 1), (3, ""), (1, 4), (4, 1)]
    for client, sees in ((Client(), False), (event.browser("Red"), False), (event.browser("Blue"), True)):
        seen = "".join(client.get(f"{event.site}submissions/{a}/diff/?with={b}").text for a, b in pairs)
        assert ("failed_secret" in seen, "frozen_secret" in seen) == (sees, sees)


@pytest.mark.parametrize("audience", ["public", "owner", "organizer", "nobody"])
def test_readable_agrees_with_the_rule_for_one_submission(make_event, client, audience):
    event = make_event(source_audience=audience)
    event.play(idea(101))
    event.play(idea(102))
    for viewer in (VISITOR, Viewer(event.team()), Viewer(event.team("Blue")), Viewer(is_organizer=True)):
        visible = disclosure.submissions(viewer, event.competition)
        expected = [each for each in visible if disclosure.may_read_source(viewer, each)]
        assert list(disclosure.readable(viewer, event.competition)) == expected
    is_public = audience == "public"
    assert (client.get(f"{event.site}lineage/").status_code == 200) == is_public
    assert ("alpha_19" in client.get(f"{event.site}submissions/2/diff/").text) == is_public
    assert SourceFingerprint.objects.exists() == ParentLink.objects.exists() == (audience != "nobody")


LINES = st.lists(st.sampled_from(["a = 1", "b = '<'", "", "# c", "'''", "\x0c", "d\u2028"]), max_size=25)


@given(LINES, LINES)
def test_a_diff_turns_the_old_text_into_the_new(old, new):
    found = highlighting.diff(
        "".join(f"{line}\r\n" for line in old), "".join(f"{line}\n" for line in new), "a.py"
    )
    lines = [line for hunk in found.hunks for line in hunk]
    removed = {line.old for line in lines if line.change == "removed"}
    added = {line.new for line in lines if line.change == "added"}
    kept = [line for number, line in enumerate(old, 1) if number not in removed]
    assert kept == [line for number, line in enumerate(new, 1) if number not in added]
    assert (found.added, found.removed) == (len(added), len(removed))
    for line in lines:
        text = new[line.new - 1] if line.new else old[line.old - 1]
        assert unescape(re.sub("<.*?>", "", line.html)) == text


def test_a_diff_has_limits():
    assert highlighting.diff("\n" * 20_001, "", "a.py") is None
    found = highlighting.diff("a\nb\n" * 10_000, "c\na\n" * 10_000, "a.py")
    assert (found.added, found.is_cut, sum(map(len, found.hunks))) == (
        10_000,
        True,
        highlighting.MAX_LINES_SHOWN,
    )


@given(st.data())
def test_no_line_of_the_graph_runs_through_another_entrys_mark(data):
    numbers = list(range(30, 10, -1))
    chosen = {n: data.draw(st.sets(st.integers(5, n - 1), max_size=2)) for n in numbers}
    listed = {n: [Relative(number=p, team="", team_id=1, share=None) for p in chosen[n]] for n in numbers}
    drawn = lineage_graph.lay_out(numbers, listed)
    assert len(drawn.edges) == sum(map(len, chosen.values()))
    for edge in drawn.edges:
        x, bottom, top = map(float, re.match(r"M(\S+) (\S+)V([\d.]+)", edge.path).groups())
        assert not [node for node in drawn.nodes if node[0] == x and top < node[1] < bottom]
