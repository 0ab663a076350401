"""Improves the instructions of a DSPy program's predictors."""

from __future__ import annotations

import importlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Callable, Generic, Protocol, TypeVar, cast

from . import api, calls
from .errors import InputError
from .result import Result
from .rows import Row, as_text


class _Signature(Protocol):
    instructions: str

    def with_instructions(self, instructions: str) -> _Signature: ...


class _Predictor(Protocol):
    signature: _Signature


class _Example(Protocol):
    def inputs(self) -> _Example: ...
    def labels(self) -> _Example: ...
    def toDict(self) -> Row: ...


_Self = TypeVar("_Self")


class _Program(Protocol):
    def named_predictors(self) -> list[tuple[str, _Predictor]]: ...
    def deepcopy(self: _Self) -> _Self: ...
    def __call__(self, **inputs: object) -> object: ...


_P = TypeVar("_P", bound=_Program)


@dataclass(repr=False)
class ProgramResult(Result, Generic[_P]):
    #: A copy of the program, with the best instructions.
    program: _P


def _with_prompts(program: _P, prompts: Mapping[str, str]) -> _P:
    copy = program.deepcopy()
    for name, predictor in copy.named_predictors():
        predictor.signature = predictor.signature.with_instructions(prompts[name])
    return copy


def _row_of(example: _Example) -> Row:
    inputs, labels = example.inputs(), example.labels().toDict()
    # The names are the program's own, and might be ones that the engine would guess something from.
    shown = inputs.toDict()
    text = "\n".join(
        as_text(cell) if len(shown) == 1 else f"{key}: {as_text(cell)}" for key, cell in shown.items()
    )
    expected = next(iter(labels.values())) if len(labels) == 1 else labels or None
    return {"input": text, "expected": expected, "_example": example}


def optimize(
    program: _P,
    trainset: Iterable[_Example],
    metric: Callable[..., object],
    *,
    valset: Sequence[_Example] = (),
    **options: object,
) -> ProgramResult[_P]:
    """`metric(example, prediction)` is DSPy's own kind. The options are those of `ratchet.optimize`."""
    dspy = importlib.import_module("dspy")
    prompts = {name: predictor.signature.instructions for name, predictor in program.named_predictors()}
    if not prompts:
        raise InputError("the program has no predictor")

    def run(candidate: Mapping[str, str], row: Row) -> object:
        copy = _with_prompts(program, candidate)
        names = {id(predictor): name for name, predictor in copy.named_predictors()}
        with dspy.context(trace=[]), dspy.track_usage() as usage:
            try:
                return copy(**dict(cast("Mapping[str, object]", cast(_Example, row["_example"]).inputs())))
            finally:
                for predictor, inputs, outputs in dspy.settings.trace:
                    calls.trace(names.get(id(predictor), ""), inputs, outputs)
                totals = usage.get_total_tokens().values()
                calls.spend(tokens=sum(each.get("total_tokens") or 0 for each in totals))

    def score(row: Row, prediction: object) -> object:
        return calls.call(metric, row["_example"], prediction)

    models = [getattr(each, "lm", None) or dspy.settings.lm for _, each in program.named_predictors()]
    calls.stands_for(run, type(program), [getattr(model, "model", None) for model in models])
    calls.stands_for(score, metric)
    result = cast("Callable[..., Result]", api.optimize)(
        run,
        [_row_of(example) for example in [*trainset, *valset]],
        score,
        **{"name": api.name_from(type(program).__name__), **options, "prompt": prompts},
    )
    return ProgramResult(**vars(result), program=_with_prompts(program, result.prompts))
