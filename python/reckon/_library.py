"""include/reckon.h in ctypes, which frees the GIL for each call."""

import ctypes
import functools
import os
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, Structure, c_bool, c_double, c_int, c_int64, c_size_t
from ctypes import c_char_p as Text
from ctypes import c_void_p as Pointer
from typing import Any

from ._errors import BY_CAUSE, Error, InputError

TABLE_VERSION = 1
CHECK_FAIL, CHECK_PASS, CHECK_BROKEN = range(3)
FINISH_COMPLETE, FINISH_BROKEN = 0, 3
EVENT_SETUP, EVENT_SEARCH, EVENT_NOTICE, EVENT_EVAL, EVENT_ROW = range(5)
BEST_SO_FAR, STRATEGY_BROKEN = -1, -2
SCOPE_ENGINE, SCOPE_RUN, SCOPE_TASK, SCOPE_EVAL = 1, 2, 4, 8  # as in src/config/options.h
NO_SUCH_OPTION, TAKES_LIST, TAKES_JSON, TAKES_PRICE = range(-1, 3)


def struct(**members: Any) -> type[Structure]:
    return type("Struct", (Structure,), {"_fields_": list(members.items())})


def table(**functions: Any) -> Callable[..., Structure]:
    kind = struct(version=c_int, payload=Pointer, destroy=Pointer, **functions)
    return functools.partial(kind, version=TABLE_VERSION)


ModelRequest = struct(
    roles=POINTER(Text),
    texts=POINTER(Text),
    prompt=Text,
    max_tokens=c_int64,
    temperature=c_double,
    seed=ctypes.c_uint32,
    stop=POINTER(Text),
    top_p=c_double,
)
Event = struct(
    kind=c_int,
    text=Text,
    done=c_int64,
    total=c_int64,
    thoughts=c_int64,
    usage=Pointer,
    seconds=c_double,
    topic=c_int,
    best_score=c_double,
)
TaskInfo = struct(
    name=Text,
    description=Text,
    strategy=Text,
    runs_answers=c_int,
    reads_files=c_int,
    answer_type=Text,
)
ThoughtInfo = struct(
    id=c_int64,
    hops=c_int64,
    kind=Text,
    status=Text,
    text=Text,
    score=c_double,
    state=Text,
    answer=Text,
    reason=Text,
    parent=c_int64,
    passed=c_int,
)

Model = CFUNCTYPE(c_int, POINTER(ModelRequest), Pointer, Pointer)
Handler = CFUNCTYPE(c_int, Text, Pointer, Pointer)
Watcher = CFUNCTYPE(None, POINTER(Event), Pointer)
Strategy = CFUNCTYPE(c_int64, Pointer, Pointer)

ModelTable = table(write=Model)
TaskTable = table(check=Pointer, step=Pointer, check_json=Handler, grade=Handler, rules=Handler)
ObserverTable = table(watch=Watcher, score=Pointer)
StrategyTable = table(search=Strategy)

