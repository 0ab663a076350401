"""Improves a candidate through an adapter that was written for GEPA."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Callable, Protocol, TypeVar, cast

from . import api, calls
from .result import Result
from .rows import Row, as_json, as_text


class _Batch(Protocol):
    @property
    def outputs(self) -> Sequence[object]: ...
    @property
    def scores(self) -> Sequence[float]: ...


_Item = TypeVar("_Item")
_B = TypeVar("_B", bound=_Batch)


class _Adapter(Protocol[_Item, _B]):
    def evaluate(self, batch: list[_Item], candidate: dict[str, str], capture_traces: bool = False) -> _B: ...
    def make_reflective_dataset(
        self, candidate: dict[str, str], eval_batch: _B, components_to_update: list[str]
    ) -> Mapping[str, Sequence[Mapping[str, object]]]: ...


@dataclass
class _Evaluated:
    output: object
    score: float
    feedback: str

    def to_dict(self) -> object:
        """What the engine shows of it."""
        return self.output


def _row_of(item: object) -> Row:
    plain = as_json(item)
    return {**(plain if isinstance(plain, dict) else {"input": plain}), "_item": item}


def optimize(
    adapter: _Adapter[_Item, _B],
    seed_candidate: Mapping[str, str],
    trainset: Iterable[_Item],
    *,
    valset: Sequence[_Item] = (),
    **options: object,
) -> Result:
    """The adapter gets one item at a time, from several threads.

    The options are those of `ratchet.optimize`.
    """

    def run(candidate: dict[str, str], row: Row) -> _Evaluated:
        batch = adapter.evaluate([cast(_Item, row["_item"])], candidate, capture_traces=True)
        # A proposer is shown the steps of failures only.
        records = (
            adapter.make_reflective_dataset(candidate, batch, list(candidate)) if batch.scores[0] < 1 else {}
        )
        feedback = []
        for name, steps in records.items():
            for step in steps:
                calls.trace(name, step.get("Inputs", step), step.get("Generated Outputs", ""))
                feedback.append(as_text(step.get("Feedback", "")))
        return _Evaluated(batch.outputs[0], batch.scores[0], "\n".join(dict.fromkeys(feedback)))

    calls.stands_for(run, type(adapter))
    return cast("Callable[..., Result]", api.optimize)(
        run,
        [_row_of(item) for item in [*trainset, *valset]],
        lambda row, evaluated: (evaluated.score, evaluated.feedback),
        **{"name": api.name_from(type(adapter).__name__), **options, "prompt": seed_candidate},
    )
