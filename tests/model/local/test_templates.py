"""In-process prompts against Python's Jinja, set up as Hugging Face's transformers sets it up."""

import json
import subprocess
import time

import pytest
from jinja2 import TemplateError
from jinja2.ext import Extension
from jinja2.sandbox import ImmutableSandboxedEnvironment
from support import tiny_model
from support.program import BUILD, ROOT

FOLDER = ROOT / ".deps/llama-source/models/templates"
SYSTEM = [("system", 'Be brief.\nUse "quotes" & <tags>.')]
QUESTION = [("user", " What is 2 + 3? 日本語 {{ x }}\n")]
EXAMPLE = [("user", "What is 1 + 1?"), ("assistant", "1 + 1 = 2\nAnswer: 2")]
CONVERSATIONS = [QUESTION, SYSTEM + QUESTION, EXAMPLE + QUESTION, SYSTEM + 2 * EXAMPLE + QUESTION]

# Python's Jinja fails on each of these.
NO_SYSTEM_ROLE = {"google-gemma-2-2b-it"}
NEEDS_REASONING = {"IFM-K2-Horizon"}
NEEDS_VARIABLES = {"fireworks-ai-llama-3-firefunction-v2", "google-translategemma-4b-it"}
NOT_FOR_CHAT = {
    "hexgrad-Kokoro-82M-tts",
    "MiniMaxAI-MiniMax-Music3-tts",
    "n4ze3m-tiny-voca-tts",
    "Zyphra-ZONOS3-Mini-tts",
}


class Generation(Extension):
    """Marks an assistant's text for training, and changes nothing."""

    tags = {"generation"}

    def parse(self, parser):
        next(parser.stream)
        return parser.parse_statements(["name:endgeneration"], drop_needle=True)


def refuse(message):
    raise TemplateError(message)


def by_python(path, conversation, thinks, now=None):
    messages = [{"role": role, "content": text} for role, text in conversation]
    for message in messages:
        if message["role"] == "assistant" and path.stem in NEEDS_REASONING:
            message["reasoning_content"] = ""
    extensions = [Generation, "jinja2.ext.loopcontrols"]
    jinja = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=extensions
    )
    jinja.filters["tojson"] = lambda value, **options: json.dumps(
        value, **{"ensure_ascii": False} | options
    )
    return jinja.from_string(path.read_text()).render(
        messages=messages,
        add_generation_prompt=True,
        enable_thinking=thinks,
        bos_token="<s>",
        eos_token="</s>",
        raise_exception=refuse,
        strftime_now=lambda form: time.strftime(form, time.localtime(now)),
    )


def by_reckon(reckon, path, conversation, thinks):
    words = [word for message in conversation for word in message]
    command = [BUILD / "render_template", path, "on" if thinks else "off", *words]
    return subprocess.run(command, capture_output=True, text=True, env=reckon.environment)


def with_system_in_the_first_turn(conversation):
    if conversation[0][0] != "system":
        return conversation
    (_, system), (role, text), *rest = conversation
    return [(role, f"{system}\n\n{text}"), *rest]


def test_the_templates_are_here():
    assert {path.stem for path in FOLDER.glob("*.jinja")} > NO_SYSTEM_ROLE | NOT_FOR_CHAT


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.jinja")), ids=lambda path: path.stem)
def test_the_prompt_is_the_one_that_python_renders(reckon, path):
    if path.stem in NOT_FOR_CHAT | NEEDS_VARIABLES:
        with pytest.raises(TemplateError):
            by_python(path, QUESTION, False)
        done = by_reckon(reckon, path, QUESTION, False)
        assert (
            "chat template" in done.stderr if path.stem in NOT_FOR_CHAT else "2 + 3" in done.stdout
        )
        return
    for conversation in CONVERSATIONS:
        shown = (
            with_system_in_the_first_turn(conversation)
            if path.stem in NO_SYSTEM_ROLE
            else conversation
        )
        for thinks in (False, True):
            began = time.time()  # a template may write the date, and midnight may pass
            done = by_reckon(reckon, path, conversation, thinks)
            expected = by_python(path, shown, thinks, began)
            assert done.stdout in (expected, by_python(path, shown, thinks)), done.stderr


def prompt_tokens(reckon, template, *words):
    model = reckon.write("m.gguf", tiny_model.random_model(template=template))
    task = reckon.write("t.yaml", {"description": "d", "prompts": {"answer": "{{input}}"}})
    result = reckon(
        "solve", task, "q", "-s", "io", "-m", model, "--max-tokens", 1, "--json", *words
    )
    return result["usage"]["prompt_tokens"]


@pytest.mark.model
@pytest.mark.parametrize("opening", ["", "{{ bos_token }}"])
def test_the_model_gets_that_prompt_with_one_first_token(reckon, opening):
    assert prompt_tokens(reckon, opening + "[{{ messages[0].content }}]") == 1 + len("[q]")


@pytest.mark.model
def test_extra_body_gives_the_template_variables(reckon):
    body = '{"chat_template_kwargs": {"mood": "calm"}}'
    assert prompt_tokens(reckon, "{{ mood }}{{ messages[0].content }}", "--extra-body", body) == 6


@pytest.mark.model
@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{% for %}", "is not valid Jinja"),
        ("{{ raise_exception('Only tools, please') }}", "Only tools, please"),
        ("Hello", "leaves the user's message out"),
    ],
)
def test_a_template_that_cannot_be_used_is_named_as_the_cause(reckon, template, cause):
    reckon.write("m.gguf", tiny_model.random_model(template=template))
    result = reckon("solve", "ask", "q", "-m", "m.gguf")
    assert (result.code, result.err.count("\n")) == (3, 1)
    assert cause in result.err and "m.gguf" in result.err
