"""Improves the prompts of your own Python function, and proves the gain on rows that the search never saw."""

from .api import optimize
from .calls import spend, trace
from .errors import InputError, Paused, RatchetError
from .result import Result

__all__ = ["InputError", "Paused", "RatchetError", "Result", "optimize", "spend", "trace"]
