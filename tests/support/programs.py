"""Problem packages, and competitions on them."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile

from challenges.contracts.submission_kind import Entry
from challenges.files.archive import pack
from challenges.languages import toolchains
from challenges.languages.language import languages
from competitions.models import Submission
from competitions.setup.competition_file import Definition
from competitions.setup.definitions import create_competition
from competitions.submissions import intake
from sandboxing.files import write_tree
from tests.support.commands import invoke
from tests.support.event import Event, work
from tests.support.needs import missing
from tests.support.packages import ROOT

PROBLEMS = ROOT / "formats/programs/problems"
CURRENT = "problem_format_version: 2025-09\nname: Double\nlimits: {time_limit: 1, memory: 128, output: 1}\n"
LEGACY = "name: Double\nlimits: {time_limit: 1}\n"
RIGHT, WRONG = "print(2 * int(input()))", "print(0)"
SECRET_NUMBER = 73519
ACCEPTS = "import sys\nsys.exit(42)"


def doubling(changes=None, cases=None):
    """The files of a problem whose answer is twice the input. A change of None removes a file."""
    files = {"problem.yaml": CURRENT, "statement/problem.en.md": "Print twice $n$."}
    for name, number in (cases or {"sample/1": 1, "secret/tricky": SECRET_NUMBER}).items():
        files |= {f"data/{name}.in": f"{number}\n", f"data/{name}.ans": f"{2 * number}\n"}
    files |= changes or {}
    return {
        name: each if isinstance(each, bytes) else each.encode()
        for name, each in files.items()
        if each is not None
    }


def right_below(limit):
    return f"n = int(input())\nprint(2 * n if n < {limit} else 0)"


def need(*names):
    for name in names:
        if not toolchains.find(languages()[name]):
            missing(f"{languages()[name].title} is not installed.")


def judge(folder, files, source, *options, name="entry.py"):
    """What `podium run --json` prints for the source on a package with these files."""
    number = len(list(folder.iterdir()))
    package = write_tree(folder / f"package-{number}", files.items())
    own = write_tree(
        folder / f"entry-{number}", [(name, source if isinstance(source, bytes) else source.encode())]
    )
    return json.loads(invoke("run", package, own / name, "--json", *options).stdout)


class Programs(Event):
    def __init__(self, preset="icpc", *packages, is_draft=False):
        definition = Definition.load(preset)
        definition.phases[0].cooldown_seconds = 0
        definition.use_packages([("package.zip", pack(each.items())) for each in packages or [doubling()]])
        self.open(create_competition(definition, is_draft=is_draft))

    def solve(self, source, problem="A", team="Red", name="entry.py"):
        submission = intake.submit(self.team(team), Entry(name, source.encode()), problem=problem)[0]
        work()
        return Submission.objects.get(pk=submission.pk)

    def post(self, source, name="entry.py", team="Red", **fields):
        file = SimpleUploadedFile(name, source.encode())
        return self.client(team).post(f"{self.api}submissions/", {"file": file, **fields})
