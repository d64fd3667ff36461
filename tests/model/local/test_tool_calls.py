"""Tool calls in a model's own syntax, with the templates in llama.cpp's source."""

import copy
import json
import subprocess

import pytest
from support.program import BUILD, ROOT
from support.serving import tool
from support.tiny_model import END, bigram_model, random_model

FOLDER = ROOT / ".deps/llama-source/models/templates"
UNUSABLE = ("-tts", "fireworks-ai-llama-3-firefunction-v2", "google-translategemma-4b-it")
WEATHER = tool("weather", city="string", days="integer")
WEATHER["function"]["description"] = "The forecast."
for parameter in WEATHER["function"]["parameters"]["properties"].values():
    parameter["description"] = "As asked."
WITH_ZIP = copy.deepcopy(WEATHER)
WITH_ZIP["function"]["parameters"]["properties"]["zip"] = {
    "anyOf": [{"type": "string"}, {"type": "null"}]
}
OSLO = {"city": "Oslo", "days": 2}
ARGUMENTS = {"city": 'São "Paulo"', "days": 2}
CALL = {"id": "call_1", "function": {"name": "weather", "arguments": json.dumps(ARGUMENTS)}}
LOOP = [
    {"role": "user", "content": "Go on."},
    {"role": "assistant", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "call_1", "content": "drizzle"},
]
GPT_OSS, QWEN, CODER = "openai-gpt-oss-120b", "Qwen-Qwen3-0.6B", "Qwen3-Coder"
LLAMA, GEMMA = "meta-llama-Llama-3.2-3B-Instruct", "google-gemma-4-31B-it"
MISTRAL, GLM = "Mistral-Small-3.2-24B-Instruct-2506", "GLM-4.7-Flash"
# These write an earlier call otherwise than their model does: with its id, or with no escapes.
APRIEL, SOLAR, LFM = "Apriel-1.6-15b-Thinker-fixed", "upstage-Solar-Open-100B", "LFM2.5-VL"


@pytest.fixture
def read(reckon):
    vocabulary = reckon.write("m.gguf", random_model())

    def run(template, *replies, offered=WEATHER):
        chat = json.dumps({"messages": LOOP, "tools": [offered]})
        command = [BUILD / "read_calls", vocabulary, FOLDER / f"{template}.jinja", chat, *replies]
        report = json.loads(subprocess.check_output(command, env=reckon.environment))
        functions = [call["function"] for call in report["calls"] or []]
        return report | {"calls": [(it["name"], json.loads(it["arguments"])) for it in functions]}

    return run


@pytest.mark.slow
def test_a_call_as_any_template_writes_it_is_read_back(read):
    names = [path.stem for path in FOLDER.glob("*.jinja") if not path.stem.endswith(UNUSABLE)]
    reports = {name: read(name) for name in names}
    unread = {name for name, it in reports.items() if it["calls"] != [("weather", ARGUMENTS)]}
    assert unread == {APRIEL, SOLAR, LFM}
    native = {name for name, it in reports.items() if it["native"]}
    assert native > {GPT_OSS, QWEN, CODER, "Qwen3.5-4B", LLAMA, GEMMA, MISTRAL, GLM}


PLAIN_CALL = json.dumps({"name": "weather", "arguments": OSLO})
SOLAR_CALL = "<|tool_calls|><|tool_call:begin|>call00001<|tool_call:name|>weather"
SOLAR_CALL += f"<|tool_call:args|>{json.dumps(OSLO)}<|tool_call:end|><|calls|>"


def tagged(**arguments):
    body = "".join(f"<parameter={key}>\n{it}\n</parameter>\n" for key, it in arguments.items())
    return f"<tool_call>\n<function=weather>\n{body}</function>\n</tool_call>"


@pytest.mark.parametrize(
    ("template", "reply", "arguments"),
    [
        (CODER, tagged(**OSLO, zip=90210), OSLO | {"zip": "90210"}),
        (CODER, tagged(**OSLO, zip="null"), OSLO | {"zip": None}),
        (CODER, tagged(city="a</function>b", days=2), {"city": "a</function>b", "days": 2}),
        (GEMMA, '<|tool_call>call:weather{city:<|"|>Oslo<|"|>, days:2}<tool_call|>', OSLO),
        (MISTRAL, "[TOOL_CALLS]weather[CALL_ID]c12345678[ARGS]" + json.dumps(OSLO), OSLO),
        (APRIEL, f"Hm.[BEGIN FINAL RESPONSE]<tool_calls>[{PLAIN_CALL}]</tool_calls>", OSLO),
        (SOLAR, SOLAR_CALL, OSLO),
        (LFM, '<|tool_call_start|>[weather(city="Oslo", days=2)]<|tool_call_end|>', OSLO),
        (QWEN, f'<tool_call>{{"arguments": {json.dumps(OSLO)}, "name": "weather"}}', OSLO),
        (QWEN, f"```json\n{PLAIN_CALL}\n```", OSLO),
    ],
)
def test_arguments_are_read_by_their_schema(read, template, reply, arguments):
    report = read(template, reply, offered=WITH_ZIP)
    assert (report["words"], report["calls"]) == ("", [("weather", arguments)])


@pytest.mark.parametrize("template", [QWEN, LLAMA, GEMMA])
@pytest.mark.parametrize("name", ["weather", "my-package"])
def test_an_object_in_prose_is_no_call(read, template, name):
    reply = f'Send {{"name": "{name}", "parameters": {json.dumps(OSLO)}}} to it.'
    assert read(template, reply) == {"native": True, "allowed": True, "words": reply, "calls": []}


def test_the_marks_before_words_are_left_out(read):
    assert read(SOLAR, "<|content|>Hi")["words"] == "Hi"


def saying(template, after, *pieces, rivals=None):
    """A model that follows the token `after` with the pieces. `rivals` are likelier than those."""
    rules = {None: {END: 40}}
    for piece, following in zip([after, *pieces], [*pieces, END], strict=True):
        rules[piece] = {following: 30} | (rivals or {}).get(piece, {})
    return bigram_model(rules, (FOLDER / f"{template}.jinja").read_text())


@pytest.fixture
def ask(reckon, service):
    def run(model):
        front = service("-m", reckon.write("m.gguf", model), "--threads", 1)
        keys = {"tools": [WEATHER], "temperature": 0, "max_tokens": 20}
        whole, stream = front.chat("chat/io", **keys), front.chat("chat/io", stream=True, **keys)
        assert stream.joined() == (whole.content or "")
        return whole, stream

    return run


@pytest.mark.model
def test_gpt_oss_chooses_between_a_call_and_words(ask):
    turn = "<|end|><|start|>assistant"
    header = "<|channel|>commentary to=functions.weather <|constrain|>json<|message|>"
    reply, _ = ask(saying(GPT_OSS, turn, header, json.dumps(OSLO)))
    assert (reply.content, reply.calls) == (None, [("weather", OSLO)])
    reply, stream = ask(saying(GPT_OSS, turn, "<|channel|>final<|message|>", "Dry", ",", "warm"))
    assert (reply.content, reply.calls) == ("Dry,warm", []) and len(stream.events) > 4


@pytest.mark.model
def test_a_call_is_held_to_the_offered_tools(ask):
    pieces = ["Looking.", "<tool_call>", '\n{"name":"', "weather", '","arguments":']
    pieces += [json.dumps(OSLO), "}\n</tool_call>"]
    rivals = {pieces[2]: {"forecast": 40}}
    reply, _ = ask(saying(QWEN, "</think>\n\n", *pieces, rivals=rivals))
    assert (reply.content, reply.calls) == ("Looking.", [("weather", OSLO)])
