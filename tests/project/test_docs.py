"""The manual's commands, files and links, against a scripted model."""

import contextlib
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys

import pytest
from support import puzzles
from support.package import finish_program, start_program
from support.program import BUILD, ROOT
from support.server import choice, completion, error

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = [
    "ask",
    "chat",
    "models",
    "doctor",
    "solve",
    "improve",
    "batch",
    "eval",
    "tune",
    "show",
    "runs",
    "export",
    "serve",
    "mcp",
    "tasks",
]


def blocks(language):
    found = [
        (page.stem, text)
        for page in PAGES
        if page.stem
        not in (
            "CONTRIBUTING",
            "learning",
            "rules-tutorial",
        )  # each is followed by a test of its own
        for text in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)
    ]
    return [pytest.param(text, id=page) for page, text in found]


FIRST_FIT = """
def pack(sizes: list[int]) -> list[list[int]]:
    bins: list[list[int]] = []
    for size in sorted(sizes, reverse=True):
        roomy = [held for held in bins if sum(held) + size <= 100]
        if roomy:
            roomy[0].append(size)
        else:
            bins.append([size])
    return bins
"""
MENDED = (ROOT / "examples/mend/roman.py").read_text().replace("] <= VALUES", "] < VALUES")
STEPS = {"4 9 10 13": "13 - 9 = 4", "4 4 10": "10 - 4 = 6", "4 6": "4 * 6 = 24"}
DEED = "The deed was signed by the mayor."

# The right reply to each job in the manual, by words of its prompt.
REPLIES = {
    "is_leap": "```python\nfrom calendar import isleap\ndef is_leap(y): return isleap(y)\n```",
    "gcd(a, b)": "```python\ndef gcd(a, b):\n    return gcd(b, a % b) if b else a\n```",
    "CREATE TABLE item": "```sql\nSELECT name FROM item WHERE price > 4\n```",
    "def from_roman": f"```python\n{MENDED}```",
    "def pack": f"```python{FIRST_FIT}```",
    "How many deeds?": f"Quote: {DEED}\nAnswer: 1",
    "Who signed?": "Answer: the mayor",
    '"Chile":1': '{"Peru": 1, "Chile": 2}',
    "Peru borders": '{"Peru": 1, "Chile": 1}',
    "Chile is long": '{"Chile": 1}',
    "48 jars": "```python\nprint(48 * 1375 * 97 / 100)\n```",
    "Describe this ticket.": '{"kind": "bug", "urgent": false, "summary": "It fails."}',
    "What is this ticket about?": "billing",
    "multiple of 7": "Answer: 84",
}


def model(request):
    """It gets the manual's single jobs right, and has something to say to its data sets."""
    if request.method == "GET":
        return error(404, "no such route")
    asked = "\n".join(message["content"] for message in request.body["messages"])
    if puzzles.role(request) == "translate" or request.prompt == puzzles.PUZZLE:
        return puzzles.translator()(request)
    known = (reply for words, reply in REPLIES.items() if words in asked)
    legal_moves = request.prompt.partition("(they may not be listed):\n")[2]
    reply = STEPS.get(request.prompt) or legal_moves or next(known, "Answer: 24")
    sure = {"content": [{"token": "sure", "top_logprobs": [{"token": "sure", "logprob": 0}]}]}
    return completion([choice(reply, logprobs=sure)] * request.n)


@pytest.fixture
def shell(reckon, serve, service):
    """Runs commands where every service in the manual is the scripted one."""
    server = serve(model)
    shutil.copytree(ROOT / "examples", reckon.home / "examples")
    (reckon.home / "build").symlink_to(BUILD)
    with contextlib.closing(sqlite3.connect(reckon.home / "shop.db")) as shop:
        shop.executescript("CREATE TABLE item (name, price); INSERT INTO item VALUES ('tea', 5)")
    reckon.write("long.txt", f"{DEED}\n")
    reckon.environment |= {
        "PATH": f"{BUILD}:{reckon.environment['PATH']}",
        "RECKON_MODEL": "openai/scripted",
        "OPENAI_BASE_URL": server.url,
        "OLLAMA_HOST": server.origin,
        **dict.fromkeys(["VLLM_BASE_URL", "SGLANG_BASE_URL", "LLAMA_BASE_URL"], server.url),
    }

    def run(text):
        text = text.replace("\\\n", " ").replace("http://127.0.0.1:8080/v1", serve(model).url)
        text = text.replace("guide=on", "guide=random")  # its control needs no in-process model
        run_id = reckon("solve", "game24", "4 9 10 13", "--json")["run"]
        for line in text.splitlines():
            if line.startswith("reckon serve"):
                assert service(*shlex.split(line, comments=True)[2:]).chat().status == 200
            elif (
                "reckon " in line
            ):  # set-up, installing and benchmarks have tests or figures of their own
                command = ["bash", "-eo", "pipefail", "-c", line.replace("3f9a", run_id)]
                done = subprocess.run(
                    command,
                    env=reckon.environment,
                    cwd=reckon.home,
                    capture_output=True,
                    text=True,
                    input="",
                )
                assert done.returncode == 0, (line, done.stderr)

    return run


