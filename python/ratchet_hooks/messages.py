"""The protocol's requests and replies. A reply that Ratchet would refuse can't be built."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Union

Json = Union[str, int, float, bool, None, list["Json"], dict[str, "Json"]]


@dataclass(frozen=True)
class Task:
    id: str
    input: str
    meta: dict[str, Json] = field(default_factory=dict)
    expected: Json = None
    """An agent never gets this."""
    messages: list[Json] | None = None
    """The row's conversation and images, as OpenAI's chat API takes them."""
    tools: list[Json] | None = None


@dataclass(frozen=True)
class AgentRequest:
    task: Task
    rendered: str
    artifacts: dict[str, str]
    rollout_id: str
    turn: int
    state: Json
    """What the last turn's `Continue` held; None in turn 0."""


@dataclass(frozen=True)
class ScorerRequest:
    task: Task
    output: str


@dataclass(frozen=True)
class Evidence:
    task: Task
    output: str
    score: float | None
    """None only for a tree's buggy node."""
    feedback: str
    trace: list[dict[str, str]] = field(default_factory=list)
    """The agent's inner calls, each with its `input`, its `output` and perhaps a `name`."""


@dataclass(frozen=True)
class ProposerRequest:
    artifact: str
    rendered: str
    artifacts: dict[str, str]
    evidence: list[Evidence]
    goal: str | None = None
    tried: list[dict[str, Json]] = field(default_factory=list)
    """Recent proposals that came to nothing, each with its `proposal`, `outcome` and `reason`.

    One that was measured also has its `effect`, its 95% `interval` and the number of `tasks`.
    """
    section: list[str] | None = None
    """The only keys or files that this proposal may change."""
    adapt_to: dict[str, str] | None = None
    """Asks for an adapter to these artifacts. It holds their old texts, and `artifacts` the new ones."""
    layers: list[str] | None = None
    """For an A-Evolve workspace: the layers that may change."""
    tree: dict[str, object] = field(default_factory=dict)
    """In a tree search: `stage`, `node`, `seed`, `memory`, `direction`, `metric`, `folds` and `preview`."""
    successes: list[Evidence] = field(default_factory=list)
    """Tasks that the agent got right, for contrast."""
    labels: list[str] | None = None
    """Every expected value, if the training tasks have only a few."""


def _require_number(name: str, value: object, most: float = math.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 <= value <= most:
        raise ValueError(f"{name} must be a number from 0 to {most}, but is {value!r}")


def _require_stages(stages: dict[str, float] | None) -> None:
    for name, score in (stages or {}).items():
        _require_number(f"the score of stage {name}", score, 1)


@dataclass(frozen=True)
class Usage:
    tokens: int | None = None
    usd: float | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value is not None:
                _require_number(name, value)


@dataclass(frozen=True)
class Output:
    """Ends a rollout."""

    output: Json
    usage: Usage | None = None
    stages: dict[str, float] | None = None

    def __post_init__(self) -> None:
        if self.output is None:
            raise ValueError("an output must not be None")
        _require_stages(self.stages)


@dataclass(frozen=True)
class Continue:
    """Ends a turn. Its state and the workspace are journalled, so the next may run on another worker."""

    state: Json
    usage: Usage | None = None

    def __post_init__(self) -> None:
        if self.state is None:
            raise ValueError("a state must not be None")


@dataclass(frozen=True)
class Score:
    score: float
    feedback: str | None = None
    usage: Usage | None = None
    stages: dict[str, float] | None = None

    def __post_init__(self) -> None:
        _require_number("score", self.score, 1)
        _require_stages(self.stages)


@dataclass(frozen=True)
class Proposal:
    """One text for the artifact that was asked about, or `proposals` for several, or neither."""

    proposal: str | None = None
    proposals: dict[str, str] | None = None
    breaking: bool | None = None
    usage: Usage | None = None

    def __post_init__(self) -> None:
        texts = [*(self.proposals or {}).values(), *([] if self.proposal is None else [self.proposal])]
        if not all(isinstance(text, str) for text in texts):
            raise ValueError("a proposal must be text")


@dataclass(frozen=True)
class Failure:
    """From an agent this scores 0. From a scorer it stops the run."""

    error: str
    usage: Usage | None = None


def edits(files: Mapping[str, str | None]) -> str:
    """A proposal for a folder: each path's whole new text, or None to delete it."""
    changes = [
        {"path": path, "delete": True} if text is None else {"path": path, "content": text}
        for path, text in files.items()
    ]
    return f"<EDITS>{json.dumps({'edits': changes})}</EDITS>"
