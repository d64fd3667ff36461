"""What a solve and an evaluation give back."""

import functools
import json
from typing import Any, NamedTuple


class Usage(NamedTuple):
    calls: int
    cached_calls: int
    prompt_tokens: int
    completion_tokens: int
    reasoning_tokens: int
    new_tokens: int
    cost_usd: float | None
    new_cost_usd: float | None
    estimated: bool


class Result:
    """It has each field of `reckon solve --json` as an attribute. These are the usual ones."""

    run: str
    status: str
    stop: str
    answer: str | None
    working: str | None
    feedback: str | None
    score: float | None
    confidence: float | None
    start_score: float | None
    start_feedback: str | None
    tests_run: int | None
    path: list[str]
    warnings: list[str]
    seconds: float

    def __init__(self, summary: bytes, whole: bytes, answer_type: str, schema: Any) -> None:
        self.json: dict[str, Any] = json.loads(summary)
        vars(self).update(self.json)
        self.usage = Usage(*(self.json["usage"][name] for name in Usage._fields))
        self._whole, self._answer_type = whole, answer_type
        self._model = schema if hasattr(schema, "model_validate_json") else None

    @functools.cached_property
    def graph(self) -> list[dict[str, Any]]:
        """Every thought."""
        return list(json.loads(self._whole)["graph"])

    @functools.cached_property
    def value(self) -> Any:
        """The answer as an instance of the Pydantic model, or as parsed JSON, a number or text."""
        if self.answer is None:
            return None
        try:
            if self._model:
                return self._model.model_validate_json(self.answer)
            is_json = self._answer_type in ("json", "list", "number", "math")
            return json.loads(self.answer) if is_json else self.answer
        except ValueError:
            if not self._model:
                return self.answer
            if self.status == "unsolved":
                return None
            raise

    def __repr__(self) -> str:
        return f"Result(status={self.status!r}, answer={self.answer!r}, run={self.run!r})"

    def _repr_html_(self) -> str:
        from ._notebook import search_html

        return search_html(self.json, self.graph)


class Report:
    """`summary` is what `reckon eval --json` prints, and `rows` has a flat dict for each run."""

    def __init__(self, summary: bytes, table: bytes, rows: list[bytes]) -> None:
        self.summary: dict[str, Any] = json.loads(summary)
        self.rows = [_flat(json.loads(row)) for row in rows]
        self._table = table.decode()

    def __repr__(self) -> str:
        return self._table

    def _repr_html_(self) -> str:
        from ._notebook import report_html

        return report_html(self.summary, self._table)


class Tuning:
    """`summary` is what `reckon tune --json` prints. The rest are its members, and the runs."""

    def __init__(self, summary: bytes, table: bytes, rows: list[bytes]) -> None:
        self.summary: dict[str, Any] = json.loads(summary)
        self.strategy: str = self.summary["strategy"]
        self.held_out: dict[str, Any] | None = self.summary["held_out"]
        self.rows = [_flat(json.loads(row)) for row in rows]
        self._table = table.decode()

    def __repr__(self) -> str:
        return self._table


class Learning(Tuning):
    """`summary` is what `reckon learn --json` prints. The rest are its members, and the runs."""

    def __init__(self, summary: bytes, table: bytes, rows: list[bytes]) -> None:
        super().__init__(summary, table, rows)
        self.helped: bool | None = self.summary["helped"]
        self.verdict: str = self.summary["verdict"]


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    usage, agreement = row.pop("usage"), row.pop("agreement")
    row.pop("models", None)
    share = agreement["votes"] / agreement["of"] if agreement else row["confidence"]
    return {**row, **usage, "agreement": share}
