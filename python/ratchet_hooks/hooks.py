"""Turns typed functions into hooks, which map a JSON request to a JSON reply."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Callable, TypeVar, Union, cast

from .messages import (
    AgentRequest,
    Continue,
    Evidence,
    Failure,
    Json,
    Output,
    Proposal,
    ProposerRequest,
    Score,
    ScorerRequest,
    Task,
)

Hook = Callable[[str], str]
_Reply = Union[Output, Continue, Score, Proposal, Failure]
_Fields = dict[str, Json]
_T = TypeVar("_T")


def _take(fields: _Fields, name: str, kind: type[_T]) -> _T:
    value = fields.get(name)
    if not isinstance(value, kind):
        raise ValueError(f'the request needs "{name}" as a {kind.__name__}. Is this hook in the right role?')
    return value


def _task(holder: _Fields) -> Task:
    task = _take(holder, "task", dict)
    return Task(
        _take(task, "id", str),
        _take(task, "input", str),
        task.get("meta", {}),
        task.get("expected"),
        task.get("messages"),
        task.get("tools"),
    )


def _evidence(fields: _Fields, name: str) -> list[Evidence]:
    return [
        Evidence(_task(each), each["output"], each["score"], each["feedback"], each.get("trace", []))
        for each in _take(fields, name, list)
    ]


def _hook(answer: Callable[[_Fields], _Reply]) -> Hook:
    def hook(request: str) -> str:
        reply = asdict(answer(json.loads(request)))
        # A null proposal is how a proposer declines; any other empty field is left out.
        kept = {key: value for key, value in reply.items() if value is not None or key == "proposal"}
        return json.dumps(kept, allow_nan=False)

    return hook


def agent(function: Callable[[AgentRequest], Output | Continue | Failure | str]) -> Hook:
    def answer(fields: _Fields) -> _Reply:
        rendered, artifacts = _take(fields, "rendered", str), _take(fields, "artifacts", dict)
        rollout, turn = _take(fields, "rolloutId", str), _take(fields, "turn", int)
        reply = function(AgentRequest(_task(fields), rendered, artifacts, rollout, turn, fields.get("state")))
        return reply if isinstance(reply, (Output, Continue, Failure)) else Output(reply)

    return _hook(answer)


def scorer(function: Callable[[ScorerRequest], Score | Failure | float]) -> Hook:
    def answer(fields: _Fields) -> _Reply:
        reply = function(ScorerRequest(_task(fields), _take(fields, "output", str)))
        return reply if isinstance(reply, (Score, Failure)) else Score(float(reply))

    return _hook(answer)


_TREE_FIELDS = ("stage", "node", "seed", "memory", "direction", "metric", "folds", "preview")


def proposer(function: Callable[[ProposerRequest], Proposal | Failure | str | None]) -> Hook:
    def answer(fields: _Fields) -> _Reply:
        evidence = _evidence(fields, "evidence")
        request = ProposerRequest(
            _take(fields, "artifact", str),
            _take(fields, "rendered", str),
            _take(fields, "artifacts", dict),
            evidence,
            goal=cast("str | None", fields.get("goal")),
            tried=cast("list[_Fields]", fields.get("tried", [])),
            section=cast("list[str] | None", fields.get("section")),
            adapt_to=cast("dict[str, str] | None", fields.get("adaptTo")),
            layers=cast("list[str] | None", fields.get("layers")),
            tree={key: fields[key] for key in _TREE_FIELDS if key in fields},
            successes=_evidence(fields, "successes") if "successes" in fields else [],
            labels=cast("list[str] | None", fields.get("labels")),
        )
        reply = function(request)
        return reply if isinstance(reply, (Proposal, Failure)) else Proposal(reply)

    return _hook(answer)
