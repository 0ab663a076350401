"""Runs an OpenEvolve evaluator as an evaluator hook. Arguments: EVALUATOR PROGRAM OPTIONS_AS_JSON."""

from __future__ import annotations

import importlib.util
import json
import math
import multiprocessing
import os
import sys
import traceback
import types
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from numbers import Real

Metrics = dict[str, object]

MOST_ARTIFACT_CHARS = 20_480


@dataclass
class EvaluationResult:
    """Stands in for the class of that name where OpenEvolve is not installed."""

    metrics: Metrics
    artifacts: dict[str, str | bytes] = field(default_factory=dict)

    @classmethod
    def from_dict(cls, metrics: Metrics) -> EvaluationResult:
        return cls(metrics)

    def to_dict(self) -> Metrics:
        return self.metrics

    def has_artifacts(self) -> bool:
        return bool(self.artifacts)

    def get_artifact_keys(self) -> list[str]:
        return list(self.artifacts)

    def get_artifact_size(self, key: str) -> int:
        value = self.artifacts.get(key, b"")
        return len(value.encode() if isinstance(value, str) else value)

    def get_total_artifact_size(self) -> int:
        return sum(map(self.get_artifact_size, self.artifacts))


@dataclass
class Options:
    cascade: bool
    minimize: bool
    thresholds: list[float]
    ignore: list[str]
    seconds: float
    features: list[str] = field(default_factory=list)


def _load(path: str) -> types.ModuleType:
    sys.path.insert(0, os.path.dirname(path))
    if importlib.util.find_spec("openevolve") is None:
        for name in ("openevolve", "openevolve.evaluation_result"):
            sys.modules[name] = types.ModuleType(name)
            vars(sys.modules[name]).update(EvaluationResult=EvaluationResult, __path__=[])
    spec = importlib.util.spec_from_file_location("evaluation_module", path)
    if spec is None or spec.loader is None:
        raise ImportError(f"{os.path.basename(path)} is not a Python file")
    module = sys.modules["evaluation_module"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if not hasattr(module, "evaluate"):
        raise AttributeError(f"{os.path.basename(path)} has no function evaluate(program_path)")
    return module


def _plain(value: object) -> object:
    """NumPy's scalars become Python's, and whatever else is not a number becomes text."""
    if getattr(value, "size", None) == 1 and hasattr(value, "item"):
        value = value.item()
    if isinstance(value, bool):
        return value
    if isinstance(value, Real):
        return float(value)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _serve(evaluator: str, program: str, cascade: bool, parent: Connection) -> None:
    """In a child process, so that a stage can be timed out and its prints aren't taken for the reply."""
    os.dup2(2, 1)
    try:
        module = _load(evaluator)
    except BaseException:
        return parent.send(traceback.format_exc(limit=-3))
    stages: list[str] = []
    while cascade and len(stages) < 3 and hasattr(module, f"evaluate_stage{len(stages) + 1}"):
        stages.append(f"evaluate_stage{len(stages) + 1}")
    parent.send(stages or ["evaluate"])
    while True:
        stage = getattr(module, parent.recv())
        try:
            result = stage(program)
            parts = (result, {}) if isinstance(result, dict) else (result.metrics, result.artifacts or {})
            parent.send([{str(key): _plain(value) for key, value in part.items()} for part in parts])
        except BaseException:
            parent.send(traceback.format_exc(limit=-6))


def _score(metrics: Metrics, options: Options) -> float:
    combined = metrics.get("combined_score")
    if isinstance(combined, float):
        return combined
    numbers = {
        key: value for key, value in metrics.items() if isinstance(value, float) and key not in options.ignore
    }
    # A feature says what kind of program it is and not how good, unless nothing else is measured.
    values = [value for key, value in numbers.items() if key not in options.features] or [*numbers.values()]
    return sum(values) / len(values) if values else math.nan


def _has_failed(metrics: Metrics) -> bool:
    """Evaluators report a failure as an `error` beside zeros. A number beside a real score is a metric."""
    others = [value for key, value in metrics.items() if key != "error" and isinstance(value, float)]
    error = metrics.get("error")
    if isinstance(error, str) and error not in ("", "None"):
        return not metrics.get("combined_score")
    return error == 0 and not others


def _goes_on(score: float, stages_done: int, options: Options) -> bool:
    thresholds = options.thresholds[stages_done - 1 : stages_done]
    return all(score <= each if options.minimize else score >= each for each in thresholds)


def _receive(child: Connection, seconds: float) -> object:
    try:
        return (
            child.recv() if child.poll(seconds) else f"TimeoutError: it did not finish within {seconds:g} s"
        )
    except (EOFError, OSError):
        return "the evaluation's process ended without a result"


def _evaluate(child: Connection, options: Options) -> dict[str, object]:
    stages = _receive(child, max(options.seconds, 60))
    if not isinstance(stages, list):
        return {"score": None, "unusable": stages}
    metrics: Metrics = {}
    artifacts: Metrics = {}
    for number, stage in enumerate(stages):
        if number > 0 and not _goes_on(_score(metrics, options), number, options):
            break
        child.send(stage)
        reply = _receive(child, options.seconds)
        if number > 0 and isinstance(reply, str):
            artifacts[f"stage {number + 1} failed"] = reply
            break
        if not isinstance(reply, list) or _has_failed(reply[0]):
            return {"error": reply if isinstance(reply, str) else _describe(reply)}
        metrics.update(reply[0])
        artifacts.update(reply[1])
    score = _score(metrics, options)
    return {
        "score": score if math.isfinite(score) else None,
        "feedback": _describe([artifacts, metrics]),
        "metrics": {
            key: value for key, value in metrics.items() if isinstance(value, float) and math.isfinite(value)
        },
    }


def _describe(parts: object) -> str:
    items = [item for part in parts for item in part.items()] if isinstance(parts, list) else []
    lines = [f"{key}: {value}" for key, value in sorted(items, key=lambda item: item[0] == "error")]
    return "\n".join(lines)[-MOST_ARTIFACT_CHARS:]


def main(evaluator: str, program: str, options_json: str) -> None:
    options = Options(**json.loads(options_json))
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    paths = os.path.abspath(evaluator), os.path.abspath(program)
    process = context.Process(target=_serve, args=(*paths, options.cascade, theirs))
    process.start()
    theirs.close()
    try:
        print(json.dumps(_evaluate(ours, options)))
    finally:
        process.kill()


if __name__ == "__main__":
    main(*sys.argv[1:])
