import itertools

import jsonschema
import pytest
from django.core.management import call_command
from django.test import Client

from competitions.phases import controls
from formats.cases.services import baselines
from formats.season.models import Attempt
from tests.support.contest import shouting
from tests.support.event import work
from tests.support.lab import bundle


def test_the_schema_is_valid_and_has_no_gaps(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "teamToken" in (tmp_path / "schema.yaml").read_text()


@pytest.mark.slow
def test_replies_match_the_schema(season, make_event, make_ladder, make_contest, make_lab):
    season.play()
    season.go(season.round().window.closes_at)
    event = make_event()
    event.play(150)
    ladder = make_ladder(slug="ladder")
    ladder.enter(Red=50)
    ladder.play_round()
    controls.publish_final(ladder.phase)
    contest = make_contest()
    contest.play(shouting())
    lab = make_lab()
    lab.verified(bundle())
    schema = Client().get("/api/schema/?format=json").json()
    checked = set()
    for each, (route, methods) in itertools.product(
        [event, ladder, season, contest, lab], schema["paths"].items()
    ):
        if "get" in methods and (
            described := methods["get"]["responses"]["200"]["content"].get("application/json")
        ):
            keys = {"teams": each.team().pk, "attempts": Attempt.objects.get().pk}
            number = next((key for name, key in keys.items() if f"/{name}/" in route), 1)
            reply = each.client().get(route.format(slug=each.competition.slug, id=number))
            if reply.status_code == 404:  # no format has everything
                continue
            jsonschema.validate(
                reply.json(), _with_nulls({**described["schema"], "components": schema["components"]})
            )
            checked.add(route)
    assert len(checked) == 27


def test_the_schema_allows_a_baseline_to_have_no_rank(contest):
    team = baselines.add(contest.phase, "Kit", shouting()).submission.team
    work()
    standing = Client().get(f"{contest.api}teams/{team.pk}/").json()["standing"]
    schema = Client().get("/api/schema/?format=json").json()
    assert standing["rank"] is None
    jsonschema.validate(
        standing, _with_nulls({"$ref": "#/components/schemas/Standing", "components": schema["components"]})
    )


def _with_nulls(part):
    """OpenAPI 3.0's `nullable`, in the words of JSON Schema."""
    if not isinstance(part, dict):
        return part
    plain = {key: _with_nulls(value) for key, value in part.items()}
    return {"anyOf": [plain, {"type": "null"}]} if part.get("nullable") else plain
