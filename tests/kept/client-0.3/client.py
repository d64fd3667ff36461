"""Written against the package of 0.3.0. It exits 0 while that release's promises hold."""

import reckon

with reckon.Engine(model=lambda request: "Answer: 12", store="store.db") as engine:
    orders = [{"text": "A dozen eggs, please."}, {"text": "Twelve eggs."}]
    rows = engine.batch("ask", orders, question="How many eggs?", choices=[6, 12, 24])
    assert [(row["text"], str(row["answer"])) for row in rows] == [
        (order["text"], "12") for order in orders
    ]
    assert all(0 <= row["agreement"] <= 1 for row in rows)
    result = engine.solve("math", "What is 3 times 4?", "cot", check=lambda _, it: it == "12")
    assert result.status == "solved"

(line,) = reckon.export([result.run], format="sft", store="store.db")
assert "Answer: 12" in str(line)
