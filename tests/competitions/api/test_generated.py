"""Schemathesis makes requests from the OpenAPI schema, right and wrong, and checks the replies against it."""

import itertools

import pytest
import schemathesis
from django.core.cache import cache
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from competitions.teams import tokens
from tests.support.contest import shouting
from tests.support.lab import bundle

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
EXAMPLES = 20


@pytest.fixture
def events(season, make_event, make_ladder, make_contest, make_lab):
    season.play()
    season.go(season.round().window.closes_at)
    event, ladder, contest, lab = make_event(), make_ladder(slug="ladder"), make_contest(), make_lab()
    event.play(150)
    ladder.enter(Red=50)
    ladder.play_round()
    contest.play(shouting())
    lab.verified(bundle())
    for signal in (request_started, request_finished):  # the test's transaction must stay open
        signal.disconnect(close_old_connections)
    yield [event, ladder, season, contest, lab]
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.mark.slow
def test_no_request_gives_a_server_error_or_a_reply_that_the_schema_does_not_have(events):
    schema = schemathesis.openapi.from_wsgi("/api/schema/?format=json", get_wsgi_application())
    operations, turns, answered = (
        [each.ok() for each in schema.get_all_operations()],
        itertools.cycle(events),
        set(),
    )
    for operation in operations:
        modes = (operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

        @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        @given(st.one_of(*modes), st.integers(0, 3))
        def ask(case, wildness):
            """Make most requests name existing objects, or they would all fail at the first lookup."""
            cache.clear()
            event = next(turns)
            real = {"slug": event.competition.slug, "name": "ck_join", "artifact_id": 1}
            real["id"] = event.team().pk if "/teams/" in case.path else 1
            for name in case.path_parameters or ():
                if name == "slug" or wildness < 3:
                    case.path_parameters[name] = real.get(name, case.path_parameters[name])
            headers = {"Authorization": f"Bearer {tokens.issue_token(event.team())}"}
            if case.call_and_validate(headers=headers, checks=CHECKS).status_code < 300:
                answered.add(case.operation.label)

        ask()
    assert len(operations) > 40
    assert len(answered) > 0.6 * len(operations)
