"""`auto` and `--escalate` as strategies: what they run, and that a dry run says so."""

import re

import pytest
from support.documents import document, limited, reader

LONG = document(30_000, []) + " Fact n0 is 1."  # last, so that `find` reads all that it planned


def plan_and_run(reckon, server, *words):
    given = ["solve", *words, "--json", "-j", 1, *server.flags]
    plan = reckon(*given, "--dry-run")
    assert (plan.code, server.requests) == (0, [])
    result = reckon(*given)
    assert plan["first_requests"][0]["messages"] == server.requests[0].body["messages"]
    assert len(server.requests) <= plan["most_calls"]
    return plan, result


def test_an_input_that_fits_gets_the_default_strategy(reckon, serve):
    server = serve("Answer: 4")
    task = reckon.write("t.yaml", {"extends": "math", "strategy": "cot-sc:n=5"})
    plan, result = plan_and_run(reckon, server, task, "q")
    assert plan["strategy"] == result["strategy"] == "cot-sc:n=5,early=off"
    assert (plan["most_calls"], plan["most_samples"]) == (1, 5)
    assert reckon("solve", task, "q", "--json", "--replay", *server.flags)["answer"] == "4"


def test_a_task_whose_default_is_auto_gets_a_chain(reckon, serve):
    task = reckon.write("t.yaml", {"extends": "math", "strategy": "auto"})
    plan, result = plan_and_run(reckon, serve("Answer: 4"), task, "q")
    assert plan["strategy"] == result["strategy"] == "cot"


def test_it_takes_no_parameter_and_escalate_is_no_name(reckon, serve):
    server = serve("")
    for spec in "auto:n=3", "escalate":
        assert reckon.solve(server, "math", "q", spec).code == 2 and not server.requests


@pytest.mark.parametrize("words", [[], ["-s", "auto"]])
@pytest.mark.parametrize(("question", "graph"), [("Who?", "find"), ("How many deeds?", "total")])
def test_a_dry_run_shows_the_graph_for_what_is_known_not_to_fit(
    reckon, serve, words, question, graph
):
    server = serve(reader)
    given = ["ask", question, "--field", f"document={LONG}", "--context", 2000, *words]
    plan, result = plan_and_run(reckon, server, *given)
    assert plan["strategy"] == result["strategy"] and f"got:graph={graph}" in plan["strategy"]
    likely = int(re.search(r"that takes about (\d+) calls", plan["plan"])[1])
    assert likely == pytest.approx(len(server.requests), rel=0.2)
    assert "ask for working" not in plan["plan"] and result["answer"] == "1"


def test_with_an_unknown_context_the_plan_has_both_ways(reckon, serve):
    given = ["ask", "Who?", "--field", f"document={LONG}", "-s", "auto"]
    plan, result = plan_and_run(reckon, serve(limited(reader)), *given)
    assert plan["strategy"] == "cot" and result["strategy"].startswith("got:graph=find")
    assert "read it in parts by got:graph=find:\n  retrieve" in plan["plan"]


@pytest.mark.parametrize("strategy", ["auto", "cot", "cot-sc:n=3"])
def test_a_dry_run_counts_the_calls_to_both_models(reckon, serve, strategy):
    server = serve("No idea.")
    plan, result = plan_and_run(reckon, server, "math", "q", "-s", strategy, "--escalate", "large")
    assert result["escalated"] and plan["strategy"] == result["strategy"]
    assert plan["most_calls"] == len(server.requests) == 2
    assert plan["most_samples"] == sum(request.n for request in server.requests)


def test_the_second_model_reads_a_long_input_by_the_same_graph(reckon, serve):
    server = serve(lambda r: reader(r) if r.body["model"] == "large" else "Answer: none")
    given = ["ask", "Who?", "--field", f"document={LONG}", "--context", 2000, "--escalate", "large"]
    plan, result = plan_and_run(reckon, server, *given)
    assert (result["escalated"], result["answer"]) == (True, "1") and result["sources"]
    assert plan["strategy"] == result["strategy"] and "split" in result["warnings"][0]


def test_a_sweep_runs_it_once(reckon, serve):
    rows = reckon.write("rows.jsonl", '{"question": "q", "answer": "4"}')
    words = ["-s", "auto", "-s", "cot-sc", "--sweep", "n=1,3"]
    summary = reckon.eval(serve("Answer: 4"), "math", rows, *words)
    assert [it["correct"] for it in summary["strategies"]] == [1, 1, 1]
