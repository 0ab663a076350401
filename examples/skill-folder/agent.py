"""Stands in for a model that follows the skill."""

import re
from pathlib import Path

from ratchet_hooks import AgentRequest, agent, run


@agent
def tidy(request: AgentRequest) -> str:
    ours = dict(re.findall(r"^- (.+) => (.+)$", Path("tidy-orders/references/columns.md").read_text(), re.M))
    header, *rows = next(Path().glob("order-*.csv")).read_text().splitlines()
    renamed = ",".join(ours.get(name, name) for name in header.split(","))
    Path("tidy.csv").write_text("\n".join([renamed, *rows, ""]))
    return renamed


run(tidy)
