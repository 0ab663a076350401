"""The wheel, in a virtual environment of its own, runs the notebook of examples/two-step."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
RULE = "The teams are billing, shipping and repairs."
TEAMS = {"billing": "charged|invoice", "shipping": "arrived|Where", "repairs": "stopped|noise"}
FIND_CLI = """require(process.argv[1] + "/dist/infra/temporal/find-cli.js")
    .findTemporalCli(console.error).then(console.log)"""


def answer(system, user):
    if "<failure>" in user:
        return f"<fault>route</fault><proposal>{RULE}</proposal>"
    if system.startswith("Say in a few words"):
        return user
    return (
        next(team for team, words in TEAMS.items() if re.search(words, user)) if RULE in system else "support"
    )


@pytest.mark.skipif(not os.environ.get("RATCHET_TEST_THOROUGH"), reason="it installs Jupyter")
def test_the_notebook_confirms_a_gain(provider, tmp_path, monkeypatch):
    provider(answer)
    project = shutil.copytree(ROOT / "examples/two-step", tmp_path / "project")
    programs = project / ".venv/bin"

    def run(*argv):
        done = subprocess.run(argv, cwd=project, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stderr
        return done.stdout

    pip = [sys.executable, "-m", "pip", "--quiet"]
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", ".venv")
    [wheel] = tmp_path.glob("*.whl")
    needed = [wheel, "--requirement", "requirements.txt", "nbclient", "ipykernel"]
    run(*pip, "--python", programs / "python", "install", "--no-compile", *needed)
    monkeypatch.setenv("RATCHET_TEMPORAL_CLI", run("node", "-e", FIND_CLI, ROOT).strip())
    monkeypatch.setenv("RATCHET_CACHE", str(tmp_path / "cache"))
    run(programs / "jupyter-execute", "--inplace", "optimize.ipynb")

    cells = json.loads((project / "optimize.ipynb").read_text())["cells"]
    said, prompts = (json.dumps(cell["outputs"]) for cell in cells[1:])
    assert "Starting run" in said and "completed, confirmed" in said
    assert RULE in prompts
    assert json.loads(run(programs / "ratchet", "status", "--json"))["test"]["after"] == 1
