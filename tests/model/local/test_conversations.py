"""What a conversation's turns cost in-process, and how the context grows. A byte is a token."""

import json
import random
import re

import pytest
from support import tiny_model
from support.program import ROOT
from support.serving import tool

pytestmark = pytest.mark.model
TEMPLATES = ROOT / ".deps/llama-source/models/templates"
KINDS = [tiny_model.transformer, tiny_model.windowed, tiny_model.hybrid, tiny_model.recurrent]
FIRST_CONTEXT = 8192
# As Qwen's: the prompt ends with a think block, which the next prompt leaves out of that turn.
REWRITING = "{{ strftime_now('%s') }}" + tiny_model.CHATML + "{{ '<think>\\n\\n</think>\\n\\n' }}"
READ = tool("read", path="string")


def filler(length, seed=0):
    return "".join(random.Random(seed).choices("abcdefgh ", k=length))


@pytest.fixture
def start(reckon, service):
    def run(*words, kind=tiny_model.transformer, template=tiny_model.CHATML, trained=2**16, env=()):
        def sized(width):
            architecture, settings, *rest = kind(width)
            return architecture, settings | {"context_length": trained}, *rest

        # Two replies that ended by chance would tie in a vote, and bring in the judge.
        weights = tiny_model.random_model(sized, template, endless=True)
        model = reckon.write(f"m{len(words)}.gguf", weights)
        return service("-m", model, "--threads", 1, "--no-store", *words, env=dict(env))

    return run


class Conversation:
    def __init__(self, front, first, **keys):
        self.front, self.keys, self.length = front, {"max_tokens": 4, "seed": 1} | keys, 0
        self.messages = [{"role": "user", "content": first}]

    def ask(self, model="chat/io", **keys):
        """Returns the tokens evaluated, as a share of those that the prompt has gained."""
        self.reply = self.front.chat(model, messages=self.messages, **self.keys, **keys)
        usage = self.reply["reckon"]["usage"]
        known, self.length = self.length, usage["prompt_tokens"] // usage["calls"]
        return (usage["prompt_tokens"] - usage["reused_prompt_tokens"]) / (self.length - known)

    def say(self, text):
        self.messages += [{"role": "assistant", "content": "Yes."}]
        self.messages += [{"role": "user", "content": text}]

    def run_tool(self, output):
        call = {"id": f"c{len(self.messages)}", "function": {"name": "read", "arguments": "{}"}}
        self.messages += [{"role": "assistant", "tool_calls": [call]}]
        self.messages += [{"role": "tool", "tool_call_id": call["id"], "content": output}]


@pytest.mark.parametrize("kind", KINDS)
def test_conversations_that_take_turns_and_vote_cost_their_new_tokens(start, kind):
    front = start(kind=kind, template=REWRITING)
    chats = [Conversation(front, filler(300, seed), tools=[READ]) for seed in range(3)]
    for turn in range(10):
        for chat in chats:
            assert chat.ask("chat/cot-sc:n=5" if turn % 2 else "chat/io") <= 1.1
            chat.run_tool(filler(300 - 25 * turn, turn))


@pytest.mark.parametrize("strategy", ["best-of-n", "cot-sc"])
def test_the_judge_goes_on_from_the_conversation(reckon, service, strategy):
    """Each reply is a run of random words, so no two agree."""
    words = dict.fromkeys((f"<{i}>" for i in range(24)), 40)
    rules = {None: words} | dict.fromkeys(words, words | {tiny_model.END: 40.5})
    front = service("-m", reckon.write("m.gguf", tiny_model.bigram_model(rules)), "--threads", 1)
    chat = Conversation(front, filler(4000), tools=[READ], max_tokens=200)
    chat.ask()
    chat.run_tool(filler(100))
    usage = front.chat(f"chat/{strategy}:n=3", messages=chat.messages, **chat.keys)["reckon"][
        "usage"
    ]
    assert usage["calls"] > 3 and usage["prompt_tokens"] - usage["reused_prompt_tokens"] < 2500


@pytest.mark.slow
def test_a_recurrent_state_is_kept_where_the_template_will_rewrite_a_tool_loop(start):
    front = start(kind=tiny_model.hybrid, template=(TEMPLATES / "Qwen3.5-4B.jinja").read_text())
    chat = Conversation(front, filler(2000), tools=[READ])
    chat.ask()
    before_loop = chat.length
    for turn in range(8):
        chat.run_tool(filler(100, turn))
        assert chat.ask("chat/cot-sc:n=5") <= 1.1
    chat.say("Thanks.")
    chat.ask()
    assert chat.reply["reckon"]["usage"]["reused_prompt_tokens"] > before_loop - 30


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "on_gpu"), [*((it, False) for it in KINDS[:3]), (KINDS[0], True)])
def test_the_context_grows_and_keeps_its_contents(start, mock_gpu, kind, on_gpu):
    replies = []
    for words in [], ["--context", 9216]:
        front = start(*words, kind=kind, env=mock_gpu if on_gpu else {})
        chat = Conversation(front, filler(8000), temperature=0, max_tokens=16)
        chat.ask()
        chat.say(filler(600))
        assert chat.ask() <= 1.1 and chat.length > FIRST_CONTEXT
        replies.append(chat.reply.message)
    assert replies[0] == replies[1]


def test_conversations_that_together_pass_the_trained_length_are_both_kept(start):
    front = start(trained=1024)
    chats = [Conversation(front, filler(700, seed)) for seed in range(3)]
    for _ in range(3):
        for chat in chats:
            assert chat.ask() <= 1.1
            chat.say(filler(50))


@pytest.mark.slow
def test_a_reply_goes_on_past_the_first_context(reckon, service):
    endless = {None: {"on": 40}}
    model = tiny_model.bigram_model(endless, extra={"llama.context_length": 8448})
    front = service("-m", reckon.write("m.gguf", model), "--threads", 1)
    reply = front.chat("chat/io", filler(8000), max_tokens=1000)
    assert reply["reckon"]["usage"]["prompt_tokens"] + reply.content.count("on") == 8448


def overflow(reply):
    assert (reply.status, reply["error"]["code"]) == (400, "context_length_exceeded")
    return reply["error"]["message"]


def test_a_prompt_that_cannot_fit_is_refused(start):
    assert "holds 16384" in overflow(start(trained=2**14).chat("chat/io", filler(17_000)))
    assert "holds 512" in overflow(start("--context", 512).chat("chat/cot-sc", filler(600)))


@pytest.mark.slow
def test_a_prompt_that_the_memory_cannot_hold_is_refused(start, mock_gpu):
    def wide(width):  # 4 KiB for each token
        architecture, settings, last_norm, layers = tiny_model.transformer(width)
        return architecture, settings, last_norm, layers * 32

    env = mock_gpu | {"MOCK_GPU_FREE": str(170 << 20)}
    front = start("--gpu-layers", 999, kind=wide, env=env)
    held = int(re.search(r"holds (\d+)", overflow(front.chat("chat/io", filler(20_000))))[1])
    assert FIRST_CONTEXT < held < 20_000


def test_other_tasks_keep_to_the_first_context(start):
    assert f"holds {FIRST_CONTEXT}" in json.dumps(start().chat("ask/io", filler(9000))["error"])
