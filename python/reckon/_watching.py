"""The library's events: progress on standard error, notices to the logger "reckon", and rows."""

import functools
import math
import sys
import time
from typing import Any

from . import _library
from ._job import Job

SECONDS_IN_PLACE, SECONDS_IN_A_LOG = 0.2, 10.0


def log(text: str, is_trouble: bool) -> None:
    import logging

    logging.getLogger("reckon").log(logging.WARNING if is_trouble else logging.INFO, "%s", text)


class Watcher:
    def __init__(self, job: Job[Any], shows_progress: bool) -> None:
        self.rows: dict[int, bytes] = {}
        self.shows_scores = False
        self._job = job
        self._shows_progress = shows_progress
        self._in_place = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        self._next_line = time.monotonic() + (0 if self._in_place else SECONDS_IN_A_LOG)
        self._latest = self._sent = self._shown = ""

    def watch(self, pointer: Any, payload: None) -> None:
        event = pointer.contents
        if event.kind == _library.EVENT_ROW:
            self.rows[event.done] = event.text
        elif event.kind == _library.EVENT_NOTICE:
            text = event.text.decode(errors="replace")
            self._job.tell(functools.partial(log, text, bool(event.topic)))
        elif event.kind == _library.EVENT_EVAL:
            self._offer(f"{event.done} of {event.total} runs in {event.seconds:.0f} s")
        elif event.kind == _library.EVENT_SEARCH and self.shows_scores:
            if not math.isnan(event.best_score):
                self._offer(f"the best score so far is {event.best_score:.6g}")
        elif event.kind == _library.EVENT_SETUP and event.total:
            self._offer(f"{event.text.decode(errors='replace')}: {event.done / event.total:.0%}")

    def _offer(self, line: str) -> None:
        self._latest = line
        if self._shows_progress and line != self._sent and time.monotonic() >= self._next_line:
            self._next_line = time.monotonic() + (
                SECONDS_IN_PLACE if self._in_place else SECONDS_IN_A_LOG
            )
            self._sent = line
            self._job.tell(functools.partial(self._show, line, not self._in_place))

    def _show(self, line: str, ends: bool) -> None:
        text = f"\rreckon: {line:{len(self._shown) or 1}}" if self._in_place else f"reckon: {line}"
        print(text + "\n" * ends, end="", file=sys.stderr, flush=True)  # threads share the stream
        self._shown = line

    def finish(self, always: bool) -> None:
        is_done = not self._latest or (self._latest == self._sent and not self._in_place)
        if self._shows_progress and not is_done and (always or self._sent):
            self._job.tell(functools.partial(self._show, self._latest, True))
