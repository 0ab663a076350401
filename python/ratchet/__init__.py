"""Improves the prompts of your own Python function, and proves the gain on rows that the search never saw."""

from .api import optimize
from .calls import spend, trace
from .errors import InputError, Paused, RatchetError
from .result import Result
from .shipping import load_prompt

__all__ = ["InputError", "Paused", "RatchetError", "Result", "load_prompt", "optimize", "spend", "trace"]
