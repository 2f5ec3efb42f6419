"""The makers' own clients, through the broker."""

import json
import time
from http.server import HTTPServer

import anthropic
import openai
import pytest

from challenges.contracts.requests import ModelBudget
from challenges.kinds.agent_zip.broker import Broker
from podium.plugin import Entry
from tests.support.http_servers import QuietHandler, in_background
from tests.support.provider import KEY, says

HELLO = [{"role": "user", "content": "Hello"}]
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}
CALL = {"id": "call_1", "type": "function", "function": {"name": "look", "arguments": '{"path": "a"}'}}
LOOKS = says("Let me look.", "tool_calls", tokens=100, tool_calls=[CALL])
CONVERSATION = [
    {"role": "system", "content": "Be brief."},
    *HELLO,
    {"role": "assistant", "content": "Let me look.", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "call_1", "content": "A file"},
]


class Forwarder(QuietHandler):
    """What the sandbox's end of the broker does. test_broker.py has the real one."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        head, *pieces = self.server.broker.answer(f"POST {self.path}", body, time.monotonic() + 20)
        status, headers = json.loads(head)
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(b"".join(pieces))


@pytest.fixture
def clients(provider, monkeypatch):
    monkeypatch.setenv("PODIUM_PROVIDER_URL", provider.endpoint.url)
    monkeypatch.setenv("PODIUM_PROVIDER_KEY", KEY)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    budget = ModelBudget(("small",), 2, 50, 10_000, 1000)
    with (
        in_background(HTTPServer(("127.0.0.1", 0), Forwarder)) as server,
        Broker(budget, Entry("a.zip", b"")) as broker,
    ):
        server.broker, options = broker, {"api_key": "none", "_strict_response_validation": True}
        address = f"http://127.0.0.1:{server.server_port}"
        with (
            openai.OpenAI(base_url=f"{address}/v1", **options) as one,
            anthropic.Anthropic(base_url=address, **options) as other,
        ):
            yield one.responses, other.messages, broker


def check(provider, broker):
    last = provider.requests[-1]
    assert (last["messages"], last["tools"][0]["function"]) == (
        CONVERSATION,
        {"name": "look", "parameters": SCHEMA},
    )
    assert 1000 in (last.get("max_tokens"), last.get("max_completion_tokens"))
    assert broker.usage == {"model_calls": 2, "tool_calls": 1, "tokens": 150}


@pytest.mark.parametrize("is_streamed", [False, True])
def test_openais_client_calls_a_tool_through_responses_until_the_cap(clients, provider, is_streamed):
    def ask(items):
        tools = [{"type": "function", "name": "look", "parameters": SCHEMA}]
        question = {
            "model": "small",
            "instructions": "Be brief.",
            "input": items,
            "tools": tools,
            "max_output_tokens": 5000,
        }
        if not is_streamed:
            return clients[0].create(**question)
        with clients[0].stream(**question) as stream:
            return stream.get_final_response()

    provider.replies = [LOOKS, says("Done.", tokens=50)]
    first = ask("Hello")
    result = {"type": "function_call_output", "call_id": first.output[1].call_id, "output": "A file"}
    assert (ask([*HELLO, *first.output, result]).output_text, first.usage.total_tokens) == ("Done.", 100)
    check(provider, clients[2])
    with pytest.raises(openai.RateLimitError, match="cap of 2 calls"):
        ask("Again")


@pytest.mark.parametrize("is_streamed", [False, True])
def test_anthropics_client_calls_a_tool_through_messages_until_the_cap(clients, provider, is_streamed):
    def ask(messages):
        system = [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}]
        question = {"model": "small", "system": system, "messages": messages, "max_tokens": 5000}
        question["tools"] = [{"name": "look", "input_schema": SCHEMA}]
        if not is_streamed:
            return clients[1].create(**question)
        with clients[1].stream(**question) as stream:
            return stream.get_final_message()

    provider.replies = [LOOKS, says("Done.", "length", tokens=50)]
    first = ask(HELLO)
    result = {"type": "tool_result", "tool_use_id": first.content[1].id, "content": "A file"}
    second = ask(
        [*HELLO, {"role": "assistant", "content": first.content}, {"role": "user", "content": [result]}]
    )
    assert (first.stop_reason, first.content[1].input) == ("tool_use", {"path": "a"})
    assert (second.stop_reason, second.content[0].text) == ("max_tokens", "Done.")
    check(provider, clients[2])
    with pytest.raises(anthropic.RateLimitError, match="cap of 2 calls"):
        ask(HELLO)
    assert clients[1].count_tokens(model="small", messages=HELLO).input_tokens > 0


def test_nothing_that_fetches_or_stores_reaches_the_provider(clients, provider):
    image = {"type": "image", "source": {"type": "url", "url": "https://example.org"}}
    picture = {"role": "user", "content": [{"type": "input_image", "image_url": "https://example.org"}]}
    for more in (
        {"tools": [{"type": "web_search"}]},
        {"previous_response_id": "resp_1"},
        {"input": [picture]},
    ):
        with pytest.raises(openai.BadRequestError, match=next(iter(more))):
            clients[0].create(**{"model": "small", "input": "Hello", **more})
    for more in (
        {"tools": [{"type": "web_search_20250305", "name": "web_search"}]},
        {"messages": [{"role": "user", "content": [image]}]},
    ):
        with pytest.raises(anthropic.BadRequestError, match=next(iter(more))):
            clients[1].create(**{"model": "small", "messages": HELLO, "max_tokens": 9, **more})
    with pytest.raises(anthropic.PermissionDeniedError, match="allowed: small"):
        clients[1].create(model="large", messages=HELLO, max_tokens=9)
    clients[0].create(model="small", input="Hello", store=True, metadata={"case": "x"})
    assert [each.keys() & {"store", "metadata"} for each in provider.requests] == [set()]
