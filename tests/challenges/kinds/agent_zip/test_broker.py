"""The model broker, between real agents and a local provider."""

import functools
import json
import threading
import time
import tracemalloc
from dataclasses import replace

import pytest

from challenges.contracts.faults import ServiceFailure
from challenges.contracts.requests import ModelBudget
from challenges.kinds.agent_zip import provider as sending
from challenges.kinds.agent_zip.broker import AgentEntry, Broker
from challenges.repair.challenge import Repair
from podium.plugin import Entry
from sandboxing.endpoint import Endpoint
from tests.support.agents import agent, cases, play
from tests.support.contest import BROKERED
from tests.support.provider import KEY, says, streams

QUESTION = {"model": "small", "messages": [{"role": "user", "content": "Hello"}]}
TOOLS = [{"type": "function", "function": {"name": "look"}}]
CALLING = """
import urllib.error, urllib.request
def call(**more):
    question = {"model": "small", "messages": [{"role": "user", "content": "Hello"}], **more}
    try:
        address = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
        reply = urllib.request.urlopen(address, json.dumps(question).encode())
    except urllib.error.HTTPError as error:
        reply = error
    return reply.status, reply.read().decode()
"""


@pytest.fixture(autouse=True)
def configured(provider, monkeypatch):
    monkeypatch.setenv("PODIUM_PROVIDER_URL", provider.endpoint.url)
    monkeypatch.setenv("PODIUM_PROVIDER_KEY", KEY)
    monkeypatch.setattr(sending, "PAUSES", (0.01, 0.01))
    monkeypatch.setattr(sending, "TEST_PAUSES", (0.01,))
    monkeypatch.setattr(sending, "MAX_PAUSE_SECONDS", 0.01)


def make(entry=None, **budget):
    return Broker(
        replace(ModelBudget(("small",), 50, 50, 10_000, 1000), **budget), entry or Entry("a.zip", b"")
    )


def pieces(made, **more):
    return made.answer(
        "POST /v1/chat/completions", json.dumps(QUESTION | more).encode(), time.monotonic() + 20
    )


def ask(made, **more):
    head, *body = pieces(made, **more)
    return json.loads(head)[0], b"".join(body).decode()


def test_the_example_repairs_with_a_model_after_a_trial_build_has_failed(backend, provider):
    recipe = cases()["linecount"].files["source/Makefile"].decode()
    tries = [recipe.replace("-msse4.2", each) for each in ("-mavx2", "")]
    provider.replies = [streams(json.dumps({"source/Makefile": each}), tokens=700) for each in tries]
    report = play(backend, Entry.read(Repair.examples[1]), **BROKERED)
    [metrics] = report.outcome.seats
    assert (report.judgement.grade, metrics["model_calls"], metrics["tokens"]) == ("succeeded", 2, 1400)
    assert "option '-mavx2'" in provider.requests[1]["messages"][-1]["content"]
    assert {request["key"] for request in provider.requests} == {f"Bearer {KEY}"}


def test_an_agent_finds_the_other_apis_where_their_clients_look(backend, provider):
    provider.replies = [says("Hello there.")]
    source = """
import urllib.request
def post(variable, path, **body):
    assert os.environ[variable + "_API_KEY"]
    address = os.environ[variable + "_BASE_URL"] + path
    print(urllib.request.urlopen(address, json.dumps({"model": "small", **body}).encode()).read().decode())
post("OPENAI", "/responses", input="Hello")
post("ANTHROPIC", "/v1/messages?beta=true", messages=[{"role": "user", "content": "Hello"}], stream=True)
"""
    assert play(backend, agent(source), **BROKERED).logs[0].count("Hello there.") == 2


