"""aot:guide=on, on tiny models, and its control with no model. None of it measures answers."""

import json
import random
import sys

import pytest
from support import game24, tiny_model
from support.counting import counting
from support.program import ROOT
from support.tiny_model import CHATML, bigram_model

RANDOM = "aot:guide=random"
# The input is a graph: each state's successors, and the goal. The start is "0".
MAZE = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    maze = json.loads(request["input"].removeprefix("maze "))
    at = request["move"].removeprefix("go ") if request["op"] == "step" else "0"
    moves = [f"go {to}" for to in maze["ways"][at]]
    print(json.dumps({"state": at, "moves": moves, "solved": at == maze["goal"]}), flush=True)
"""


def maze_task(reckon):
    reckon.write("maze.py", MAZE)
    task = {"description": "Walk.", "rules": [sys.executable, "-IS", "maze.py"]}
    return reckon.write("maze.yaml", task)


def maze_input(ways, goal=None):
    return "maze " + json.dumps({"ways": ways, "goal": goal})


def random_ways(seed):
    chance, states = random.Random(seed), list(map(str, range(14)))
    return {
        state: chance.sample(states, 4 if state == "0" else chance.randint(0, 4))
        for state in states
    }


def reachable(ways):
    found = ["0"]
    for state in found:
        found += [to for to in ways[state] if to not in found]
    return set(found)


def walk(result, ways):
    """Replays the trace in the maze and against the graph, and returns the states it entered."""
    at, entered, edges = "0", ["0"], []
    for line in result["trace"]["text"].splitlines():
        match line.split():
            case ["back", "->", to]:
                assert to in entered and set(ways[to]) - set(entered), "it has a move left"
                at = to
            case ["try", "go", to, "->", state, *verdict]:
                assert to == state and to in ways[at] and to not in entered
                entered.append(to)
                edges.append((at, to))
                if verdict:
                    assert verdict == ["fails"] and set(ways[to]) <= set(entered)
                at = at if verdict else to
            case _:
                pytest.fail(f"not a line of a trace: {line}")
    graph = result["graph"]
    steps = [thought for thought in graph if thought["kind"] == "step"]
    assert [(graph[step["parents"][0]]["state"], step["state"]) for step in steps] == edges
    assert result["trace"]["nodes"] == len(edges)
    return set(entered)


@pytest.fixture
def guided(reckon):
    def run(model, task, text, *words, keys=""):
        words = ["-m", reckon.write("m.gguf", model), "--threads", 1, "--graph", *words]
        return reckon("solve", task, text, "-s", f"aot:guide=on{keys}", *words)

    return run


def liking(words, template=CHATML):
    """A model with the same logits for these words wherever it is."""
    return bigram_model({None: words}, template)


@pytest.mark.parametrize("seed", range(12))
def test_a_random_trace_is_legal_and_leaves_no_state_out(reckon, seed):
    ways = random_ways(seed)
    words = ["-s", RANDOM, "--graph", "--seed", seed]
    result = reckon("solve", maze_task(reckon), maze_input(ways), *words)
    assert walk(result, ways) == reachable(ways)
    assert (result["status"], result["usage"]["calls"], result["notes"]) == ("unsolved", 0, [])


@pytest.mark.model
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("back", [-9, 9, None])
def test_a_models_trace_is_legal_and_leaves_no_state_out(reckon, guided, back, seed):
    model = liking({"try": 0, "back": back}) if back else tiny_model.random_model(seed=seed)
    ways = random_ways(seed)
    result = guided(model, maze_task(reckon), maze_input(ways))
    assert walk(result, ways) == reachable(ways)
    assert result["usage"]["calls"] <= 3 * result["trace"]["nodes"]
    assert not back or (result["trace"]["backs"] > 0) == (back > 0)


@pytest.mark.parametrize("puzzle", ["4 9 10 13", "3 3 8 8", "1 1 1 1", "0 0 2 12"])
def test_the_rules_write_a_game_of_24(reckon, puzzle):
    result = reckon("solve", "game24", puzzle, "-s", f"{RANDOM},steps=1000", "--graph")
    assert (result["status"] == "solved") == game24.solvable(game24.numbers(puzzle))
    tried = check_game(puzzle, result["trace"]["text"])
    assert tried == [game24.numbers(t["state"]) for t in result["graph"] if t["kind"] == "step"]
    if result["status"] == "solved":
        assert result["trace"]["text"].endswith("-> 24\n") and len(result.thoughts("kept")) == 3


def check_game(puzzle, trace):
    at, tried = game24.numbers(puzzle), []
    for line in trace.splitlines():
        if line.startswith("back -> "):
            at = game24.numbers(line.removeprefix("back -> "))
            assert at in [game24.numbers(puzzle), *tried]
            continue
        state, _, end = line.removeprefix("try ").removesuffix(" fails").partition(" -> ")
        hand = game24.numbers(state)
        assert hand in [left for _, left in game24.moves(at)] and hand not in tried
        tried.append(hand)
        if len(hand) == 2:
            misses = [abs(left[0] - 24) for _, left in game24.moves(hand)]
            assert abs(game24.numbers(end)[0] - 24) == min(misses)
        elif not line.endswith("fails"):
            at = hand
    return tried


@pytest.mark.model
def test_the_worked_examples_are_legal_and_the_plan_bounds_the_calls(guided):
    plan = guided(liking({}), "game24", "4 9 10 13", "--dry-run", "--json", keys=",steps=500")
    assert plan["most_calls"] == 1500, "the default cap of 1,000 makes room for it"
    _, *shots, last = [m["content"] for m in plan["first_requests"][0]["messages"]]
    assert last == "4 9 10 13" and shots
    for puzzle, trace in zip(shots[::2], shots[1::2], strict=True):
        assert check_game(puzzle, trace) and trace.endswith("-> 24")


@pytest.mark.model
def test_a_move_is_ranked_by_all_of_its_tokens(reckon, guided):
    ways = {"0": ["AX", "BY", "BZ"], "AX": [], "BY": [], "BZ": []}
    model = liking({"A": 6, "B": 5, "X": -5, "Y": 2, "Z": 4})
    result = guided(model, maze_task(reckon), maze_input(ways))
    assert result.texts() == ["go BZ", "go BY", "go AX"]
    assert result["usage"]["calls"] == 1, "a state's moves are ranked once"


@pytest.mark.model
def test_the_pair_that_the_model_expects_to_make_24_comes_first(guided):
    """The two models differ only in whether they expect 24 after a 14."""
    firsts = []
    for belief in (9, -9):
        rules = {None: {"try": 9, "14 ->": 0}, "14 ->": {" 24": belief}}
        result = guided(bigram_model(rules), "game24", "7 7 7 7", keys=",steps=40")
        steps = [t for t in result.thoughts() if t["kind"] == "step"]
        (parent,) = (t["id"] for t in steps if t["state"] == "7 7 14")
        firsts.append(next(t["state"] for t in steps if t["parents"] == [parent]))
    assert firsts[0].endswith(" 14") and not firsts[1].endswith(" 14")


@pytest.mark.model
def test_going_back_wins_over_an_unlikely_move_and_not_over_a_likely_one(reckon, guided):
    ways = {"0": ["1", "2"], "1": ["A", "B", "C"], "2": [], "A": [], "B": [], "C": []}
    model = liking({"try": 1, "back": -1, "1": 5, "A": 3.1, "B": 3, "C": -3})
    result = guided(model, maze_task(reckon), maze_input(ways))
    assert result.texts() == ["go 1", "go A", "go B", "go 2", "go C"]


@pytest.mark.model
def test_forced_moves_and_the_goal_take_no_call(reckon, guided):
    ways = {"0": ["1"], "1": ["0", "2"], "2": ["3", "4"], "3": [], "4": []}
    result = guided(liking({}), maze_task(reckon), maze_input(ways, "4"))
    assert (result["status"], result["answer"]) == ("solved", "go 1\ngo 2\ngo 4")
    assert result["usage"]["calls"] == 0


@pytest.mark.model
@pytest.mark.parametrize("kind", [tiny_model.transformer, tiny_model.hybrid, tiny_model.windowed])
def test_each_token_of_the_trace_is_evaluated_about_once(reckon, guided, kind):
    words = [tiny_model.random_model(kind), counting(reckon), "1000", "--no-store"]
    result = guided(*words, keys=",steps=12")
    usage = result["usage"]
    longest = max(call["prompt_tokens"] for call in result["exchanges"])
    evaluated = usage["prompt_tokens"] - usage["reused_prompt_tokens"]
    assert usage["calls"] > 8 and longest <= evaluated < 2 * longest
    assert result["trace"] == guided(*words, "--no-prefix-cache", keys=",steps=12")["trace"]


@pytest.mark.model
def test_a_full_context_ends_the_trace_and_a_replay_too(reckon, guided):
    words = [liking({"try": 9}), counting(reckon), "1000000", "--context", 768]
    result = guided(*words, keys=",depth=1000")
    assert (result.code, result["stop"], result["error"]) == (1, "done", None)
    assert result["trace"]["failure"] == "out_of_tokens" and result["trace"]["nodes"] > 5
    assert "raise --context" in result["notes"][-1]
    assert guided(*words, "--replay", keys=",depth=1000")["trace"] == result["trace"]


@pytest.mark.model
def test_a_cap_ends_the_trace_and_a_longer_one_goes_on_from_the_store(reckon, guided):
    words = [liking({"try": 9}), counting(reckon), "1000"]
    short = guided(*words, "--problem-budget", "calls=5")
    assert (short["stop"], short["usage"]["calls"]) == ("budget", 5)
    longer = guided(*words, keys=",steps=8")
    assert longer["trace"]["text"].startswith(short["trace"]["text"])
    assert longer["usage"]["cached_calls"] == 5
    assert longer["notes"] == ["the search ended at steps=8"]


@pytest.mark.model
@pytest.mark.parametrize("template", [CHATML, CHATML + "{{ '<think>\\n' }}"])
def test_a_thinking_model_goes_straight_to_the_trace(reckon, guided, template):
    rules = {None: {"<think>": 40, "try": 9}, "<think>": {"Hm.": 40}, "Hm.": {"</think>": 1}}
    words = [bigram_model(rules, template), counting(reckon), "1000", "--think", "on"]
    result = guided(*words, keys=",steps=4")
    assert (result["trace"]["nodes"], result["usage"]["reasoning_tokens"]) == (4, 0)


def test_a_state_cut_at_the_depth_limit_is_searched_from_a_shorter_way(reckon):
    ways = {"0": ["1", "2"], "1": ["2"], "2": ["3"], "3": []}
    words = [maze_task(reckon), maze_input(ways, "3"), "-s", f"{RANDOM},depth=2", "--json"]
    results = [reckon("solve", *words, "--seed", seed) for seed in range(6)]
    assert {result["answer"] for result in results} == {"go 2\ngo 3"}
    assert any("2 fails" in result["trace"]["text"] for result in results)


def test_blocksworld_needs_no_prompt_of_its_own(reckon):
    folder = ROOT / "examples/blocksworld"
    words = [folder / "task.yaml", folder / "problems.jsonl", "--rows", "1-2", "--out", "o.jsonl"]
    reckon("eval", *words, "-s", f"{RANDOM},steps=2000,depth=2000")
    assert [row["status"] for row in reckon.rows("o.jsonl")] == ["solved"] * 2


def test_what_cannot_be_guided_is_refused_before_any_call(reckon, serve):
    server = serve("unused")
    for words in ([], ["--dry-run"]):
        result = reckon("solve", "game24", "1 1 4 6", "-s", "aot:guide=on", *server.flags, *words)
        assert result.code == 2 and "needs an in-process model" in result.err
    result = reckon("solve", "math", "1 + 1", "-s", RANDOM, *server.flags)
    assert result.code == 2 and "needs rules that list the legal steps" in result.err
    result = reckon("solve", counting(reckon, "del reply['moves']"), "9", "-s", RANDOM)
    assert result.code == 2 and 'a guided trace needs "moves"' in result.err
    assert not server.prompts
