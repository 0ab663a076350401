"""A proposer with no language model: it moves circles at random, lets them grow, and notes where they end."""

import json
import math
import random
import re
import sys
from itertools import combinations

request = json.load(sys.stdin)
rng = random.Random(f"{request['seed']}/{request['node']}")
program = {"__name__": "packing"}
exec(request["rendered"], program)
circles = [list(circle) for circle in program["pack"]()]

moved = len(circles) if request["stage"] == "draft" else rng.randint(1, 2)
for circle in rng.sample(circles, moved):
    circle[:] = rng.random(), rng.random(), 0.02


def relax(steps, growth):
    """Every circle grows a little, and overlaps push centres apart and radii back."""
    near = []
    for step in range(steps):
        if step % 10 == 0:
            near = [
                (a, b) for a, b in combinations(circles, 2) if math.dist(a[:2], b[:2]) < a[2] + b[2] + 0.06
            ]
        for circle in circles:
            circle[2] += growth
            for axis in (0, 1):
                for inward, overlap in ((1, circle[2] - circle[axis]), (-1, circle[axis] + circle[2] - 1)):
                    if overlap > 0:
                        circle[axis] += inward * overlap * 0.7
                        circle[2] -= overlap * 0.3
        for a, b in near:
            distance = math.hypot(a[0] - b[0], a[1] - b[1]) or 1e-9
            overlap = a[2] + b[2] - distance
            if overlap > 0:
                for axis in (0, 1):
                    push = (a[axis] - b[axis]) / distance * overlap * 0.35
                    a[axis], b[axis] = a[axis] + push, b[axis] - push
                a[2], b[2] = a[2] - overlap * 0.15, b[2] - overlap * 0.15


for growth in (3e-3, 1e-3, 2e-4, 2e-5):
    relax(400, growth)

# What overlap is left comes off the radii.
for circle in circles:
    x, y = circle[:2] = [round(number, 9) for number in circle[:2]]
    gaps = (math.dist((x, y), other[:2]) - other[2] for other in circles if other is not circle)
    circle[2] = round(min(x, y, 1 - x, 1 - y, *gaps) - 1e-8, 9)

rows = "".join(f"        {tuple(circle)},\n" for circle in circles)
block = re.compile(r"(?<=EVOLVE-BLOCK-START\n).*?(?=# EVOLVE-BLOCK-END)", re.DOTALL)
proposal = block.sub(f"def pack():\n    return [\n{rows}    ]\n\n\n", request["rendered"])
print(
    json.dumps(
        {"plan": f"Move {moved} of the circles at random, and let all of them grow.", "proposal": proposal}
    )
)
