"""Answers each line of JSON with an example's proposer or evaluator. Argument: the example's folder."""

import contextlib
import io
import json
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "python"))
from ratchet_hooks.openevolve_bridge import _load

FOLDER = Path(sys.argv[1])
PROPOSER = compile((FOLDER / "proposer.py").read_text(), "proposer.py", "exec")
EVALUATOR = _load(str(FOLDER / "evaluator.py"))


def propose(line):
    sys.stdin = io.StringIO(line)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(PROPOSER, {"__name__": "__main__"})
    return json.loads(printed.getvalue())


def evaluate(code):
    """In full, with no cascade."""
    Path("program.py").write_text(code)
    result = EVALUATOR.evaluate("program.py")
    return {"score": getattr(result, "metrics", result).get("combined_score")}


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    for line in sys.__stdin__:
        request = json.loads(line)
        print(json.dumps(evaluate(request["code"]) if "code" in request else propose(line)), flush=True)
