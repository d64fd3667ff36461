"""The viewer and the report, in Chromium. RECKON_SCREENSHOTS names a folder for pictures."""

import os
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright
from support import documents, formats, game24, learning, projects, tasks
from support.server import Response
from support.serving import question, receive

pytestmark = pytest.mark.slow

MARKUP = '<img src=x onerror="alert(1)"></script><b>太字</b> 日本語 {{data}}'
expect.set_options(timeout=30000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[only_loopback]
        )


@pytest.fixture
def page(browser, request):
    context = browser.new_context(
        viewport={"width": 1400, "height": 800},
        http_credentials={"username": "", "password": "key"},
    )
    page = context.new_page()
    faults = []
    page.on("pageerror", lambda fault: faults.append(fault))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    yield page
    if "RECKON_SCREENSHOTS" in os.environ:
        page.screenshot(
            path=f"{os.environ['RECKON_SCREENSHOTS']}/{request.node.name}.png", full_page=True
        )
    context.close()
    assert faults == []


def open_latest(reckon, page):
    assert reckon("show", "--format", "html", "-o", "run.html").code == 0
    page.context.set_offline(True)
    page.goto((reckon.home / "run.html").as_uri())


def selected(page):
    return int(page.inner_text("#details h2").split()[0][1:])


@pytest.mark.parametrize("strategy", ["tot-bfs:depth=2,k=3", "got:graph=split,size=12", "aot"])
def test_a_thought_can_be_selected_and_its_text_is_as_typed(reckon, serve, page, strategy):
    script = tasks.player(
        propose=lambda state: (
            f"{MARKUP}\nTry another way\nAnswer: 42" if "One" in state else "Answer: 41"
        ),
        value=lambda state: "sure" if "日本語" in state else "likely",
        solve=f"{MARKUP}\nAnswer: 21",
        merge="Answer: 42",
        aot=f"1. {MARKUP}\n1.1. A dead end\n2. Try another way\n2.1. It works\nAnswer: 42",
    )
    reckon.solve(
        serve(script),
        tasks.readable(reckon),
        "One fact. Two facts. Three facts. Four facts. Five facts.",
        strategy,
    )
    open_latest(reckon, page)
    page.click("#fit")
    page.locator(".thought", has_text="日本語").first.click()
    assert page.inner_text("#thought-text").startswith(MARKUP)
    expect(page.locator("#details")).to_contain_text("10 + 5 tokens")
    expect(page.locator("#details details", has_text="Raw reply").first).to_contain_text(MARKUP)
    expect(page.locator("#details details", has_text="Prompt").first).to_contain_text("One fact.")
    assert page.locator("img, b").count() == 0 < page.locator(".thought.wins").count()


def test_the_working_is_shown_as_text(reckon, serve, page):
    program = f"# {MARKUP}\nprint(6 * 3)"
    reckon.solve(serve(f"```python\n{program}\n```"), "math", "q", "program:n=1")
    open_latest(reckon, page)
    assert page.inner_text("#working") == program and page.locator("img, b").count() == 0


@pytest.mark.model
def test_a_learned_score_is_shown_with_the_text_that_was_read(reckon, page):
    learning.learn_walk(reckon, rows=4)
    result = learning.solve_walk(reckon, "best-first:generate=moves,evaluate=learned")
    open_latest(reckon, page)
    page.click("#details dd button")  # from the answer to the state before it
    state = result["graph"][result["graph"][result["answer_thought"]]["parents"][0]]
    assert f"the learned judge gives {state['score']:.2f}" in page.inner_text("#details")
    assert "scored by the learned judge" in page.inner_text("#details").lower()


def test_an_answer_shows_the_passage_that_it_came_from(reckon, serve, page):
    server = serve(f"Quote: {MARKUP}\nAnswer: 7")
    documents.ask(reckon, server, f"Some words.\n{MARKUP}", "-s", "got:graph=find")
    open_latest(reckon, page)
    page.keyboard.press("w")
    assert page.inner_text("#details .source") == MARKUP and page.locator("img").count() == 0
    assert "long.txt, line 2" in page.inner_text("#details")


