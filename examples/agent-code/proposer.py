"""When a failed task has one unit that the code doesn't know, its length follows from the expected answer."""

from __future__ import annotations

import ast
import json
import re

from ratchet_hooks import ProposerRequest, edits, proposer, run


@proposer
def learn_unit(request: ProposerRequest) -> str | None:
    units = ast.literal_eval(json.loads(request.rendered)["units.py"].partition("=")[2].strip())
    task = request.evidence[0].task
    amounts = {unit: int(count) for count, unit in re.findall(r"(\d+) (\w+)", task.input)}
    unknown = [unit for unit in amounts if unit not in units]
    if len(unknown) != 1:
        return None
    rest = int(str(task.expected)) - sum(count * units.get(unit, 0) for unit, count in amounts.items())
    units[unknown[0]] = rest // amounts[unknown[0]]
    return edits({"units.py": f"SECONDS_IN = {json.dumps(units)}\n"})


run(learn_unit)
