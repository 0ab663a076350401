from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import Callable, cast

from ratchet_hooks.messages import Json

from . import calls
from .agent import Agent, Function, Metric
from .bridge import Bridge, Handler, Message
from .errors import InputError, Paused, RatchetError
from .result import Result
from .rows import Rows, as_json

#: The engine's words for its keys, and the arguments that stand for them here.
_WORDS = {
    "config: ": "",
    "data.input or --input": "input=",
    "data.input": "input",
    "data.expected": "expected",
    "data.rows": "data",
    "objectives.mustPass": "must_pass",
    "objectives.hold": "hold",
}


def optimize(
    fn: Function,
    data: object,
    metric: Metric | str | Sequence[object] = "exact",
    *,
    prompt: str | Mapping[str, str] = "",
    proposer: str | Mapping[str, object] | Function,
    budget: int | Mapping[str, float] | None = None,
    input: str | Sequence[str] | None = None,
    expected: str | None = None,
    maximize: str | None = None,
    hold: Sequence[str] | Mapping[str, float] | None = None,
    must_pass: object = None,
    max_chars: int | None = None,
    name: str | None = None,
    version: str | None = None,
    id: str | None = None,
    start: str | None = None,
    home: str | os.PathLike[str] | None = None,
    on_progress: Callable[[dict[str, Json]], None] | None = None,
    **config: object,
) -> Result:
    """Improves `prompt`. Called again after a crash or Ctrl-C, it continues the same run.

    `fn(prompt, row)` is your agent, sync or async. It gets a candidate in the form of `prompt`, a text or a
    dict of them, and a row without its expected value. `metric(row, output)` gives a score from 0 to 1. A
    dict of such functions gives several measures, and a name such as "exact" a built-in scorer. Further
    arguments are keys of ratchet.yaml.
    """
    starts = {"prompt": prompt} if isinstance(prompt, str) else dict(prompt)
    ids = _artifact_ids(starts)
    rows = Rows()
    own = _own_metric(metric)
    if isinstance(own, Mapping) and hold is None:
        hold = [each for each in own if each != (maximize or next(iter(own)))]

    def prompts_in(artifacts: Mapping[str, str]) -> object:
        return artifacts["prompt"] if isinstance(prompt, str) else {key: artifacts[ids[key]] for key in ids}

    agent = Agent(fn, own, maximize, rows, prompts_in)
    graders = own.values() if isinstance(own, Mapping) else [own] if own else []
    source = "\n".join([*map(calls.source_of, [fn, *graders]), maximize or ""])
    functions: Message = {"agent": _given({"source": source, "version": version})}
    handlers: dict[str, Handler] = {"agent": agent}
    if callable(proposer):
        functions["proposer"] = {"source": calls.source_of(proposer)}
        handlers["proposer"] = lambda request: _proposal(calls.call(proposer, request))

    parts = data.items() if isinstance(data, Mapping) else []
    splits = {key: rows.add(part, f'data["{key}"]') for key, part in parts}
    objectives = {
        "maximize": None if own else maximize,
        "hold": hold or None,
        "mustPass": None if must_pass is None else rows.add(must_pass, "must_pass"),
    }
    settings = {
        "name": name or name_from(getattr(fn, "__name__", type(fn).__name__)),
        "data": _given({"rows": splits or rows.add(data, "data"), "input": input, "expected": expected}),
        "artifacts": {ids[key]: _given({"initial": starts[key], "maxChars": max_chars}) for key in ids},
        "scorer": "reported" if own else metric,
        "objectives": _given(objectives) or None,
        "proposer": {"model": proposer} if isinstance(proposer, str) and proposer != "examples" else proposer,
        "budget": {"calls": budget} if isinstance(budget, int) else budget,
    }
    taken = [key for key in config if key in (*settings, "agent")]
    if taken:
        raise InputError(f'"{taken[0]}" is set by the other arguments of optimize()')
    options = _given({"id": id, "home": home and os.fspath(home), "from": start})

    def hear(message: Message) -> None:
        if message["type"] == "opened":
            agent.expected, agent.chat = (cast("list[str]", message[key]) for key in ("expected", "chat"))
        elif on_progress:
            on_progress(cast(Message, message["result"]))

    opening: Message = {"config": _given({**settings, **config}), "options": options, "functions": functions}
    try:
        return _result_of(Bridge(opening, handlers, hear).finish(), ids)
    except InputError as error:
        raise InputError(
            re.sub("|".join(map(re.escape, _WORDS)), lambda m: _WORDS[m[0]], str(error))
        ) from None


def _given(fields: Mapping[str, object]) -> Message:
    return {key: as_json(value) for key, value in fields.items() if value is not None}


def name_from(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]+", "-", text).strip(".-_")[:60] or "agent"


def _artifact_ids(prompts: Mapping[str, object]) -> dict[str, str]:
    ids = {key: name_from(key) for key in prompts}
    odd = [key for key, text in prompts.items() if not isinstance(text, str)]
    if odd:
        raise InputError(f'the prompt "{odd[0]}" must be a str, not {type(prompts[odd[0]]).__name__}')
    if len(set(ids.values())) < len(ids):
        raise InputError(f"the prompts' names must differ in their letters or digits: {', '.join(ids)}")
    return ids


def _own_metric(metric: object) -> Metric | None:
    """None for a scorer that the engine has."""
    if callable(metric):
        return metric
    parts = list(
        metric.values() if isinstance(metric, Mapping) else metric if isinstance(metric, list) else []
    )
    if not any(map(callable, parts)):
        return None
    if not all(map(callable, parts)):
        raise InputError("metric must be all functions or all built-in scorers")
    named = metric if isinstance(metric, Mapping) else {each.__name__: each for each in parts}
    if len(named) < len(parts):
        raise InputError("two metrics have the same name. Give them as a dict.")
    return named


def _proposal(value: object) -> Message:
    return {"proposals": as_json(value)} if isinstance(value, Mapping) else {"proposal": as_json(value)}


def _result_of(message: Message, ids: Mapping[str, str]) -> Result:
    details = cast(Message, message["result"])
    if details["status"] == "paused":
        raise Paused(f"run {details['id']} is paused: {details['pauseReason']}. The same call continues it.")
    if details["status"] == "failed":
        raise RatchetError(f"run {details['id']} failed: {details['error']}")
    artifacts = cast("dict[str, dict[str, str]]", details["artifacts"])
    prompts = {key: artifacts[each]["rendered"] for key, each in ids.items()}
    test = cast("Message | None", details["test"])
    return Result(prompts, cast(str, details["verdict"]), test, details, cast(str, message["summary"]))
