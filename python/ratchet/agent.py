"""The user's function and metric, as the engine's agent hook."""

from __future__ import annotations

import numbers
from collections.abc import Mapping
from typing import Callable, Union, cast

from ratchet_hooks.messages import Json
from ratchet_hooks.transports import outage_status

from . import calls
from .bridge import Message, failure
from .errors import InputError
from .rows import Row, Rows, as_json, as_text

Function = Callable[..., object]
Metric = Union[Function, Mapping[str, Function]]


class Agent:
    """The metric runs in the same call as the function, so that it gets the very object that was returned."""

    def __init__(
        self,
        function: Function,
        metric: Metric | None,
        maximize: str | None,
        rows: Rows,
        prompts_in: Callable[[Mapping[str, str]], object],
    ):
        self._function, self._metric, self._maximize = function, metric, maximize
        self._rows, self._prompts_in = rows, prompts_in
        #: The fields that hold the answer and the conversation, as the engine has found them.
        self.expected: list[str] = []
        self.chat: list[str] = []
        #: Outputs whose metric met an outage. They are paid for, so the next try doesn't make them again.
        self._unscored: dict[str, tuple[object, calls.Notes]] = {}

    def __call__(self, request: Message) -> Message:
        task, rollout = cast(Message, request["task"]), cast(str, request["rolloutId"])
        row = self._rows.by_id[cast(str, task["id"])]
        made = self._unscored.pop(rollout, None)
        output, notes = made or (None, calls.Notes())
        calls.current.set(notes)
        try:
            if made is None:
                shown = {key: cell for key, cell in row.items() if key not in self.expected}
                shown.update({key: task["messages"] for key in self.chat})
                prompts = self._prompts_in(cast("dict[str, str]", request["artifacts"]))
                output = calls.call(self._function, prompts, shown)
        except Exception as error:
            if outage_status(error):
                raise
            return {**failure(), "trace": notes.trace, "usage": as_json(notes.usage)}
        try:
            scores = self._score(dict(row), output)
        except Exception as error:
            if outage_status(error):
                self._unscored[rollout] = (output, notes)
                raise
            said = str(error) if isinstance(error, InputError) else failure()["error"]
            raise InputError(f"the metric failed on the output {as_text(output)[:200]!r}: {said}") from error
        text = "" if output is None else as_text(output)
        return {"output": text, "trace": notes.trace, "usage": as_json(notes.usage), **scores}

    def _score(self, row: Row, output: object) -> Message:
        if self._metric is None:
            return {}
        if not isinstance(self._metric, Mapping):
            return _grade(calls.call(self._metric, row, output), self._maximize)
        grades = {name: _grade(calls.call(each, row, output), None) for name, each in self._metric.items()}
        said = [f"{name}: {grade['feedback']}" for name, grade in grades.items() if grade["feedback"]]
        named = {name: grade["score"] for name, grade in grades.items()}
        return _grade({**named, "feedback": "\n".join(said)}, self._maximize)


def _grade(value: object, maximize: str | None) -> Message:
    """From a number, `(number, feedback)`, an object with `score`, or a dict of named numbers and
    `feedback`.
    """
    if isinstance(value, tuple) and len(value) == 2:
        value = {"score": value[0], "feedback": value[1]}
    elif not isinstance(value, Mapping):
        value = {"score": getattr(value, "score", value), "feedback": getattr(value, "feedback", None)}
    named = {str(name): _number(str(name), each) for name, each in value.items() if name != "feedback"}
    main = maximize or ("score" if "score" in named else next(iter(named), "score"))
    if main not in named:
        raise InputError(f'it gave no "{main}" to maximize, only: {", ".join(named) or "nothing"}')
    measures: dict[str, Json] = {name: number for name, number in named.items() if name != "score"}
    return {"score": named[main], "feedback": as_text(value.get("feedback") or ""), "measures": measures}


def _number(name: str, value: object) -> float:
    plain = value if isinstance(value, numbers.Real) else as_json(value)
    if isinstance(plain, numbers.Real) and 0 <= float(plain) <= 1:
        return float(plain)
    raise InputError(f"its {name} is {value!r}, and must be a number from 0 to 1")
