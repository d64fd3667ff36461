"""The engine, and the functions that open one for a single call."""

import atexit
import contextlib
import functools
import json
import os
import sys
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from ctypes import byref
from typing import Any, TypeVar

from . import _frames, _job, _library
from ._callbacks import Request, Rules
from ._connection import Connection
from ._errors import Error, InputError
from ._job import Job
from ._learned import LearnedFiles
from ._library import c, encoded, made
from ._results import Learning, Report, Result, Tuning
from ._search import Strategy
from ._task import Checker, Choices, Files, Grader, OpenTask, Parts, Paths, open_task, paths_in
from ._values import Task, rows_as_lines, settings, to_json
from ._watching import Watcher, log

T = TypeVar("T")
Model = str | os.PathLike[str] | Callable[[Request], str]

_engines: "weakref.WeakSet[Engine]" = weakref.WeakSet()


class Engine:
    """A model, a store and a budget, which any threads may share.

    It takes each option of the command by its long name, such as `base_url`.
    """

    def __init__(self, model: Model | None = None, **options: Any) -> None:
        self._connection: Connection | None = Connection(model, options)
        self._checks_in_turn = int(options.get("check_jobs") or 1) == 1
        _engines.add(self)

    def close(self) -> None:
        """Cancels its searches, and frees the model."""
        self._connection = None
        _job.cancel_all(
            [job for job in list(_job.running) if job.owner is self], _job.GRACE_SECONDS
        )

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _new_job(
        self, work: Callable[[Job[T], Connection, OpenTask], T], task: Task | Files, parts: Parts
    ) -> Job[T]:
        if not self._connection:
            raise Error("the engine is closed")
        self._connection.check_usable()
        held = [self._connection]  # only until the work ends, whoever keeps the job

        def run(job: Job[T]) -> T:
            connection = held.pop()
            try:
                with connection.raising_causes(), open_task(job, task, parts) as opened:
                    return work(job, connection, opened)
            finally:
                del connection

        return Job(run, self, self._checks_in_turn)

    def _solving(
        self,
        task: Task | Files,
        input: object,
        strategy: str | Strategy | None,
        label: object,
        parts: Parts,
        options: Mapping[str, Any],
        writes: bool = False,
        save_rows: str | os.PathLike[str] | None = None,
    ) -> Job[Result]:
        def work(job: Job[Result], connection: Connection, opened: OpenTask) -> Result:
            spec = None if strategy is None else opened.spec_of(strategy)
            run = made(c.run_new, connection.handle, opened.handle, spec)
            with _watched(job, run, "run", shows_progress=True) as watcher:
                watcher.shows_scores = isinstance(task, Files)
                for name, value in settings(_library.SCOPE_RUN, options):
                    c.run_set_option(run, name, value)
                _set_input(run, input)
                if label is not None:
                    c.run_set_label(
                        run, encoded(label if isinstance(label, str) else to_json(label))
                    )
                if save_rows is not None:  # before the search, it only checks the path
                    c.private_run_save_rows(run, os.fsencode(save_rows))
                c.run_solve(run)
                texts = c.run_json(run, False), c.run_json(run, True)
                result = Result(*texts, opened.answer_type, parts.get("schema"))
                if result.answer is None:
                    for warning in result.warnings:
                        job.tell(functools.partial(log, warning, True))
                if writes and result.status != "unsolved" and not job.is_cancelled:
                    c.run_write(run)
                if save_rows is not None and result.status != "unsolved" and not job.is_cancelled:
                    c.private_run_save_rows(run, os.fsencode(save_rows))
                return result

        return self._new_job(work, task, parts)

    def solve(
        self,
        task: Task,
        input: object,
        strategy: str | Strategy | None = None,
        *,
        check: Checker | None = None,
        grade: Grader | None = None,
        rules: Rules | None = None,
        schema: Any = None,
        choices: Choices | None = None,
        label: object = None,
        save_rows: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> Result:
        """Solves one problem. `options`: seed, temperature, max_tokens and problem_budget."""
        parts = Parts(check=check, grade=grade, rules=rules, schema=schema, choices=choices)
        job = self._solving(task, input, strategy, label, parts, options, save_rows=save_rows)
        return job.wait()

    async def asolve(
        self,
        task: Task,
        input: object,
        strategy: str | Strategy | None = None,
        *,
        check: Checker | None = None,
        grade: Grader | None = None,
        rules: Rules | None = None,
        schema: Any = None,
        choices: Choices | None = None,
        label: object = None,
        save_rows: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> Result:
        """The same for asyncio. Cancelling its task cancels the search."""
        parts = Parts(check=check, grade=grade, rules=rules, schema=schema, choices=choices)
        job = self._solving(task, input, strategy, label, parts, options, save_rows=save_rows)
        return await job.wait_in_loop()

    def improve(
        self,
        instruction: str,
        files: Paths,
        check: str,
        strategy: str | Strategy | None = None,
        *,
        dir: str | os.PathLike[str] = ".",
        minimize: bool = False,
        write: bool = False,
        check_timeout: float | None = None,
        read: Paths = (),
        env: Mapping[str, str | None] | Iterable[str] | str = (),
        show: Paths = (),
        **options: Any,
    ) -> Result:
        """`reckon improve`. The answer is a diff. `options` are those of `solve`.

        `env` has variables for the check. A name with no value stands for your own.
        """
        if not isinstance(check, str):
            raise InputError(
                "the check of improve is a command, which runs in a copy of the folder"
            )
        own = list(
            settings(_library.SCOPE_TASK, {"minimize": minimize, "check_timeout": check_timeout})
        )
        own += [(b"read", path) for path in paths_in(read)]
        if isinstance(env, Mapping):
            env = [name if value is None else f"{name}={value}" for name, value in env.items()]
        own += [(b"env", encoded(each)) for each in ([env] if isinstance(env, str) else env)]
        own += [(b"show", path) for path in paths_in(show)]
        task = Files(os.fsencode(dir), paths_in(files), encoded(check), own)
        parts = Parts()
        given = {"instruction": instruction}
        return self._solving(task, given, strategy, None, parts, options, write).wait()

    def batch(
        self,
        task: Task,
        rows: Any,
        strategy: str | Strategy | None = None,
        *,
        question: str | None = None,
        choices: Choices | None = None,
        schema: Any = None,
        check: Checker | None = None,
        rules: Rules | None = None,
        progress: bool = True,
        **options: Any,
    ) -> Any:
        """Answers every row, as `reckon batch` does, whose flags are the `options`.

        It returns a new data frame if it is given one, and else a list of dicts.
        """
        is_path = isinstance(rows, str | os.PathLike)
        given = rows if is_path else _frames.held(rows)
        if "stride" in options:
            raise InputError("a batch answers every row; give it only those that you want")

        def answered(summary: bytes, text: bytes, lines: list[bytes]) -> Any:
            figures = json.loads(summary)
            if len(lines) < figures["rows"]:
                raise Error("the batch was cancelled")
            if progress:
                print(f"reckon: {text.decode()}", end="", file=sys.stderr)
            each = list(map(json.loads, lines))
            added = {name: [row[name] for row in each] for name in figures["columns"]}
            return each if is_path else _frames.with_columns(given, added)

        parts = Parts(check=check, rules=rules, schema=schema, choices=choices, question=question)
        strategies = [] if strategy is None else [strategy]
        options["batch"] = True
        return self._study(answered, task, given, strategies, parts, progress, options)

    def eval(
        self,
        task: Task,
        rows: Any = None,
        strategies: Iterable[str | Strategy] = (),
        *,
        check: Checker | None = None,
        grade: Grader | None = None,
        rules: Rules | None = None,
        schema: Any = None,
        choices: Choices | None = None,
        question: str | None = None,
        select: str | None = None,
        progress: bool = True,
        **options: Any,
    ) -> Report:
        """Compares strategies. `options` are those of `reckon eval`; `select` is its `--rows`."""
        parts = Parts(
            check=check, grade=grade, rules=rules, schema=schema, choices=choices, question=question
        )
        return self._study(
            Report, task, rows, strategies, parts, progress, options | {"rows": select}
        )

    def tune(
        self,
        task: Task,
        rows: Any = None,
        strategies: Iterable[str | Strategy] = (),
        *,
        check: Checker | None = None,
        grade: Grader | None = None,
        rules: Rules | None = None,
        schema: Any = None,
        choices: Choices | None = None,
        question: str | None = None,
        select: str | None = None,
        progress: bool = True,
        **options: Any,
    ) -> Tuning:
        """Picks a strategy within the engine's budget, as `reckon tune` does."""
        parts = Parts(
            check=check, grade=grade, rules=rules, schema=schema, choices=choices, question=question
        )
        options |= {"rows": select, "tune": True}
        return self._study(Tuning, task, rows, strategies, parts, progress, options)

    def learn(
        self,
        task: Task,
        rows: Any = None,
        strategy: str | None = None,
        *,
        out: str | os.PathLike[str],
        check: Checker | None = None,
        grade: Grader | None = None,
        rules: Rules | None = None,
        schema: Any = None,
        choices: Choices | None = None,
        question: str | None = None,
        select: str | None = None,
        progress: bool = True,
        **options: Any,
    ) -> Learning:
        """Fits a judge within the engine's budget, as `reckon learn` does. `out` gets its task."""
        parts = Parts(
            check=check, grade=grade, rules=rules, schema=schema, choices=choices, question=question
        )
        files = LearnedFiles(out, task, parts)
        options |= {"rows": select, "learn": True}
        strategies = [strategy] if strategy else []
        return self._study(Learning, task, rows, strategies, parts, progress, options, files.write)

    def _study(
        self,
        kind: Callable[[bytes, bytes, list[bytes]], T],
        task: Task,
        rows: Any,
        strategies: Iterable[str | Strategy],
        parts: Parts,
        progress: bool,
        options: Mapping[str, Any],
        keep: Callable[[Any], None] | None = None,
    ) -> T:
        is_path = isinstance(rows, str | os.PathLike)
        lines = None if is_path or rows is None else encoded(rows_as_lines(rows))
        each = (
            [strategies]
            if isinstance(strategies, str) or callable(strategies)
            else list(strategies)
        )

        def work(job: Job[T], connection: Connection, opened: OpenTask) -> T:
            specs = list(map(opened.spec_of, each))
            study = c.eval_new(opened.handle)
            with _watched(job, study, "eval", progress) as watcher:
                given = settings(_library.SCOPE_EVAL, {**options, "row_events": True})
                for name, value in [*given, *((b"strategy", spec) for spec in specs)]:
                    c.eval_set(study, name, value)
                if lines is None:
                    c.eval_read(study, os.fsencode(rows) if is_path else None)
                else:
                    c.eval_read_text(study, b"rows.jsonl", lines)
                c.eval_prepare(study, connection.handle)
                _run_evaluation(job, study)
                if keep:
                    keep(study)
                finished = [watcher.rows[place] for place in sorted(watcher.rows)]
                return kind(
                    c.eval_summary(study, b"json"), c.eval_summary(study, b"text"), finished
                )

        return self._new_job(work, task, parts).wait()


@contextlib.contextmanager
def _watched(job: Job[Any], handle: Any, kind: str, shows_progress: bool) -> Iterator[Watcher]:
    """Takes a run or an evaluation, which the job can then cancel."""
    watcher = Watcher(job, shows_progress)
    table = _library.ObserverTable(watch=_library.Watcher(watcher.watch))
    try:
        getattr(c, f"{kind}_use")(handle, byref(table))
        with job.cancelled_by(functools.partial(getattr(c, f"{kind}_cancel"), handle)):
            yield watcher
    finally:
        watcher.finish(always=kind == "eval")
        getattr(c, f"{kind}_free")(handle)


def _set_input(run: Any, given: object) -> None:
    if isinstance(given, str):
        c.run_set_input(run, None, encoded(given))
    else:
        c.run_set_json(run, encoded(to_json(given)))


def _run_evaluation(job: Job[Any], study: int) -> None:
    """A few failed runs must not cost the report on all the others."""
    try:
        c.eval_run(study)
    except Error as error:
        if not c.private_eval_is_usable(study):
            raise
        job.tell(functools.partial(log, str(error), True))


def _split(
    keywords: dict[str, Any], method: Callable[..., object], scope: int = 0
) -> tuple[Engine, dict[str, Any]]:
    """Opens an engine with the keywords that are neither the method's nor options of that scope."""
    code = method.__code__
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    own = {
        name: value
        for name, value in keywords.items()
        if name in parameters or _library.option_type(scope, name) != _library.NO_SUCH_OPTION
    }
    return Engine(**{name: keywords[name] for name in keywords if name not in own}), own


def solve(
    task: Task, input: object, strategy: str | Strategy | None = None, **keywords: Any
) -> Result:
    """`Engine.solve`, on an engine that it opens with the other keywords."""
    engine, own = _split(keywords, Engine.solve)
    with engine:
        return engine.solve(task, input, strategy, **own)


def improve(instruction: str, files: Paths, *arguments: Any, **keywords: Any) -> Result:
    """`Engine.improve`, on an engine that it opens with the other keywords."""
    engine, own = _split(keywords, Engine.improve)
    with engine:
        return engine.improve(instruction, files, *arguments, **own)


def batch(task: Task, rows: Any, strategy: str | Strategy | None = None, **keywords: Any) -> Any:
    """`Engine.batch`, on an engine that it opens with the other keywords."""
    engine, own = _split(keywords, Engine.batch, _library.SCOPE_EVAL)
    with engine:
        return engine.batch(task, rows, strategy, **own)


def eval(
    task: Task, rows: Any = None, strategies: Iterable[str | Strategy] = (), **keywords: Any
) -> Report:
    """`Engine.eval`, on an engine that it opens with the other keywords."""
    engine, own = _split(keywords, Engine.eval, _library.SCOPE_EVAL)
    with engine:
        return engine.eval(task, rows, strategies, **own)


def learn(task: Task, rows: Any = None, strategy: str | None = None, **keywords: Any) -> Learning:
    """`Engine.learn`, on an engine that it opens with the other keywords."""
    engine, own = _split(keywords, Engine.learn, _library.SCOPE_EVAL)
    with engine:
        return engine.learn(task, rows, strategy, **own)


@atexit.register
def _close_all() -> None:
    """A search must not call back into an interpreter that is ending."""
    _job.cancel_all(list(_job.running), _job.EXIT_SECONDS)
    for engine in list(_engines):
        engine.close()