def test_a_passage_of_a_pdf_shows_its_page(reckon, serve, page):
    content = formats.pdf("", formats.line(72, 300, "Fact a is 7."))
    documents.ask(reckon, serve(documents.reader), content, "-s", "got:graph=find")
    open_latest(reckon, page)
    page.keyboard.press("w")
    assert "long.txt, page 2" in page.inner_text("#details")


def test_reasoning_is_shown_apart_from_the_reply(reckon, serve, page):
    reckon.solve(serve(f"<think>{MARKUP}</think>Answer: 7"), "math", "q", "cot")
    open_latest(reckon, page)
    page.keyboard.press("w")
    page.click("#details summary:text('Reasoning')")
    assert page.inner_text("#details .reasoning") == MARKUP.strip()
    assert page.inner_text("#thought-text") == "Answer: 7"
    assert "of them reasoning" in page.inner_text("#details")


@pytest.fixture
def puzzle(reckon, serve, game, page):
    result = reckon.solve(serve(game24.fallible), game, "4 9 10 13", "tot-bfs:beam=2", "--seed", 3)
    open_latest(reckon, page)
    return result


def test_it_works_by_keyboard(page, puzzle):
    answer = puzzle["graph"][puzzle["answer_thought"]]
    cards = page.locator(".thought")
    for keys, wanted in [
        (["ArrowLeft"], answer["parents"][0]),
        (["Home", "]"], len(puzzle["graph"]) - 1),
        (["[", "["], len(puzzle["graph"]) - 3),
        (["w"], answer["id"]),
    ]:
        for key in keys:
            page.keyboard.press(key)
        assert selected(page) == wanted
    page.locator("#step").fill("2")
    page.keyboard.press("0")
    expect(cards).to_have_count(3)
    page.locator("#stage").focus()
    page.keyboard.press("Home")
    page.keyboard.press("Space")
    expect(cards).to_have_count(1)
    page.keyboard.type("/" + answer["text"])
    page.keyboard.press("Enter")
    assert page.inner_text("#thought-text") == answer["text"]
    expect(page.locator(".thought.match[aria-selected=true]")).to_be_in_viewport()


def test_it_pans_zooms_filters_and_has_two_themes(page, puzzle):
    card = page.locator("[aria-selected=true]")
    before = card.bounding_box()
    page.mouse.move(20, 400), page.mouse.down(), page.mouse.move(-30, 380), page.mouse.up()
    page.evaluate("new Promise(requestAnimationFrame)")
    assert card.bounding_box()["x"] == pytest.approx(before["x"] - 50, abs=1)
    page.click("#zoom-out")
    page.evaluate("new Promise(requestAnimationFrame)")
    assert card.bounding_box()["width"] < before["width"]
    expect(page.locator(".thought.pruned").first).to_be_attached()
    page.click("#legend .pruned")
    expect(page.locator(".thought.pruned")).to_have_count(0)
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 247, 245)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")


def test_5000_thoughts_stay_few_elements_and_can_be_searched(reckon, serve, page):
    script = tasks.player(
        propose=lambda state: "\n".join(f"{state} step{i}" for i in range(17)),
        vote="1",
        conclude="Answer: 1",
    )
    result = reckon.solve(
        serve(script),
        tasks.readable(reckon),
        "s",
        "tot-bfs:beam=300,k=17,depth=3,evaluate=vote,votes=1",
    )
    assert result["thoughts"] > 5000
    open_latest(reckon, page)
    page.fill("#search", "s step16 step16 step9")
    page.keyboard.press("Enter")
    expect(page.locator(".thought[aria-selected=true]")).to_contain_text("s step16 step16 step9")
    assert page.locator(".thought").count() < 200
    page.click("#fold-all")
    expect(page.locator(".thought", has_text="#306 ")).to_be_in_viewport()


