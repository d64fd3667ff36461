"""One solve or evaluation.

The library blocks, so it runs on a thread of its own while the caller waits in Python. There the
caller gets Ctrl-C and other signals as usual, and runs the user's checks and rules, which may be
tied to its thread as an SQLite connection is.
"""

import contextlib
import contextvars
import os
import queue
import threading
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    import asyncio

T = TypeVar("T")
GRACE_SECONDS = 1.0  # for a cancelled job to store what it has; it then goes on by itself
EXIT_SECONDS = 5.0

running: "set[Job[Any]]" = set()
os.register_at_fork(after_in_child=running.clear)


class Abandoned(Exception):
    """The job has failed or been cancelled, so the user's code is not called again."""


class Job(Generic[T]):
    def __init__(self, work: "Callable[[Job[T]], T]", owner: object, calls_back_home: bool) -> None:
        self.owner = owner
        self.is_cancelled = False
        self._work = work
        self._calls_back_home = calls_back_home
        self._context = contextvars.copy_context()
        self._errands: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._lock = threading.RLock()  # guards the next two, and `is_cancelled`
        self._cancel: Callable[[], None] | None = None
        self._waiting: set[queue.SimpleQueue[Any]] = set()
        self._failure: BaseException | None = None
        self._results: list[T] = []
        self._loop: asyncio.AbstractEventLoop | None = None
        self._on_end: Callable[[], object] = lambda: self._errands.put(None)
        self._ended = threading.Event()

    def _run(self) -> None:
        try:
            self._results.append(self._work(self))
        except BaseException as error:
            self.fail(error)
        finally:
            running.discard(self)
            self._ended.set()
            with contextlib.suppress(RuntimeError):  # the event loop has closed
                self._on_end()

    def _start(self) -> None:
        running.add(self)
        context = self._context.copy()
        threading.Thread(target=context.run, args=[self._run], name="reckon", daemon=True).start()

    def _outcome(self) -> T:
        if self._failure:
            raise self._failure
        return self._results[0]

    def wait(self) -> T:
        try:
            self._start()
            while errand := self._errands.get():
                errand()
        except BaseException:
            self.cancel()
            self._ended.wait(GRACE_SECONDS)
            raise
        return self._outcome()

    async def wait_in_loop(self) -> T:
        import asyncio

        loop = self._loop = asyncio.get_running_loop()
        ended = loop.create_future()
        self._calls_back_home = False
        self._on_end = lambda: loop.call_soon_threadsafe(ended.set_result, None)
        self._start()
        try:
            await asyncio.shield(ended)
        except BaseException:
            self.cancel()
            await asyncio.wait([ended], timeout=GRACE_SECONDS)
            raise
        return self._outcome()

    def cancel(self) -> None:
        with self._lock:
            self.is_cancelled = True
            if self._cancel:
                self._cancel()
            for reply in self._waiting:
                reply.put((None, Abandoned()))

    def fail(self, error: BaseException) -> None:
        """The first error is the one that the caller gets."""
        with self._lock:
            if not self._failure and not isinstance(error, Abandoned):
                self._failure = error
        self.cancel()

    def join(self, deadline: float) -> None:
        self._ended.wait(deadline - time.monotonic())

    @contextlib.contextmanager
    def cancelled_by(self, cancel: Callable[[], None]) -> Iterator[None]:
        with self._lock:
            self._cancel = cancel
            if self.is_cancelled:
                cancel()
        try:
            yield
        finally:
            with self._lock:
                self._cancel = None

    def tell(self, show: Callable[[], None]) -> None:
        """Has the caller show something, as a notebook gives its output to the right cell."""
        if self._loop:
            show()
        else:
            self._errands.put(show)

    def _hand_over(self, send: "Callable[[queue.SimpleQueue[Any]], object]") -> Any:
        reply: queue.SimpleQueue[Any] = queue.SimpleQueue()
        with self._lock:
            if self.is_cancelled:
                raise Abandoned
            self._waiting.add(reply)
        send(reply)
        value, error = reply.get()
        with self._lock:
            self._waiting.remove(reply)
        if error:
            raise error
        return value

    def _await(self, awaitable: Any) -> Any:
        import asyncio

        if not (loop := self._loop):
            awaitable.close()
            raise TypeError("only asolve can call an async function")
        future = asyncio.run_coroutine_threadsafe(awaitable, loop)
        try:
            self._hand_over(lambda reply: future.add_done_callback(lambda _: reply.put((0, None))))
            return future.result()
        finally:
            future.cancel()

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Calls the user's code, for one of the library's threads."""

        def errand(reply: "queue.SimpleQueue[Any]") -> None:
            try:
                reply.put(
                    (None, Abandoned()) if self.is_cancelled else (function(*arguments), None)
                )
            except Exception as error:
                reply.put((None, error))

        if self._calls_back_home:
            value = self._hand_over(lambda reply: self._errands.put(lambda: errand(reply)))
        elif self.is_cancelled:
            raise Abandoned
        else:
            value = self._context.copy().run(function, *arguments)
        return self._await(value) if hasattr(value, "__await__") else value


def cancel_all(jobs: "list[Job[Any]]", seconds: float) -> None:
    deadline = time.monotonic() + seconds
    for job in jobs:
        job.cancel()
    for job in jobs:
        job.join(deadline)
