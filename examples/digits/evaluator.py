"""Scores build() by cross-validation, in two stages, so that a poor model costs little."""

import runpy

from openevolve.evaluation_result import EvaluationResult
from sklearn.datasets import load_digits
from sklearn.metrics import classification_report
from sklearn.model_selection import StratifiedKFold, cross_val_predict


def cross_validate(program_path, rows, folds):
    images, labels = (part[:rows] for part in load_digits(return_X_y=True))
    model = runpy.run_path(program_path)["build"]()
    predicted = cross_val_predict(model, images, labels, cv=StratifiedKFold(folds))
    report = classification_report(labels, predicted, zero_division=0)
    return EvaluationResult({"combined_score": (predicted == labels).mean()}, {"report": report})


def evaluate_stage1(program_path):
    result = cross_validate(program_path, rows=300, folds=2)
    # A model that stops here must not outrank one that was measured in full.
    result.metrics["combined_score"] = min(result.metrics["combined_score"], 0.5)
    return result


def evaluate_stage2(program_path):
    return evaluate(program_path)


def evaluate(program_path):
    return cross_validate(program_path, rows=None, folds=5)
