"""Written against the package of 0.2.0. It exits 0 while that release's promises hold."""

import reckon


def first_that_passes(search):
    return next(thought for thought in search.check(search.sample(2)) if thought.passed)


def check(question, answer):
    return reckon.Check(answer == "7", score=1, feedback="fine", key="odd")


with reckon.Engine(model=lambda request: "Answer: 7", budget={"calls": 500}) as engine:
    result = engine.solve("math", "Name a prime.", first_that_passes, check=check)
    assert (result.status, result.value, result.key, result.usage.calls) == ("solved", 7, "odd", 2)
    rows = [{"question": f"q{i}", "answer": 7} for i in range(4)]
    report = engine.eval("math", rows, ["cot", "cot-sc"], sweep={"n": [1, 3]})
    assert [it["accuracy"] for it in report.summary["strategies"]] == [1, 1, 1]
    assert len(report.rows) == 12
    tuned = engine.tune("math", rows, ["cot", "cot-sc"])
    assert (tuned.strategy, tuned.held_out["accuracy"]) == ("cot", 1)
