import json
import subprocess
import sys
from pathlib import Path

import pytest

STAGED = """
from openevolve.evaluation_result import EvaluationResult
from neighbour import FIRST
def evaluate(path): return {"combined_score": -1}
def evaluate_stage1(path): return {"combined_score": FIRST * float(open(path).read())}
def evaluate_stage2(path):
    print('{"score": 99}')
    return EvaluationResult({"combined_score": float(open(path).read()) + 0.125}, {"note": b"seen"})
def evaluate_stage3(path): return EvaluationResult.from_dict({"combined_score": 7})
"""


def bridge(folder, evaluator, program="", **changes):
    (folder / "evaluator.py").write_text(evaluator)
    (folder / "neighbour.py").write_text("FIRST = 1")
    (folder / "program.py").write_text(program)
    options = json.dumps(
        {
            "cascade": True,
            "minimize": False,
            "thresholds": [0.5, 0.75],
            "ignore": [],
            "seconds": 60,
            **changes,
        }
    )
    paths = [str(folder / name) for name in ("evaluator.py", "program.py")]
    command = [sys.executable, "-m", "ratchet_hooks.openevolve_bridge", *paths, options]
    return json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]))


def returning(expression):
    return f"import os, time\ndef evaluate(path): return {expression}"


@pytest.mark.parametrize(("program", "score"), [("0.25", 0.25), ("0.5", 0.625), ("0.75", 7)])
def test_each_stage_runs_once_the_last_has_reached_its_threshold(tmp_path, program, score):
    assert bridge(tmp_path, STAGED, program)["score"] == score


def test_artifacts_are_feedback_and_the_cascade_can_be_turned_off(tmp_path):
    assert "note: seen" in bridge(tmp_path, STAGED, "0.5")["feedback"]
    assert bridge(tmp_path, STAGED, "0.5", cascade=False)["score"] == -1


@pytest.mark.parametrize(
    ("metrics", "score"),
    [
        ('{"a": 1, "b": 4.0, "ok": True, "name": "x", "size": 90}', 2.5),
        ('{"accuracy": float("nan"), "speed": 1}', None),
        ('{"combined_score": 2, "error": 0.1}', 2),
        ('{"combined_score": float("nan"), "a": 1}', None),
        ('{"combined_score": float("inf")}', None),
    ],
)
def test_the_score_is_the_combined_one_or_the_mean_of_the_numbers(tmp_path, metrics, score):
    assert bridge(tmp_path, returning(metrics), ignore=["size"])["score"] == score


@pytest.mark.parametrize(
    ("expression", "said"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("0.5", "metrics"),
        ("os._exit(0)", "ended without a result"),
        ('{"combined_score": 0.0, "error": "bad shape"}', "bad shape"),
        ('{"error": "crashed", "accuracy": 0, "seconds": 5}', "crashed"),
        ('{"error": 0.0, "timeout": True}', "timeout"),
    ],
)
def test_a_failure_is_no_score(tmp_path, expression, said):
    assert said in bridge(tmp_path, returning(expression))["error"]


def test_a_stage_is_timed_out(tmp_path):
    assert "within 0.1 s" in bridge(tmp_path, returning("time.sleep(600)"), seconds=0.1)["error"]


def test_an_evaluator_that_cannot_be_loaded_is_the_users_to_fix(tmp_path):
    assert "no_such_package" in bridge(tmp_path, "import no_such_package")["unusable"]


def test_a_later_stage_that_raises_leaves_the_earlier_score(tmp_path):
    reply = bridge(tmp_path, STAGED + "def evaluate_stage3(path): raise KeyError('late')", "0.75")
    assert (reply["score"], "KeyError: 'late'" in reply["feedback"]) == (0.875, True)


def test_where_lower_is_better_a_low_score_goes_on(tmp_path):
    assert bridge(tmp_path, STAGED, "0.25", minimize=True, thresholds=[0.5])["score"] == 7


def test_the_finite_numbers_of_the_stages_that_ran_are_the_metrics(tmp_path):
    evaluator = """
def evaluate(path): pass
def evaluate_stage1(path): return {"combined_score": float(open(path).read()), "a": 1, "b": float("nan")}
def evaluate_stage2(path): return {"depth": 3, "name": "x", "ok": True}
"""
    assert bridge(tmp_path, evaluator, "0.25")["metrics"] == {"combined_score": 0.25, "a": 1}
    assert bridge(tmp_path, evaluator, "0.5")["metrics"] == {"combined_score": 0.5, "a": 1, "depth": 3}


@pytest.mark.parametrize(("features", "score"), [(["size"], 1), (["size", "speed"], 5)])
def test_features_are_left_out_of_the_mean_unless_they_are_all_there_is(tmp_path, features, score):
    assert bridge(tmp_path, returning('{"size": 9, "speed": 1}'), features=features)["score"] == score
