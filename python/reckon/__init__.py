"""Better answers from a language model, by searching over its thoughts. See docs/python.md."""

from . import _library
from ._callbacks import Check, Request, Rules
from ._engine import Engine, batch, eval, improve, learn, solve
from ._errors import CheckError, ContextError, Error, InputError, ModelError, StoreError
from ._export import export
from ._results import Learning, Report, Result, Tuning, Usage
from ._search import Search, Thought, Thoughts

__all__ = [
    "Check",
    "CheckError",
    "ContextError",
    "Engine",
    "Error",
    "InputError",
    "Learning",
    "ModelError",
    "Report",
    "Request",
    "Result",
    "Rules",
    "Search",
    "StoreError",
    "Thought",
    "Thoughts",
    "Tuning",
    "Usage",
    "batch",
    "eval",
    "export",
    "improve",
    "learn",
    "solve",
]


def __getattr__(name: str) -> str:
    """Gives `__version__`, which is the library's, so that importing need not load that."""
    if name != "__version__":
        raise AttributeError(f"module 'reckon' has no attribute '{name}'")
    return str(_library.c.version().decode())
