"""Calls a user's function, sync or async, and collects what it says of itself meanwhile."""

from __future__ import annotations

import asyncio
import contextvars
import functools
import inspect
import threading
import weakref
from collections.abc import Awaitable
from dataclasses import dataclass, field
from typing import Callable

from ratchet_hooks.messages import Json

from .rows import as_text


@dataclass
class Notes:
    trace: list[Json] = field(default_factory=list)
    usage: dict[str, float] = field(default_factory=dict)


current: contextvars.ContextVar[Notes | None] = contextvars.ContextVar("ratchet", default=None)


def trace(name: str, input: object, output: object) -> None:
    """Notes an inner step for the proposer.

    `name` is the prompt that it used. Outside a run it does nothing.
    """
    notes = current.get()
    if notes is not None:
        notes.trace.append({"name": name, "input": as_text(input), "output": as_text(output)})


def spend(*, tokens: int | None = None, usd: float | None = None) -> None:
    """Adds to what this call has cost, for a budget in tokens or dollars. Outside a run it does nothing."""
    notes = current.get()
    for key, amount in (("tokens", tokens), ("usd", usd)):
        if notes is not None and amount is not None:
            notes.usage[key] = notes.usage.get(key, 0) + amount


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    """One for the process, since an async client stays bound to its first loop, and a notebook's own is
    blocked.
    """
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


_loop_lock = threading.Lock()


async def _awaited(pending: Awaitable[object]) -> object:
    return await pending


def call(function: Callable[..., object], *arguments: object) -> object:
    value = function(*arguments)
    if not inspect.isawaitable(value):
        return value
    with _loop_lock:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(_awaited(value), loop).result()


_wrapped: weakref.WeakKeyDictionary[object, str] = weakref.WeakKeyDictionary()


def stands_for(wrapper: object, code: object, settings: object = None) -> None:
    """An adapter's function is the same for all, so it is known by the user's code that it calls."""
    _wrapped[wrapper] = source_of(code) + as_text(settings)


def source_of(thing: object) -> str:
    """Tells one version of a function from another, as far as its own code does."""
    if inspect.isfunction(thing) and thing in _wrapped:
        return _wrapped[thing]
    if isinstance(thing, functools.partial):
        return source_of(thing.func) + as_text([thing.args, thing.keywords])
    subject = thing if inspect.isroutine(thing) or inspect.isclass(thing) else type(thing)
    try:
        return inspect.getsource(subject)
    except (OSError, TypeError):
        code = getattr(subject, "__code__", None)
        parts = [code.co_code.hex(), code.co_names, code.co_consts] if code else []
        return as_text([getattr(subject, "__qualname__", ""), *parts])