def test_an_agent_reaches_only_the_broker_never_sees_the_key_and_is_stopped_at_its_cap(backend, provider):
    provider.replies = [
        odd := {"body": f'{{"error": "{KEY} is odd"}}', "status": 400},
        says("OK"),
        odd,
        says(KEY, tokens=5),
        streams(KEY, 5, size=99),
    ]
    source = f"""{CALLING}
replies = [call(), call(), call(stream=True), call(), call()]
print(json.dumps([status for status, _ in replies]), replies, sep="\\n")
print(socket.socket().connect_ex(("127.0.0.1", {provider.server_port})) != 0)
for path in [*Path("/proc").glob("*/environ"), *Path("/proc").glob("*/cmdline"), *Path("/program").iterdir()]:
    print(path.read_bytes() if os.access(path, os.R_OK) else "")
hand_in(status="no_repair")
"""
    report = play(backend, agent(source), **BROKERED, model_calls=3)
    statuses, replies, is_cut_off, *_ = report.logs[0].splitlines()
    assert (statuses, is_cut_off, len(provider.requests)) == ("[400, 200, 200, 429, 429]", "True", 5)
    assert (replies.count("[the key]"), KEY in report.logs[0], "OPENAI_BASE_URL" in report.logs[0]) == (
        3,
        False,
        True,
    )
    assert (report.judgement.grade, report.outcome.seats[0]["tokens"]) == ("no_fix", 10)


def test_with_the_network_off_there_is_no_broker_even_for_a_forged_call(sandbox, provider):
    body = b"POST /v1/chat/completions\n" + json.dumps(QUESTION).encode()
    forged = len(body).to_bytes(4) + b"C" + body
    source = f"""
        assert "OPENAI_BASE_URL" not in os.environ
        open(f"/proc/{{os.getppid()}}/fd/4", "wb", 0).write({forged!r})
        time.sleep(5)
    """
    report = play(sandbox, agent(source))
    assert (report.judgement.verdict, provider.requests) == (
        "The agent broke the channel between its sandbox and the referee.",
        [],
    )


def test_a_stream_is_passed_on_as_it_comes_and_counted_though_the_agent_asked_for_no_usage(provider):
    provider.replies = [streams("One two", tokens=9, size=4) | {"gate": (gate := threading.Event())}]
    stream = pieces(made := make(), stream=True)
    assert (b"event-stream" in next(stream), b"One " in next(stream)) == (True, True)
    gate.set()
    rest = b"".join(stream)
    assert (b"two" in rest, b"usage" in rest, rest.endswith(b"data: [DONE]\n\n")) == (True, False, True)
    assert made.usage["tokens"] == 9


def test_a_reply_is_shortened_to_the_tokens_that_are_left_and_then_refused(provider):
    provider.replies, made = [says("Hi", tokens=250)], make(tokens=500, reply_tokens=400)
    assert [ask(made, max_tokens=10**6)[0] for _ in range(3)] == [200, 200, 429]
    assert [request["max_tokens"] for request in provider.requests] == [400, 226]


def test_a_provider_that_does_not_count_is_estimated(provider):
    provider.replies = [says("x" * 400)]
    ask(made := make())
    assert made.usage["tokens"] == 100 + 18


@pytest.mark.parametrize("is_streamed", [False, True])
def test_tool_calls_count_against_their_cap(provider, is_streamed):
    calls = [{"index": index, "function": {"name": "look"}} for index in (0, 0, 1)]
    provider.replies = [streams("", 1, tool_calls=calls) if is_streamed else says(None, tool_calls=calls[1:])]
    made = make(tool_calls=3)
    assert [ask(made, tools=TOOLS, stream=is_streamed)[0] for _ in range(3)] == [200, 200, 429]
    assert (made.usage["tool_calls"], ask(made)[0]) == (4, 200)


