"""`reckon ask`, and what a terminal shows while a run is under way."""

import re
import subprocess
import threading

import pytest
from support.server import in_turn, streamed
from support.terminal import Terminal
from support.tiny_model import random_model

PROSE = "Use this:\n\n```sh\nls -l\n```\n\nThe answer is long."


def held(first, rest, gate):
    yield from first
    gate.wait(60)
    yield from rest


@pytest.mark.parametrize(
    ("question", "reply", "printed"),
    [
        ("How do I list files?", PROSE, PROSE),
        ("Where is Lyon?", "It is on the Rhone.\n**Answer:** France", "France"),
        ("Write a quiz on Lyon.", "Where is it?\nAnswer: France", "Where is it?\nAnswer: France"),
        ("Make a flash card.", "Q: Name a city.\nAnswer: Lyon", "Q: Name a city.\nAnswer: Lyon"),
        ("Add to the FAQ.", "Is it free?\nAnswer: Yes.", "Is it free?\nAnswer: Yes."),
        ("Write a worksheet.", "Name a city.\nAnswer: Lyon", "Name a city.\nAnswer: Lyon"),
        ("Could you set a task?", "Name a city.\nAnswer: Lyon", "Name a city.\nAnswer: Lyon"),
        ("Which city did Ann make her home?", "She moved.\nAnswer: Lyon", "Lyon"),
        ("@Lyon is where?", "<think>Hm.</think>In France.", "In France."),
    ],
)
def test_an_easy_question_takes_one_call_and_prints_the_reply(
    reckon, serve, question, reply, printed
):
    server = serve(reply)
    done = reckon("ask", question, *server.flags)
    assert (done.code, done.out, done.err) == (0, printed + "\n", "")
    assert server.prompts == [question]
    assert reckon("ask", question, "--json", "--replay", *server.flags)["strategy"] == "reply"


def test_a_calculation_gets_a_search_and_other_numbers_do_not(reckon, serve):
    def script(request):
        system = request.body["messages"][0]["content"]
        if "Label the request" in system:
            return "calculation" if "jars" in request.prompt else "other"
        return "```python\nprint('Answer:', 48 * 1375)\n```" if "Python" in system else "France."

    server = serve(script)
    done = reckon("ask", "What do 48 jars of 1375 g weigh?", *server.flags)
    assert done.out == "66000\n" and "48 * 1375" in done.err
    done = reckon("ask", "Who won the cup in 1998?", "--json", *server.flags)
    assert (done["answer"], done["strategy"], done["usage"]["calls"]) == ("France.", "reply", 2)


def test_files_or_else_piped_text_are_the_document(reckon, serve):
    server = serve("Ann.")
    reckon.write("a.txt", "Ann signed.")
    reckon.write("more/b.txt", "Bo paid.")
    assert reckon("ask", "Who?", "a.txt", "more", *server.flags, stdin="Unread.").out == "Ann.\n"
    assert reckon("ask", "Who?", *server.flags, stdin="Cy left.").code == 0
    assert reckon("ask", *server.flags, stdin="Who is there?\n").code == 0
    files, piped, alone = server.prompts
    assert "Ann signed." in files and "Bo paid." in files and "Unread" not in files
    assert "Cy left." in piped and "Who?" in piped and alone.strip() == "Who is there?"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["who", "signed"], "there is no file 'signed'; put quotes around the question"),
        (["Who signed?", "b.txt"], "there is no file 'b.txt'; check its path"),
        (["How many?", "shop.db"], "reckon solve sql --field database='shop.db'"),
        ([], "give a question"),
    ],
)
def test_a_slip_gets_its_remedy(reckon, words, said):
    reckon.write("shop.db", "")
    process = reckon.start("ask", *words, stdin=subprocess.DEVNULL)
    done = reckon.finish(process, None)
    assert done.code == 2 and said in done.err


def test_a_reply_streams_and_is_shown_once(reckon, serve):
    gate = threading.Event()
    server = serve(lambda request: streamed(held(["It is ", "\033[2JCan"], ["berra."], gate)))
    terminal = Terminal(reckon, "ask", "Which city?", *server.flags)
    terminal.expect("Can")
    gate.set()
    assert terminal.finish().code == 0
    assert terminal.lines == ["It is \\x1b[2JCanberra.", ""]


def test_a_broken_stream_is_retried_and_starts_again(reckon, serve):
    script = in_turn(streamed(["It is Syd"], None), streamed(["It is ", "Canberra."]))
    terminal = Terminal(reckon, "ask", "Which city?", *serve(script).flags)
    assert terminal.finish().code == 0
    assert terminal.lines[0] == "It is Syd" and terminal.lines[-2:] == ["It is Canberra.", ""]


@pytest.mark.parametrize("options", [{}, {"stdout": subprocess.PIPE}], ids=["screen", "pipe"])
def test_ctrl_c_keeps_what_was_written(reckon, serve, options):
    gate = threading.Event()
    server = serve(lambda request: streamed(held(["Once upon ", "a time"], [], gate)))
    terminal = Terminal(reckon, "ask", "Tell a story.", *server.flags, **options)
    terminal.expect("a time")
    terminal.type("\x03")
    done = terminal.finish()
    gate.set()
    assert done.code == 130 and terminal.lines[0].startswith("Once upon a time")
    assert done.out == ("Once upon a time\n" if options else "")


def test_a_reply_that_is_cut_off_is_kept_and_says_so(reckon, serve):
    server = serve(lambda request: streamed(["Once upon ", "a time"], "length"))
    done = reckon("ask", "Tell a story.", *server.flags)
    assert (done.code, done.out) == (1, "Once upon a time\n") and "--max-tokens" in done.err


def test_the_status_line_keeps_changing_and_counts_candidates(reckon, serve):
    gate = threading.Event()
    replies = iter(["Answer: 1", "Answer: 2"])

    def script(request):
        return next(replies, None) or (gate.wait(60) and "Answer: 3")

    check = ["--check", 'grep -q \'"answer": *"3"\'', "-s", "refine:n=1,rounds=3"]
    terminal = Terminal(reckon, "solve", "ask", "Which?", *serve(script).flags, *check)
    terminal.expect(r"2 tried, 0 passed, 2 calls, waiting for the model, up to \d+:\d\d left", 4)
    gate.set()
    assert terminal.finish().code == 0
    assert len(set(re.findall(r"2 tried, .*? left, ([\d.]+) s", terminal.written))) > 1
    assert not any("tried" in line for line in terminal.lines)


@pytest.mark.slow
def test_a_long_prompt_is_read_with_a_bar(reckon, small_model):
    words = ["solve", "ask", "A ship came in. " * 330, "-s", "cot-sc:n=2", "--max-tokens", 4]
    terminal = Terminal(reckon, *words, "-m", small_model, "--threads", 1)
    terminal.finish()
    assert re.search(r"\[#+-+\] reading \d+ of \d+ tokens, \d:\d\d left", terminal.written)


def test_a_dry_run_gives_the_time_by_the_last_measured_speed(reckon):
    model = ["-m", reckon.write("tiny.gguf", random_model()), "--threads", 1]
    plan = ["ask", "Why?", "--dry-run", *model]
    assert re.search(r"strategy: reply\n(?s:.*)time: about 1 second, .* guesses", reckon(*plan).out)
    reckon.write(".cache/reckon/speeds.json", "damaged")
    assert reckon("doctor", "--json", *model)["speed"]["read_tokens_per_second"] > 0
    assert "guesses" not in reckon(*plan).out and reckon(*plan, "--json")["seconds"] >= 1
