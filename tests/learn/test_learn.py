"""`reckon learn` and evaluate=learned, on tiny random models. They test the engine alone."""

import hashlib
import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from support import learning, tiny_model
from support.learning import MODEL, learn_again, learn_walk, solve_walk
from support.package import package
from support.program import ROOT
from support.server import completion

pytestmark = pytest.mark.model
LEARNED = "generate=moves,evaluate=learned"


def judges(result):
    return {judge["name"]: judge for judge in result["judges"]}


def scores(result):
    return {t["state"]: t["score"] for t in result.thoughts() if t["scored_by"] is not None}


def rewrite_judge(path, **members):
    """With a checksum that fits. Only whole numbers are spelt alike in Python and C."""
    judge = json.loads(path.read_text()) | members
    del judge["checksum"]
    text = json.dumps(judge, sort_keys=True, separators=(",", ":"))
    path.write_text(json.dumps(judge | {"checksum": hashlib.sha256(text.encode()).hexdigest()}))


def test_the_task_that_it_writes_solves_more_than_chance_does(reckon):
    result = learn_walk(reckon, "--json")
    assert result.code == 0, result.err
    assert result["held_out"]["rows"] == result["held_out"]["correct"] == 6
    assert list(judges(result)) == ["learned", "unseen", "model", "random", "counts"]
    assert judges(result)["unseen"]["correct"] == 6
    assert (
        judges(result)["random"]["correct"] < 6 and judges(result)["learned"]["pairs_right"] > 0.9
    )
    assert judges(result)["counts"]["pairs_right"] < 0.7, "every state is a word of its own"
    assert result["judge"]["problems"] == 18 and result["judge"]["examples"] == 18 * 11
    assert (reckon.home / "learned.yaml").read_text().splitlines() == [
        'extends: "walk.yaml"',
        f'strategy: "{result["strategy"]}"',
        'judge: "learned.judge"',
    ]
    solved = solve_walk(reckon, None)
    assert solved["status"] == "solved" and solved["usage"]["completion_tokens"] == 0
    for strategy in "tot-bfs:beam=1,", "tot-dfs:steps=6,", "mcts:steps=12,":
        assert solve_walk(reckon, strategy + LEARNED)["status"] == "solved", strategy
    (reckon.home / "m.gguf").unlink()
    assert scores(solve_walk(reckon, None, "--replay")) == scores(solved)


def test_it_keeps_to_its_budget_and_resumes(reckon):
    first = learn_walk(reckon, "--json", "--budget", "calls=120")
    assert int(re.search(r"with (\d+) new calls", first.err)[1]) <= 120
    assert first["judge"]["problems"] == 6
    weights = (reckon.home / "learned.judge").read_text()
    learn_again(reckon, "--budget", "calls=120")
    assert (reckon.home / "learned.judge").read_text() == weights
    learn_again(reckon)
    assert "with 0 new calls" in learn_again(reckon).err


def test_a_budget_with_no_room_leaves_no_file(reckon):
    result = learn_walk(reckon, "--budget", "calls=3")
    assert result.code == 1 and "nothing to learn from" in result.err
    assert not list(reckon.home.glob("learned.*"))


def test_it_says_when_learning_did_not_help_or_the_model_adds_nothing(reckon):
    result = learn_walk(
        reckon, rows=8, rules=learning.RULES.replace('["left", "right"]', '["right"]')
    )
    assert "Learning did not help" in result.out and "The model adds nothing" in result.out


def test_states_that_it_was_fitted_to_are_held_out_too(reckon):
    result = learn_walk(reckon, "--json", rows=8, rules=learning.RULES.replace("{name}", ""))
    assert result["ranking"] == {"pairs": 0, "examples": 0, "left_out": 22}
    assert (judges(result)["learned"]["correct"], judges(result)["unseen"]["correct"]) == (2, 0)


FORKS = """
import json, sys

for line in sys.stdin:
    request = json.loads(line)
    path = request["state"] + request["move"] if request["op"] == "step" else ""
    moves = ["g", "d", "e"] if not path else [] if path == "dd" else [path[0]]
    node = {"state": path, "text": request["input"] + path, "moves": moves}
    print(json.dumps(node | {"solved": path == "ggg"}), flush=True)
"""


def test_a_state_is_a_dead_end_only_if_all_below_it_was_searched(reckon):
    """Of the three ways, one reaches the goal, one ends, and one is cut at the depth limit."""
    result = learn_walk(reckon, "--json", rows=4, rules=FORKS)
    assert result["judge"]["examples"] == 3 * len(["g", "gg", "d", "dd"]), result.err
    endless = learn_walk(reckon, rows=4, rules=FORKS.replace('"g", ', ""))
    assert endless.code == 3 and "nothing to learn from" in endless.err