@pytest.mark.parametrize(
    ("more", "status"),
    [
        ({"model": "large"}, 403),
        ({"n": 8}, 400),
        ({"web_search_options": {}}, 400),
        ({"tools": [{"type": "mcp", "server_url": "x"}]}, 400),
        (
            {"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "x"}}]}]},
            400,
        ),
        ({"messages": [{"role": "user", "content": "\ud800"}]}, 400),
        ({"stop": "x" * (2 << 20)}, 413),
    ],
)
def test_what_is_not_allowed_never_reaches_the_provider(provider, more, status):
    assert (ask(make(), **more)[0], provider.requests) == (status, [])


def test_a_case_is_not_stored_at_the_provider_and_a_baseline_gets_its_frozen_settings(provider):
    entry = AgentEntry(
        "a.zip", b"", model_settings={"model": "frozen", "temperature": 0, "max_completion_tokens": 9}
    )
    assert ask(make(entry), store=True, max_tokens=900, temperature=2, top_p=float("inf"))[0] == 200
    [request] = provider.requests
    assert ("store" in request, request["model"], request["temperature"]) == (False, "frozen", 0)
    assert (request["max_tokens"], "max_completion_tokens" in request) == (9, False)


def test_passing_failures_are_retried_and_count_as_one_call(provider):
    provider.replies = [{"status": 429, "headers": {"Retry-After": "0"}}, {"status": 503}, says("Hi")]
    assert (ask(made := make())[0], len(provider.requests), made.usage["model_calls"]) == (200, 3, 1)


@pytest.mark.parametrize("status", [500, 401])
def test_a_provider_that_is_down_is_the_platforms_failure(sandbox, provider, status):
    provider.replies = [{"status": status}]
    with pytest.raises(ServiceFailure, match=f"it answered {status}"):
        play(sandbox, agent(f"{CALLING}\ncall()"), **BROKERED)


def test_a_failure_that_the_agent_provokes_or_that_its_own_key_causes_is_its_own(provider):
    provider.replies = [{"status": 500}] * 3 + [says("OK"), {"status": 500}, {"status": 401}]
    assert ask(make())[0] == ask(make(AgentEntry("a.zip", b"", provider_key="the-teams-own")))[0] == 502
    assert provider.requests[-1]["key"] == "Bearer the-teams-own"


def fails(status, message, **error):
    return {"status": status, "body": json.dumps({"error": {"message": message, **error}})}


def only_for_the_agent(reply):
    return lambda asked: reply if asked["messages"] == QUESTION["messages"] else says("OK")


def events(*data):
    return streams("", 1) | {"body": "".join(f"data: {each}\n\n" for each in data)}


CHUNK = json.dumps({"choices": [{"delta": {"content": "The"}}]})
OUTAGES = {
    "no credit, as 400": fails(400, "Your credit balance is too low."),
    "a bad key, as 400": {"status": 400, "body": '[{"error": {"message": "API key not valid."}}]'},
    "no credit, as 429": fails(429, "You exceeded your current quota.", code="insufficient_quota"),
    "an error, as 200": fails(200, "Provider returned error", code=502),
    "an error in the choice": says("", finish_reason="error"),
    "a proxy's page": {"body": "<html>Sign in to the network</html>"},
    "an error as the first event": events(fails(200, "Overloaded")["body"]),
}


@pytest.mark.parametrize("outage", OUTAGES)
def test_an_outage_is_the_platforms_failure_unless_the_key_is_the_teams(provider, outage):
    provider.replies = [OUTAGES[outage]]
    with pytest.raises(ServiceFailure, match="The model provider fails for small") as failure:
        ask(make())
    assert failure.value.retry_after == 60
    assert ask(make(AgentEntry("a.zip", b"", provider_key="the-teams-own")))[0] in (400, 502)


@pytest.mark.parametrize("outage", [name for name in OUTAGES if "429" not in name])
def test_an_outage_that_passes_costs_the_agent_nothing(provider, outage):
    provider.replies = [OUTAGES[outage], says("The answer", tokens=7)]
    assert "The answer" in ask(made := make())[1]
    assert (made.usage["model_calls"], made.usage["tokens"]) == (1, 7)


def test_an_outage_in_the_middle_of_a_stream_is_the_platforms_failure(provider):
    provider.replies = [events(CHUNK, fails(200, "Overloaded")["body"]), {"status": 503}]
    with pytest.raises(ServiceFailure, match="it answered 503"):
        ask(make(), stream=True)


def test_a_shared_rate_limit_is_waited_out_even_if_small_requests_pass(provider):
    provider.replies = [only_for_the_agent(fails(429, "Tokens per minute."))] * 8 + [says("The answer")]
    assert "The answer" in ask(make())[1]


def test_a_rate_limit_that_lasts_is_the_platforms_failure(provider):
    provider.replies = [only_for_the_agent({"status": 429, "headers": {"Retry-After": "200"}})]
    with pytest.raises(ServiceFailure, match="it answered 429") as failure:
        ask(make())
    assert failure.value.retry_after == 200


@pytest.mark.slow
def test_waiting_for_a_rate_limit_is_not_the_agents_time(sandbox, provider):
    first_asked = functools.cache(time.monotonic)
    limited = {"status": 429, "headers": {"Retry-After": "3"}}
    provider.replies = [lambda _: says("Hi") if first_asked() + 3 <= time.monotonic() else limited]
    source = f"{CALLING}\nassert call()[0] == 200\nhand_in(status='no_repair')"
    report = play(sandbox, agent(source), **BROKERED, budget_seconds=2.9)
    assert report.judgement.grade == "no_fix"


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (fails(400, "Invalid value: 'Your credit balance is too low.'"), 400),
        (fails(429, "Request too large for small on tokens per min."), 413),
        (fails(200, "The prompt is too long.", code=400), 400),
    ],
)
def test_an_agent_cannot_turn_its_bad_request_into_the_platforms_failure(provider, reply, status):
    provider.replies = [only_for_the_agent(reply)]
    assert ask(make()) == (status, reply["body"])


