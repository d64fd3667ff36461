"""The search as a strategy in Python sees it."""

import contextlib
import math
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from ctypes import POINTER, byref, c_int64
from typing import Any, overload

from . import _library
from ._errors import Error
from ._job import Job
from ._library import c, encoded


class Stopped(BaseException):
    """Ends a strategy at a budget or a cancel. Its best answer so far is then the result."""


def _text(value: bytes | None) -> str | None:
    return None if value is None else value.decode()


class Thought:
    """The input, a step or an answer. Its members are as in a result's graph."""

    def __init__(self, search: "Search", id: int) -> None:
        self.id = id
        self._search = search
        self._scoring: Thoughts | None = None  # under way
        self._refresh()

    def _refresh(self) -> None:
        facts = c.search_thought(self._search._handle, self.id).contents
        self.text: str = facts.text.decode()
        self.hops: int = facts.hops
        self.state = _text(facts.state)
        self.answer = _text(facts.answer)
        self._parent: int = facts.parent
        self._reason = _text(facts.reason)
        self._score: float | None = None if math.isnan(facts.score) else facts.score
        self._passed: bool | None = None if facts.passed < 0 else bool(facts.passed)

    def _scored(self) -> "Thought":
        if self._scoring is not None:
            self._scoring._wait()
        return self

    @property
    def score(self) -> float | None:
        """Its check's score, or else its value from 0 to 1."""
        return self._scored()._score

    @property
    def passed(self) -> bool | None:
        """None until it is checked."""
        return self._scored()._passed

    @property
    def feedback(self) -> str | None:
        """What its check or the judge said."""
        return self._scored()._reason

    @property
    def parent(self) -> "Thought | None":
        return self._search._thought(self._parent) if self._parent >= 0 else None

    def __repr__(self) -> str:
        return f"Thought({self.id}, {self.text!r:.60})"


class Thoughts(Sequence[Thought]):
    """Work that has been started. Reading it waits, and sends all that has been started so far."""

    def __init__(self, search: "Search", work: int | None) -> None:
        if not work:
            raise Stopped
        self._search = search
        self._work = work
        self._thoughts: list[Thought] | None = None

    def _wait(self) -> list[Thought]:
        if self._thoughts is None:
            search, ids = self._search, POINTER(c_int64)()
            count = c.search_wait(search._handle, self._work, byref(ids))
            if not count and c.search_is_stopped(search._handle):
                raise Stopped
            self._thoughts = [search._thought(ids[i]) for i in range(count)]
            for thought in self._thoughts:
                thought._refresh()
        return self._thoughts

    @overload
    def __getitem__(self, index: int) -> Thought: ...
    @overload
    def __getitem__(self, index: slice) -> list[Thought]: ...
    def __getitem__(self, index: int | slice) -> Thought | list[Thought]:
        return self._wait()[index]

    def __len__(self) -> int:
        return len(self._wait())

    def __iter__(self) -> Iterator[Thought]:
        return iter(self._wait())

    def __add__(self, other: Iterable[Thought]) -> list[Thought]:
        return [*self, *other]

    def __radd__(self, other: Iterable[Thought]) -> list[Thought]:
        return [*other, *self]

    def __repr__(self) -> str:
        return "Thoughts(...)" if self._thoughts is None else f"Thoughts({self._thoughts})"


Some = Thought | Iterable[Thought]


class Search:
    """Each method starts calls and returns at once, so what is started together runs together."""

    def __init__(self, handle: int) -> None:
        self._open = handle
        self._thread: int | None = threading.get_ident()
        self._known: dict[int, Thought] = {}
        self.root = self._thought(0)
        self.input = self.root.text

    @property
    def _handle(self) -> int:
        if self._thread != threading.get_ident():
            raise Error("a search serves only its strategy's own thread, until that returns")
        return self._open

    def _thought(self, id: int) -> Thought:
        if id not in self._known:
            self._known[id] = Thought(self, id)
        return self._known[id]

    def _own(self, some: Some) -> list[Thought]:
        thoughts = [some] if isinstance(some, Thought) else list(some)
        for thought in thoughts:
            if not isinstance(thought, Thought) or thought._search is not self:
                raise TypeError(f"{thought!r:.80} is no thought of this search")
        return thoughts

    def _start(self, function: Callable[..., Any], some: Some, *words: object) -> Thoughts:
        ids = [thought.id for thought in self._own(some)]
        return Thoughts(self, function(self._handle, *words, (c_int64 * len(ids))(*ids), len(ids)))

    @property
    def solved(self) -> bool:
        """Whether an answer has passed an exact check."""
        return bool(c.search_is_solved(self._handle))

    def sample(self, n: int = 1) -> Thoughts:
        """New answers, with their working. Those that cannot be read are left out."""
        return Thoughts(self, c.search_sample(self._handle, n))

    def ask(self, prompt: str, n: int = 1, parents: Some = (), answers: bool = False) -> Thoughts:
        """New replies to a prompt of your own. With `answers`, each is read as an answer."""
        return self._start(c.search_ask, parents, encoded(prompt), n, answers)

    def propose(self, thoughts: Some) -> Thoughts:
        """The next steps from these: verified, merged, and checked where they are answers."""
        return self._start(c.search_propose, thoughts)

    def value(self, thoughts: Some) -> Thoughts:
        """Sets the `score` of each by the evaluator, and gives them best first."""
        given = self._own(thoughts)
        ranked = self._start(c.search_value, given)
        for thought in given:
            thought._scoring = ranked
        return ranked

    def check(self, thoughts: Some) -> Thoughts:
        """Sets the `passed` and `score` of each. Unlike the others, it waits."""
        checked = self._start(c.search_check, thoughts)
        checked._wait()
        return checked


Strategy = Callable[[Search], Thought | None]


def strategy_callback(job: Job[Any], function: Strategy) -> Any:
    def run(handle: int, payload: None) -> int:
        search = Search(handle)
        try:
            with contextlib.suppress(Stopped):
                if (chosen := function(search)) is not None:
                    return search._own([chosen])[0].id
            return _library.BEST_SO_FAR
        except BaseException as error:
            job.fail(error)
            return _library.STRATEGY_BROKEN
        finally:
            search._thread = None

    return _library.Strategy(run)
