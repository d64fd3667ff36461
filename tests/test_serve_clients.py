"""`reckon serve` under the clients that people use."""

import openai
import pytest
from langchain_openai import ChatOpenAI
from support import game24
from support.builtins import STRATEGIES
from support.server import error

pytestmark = pytest.mark.slow

PUZZLE = [{"role": "user", "content": "4 9 10 13"}]


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("LANGCHAIN_TRACING_V2", "false")


@pytest.fixture
def front(serve, service, game):
    return service(*serve(game24.perfect).flags, "--task", game, env={"RECKON_API_KEY": "key"})


def test_openai_lists_chats_and_streams(front):
    client = openai.OpenAI(base_url=front.url, api_key="key")
    assert set(STRATEGIES) < {model.id for model in client.models.list()}
    request = {"model": "game/tot-bfs", "messages": PUZZLE}
    whole = client.chat.completions.create(**request)
    assert eval(whole.choices[0].message.content) == 24 and whole.reckon["verified"]
    with client.chat.completions.stream(
        **request, stream_options={"include_usage": True}
    ) as stream:
        streamed = stream.get_final_completion()
    assert streamed.choices[0].message.content == whole.choices[0].message.content
    assert (
        "(left: " in streamed.choices[0].message.reasoning_content and streamed.usage.total_tokens
    )
    with pytest.raises(openai.NotFoundError):
        client.chat.completions.create(model="gpt-4o", messages=PUZZLE)
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").models.list()


def test_langchain_lists_chats_and_streams(front):
    chat = ChatOpenAI(
        base_url=front.url, api_key="key", model="game/tot-bfs", max_tokens=99, stream_usage=True
    )
    assert "got" in {model.id for model in chat.root_client.models.list()}
    reply = chat.invoke([("system", "Be exact."), ("user", "4 9 10 13")])
    assert eval(reply.content) == 24 and reply.usage_metadata["total_tokens"]
    assert eval("".join(chunk.content for chunk in chat.stream("4 9 10 13"))) == 24


@pytest.mark.parametrize("stream", [False, True])
def test_the_sdk_does_not_run_a_failed_search_again(serve, service, stream):
    model = serve(error(500, "down"))
    client = openai.OpenAI(base_url=service(*model.flags, "--retries", 0).url, api_key="none")
    with pytest.raises(openai.InternalServerError, match="down"):
        client.chat.completions.create(model="io", messages=PUZZLE, stream=stream)
    assert len(model.requests) == 1


@pytest.mark.model
def test_both_reach_a_real_model(service, small_model):
    url = service("-m", small_model).url
    question = [{"role": "user", "content": "What is the capital of France?"}]
    client = openai.OpenAI(base_url=url, api_key="none")
    reply = client.chat.completions.create(model="io", messages=question, temperature=0)
    assert "Paris" in reply.choices[0].message.content
    chat = ChatOpenAI(base_url=url, api_key="none", model="game24/tot-dfs", temperature=0)
    assert eval("".join(chunk.content for chunk in chat.stream("1 2 3 4"))) == 24