def writes_up_to(limit):
    return says("x", tokens=limit or 1_000_000)


def like_mistral(asked):
    extra = sorted(asked.keys() & {"max_completion_tokens", "stream_options"})
    return fails(422, f"Extra inputs are not permitted: {extra}") if extra else like_ollama(asked)


def like_ollama(asked):
    return writes_up_to(asked.get("max_tokens"))


def like_openai(asked):
    if "max_tokens" in asked:
        return fails(
            400, "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
        )
    return writes_up_to(asked.get("max_completion_tokens"))


@pytest.mark.parametrize("more", [{}, {"max_tokens": 5000}, {"max_completion_tokens": 5000, "stream": True}])
@pytest.mark.parametrize("server", [like_mistral, like_ollama, like_openai])
def test_the_token_limit_holds_with_each_provider(provider, server, more):
    provider.replies = [server]
    assert (ask(made := make(), **more)[0], made.usage["tokens"]) == (200, 1000)


def test_a_limit_that_is_too_large_for_the_model_is_lowered(provider):
    too_large = fails(400, "This model supports at most 8192 completion tokens.")
    provider.replies = [
        lambda asked: too_large if asked.get("max_tokens", 10**6) > 8192 else like_ollama(asked)
    ]
    assert (ask(made := make(tokens=200_000, reply_tokens=32_768))[0], made.usage["tokens"]) == (200, 8192)


def test_the_defaults_leave_a_reasoning_model_room_to_think():
    assert (Repair().reply_tokens, Endpoint.from_environment("PODIUM_PROVIDER").seconds) == (32_768, 600)


@pytest.mark.parametrize(
    "more",
    [{"messages": [1] * 300_000}, {str(number): 1 for number in range(100_000)}],
    ids=["items", "fields"],
)
def test_a_request_that_is_wrong_everywhere_is_refused_in_little_memory(more):
    body = json.dumps(QUESTION | more).encode()
    tracemalloc.start()
    try:
        head, _ = make().answer("POST /v1/chat/completions", body, 0)
        assert (json.loads(head)[0], tracemalloc.get_traced_memory()[1] < 16 << 20) == (400, True)
    finally:
        tracemalloc.stop()
