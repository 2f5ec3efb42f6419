"""Programs in any language, and zips of Python, as entries of challenges that ask questions."""

import json

import pytest

from challenges.contracts.submission_kind import Entry
from challenges.files.archive import pack
from challenges.territory.challenge import HERE
from competitions.models import Artifact, Competition
from competitions.setup import definitions
from tests.support.commands import invoke
from tests.support.programs import need

PACKAGE = pack(
    [
        ("bot/entry.py", b"import model\ndef score(trial):\n    return model.SCORE"),
        ("bot/model.py", b"SCORE = int(open('weights.txt').read())"),
        ("bot/weights.txt", b"123"),
    ]
)


def replying(reply):
    return Entry("a.py", f"import sys\nfor line in sys.stdin:\n    {reply}".encode())


@pytest.fixture
def programs(event):
    Competition.objects.update(kind="program", kind_settings={})
    event.open(Competition.objects.get())
    definitions.complete(event.competition)
    return event


@pytest.mark.parametrize(("name", "language"), [("squares.cpp", "cpp"), ("squares.js", "javascript")])
def test_the_territory_bots_claim_land(name, language, sandbox):
    need(language)
    settings = ("--set", "ticks=60", "--set", "seats=2", "--set", "decision_ms=1000")
    [result] = json.loads(invoke("run", "territory", HERE / "examples" / name, "--json", *settings).stdout)[
        "entries"
    ]
    assert (result["status"], result["strikes"]) == ("succeeded", 0)
    assert result["metrics"]["mean_coverage"] > 1  # its home is 0.9%


def test_a_program_answers_in_lines_of_json_and_is_compiled_once(programs):
    need("c")
    source = b"""#include <stdio.h>
        int main() { for (int c; (c = getchar()) > 0;) if (c == 10) puts("117"), fflush(0); }"""
    shown = programs.read(programs.play(Entry("a.c", source)))
    assert (shown["score"], shown["label"]) == (117, "C")
    assert Artifact.objects.filter(name="build").count() == 1
    assert not any(each["name"] == "build" for run in shown["runs"] for each in run["artifacts"])


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("print('oops', flush=True)", "reply"),
        ("sys.exit(7)", "Exit code 7"),
        ("print('1' * 9**7, flush=True)", "a line of more than"),
    ],
)
def test_a_program_that_breaks_the_protocol_fails(programs, reply, verdict):
    shown = programs.read(programs.play(replying(reply)))
    assert (shown["status"], verdict in shown["verdict"]) == ("failed", True), shown["verdict"]


def test_python_functions_still_work_under_the_kind_program(programs):
    assert [programs.read(programs.play(each))["score"] for each in (105, Entry("a.zip", PACKAGE))] == [
        105,
        123,
    ]


def test_a_python_zip_needs_the_organizers_setting_and_is_screened(make_event):
    assert (
        "one Python file" in make_event("single").upload(Entry("a.zip", PACKAGE)).json()["error"]["message"]
    )
    event = make_event(kind={"zip_mb": 1})
    assert event.read(event.play(Entry("a.zip", PACKAGE)))["score"] == 123
    hidden = pack([("entry.py", b"import other\ndef score(trial): return 1"), ("other.py", b"import socket")])
    shown = event.read(event.play(Entry("a.zip", hidden)))
    assert (shown["status"], "other.py" in shown["verdict"]) == ("rejected", True)
