"""Contests on problem packages, with the worker's own code and the real sandbox."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from challenges.files.archive import LARGE_ARCHIVE, Archive, pack
from challenges.problem_package.solutions import SolutionRunner
from competitions import blobs, tasks
from competitions.judging import rejudging, runs, workers
from competitions.models import Competition, Dataset, Run, Team, Worker
from competitions.phases import controls
from competitions.setup import checklist
from leaderboards.archive import making
from leaderboards.archive.checking import Checker
from sandboxing.files import write_tree
from tests.support.admin import ADMIN
from tests.support.commands import invoke
from tests.support.event import work
from tests.support.programs import ACCEPTS, CURRENT, RIGHT, SECRET_NUMBER, WRONG, doubling, right_below
from tests.support.routes import everything

ECHOES = "import sys\nn = int(input())\nprint(n, file=sys.stderr)\nprint(2 * n if n == 1 else n)"
SCORES = "import sys\nopen(sys.argv[3] + 'score.txt', 'w').write(str(int(input())))\nsys.exit(42)"
OPTIMIZED = doubling(
    {
        "problem.yaml": "type: scoring\nvalidation: custom score\nlimits: {time_limit: 1}",
        "output_validators/v.py": SCORES,
    },
    {"secret/provisional/1": 1, "secret/final/1": 2},
)


def zipped(files, name="package.zip"):
    return SimpleUploadedFile(name, pack(files.items()))


@pytest.mark.both_databases
def test_an_icpc_contest_from_its_first_try_to_its_archive(make_programs, time_machine):
    contest = make_programs("icpc", doubling(), doubling())
    time_machine.move_to(contest.phase.starts_at + timedelta(minutes=7))
    wrong = contest.read(contest.solve(WRONG))
    assert (wrong["status"], wrong["grade"], wrong["verdict"]) == (
        "succeeded",
        "wrong_answer",
        "Wrong answer on a sample.",
    )
    contest.solve("print(")
    contest.solve(RIGHT)
    assert Run.objects.filter(problem__slug="B").count() == 0
    time_machine.move_to(contest.phase.starts_at + timedelta(minutes=250))
    assert contest.read(contest.solve(RIGHT, "b", "Blue"), "Blue")["grade"] == "accepted"
    assert contest.standings("score", "penalty") == [("Red", 1, 27)]
    time_machine.move_to(contest.phase.ends_at)
    controls.reveal(contest.phase)
    assert contest.standings("penalty", "problem/B") == [
        ("Red", 27, None),
        ("Blue", 250, "\N{BLACK STAR} 250 (1)"),
    ]
    making.reveal_seeds(contest.competition)
    making.make(Competition.objects.get())
    checker = Checker(blobs.read(Competition.objects.get().archive))
    assert [*checker.check_ledger(), *checker.check_boards()] == []


def test_a_time_limit_is_not_kept_if_its_package_was_replaced_meanwhile(make_programs, monkeypatch):
    untimed = {"problem.yaml": "name: Double", "submissions/accepted/right.py": RIGHT}
    contest = make_programs("icpc", doubling(untimed))
    monkeypatch.setattr(
        SolutionRunner, "derive_time_limit", lambda _: Dataset.objects.update(digest="0" * 64)
    )
    assert "The package was replaced" in contest.solve(RIGHT).runs.last().trouble
    assert not contest.competition.problems.get().settings.get("time_limit_seconds")


def test_an_entry_names_its_problem_by_a_field_or_by_its_file(make_programs):
    contest = make_programs("icpc", doubling(), doubling())
    assert [
        contest.post(RIGHT, "b.py").json()["problem"],
        contest.post(RIGHT, "b.py", problem="A").json()["problem"],
    ] == ["B", "A"]
    assert (
        contest.post(RIGHT).json()["error"]["message"]
        == "Say which problem the entry is for. The problems are: A, B."
    )
    assert "no problem 'Z'" in contest.post(RIGHT, problem="Z").json()["error"]["message"]
    assert "128 KiB" in contest.post("#" * 200_000, "a.py").json()["error"]["message"]


def test_a_compile_error_is_shown_in_full_and_costs_nothing(make_programs):
    contest = make_programs()
    contest.competition.phases.update(daily_limit=1, failure_limit=1)
    shown = contest.read(contest.solve("print(1 +)"))
    assert (shown["status"], "print(1 +)" in shown["verdict"], "SyntaxError" in shown["verdict"]) == (
        "rejected",
        True,
        True,
    )
    assert contest.solve(RIGHT).status == "succeeded"
    Team.objects.update(extra_entries=1)
    contest.solve("print(")
    assert contest.team().extra_entries == 1


def test_a_broken_validator_costs_no_team_anything_and_a_new_package_mends_it(make_programs):
    contest = make_programs("icpc", doubling({"output_validator/v.py": "1 / 0"}))
    submission = contest.solve(WRONG)
    assert (submission.status, contest.standings()) == ("error", [])
    run = submission.runs.last()
    assert "The validator output_validator, on the case sample/1" in run.trouble
    replacement = {"add-packages": zipped(doubling({"output_validator/v.py": ACCEPTS})), "add-problem": "A"}
    assert "Replaced A with package.zip" in contest.press("problems/", "add", **replacement)
    runs.retry(run)
    work()
    assert contest.standings("penalty") == [("Red", 0)]
    assert "Added package.zip as B" in contest.press(
        "problems/", "add", **{"add-packages": zipped(doubling())}
    )
    assert not rejudging.outdated(Competition.objects.get())
    contest.press("problems/", "add", **{"add-packages": zipped(doubling()), "add-problem": "A"})
    assert list(rejudging.outdated(Competition.objects.get())) == [run]


def test_a_run_goes_only_to_a_worker_with_its_language(make_programs):
    contest = make_programs()
    contest.post("fn main() {}", "a.rs")
    assert runs.claim("plain", lambda: ["C", "Python"]) is None
    Worker.objects.create(
        name="plain", sandbox="bubblewrap", abilities=["C", "Python"], seen_at=timezone.now()
    )
    assert "Runs wait for a worker that has Rust." in workers.mismatches(contest.competition)
    assert "No worker here has Rust" in contest.post("fn main() {}", "a.rs").json()["error"]["message"]
    assert "in one of: C (.c), Python (.py)." in Client().get(f"{contest.site}rules/").text
    python = contest.post(RIGHT).json()["id"]
    assert runs.claim("plain", lambda: ["C", "Python"]).submission.number == python
    assert runs.claim("other", lambda: ["Rust"]).needs == "Rust"
    assert "Python" in tasks.abilities()


@pytest.mark.parametrize("preset", ["icpc", "subtasks"])
@pytest.mark.slow
def test_no_route_shows_a_secret_case_and_nothing_shows_before_the_start(make_programs, preset):
    files = doubling(
        {"submissions/accepted/jury.py": f"{RIGHT} # the_jurys", "statement/problem.en.md": "The_story"}
    )
    contest = make_programs(preset, files)
    contest.file_names = [
        "package",
        "statement",
        "statement.json",
        "data/secret/tricky.in",
        "data/sample/1.in",
    ]
    contest.competition.phases.update(starts_at=timezone.now() + timedelta(minutes=1))
    assert not any(each in everything(contest.browser(), contest) for each in ("The_story", "Double"))
    contest.competition.phases.update(starts_at=timezone.now())
    submission = contest.solve(ECHOES)
    seen = everything(contest.browser(), contest)
    assert ("The_story" in seen, "secret/2" in seen) == (True, preset == "subtasks")
    assert not any(
        each in seen for each in (str(SECRET_NUMBER), str(2 * SECRET_NUMBER), "tricky", "the_jurys")
    )
    assert f"should be &#x27;{2 * SECRET_NUMBER}" in contest.organizer.get(submission.get_absolute_url()).text


def test_the_kit_judges_the_samples(make_programs, tmp_path):
    kit = Archive(Client().get(f"{make_programs().api}kit/").getvalue(), LARGE_ARCHIVE)
    folder = write_tree(tmp_path / "kit", [*kit.items(), ("a.py", right_below(2).encode())])
    assert "`podium run problems/A FILE`" in (folder / "AGENTS.md").read_text()
    assert invoke("run", "problems/A", "a.py", cwd=folder).stdout.endswith(
        "a.py: AC, score 1. The time limit is 1 s.\n"
    )


def test_the_admin_makes_a_contest_of_zips_and_its_checklist_runs_their_solutions(make_event, admin_client):
    derived = doubling({"problem.yaml": "name: Derived", "submissions/accepted/a.py": RIGHT})
    flawed = doubling({"submissions/wrong_answer/right.py": RIGHT})
    form = {"preset": "icpc", "title": "Cup"}
    refused = admin_client.post(
        f"{ADMIN}competition/add/", form | {"packages": [zipped({"notes.txt": b""}, "x.zip")]}
    )
    assert "In x.zip: There is no problem.yaml" in refused.text
    admin_client.post(
        f"{ADMIN}competition/add/", form | {"packages": [zipped(flawed, "2.zip"), zipped(derived, "1.zip")]}
    )
    work()
    competition = Competition.objects.get()
    first, second = checklist.stored_reference_runs(competition)
    assert (first.status, competition.problems.first().settings["time_limit_seconds"]) == ("succeeded", 1)
    assert (second.status, second.verdict.startswith("UNEXPECTED wrong_answer/right.py: AC")) == (
        "failed",
        True,
    )


@pytest.mark.slow
def test_an_optimization_contest_rescales_and_hides_its_final(make_programs):
    contest = make_programs("optimize", OPTIMIZED)
    red = contest.solve("print({1: 40, 2: 86421}[int(input())])")
    assert contest.standings("score") == [("Red", 100)]
    blue = contest.solve("print({1: 10, 2: 172842}[int(input())])", team="Blue")
    contest.solve("print(80 // (int(input()) == 1))", team="Blue")
    assert contest.standings("score") == [("Blue", 100), ("Red", 50)]
    picked = contest.client("Blue").put(
        f"{contest.api}final-entry/", {"submission": blue.number}, "application/json"
    )
    assert picked.json()["picked"]
    contest.competition.phases.update(source_audience="nobody")
    controls.freeze(contest.phase)
    controls.start_final(contest.phase)
    work()
    assert "86421" not in everything(contest.browser(), contest).replace(",", "")
    controls.publish_final(contest.phase)
    assert [(row["team"], row["score"]) for row in contest.board()["tables"]["final"]["rows"]] == [
        ("Blue", 100),
        ("Red", 50),
    ]
    assert "86,421" in contest.browser().get(red.get_absolute_url()).text


def test_a_problem_allows_only_its_languages(make_programs):
    contest = make_programs("icpc", doubling({"problem.yaml": f"{CURRENT}languages: [c, kotlin]"}))
    assert contest.post(RIGHT).json()["error"]["message"] == "Python is not allowed here. Use one of: C (.c)."
