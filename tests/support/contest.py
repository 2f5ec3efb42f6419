"""The agent-zip preset in the test database, on a challenge whose cases are quick to judge."""

from challenges.contracts.requests import Grade, Judgement
from challenges.files.archive import pack
from challenges.runtime.driver import Report
from competitions.judging import runs
from competitions.plugins.plugin_set import Choice
from competitions.setup.competition_file import Definition, PhaseDefinition, ProblemDefinition
from competitions.setup.definitions import create_competition
from formats.cases.contracts.agents import AgentChallenge
from formats.cases.services import cases
from scoring.values import Outcome
from tests.support.agents import agent
from tests.support.event import Event

WORDS = {"development": ["ant"], "validation": ["vole", "walrus"], "test": ["tapir", "yellowtail"]}
BROKERED = {"network": "broker", "models": ["small"]}
CALL = (
    "import urllib.request as r; r.urlopen(os.environ['OPENAI_BASE_URL'] + '/chat/completions', "
    """b'{"model": "small", "messages": [{}]}')"""
)


def collection(**splits):
    """Each case is named after its word."""
    return pack(
        (f"{split}/{word}/{name}", text.encode())
        for split, words in splits.items()
        for word in words
        for name, text in (("question.txt", word), ("hidden/answer.txt", word.upper()))
    )


def shouting(longest=99, first=""):
    """An agent that solves the words up to that length, and prints all that it sees."""
    return agent(f"""
        word = zipfile.ZipFile(space / "input/case.zip").read("question.txt").decode()
        print("I see", word)
        {first}
        hand_in({{"answer.txt": word.upper() if len(word) <= {longest} else "No " + word}})
    """)


def deliver_cases(solves, until=None):
    """Finish the queued runs without playing them. `solves(run)` gives True, False or an EntryFault.

    The run of the case named `until` is left running, and any after it queued.
    """
    while (run := runs.claim()) and not (run.input and run.input.name == until):
        outcome = solves(run) if run.input else None
        if isinstance(outcome, bool):
            grade = Grade.SUCCEEDED if outcome else Grade.FAILED
            metrics = {each.name: 0 for each in AgentChallenge.metrics} | {"pass_rate": 100 * outcome}
            runs.finish(run, Report(outcome=Outcome(metrics), judgement=Judgement(grade)))
        else:
            runs.finish(run, Report(fault=outcome, judgement=outcome and Judgement(Grade.FAILED)))


class Contest(Event):
    def __init__(self, slug="contest", settings=None, schedule=None, scoring=None, words=WORDS, **phase):
        definition = Definition.load("agent-zip")
        definition.slug = slug
        definition.problems = [ProblemDefinition(slug="task", plugin="shout", settings=settings or {})]
        definition.schedule = Choice(
            plugin="each-case", settings=definition.schedule.settings | (schedule or {})
        )
        definition.scoring = Choice(**scoring) if scoring else definition.scoring
        definition.phases = [PhaseDefinition(**{**dict(definition.phases[0]), **phase})]
        self.open(create_competition(definition))
        if words:
            cases.add(self.phase, collection(**words))

    def outcomes(self, submission, team="Red"):
        listed = self.client(team).get(f"{self.api}submissions/{submission.number}/cases/").json()["results"]
        return {each["case"]["label"]: each["outcome"] for each in listed}

    def put(self, route, team="Red", **body):
        return self.client(team).put(f"{self.api}{route}/", body, content_type="application/json")
