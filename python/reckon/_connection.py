"""An open engine of the library, which lives until its last job has ended."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from ctypes import byref
from typing import Any

from . import _library
from ._callbacks import OwnModel
from ._errors import Error, ModelError
from ._library import c, encoded, made
from ._values import settings

_open_stores: list[tuple[int, str]] = []  # the process that opened each, and its path


def store_path(options: int) -> str:
    store = made(c.store_open, options)
    path = os.path.realpath(os.fsdecode(c.store_path(store)))
    c.store_free(store)
    if any(pid != os.getpid() and known == path for pid, known in _open_stores):
        # SQLite would trust locks that only the parent holds.
        raise Error(
            f"the store {path} was open when this process was forked, so it is not safe to use; "
            "close the engine before forking, or start processes with 'spawn'"
        )
    return path


class Connection:
    def __init__(
        self, model: str | os.PathLike[str] | Callable[..., str] | None, keywords: Mapping[str, Any]
    ) -> None:
        self._pid = os.getpid()
        self._model = OwnModel(model) if callable(model) else None
        self._store: tuple[int, str] | None = None
        self.handle = None
        options = c.options_new()
        try:
            given = {"model": None if self._model else model, **keywords}
            for name, value in settings(_library.SCOPE_ENGINE, given):
                c.options_set(options, name, value)
            if self._model:
                # Nothing says that two functions are the same model, but a name from the user.
                unique = f"{getattr(model, '__name__', 'model')}-{os.urandom(6).hex()}"
                self._table = _library.ModelTable(write=_library.Model(self._model.write))
                name = encoded(keywords.get("store_as") or unique)
                c.options_use_model(options, name, byref(self._table))
            store = None if keywords.get("no_store") else (self._pid, store_path(options))
            self.handle = made(c.engine_open, options)
        finally:
            c.options_free(options)
        if store:
            self._store = store
            _open_stores.append(store)

    def __del__(self) -> None:
        if self.handle and not sys.is_finalizing() and self._pid == os.getpid():
            c.engine_free(self.handle)
            if self._store:
                _open_stores.remove(self._store)

    def check_usable(self) -> None:
        if self._pid != os.getpid():
            raise Error("an engine cannot be used after fork; open another in this process")
        if self._model and self._model.is_writing_on_this_thread:
            raise Error("a model cannot call its own engine, which is waiting for that model")

    @contextlib.contextmanager
    def raising_causes(self) -> Iterator[None]:
        """Where the user's model has raised an exception, that is the one to pass on."""
        try:
            yield
            return
        except ModelError as error:
            cause = self._model.cause_of(error) if self._model else error
        raise cause