# What each returns, and then what it takes. One that returns CODE takes a place for an error too.
CODE = type("Code", (c_int,), {})
SIGNATURES: dict[str, list[Any]] = {
    "version": [Text],
    "error_message": [Text, Pointer],
    "error_cause": [ctypes.c_uint, Pointer],
    "private_error_subject": [Text, Pointer],
    "reply_set_text": [None, Pointer, Text],
    "reply_set_key": [None, Pointer, Text],
    "reply_set_score": [None, Pointer, c_double],
    "private_option_type": [c_int, c_int, Text],
    "options_new": [Pointer],
    "options_set": [CODE, Pointer, Text, Text],
    "options_use_model": [CODE, Pointer, Text, Pointer],
    "engine_open": [CODE, Pointer, Pointer],
    "store_open": [CODE, Pointer, Pointer],
    "store_path": [Text, Pointer],
    "export_new": [CODE, Pointer, Pointer, Text, Pointer, Text],
    "export_next": [CODE, Pointer, Pointer],
    "export_write": [CODE, Pointer, Text],
    "export_summary": [Text, Pointer],
    "task_load": [CODE, Pointer, Text],
    "task_parse": [CODE, Pointer, Text, Text],
    "task_for_files": [CODE, Pointer, Text, Pointer, Text],
    "task_set_option": [CODE, Pointer, Text, Text],
    "task_describe": [POINTER(TaskInfo), Pointer],
    "task_set_command": [CODE, Pointer, Text],
    "task_use": [CODE, Pointer, Pointer],
    "task_add_strategy": [CODE, Pointer, Text, Pointer],
    "run_new": [CODE, Pointer, Pointer, Pointer, Text],
    "run_set_input": [CODE, Pointer, Text, Text],
    "run_set_json": [CODE, Pointer, Text],
    "run_set_label": [None, Pointer, Text],
    "run_set_option": [CODE, Pointer, Text, Text],
    "run_use": [CODE, Pointer, Pointer],
    "run_solve": [CODE, Pointer],
    "run_write": [CODE, Pointer],
    "private_run_save_rows": [CODE, Pointer, Text],
    "run_cancel": [None, Pointer],
    "run_json": [Text, Pointer, c_bool],
    "search_sample": [Pointer, Pointer, c_int64],
    "search_ask": [Pointer, Pointer, Text, c_int64, c_bool, Pointer, c_size_t],
    "search_propose": [Pointer, Pointer, Pointer, c_size_t],
    "search_value": [Pointer, Pointer, Pointer, c_size_t],
    "search_check": [Pointer, Pointer, Pointer, c_size_t],
    "search_wait": [c_size_t, Pointer, Pointer, Pointer],
    "search_thought": [POINTER(ThoughtInfo), Pointer, c_int64],
    "search_is_solved": [c_bool, Pointer],
    "search_is_stopped": [c_bool, Pointer],
    "eval_new": [Pointer, Pointer],
    "eval_set": [CODE, Pointer, Text, Text],
    "eval_use": [CODE, Pointer, Pointer],
    "eval_read": [CODE, Pointer, Text],
    "eval_read_text": [CODE, Pointer, Text, Text],
    "eval_prepare": [CODE, Pointer, Pointer],
    "eval_run": [CODE, Pointer],
    "private_eval_is_usable": [ctypes.c_bool, Pointer],
    "eval_cancel": [None, Pointer],
    "eval_summary": [Text, Pointer, Text],
    "eval_save_judge": [CODE, Pointer, Text],
}
for _kind in "error", "options", "engine", "store", "export", "task", "run", "eval":
    SIGNATURES[f"{_kind}_free"] = [None, Pointer]


def folder() -> str:
    """Of the library and the command. In a build folder, a link leads there."""
    library = os.path.join(os.path.dirname(__file__), "_native", "libreckon.so.0")
    return os.path.dirname(os.path.realpath(library))


@functools.cache
def _load() -> ctypes.CDLL:
    return ctypes.CDLL(os.path.join(folder(), "libreckon.so.0"))


def _raising(function: Callable[..., int]) -> Callable[..., None]:
    def call(*arguments: object) -> None:
        error = Pointer()
        if function(*arguments, ctypes.byref(error)):
            cause, message = c.error_cause(error), c.error_message(error).decode()
            failure = (BY_CAUSE[cause] if cause < len(BY_CAUSE) else Error)(message)
            failure._subject = c.private_error_subject(error)
            c.error_free(error)
            raise failure

    return call


class _Functions:
    """`c.run_new` is reckon_run_new. The library is loaded when the first is used."""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in SIGNATURES:
            raise AttributeError(name)
        result, *arguments = SIGNATURES[name]
        function = _load()["reckon_" + name]
        function.restype = c_int if result is CODE else result
        function.argtypes = [*arguments, Pointer] if result is CODE else arguments
        usable = _raising(function) if result is CODE else function
        setattr(self, name, usable)
        return usable


c = _Functions()


def made(function: Callable[..., None], *arguments: object) -> Pointer:
    """The handle that the function makes in its first argument."""
    handle = Pointer()
    function(ctypes.byref(handle), *arguments)
    return handle


def encoded(text: str) -> bytes:
    if "\0" in text:
        raise InputError(f"text cannot hold a NUL, as {text[:40]!r} does")
    return text.encode(errors="surrogatepass")


def option_type(scope: int, keyword: str) -> int:
    """What the library's table says that the option takes in that scope."""
    return int(c.private_option_type(scope, encoded(keyword)))


def loosely_encoded(text: str) -> bytes:
    """For what a callback says, where refusing it would lose more than changing it."""
    return encoded(text.replace("\0", "\N{REPLACEMENT CHARACTER}"))
