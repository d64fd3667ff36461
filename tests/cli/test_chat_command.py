"""`reckon chat`, in a real terminal and from a pipe."""

import stat
import threading

from support.server import error, streamed
from support.terminal import Terminal

PROMPT = ">>> "


def echo(request):
    return streamed(["You said ", request.prompt.upper()])


def said(request):
    return [message["content"] for message in request.body["messages"]]


def chat(reckon, server, *words):
    terminal = Terminal(reckon, "chat", *server.flags, *words, env={"TERM": "xterm"})
    terminal.expect(PROMPT)
    terminal.await_editor()
    return terminal


def send(terminal, keys, reply):
    terminal.type(keys)
    terminal.expect(f"(?s){reply}.*{PROMPT}")
    terminal.await_editor()


def test_lines_can_be_edited_and_recalled_in_a_later_chat(reckon, serve):
    server = serve(echo)
    terminal = chat(reckon, server, "--system", "Be loud.")
    send(terminal, "héllx\x7fo\r", "You said HÉLLO")
    send(terminal, "b\x01a\r", "You said AB")
    terminal.type("\x04")
    assert terminal.finish().code == 0
    assert said(server.requests[-1]) == ["Be loud.", "héllo", "You said HÉLLO", "ab"]
    history = reckon.home / ".local/share/reckon/chat_history"
    assert stat.S_IMODE(history.stat().st_mode) == 0o600

    terminal = chat(reckon, server)
    send(terminal, "\033[A\033[A!\r", "You said HÉLLO!")
    terminal.type("/exit\r")
    assert terminal.finish().code == 0 and said(server.requests[-1]) == ["héllo!"]


def test_pasted_lines_are_one_message_and_no_store_keeps_no_history(reckon, serve):
    server = serve(echo)
    terminal = chat(reckon, server, "--no-store")
    send(terminal, "one\rtwo\r", "TWO")
    terminal.type("/exit\r")
    assert terminal.finish().code == 0 and server.prompts == ["one\ntwo"]
    assert not (reckon.home / ".local").exists()


def test_ctrl_c_stops_a_reply_or_drops_a_line_and_the_chat_goes_on(reckon, serve):
    gate = threading.Event()

    def story():
        yield "Once upon"
        gate.wait(60)

    server = serve(lambda request: streamed(story()) if request.prompt == "tale" else echo(request))
    terminal = chat(reckon, server)
    terminal.type("tale\r")
    terminal.expect("Once upon")
    send(terminal, "\x03", "Once upon")
    terminal.type("unsent")
    terminal.expect("unsent")
    send(terminal, "\x03", "unsent")
    send(terminal, "more\r", "MORE")
    terminal.type("\x04")
    gate.set()
    assert terminal.finish().code == 0
    assert said(server.requests[-1]) == ["tale", "Once upon", "more"]


def test_harder_votes_on_the_last_question_and_replaces_its_reply(reckon, serve):
    def script(request):
        return ["Answer: 7", "Answer: 8", "Answer: 7", "Answer: 7", "Answer: 9"][-request.n :]

    server = serve(script)
    typed = '/harder\nHello.\nWhich?\n/hardr\n/harder\n/harder nothing\n"""So\n\n/it is"""\n'
    done = reckon("chat", *server.flags, stdin=typed + "/clear\n/etc/hosts is what?\n")
    assert done.out.split("\n")[:4] == ["Answer: 9", "Answer: 9", "7", "Answer: 9"]
    assert "ask a question first" in done.err and "did you mean '/harder'?" in done.err
    assert "unknown strategy 'nothing'" in done.err and done.code == 2
    vote, after, cleared = server.requests[2:]
    assert vote.n == 5 and said(vote)[:2] == ["Hello.", "Answer: 9"] and "Which?" in vote.prompt
    assert said(after)[2:] == ["Which?", "7", "So\n\n/it is"]
    assert said(cleared) == ["/etc/hosts is what?"]


def test_a_chat_that_outgrows_the_context_loses_its_start(reckon, serve):
    def script(request):
        if len(said(request)) > 5 or "huge" in request.prompt:
            return error(400, "too long", code="context_length_exceeded")
        return echo(request)

    server = serve(script)
    done = reckon("chat", *server.flags, stdin="a\nb\nc\nd\nhuge\ne\n")
    assert done.out.splitlines() == [f"You said {letter}" for letter in "ABCDE"]
    assert "its start is left out" in done.err and done.code == 3
    assert said(server.requests[-1]) == ["c", "You said C", "d", "You said D", "e"]
