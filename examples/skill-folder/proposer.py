"""Pairs each column that the tests missed with the most similar unknown name. Tests check the guess."""

from __future__ import annotations

import json
import re
from difflib import SequenceMatcher

from ratchet_hooks import ProposerRequest, edits, proposer, run

TABLE = "references/columns.md"


@proposer
def guess(request: ProposerRequest) -> str | None:
    failure = request.evidence[0]
    unknown = [name for name in failure.output.split(",") if name not in ("date", "quantity", "price")]
    lines = []
    for missing in sorted(set(re.findall(r"test_column\[(\w+)", failure.feedback))):
        likeness = {name: SequenceMatcher(None, name, missing).ratio() for name in unknown}
        if likeness:
            best = max(likeness, key=likeness.__getitem__)
            unknown.remove(best)
            lines.append(f"- {best} => {missing}\n")
    return edits({TABLE: json.loads(request.rendered)[TABLE] + "".join(lines)}) if lines else None


run(guess)