@pytest.mark.slow
@pytest.mark.parametrize("text", [block for block in blocks("sh") if "reckon " in block.values[0]])
def test_commands_run(shell, text):
    shell(text)


@pytest.mark.slow
def test_the_tutorial_builds_its_example(reckon, shell):
    page = (ROOT / "docs/rules-tutorial.md").read_text()
    for name, text in re.findall(r"as `([\w.]+)`.*?```\w+\n(.*?)```", page, re.S):
        assert text == (ROOT / "examples/schedule" / name).read_text()
        reckon.write(name, text)
    shell("".join(re.findall(r"```sh\n(.*?)```", page, re.S)))


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)], ids=str)
def test_every_help_has_an_example_that_runs(reckon, shell, command):
    example = reckon(*command, "--help").out.split("Example:\n")[1].strip()
    assert example.startswith(" ".join(["reckon", *command]))
    shell(example)


@pytest.mark.parametrize("text", blocks("yaml"))
def test_task_and_config_files_load(reckon, text):
    path = reckon.write("file.yaml", text)
    words = (
        [path, "3 1 2"]
        if re.search("^(description|extends):", text, re.M)
        else ["ask", "q", "--config", path]
    )
    result = reckon("solve", *words, "--dry-run", env={"WORK_KEY": "x"})
    assert result.code == 0, result.err


@pytest.mark.slow
@pytest.mark.parametrize("text", [block for block in blocks("python") if block.id == "python"])
def test_the_python_packages_examples_run(reckon, serve, text):
    code, out, err = finish_program(start_program(reckon, serve(model), text))
    assert code == 0 and re.search(r"^solved|^24$|0.5 True$", out, re.M), err


@pytest.mark.slow
@pytest.mark.parametrize("text", [block for block in blocks("python") if block.id == "README"])
def test_the_readmes_python_finds_its_answer(reckon, serve, text):
    assert finish_program(start_program(reckon, serve(model), text))[:2] == (0, "solved 84\n")


@pytest.mark.slow
@pytest.mark.parametrize("text", [block for block in blocks("python") if block.id == "server"])
def test_the_python_client_gets_a_verified_answer(serve, service, text):
    program = text.replace("http://127.0.0.1:8024", service(*serve(model).flags).origin)
    assert (
        subprocess.check_output([sys.executable, "-c", program], text=True)
        == "(13 - 9) * (10 - 4) True\n"
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
        assert anchor in [
            re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings
        ]


def test_every_option_is_in_the_manual(reckon):
    pages = "".join(page.read_text() for page in PAGES if page.stem != "CHANGELOG")
    documented = set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", pages))
    for command in [*COMMANDS, "learn"]:  # whose example needs a model in-process
        flags = re.findall(r"^  (?:-\w,|   ) (--[a-z-]+)", reckon(command, "--help").out, re.M)
        assert flags and [flag for flag in flags if flag not in documented] == []


@pytest.mark.parametrize("page", ["CONTRIBUTING.md", "docs/architecture.md"])
def test_the_source_files_that_a_guide_names_exist(page):
    files = [str(path) for path in (ROOT / "src").rglob("*")] + ["/include/reckon.h"]
    named = set(re.findall(r"`([\w/]+\.(?:c|h|cpp|def))`", (ROOT / page).read_text()))
    missing = [name for name in named if not any(file.endswith(f"/{name}") for file in files)]
    assert [name for name in missing if not re.search("NAME|recheck|shorten|anagram", name)] == []