def test_the_server_lists_runs_and_shows_a_running_one_live(serve, service, game, page):
    release = threading.Event()
    model = serve(
        lambda request: (
            (request.prompt.startswith("propose") or release.wait(60)) and game24.perfect(request)
        )
    )
    front = service(*model.flags, "--task", game, env={"RECKON_API_KEY": "key"})
    page.goto(front.origin)
    asking = front.send(
        question("game/tot-bfs", "4 9 10 13"), headers={"Authorization": "Bearer key"}
    )
    page.locator("tr", has_text="unfinished").get_by_role("link").click()
    expect(page.locator(".thought", has_text="left:").first).to_be_visible()
    expect(page.locator(".verdict")).to_have_text("unfinished")
    release.set()
    expect(page.locator(".verdict")).to_have_text("solved")
    expect(page.locator("#details")).to_contain_text(receive(asking).content)


def test_a_page_from_another_origin_can_neither_use_nor_read_the_server(serve, service, page):
    model = serve("Answer: 1")
    front = service(*model.flags)
    page.goto(serve(Response("<p>Elsewhere", headers={"content-type": "text/html"})).origin)
    attempts = """async ([url, body]) => [
        await fetch(url + '/chat/completions', {method: 'POST', body, mode: 'no-cors'})
            .then(r => r.status, () => 0),
        await fetch(url + '/models').then(r => r.status, () => 0)]"""
    assert page.evaluate(attempts, [front.url, question()]) == [0, 0]
    assert model.requests == [] and 'code="403"} 2' in front.get("/metrics").text


def test_the_report_has_the_table_the_charts_and_the_disagreements(reckon, serve, page):
    def script(request):
        return (
            f"Answer: {MARKUP}" if request.prompt.startswith("reason") else game24.fallible(request)
        )

    task = tasks.readable(reckon, extends="game24")
    result = reckon.eval(
        serve(script),
        task,
        "--generate",
        12,
        "-s",
        "cot",
        "-s",
        "tot-bfs:beam=2",
        "--report",
        "r.html",
    )
    page.goto((reckon.home / "r.html").as_uri())
    right = result["strategies"][1]["correct"]
    expect(page.locator("table").first).to_contain_text(f"{right} of 12")
    expect(page.locator("svg circle:not(.frontier)")).to_have_count(4)
    expect(page.get_by_role("columnheader", name="Step 2")).to_be_visible()
    expect(page.locator(".answers tbody tr")).to_have_count(right)


def test_the_report_shows_data_as_typed(reckon, serve, page):
    data = reckon.write("d.jsonl", {"input": MARKUP, "label": "yes"})
    server = serve(tasks.player(answer="yes", reason=MARKUP))
    reckon.eval(server, tasks.readable(reckon), data, "-s", "io", "-s", "cot", "--report", "r.html")
    page.goto((reckon.home / "r.html").as_uri())
    expect(page.locator(".answers td", has_text=MARKUP)).to_have_count(2)


def test_an_improvement_shows_its_scores_and_each_diff(project, serve, page):
    replies = [projects.value(7), projects.value(f"9 # {MARKUP}"), projects.value("nope")]
    project.scored().improve(serve(lambda _: replies), "-s", "best-of-n:n=3")
    open_latest(project.reckon, page)
    expect(page.locator("#scores circle")).to_have_count(3)
    expect(page.locator("#diff .added").last).to_contain_text(MARKUP)
    page.locator("#scores circle").nth(1).click()
    expect(page.locator("#diff")).to_contain_text("+VALUE = 7")
    expect(page.locator(".text", has_text="@@")).to_have_count(0)
    page.locator(".thought.invalid").click()
    expect(page.locator("#details dl")).to_contain_text("NameError")


def test_the_report_has_accuracy_against_coverage(reckon, serve, page):
    rows = reckon.write("rows.csv", "question,answer\nq,a\n")
    reckon.eval(serve("a"), "ask", rows, "--choices", "a,b", "--report", "report.html")
    page.goto((reckon.home / "report.html").as_uri())
    expect(page.locator("h2", has_text="Accuracy of the surest answers")).to_have_count(1)