def test_rules_that_want_the_best_score_teach_the_way_to_it(reckon):
    ends = '{"solved": len(path) == 2, "score": path.count("g") / 2}'
    rules = FORKS.replace('{"solved": path == "ggg"}', ends).replace("+ path,", "+ 9 * path,")
    result = learn_walk(reckon, "--json", "-s", "tot-bfs:beam=1", rules=rules, goal="best")
    assert result.code == 0, result.err
    assert judges(result)["learned"]["correct"] == result["held_out"]["rows"] == 6
    assert judges(result)["random"]["correct"] < 6 and "scores more" in result["verdict"]


@pytest.mark.parametrize(
    "kind", [tiny_model.deep, tiny_model.windowed, tiny_model.hybrid, tiny_model.recurrent]
)
def test_shared_prefixes_and_batches_change_no_score(reckon, kind):
    assert learn_walk(reckon, rows=4, kind=kind).code == 0
    shared = scores(solve_walk(reckon, f"tot-bfs:{LEARNED}", "--no-store"))
    alone = solve_walk(reckon, f"tot-bfs:{LEARNED}", "--no-store", "--no-prefix-cache", "-j", 1)
    assert len(shared) > 5 and scores(alone) == pytest.approx(shared, abs=0.02)


def test_a_pass_ends_early_and_no_reply_is_written_on_its_cells(reckon, service):
    same = {"system": "Is it near?", "text": "{{state}}"}
    learn_walk(reckon, rows=4, prompts={"value": same, "answer": same})
    logged = solve_walk(reckon, None, "--no-store", env={"RECKON_LOG": "1"})
    depth = json.loads((reckon.home / "learned.judge").read_text())["depth"]
    assert set(re.findall(r"ends a pass of \d+ rows at depth (\d)", logged.err)) == {str(depth)}
    words = [*MODEL, "--no-store", "--task", "learned.yaml"]
    judged, clean = service(*words), service(*words)
    assert judged.chat("learned/best-first:" + LEARNED, "new 6").status == 200
    greedy = {"max_tokens": 12, "temperature": 0}
    replies = [server.chat("learned/io", "new 5", **greedy) for server in (judged, clean)]
    assert [reply["reckon"]["usage"]["reused_prompt_tokens"] for reply in replies] == [0, 0]


def test_a_judge_that_does_not_fit_is_refused_by_name(reckon, serve):
    learn_walk(reckon, rows=4)
    path = reckon.home / "learned.judge"
    whole = path.read_text()

    def refusal(*words, strategy=None):
        result = solve_walk(reckon, strategy, *words)
        assert result.code == 2, result.err
        return result.err

    reckon.write("other.gguf", tiny_model.random_model(tiny_model.deep, seed=1))
    for words in [], ["--no-store"]:
        said = refusal("--judge-model", "other.gguf", *words)
        assert re.search("learned.judge was learned on the model m.gguf, and other.gguf", said)
    assert "needs a judge of answers" in refusal(strategy="cot-sc:evaluate=learned")
    over_http = reckon("solve", "learned.yaml", "new 6", *serve("right").flags)
    assert over_http.code == 2 and "--judge-model FILE.gguf" in over_http.err
    for text in whole[:-99], "", "[]", re.sub(r'"weights":\[[^,]*', '"weights":[7.5', whole):
        path.write_text(text)
        assert "learned.judge is damaged" in refusal()
    path.write_text(whole.replace('"version":1', '"version":2'))
    assert "learned.judge has version 2" in refusal()
    path.write_text(whole)
    rewrite_judge(path, weights=[1, 2], bias=0)
    assert "learned.judge has 2 weights" in solve_walk(reckon, None).err
    path.write_text(whole)
    reckon.write("walk.yaml", learning.TASK | {"prompts": {"value": "Now: {{state}}"}})
    assert "learned.judge was learned with another description or `value` prompt" in refusal()


@pytest.mark.parametrize(
    ("words", "setup", "code", "message"),
    [
        (["-s", "cot"], {}, 2, "needs a strategy that takes `evaluate`"),
        ([], {"rows": 3}, 2, "at least 4 rows"),
        (["-o", "walk.yaml"], {}, 2, "would destroy"),
        ([], {"kind": tiny_model.transformer}, 3, "hidden states of m.gguf cannot be read"),
    ],
)
def test_what_cannot_be_learned_is_refused(reckon, words, setup, code, message):
    result = learn_walk(reckon, *words, **setup)
    assert result.code == code and message in result.err, result.err


SUMS = {"description": "Add.", "input": "question", "label": "answer", "answer": "number"}


def careless_majority(request):
    """Two chains of five show their work and are right. The others agree on a wrong answer."""
    number = int(re.findall(r"echo (\d+)", request.prompt)[-1])
    chains = [f"{'~' * (20 + i)}\nAnswer: {number + 1}" for i in range(3)]
    chains += [f"{'#' * (20 + i)}\nAnswer: {number}" for i in range(2)]
    return completion(chains[: request.n])


