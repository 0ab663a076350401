import json
import subprocess
import sys
import threading
from dataclasses import asdict
from http.client import HTTPConnection
from pathlib import Path

import pytest
import ratchet_hooks as hooks

VECTORS = json.loads((Path(__file__).parent / "vectors.json").read_text(encoding="utf-8"))
REQUESTS = {role: json.dumps(request, ensure_ascii=False) for role, request in VECTORS["requests"].items()}
KINDS = {"output": hooks.Output, "state": hooks.Continue, "score": hooks.Score, "error": hooks.Failure}


def reply_to(role, fields):
    def build(_):
        kind = KINDS.get(next(iter(fields)), hooks.Proposal)
        return kind(**{**fields, "usage": hooks.Usage(**fields["usage"]) if "usage" in fields else None})

    return json.loads(getattr(hooks, role)(build)(REQUESTS[role]))


@pytest.mark.parametrize("role", REQUESTS)
def test_a_request_arrives_whole(role):
    seen = []
    getattr(hooks, role)(lambda request: seen.append(asdict(request)) or hooks.Failure("x"))(REQUESTS[role])
    shown = seen[0].get("evidence", [seen[0]])
    for each in shown:
        assert [each["task"].pop("messages"), each["task"].pop("tools")] == [None, None]
    if role == "agent":
        seen[0]["rolloutId"] = seen[0].pop("rollout_id")
        assert seen[0]["task"].pop("expected") is None
    if role == "proposer":
        assert [each.pop("trace") for each in shown] == [[]] * len(shown)
        assert [seen[0].pop("section"), seen[0].pop("adapt_to")] == [None, None]
        assert [seen[0].pop("layers"), seen[0].pop("tree"), seen[0].pop("labels")] == [None, {}, None]
    assert seen == [VECTORS["requests"][role]]


@pytest.mark.parametrize("vector", [each for each in VECTORS["replies"] if each["valid"]])
def test_a_valid_reply_is_sent_as_it_stands(vector):
    assert reply_to(vector["role"], vector["reply"]) == vector["reply"]


@pytest.mark.parametrize("vector", [each for each in VECTORS["replies"] if not each["valid"]])
def test_an_invalid_reply_cannot_be_built(vector):
    with pytest.raises(ValueError):
        reply_to(vector["role"], vector["reply"])


def test_nan_is_no_score():
    with pytest.raises(ValueError):
        hooks.Score(float("nan"))


def test_edits():
    assert hooks.edits(VECTORS["edits"]["files"]) == VECTORS["edits"]["proposal"]


def test_a_command_keeps_its_prints_out_of_the_reply():
    script = "import ratchet_hooks as h; h.run(h.agent(lambda r: print('noise') or r.task.input))"
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=REQUESTS["agent"].encode(),
        capture_output=True,
        cwd=Path(__file__).parents[1],
    )
    assert json.loads(done.stdout) == {"output": VECTORS["requests"]["agent"]["task"]["input"]}
    assert done.stderr == b"noise\n"


class RateLimited(Exception):
    status_code = 429


@pytest.mark.parametrize(
    ("error", "status"), [(KeyError, 200), (RateLimited, 429), (ConnectionResetError, 503)]
)
def test_over_http_a_bug_is_a_reply_and_an_outage_is_not(error, status):
    def fail(_):
        raise error()

    with hooks.http_server({"agent": hooks.agent(fail)}) as server:
        threading.Thread(target=server.handle_request).start()
        connection = HTTPConnection(*server.server_address)
        connection.request("POST", "/agent", REQUESTS["agent"].encode())
        response = connection.getresponse()
        assert response.status == status
        assert error.__name__ in json.load(response)["error"]


def test_a_proposer_gets_the_workspace_layers_and_the_tree_fields():
    seen = []
    request = {**VECTORS["requests"]["proposer"], "layers": ["skills"], "stage": "debug"}
    hooks.proposer(lambda request: seen.append(request) or hooks.Failure("x"))(json.dumps(request))
    assert [seen[0].layers, seen[0].tree] == [["skills"], {"stage": "debug"}]


def test_a_proposer_gets_the_effects_of_what_was_tried():
    seen = []
    tried = [{"proposal": "x", "outcome": "unsure", "effect": 0.01, "interval": [-0.02, 0.04], "tasks": 40}]
    request = {**VECTORS["requests"]["proposer"], "tried": tried}
    hooks.proposer(seen.append)(json.dumps(request))
    assert seen[0].tried == tried


def test_a_proposer_gets_successes_and_labels():
    seen = []
    request = VECTORS["requests"]["proposer"]
    request = {**request, "successes": request["evidence"], "labels": ["no", "yes"]}
    hooks.proposer(seen.append)(json.dumps(request))
    assert [seen[0].successes, seen[0].labels] == [seen[0].evidence, ["no", "yes"]]