def learn_answers(reckon, server, *words, **keys):
    reckon.write("m.gguf", tiny_model.random_model(tiny_model.deep))
    reckon.write(
        "sums.yaml", SUMS | {"prompts": {"reason": "{{input}}", "value": "{{steps}}"}} | keys
    )
    rows = [json.dumps({"question": f"echo {n}", "answer": n}) for n in range(10, 26)]
    reckon.write("sums.jsonl", "\n".join(rows))
    flags = [*server.flags, "--judge-model", "m.gguf", "--threads", 1]
    return flags, reckon(
        "learn", "sums.yaml", "sums.jsonl", "-o", "learned.yaml", "--json", *flags, *words
    )


def test_a_model_in_process_judges_the_answers_of_one_over_http(reckon, serve):
    flags, result = learn_answers(reckon, serve(careless_majority))
    assert result["strategy"] == "cot-sc:evaluate=learned", result.err
    assert (judges(result)["learned"]["correct"], judges(result)["plain"]["correct"]) == (4, 0)
    assert result["held_out"]["against"] == "cot-sc"
    for strategy, answer in [
        ("cot-sc", "78"),
        ("cot-sc:evaluate=learned,early=on", "77"),
        ("best-of-n:evaluate=learned", "77"),
    ]:
        solved = reckon("solve", "learned.yaml", "echo 77", "-s", strategy, "--json", *flags)
        assert solved["answer"] == answer and ("evaluate" in solved["strategy"]) == (answer == "77")


@pytest.mark.parametrize("strategy", ["ab-mcts:steps=3,", "refine:n=5,rounds=1,"])
def test_other_strategies_that_choose_among_answers_use_it(reckon, serve, strategy):
    flags, _ = learn_answers(reckon, serve(careless_majority))
    spec = strategy + "evaluate=learned"
    result = reckon("solve", "learned.yaml", "echo 77", "-s", spec, "--graph", *flags)
    assert "learned judge" in [exchange["name"] for exchange in result["exchanges"]], result.err


def test_steps_that_a_model_proposes_are_labelled_by_following_them(reckon, serve):
    def script(request):
        number = int(re.findall(r"echo (\d+)", request.prompt)[-1])
        if request.prompt.startswith("propose"):
            return "~~~~~~ guess it\n###### work it out"
        return f"Answer: {number + ('#' not in request.prompt)}"

    prompts = {
        "propose": "propose {{input}} {{steps}}",
        "conclude": "{{input}} {{steps}}",
        "value": "{{steps}}",
    }
    _, result = learn_answers(
        reckon, serve(script), "-s", "tot-bfs:depth=1,beam=1", prompts=prompts
    )
    assert result["judge"]["judges"] == "states" and result["held_out"]["correct"] == 4, result.err
    assert result["strategy"] == "tot-bfs:depth=1,beam=1,evaluate=learned"


def test_an_answer_that_was_just_written_is_not_evaluated_again(reckon, serve, small_model):
    learn_answers(reckon, serve(careless_majority))
    copy = reckon.home / "copy.gguf"  # which is loaded apart, and has written nothing
    copy.symlink_to(small_model)
    digest = hashlib.md5(small_model.read_bytes()).hexdigest()
    rewrite_judge(reckon.home / "learned.judge", model_digest=digest, weights=[1] * 576, bias=0)
    words = ["learned.yaml", "What is 2 + 3?", "-s", "cot-sc:n=2,evaluate=learned", "--graph"]
    words += ["-m", small_model, "--threads", 1, "--temperature", 0, "--no-store"]
    kept = reckon("solve", *words, "--no-prefix-cache", env={"RECKON_LOG": "1"})
    again = reckon("solve", *words, "--judge-model", copy, env={"RECKON_LOG": "1"})
    assert "ends a pass" not in kept.err and "ends a pass" in again.err
    assert kept.thoughts()[0]["score"] == pytest.approx(again.thoughts()[0]["score"], abs=0.03)


def test_python_learns_and_solves(reckon, engine, monkeypatch):
    learning.write_walk(reckon)
    monkeypatch.chdir(reckon.home)
    (reckon.home / "out").mkdir()
    opened = engine("m.gguf", threads=1)
    learned = opened.learn("walk.yaml", "walks.txt", out="out/learned.yaml", progress=False)
    assert learned.held_out["correct"] == 6 and learned.verdict in repr(learned)
    assert opened.solve("out/learned.yaml", "new 6").status == "solved"
    with pytest.raises(package.InputError, match="would destroy"):
        package.learn("walk.yaml", "walks.txt", out="walk.yaml", model="m.gguf", no_store=True)


@pytest.mark.slow
def test_the_tutorials_commands_run(reckon):
    """On a tiny model and a few problems."""
    shutil.copytree(ROOT / "examples", reckon.home / "examples")
    reckon.write("m.gguf", tiny_model.random_model(tiny_model.deep))
    text = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/learning.md").read_text(), re.S))
    for line in text.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if words[0] == "python3":
            made = subprocess.check_output([sys.executable, ROOT / words[1], "4", words[3]])
            reckon.write(words[-1], made)
        elif words[0] == "reckon":
            result = reckon(*words[1:], env={"RECKON_MODEL": "m.gguf"})
            assert result.code in (0, 1) and result.out, (line, result.err)
    assert (reckon.home / "learned.judge").exists()
