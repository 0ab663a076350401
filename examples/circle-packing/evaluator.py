"""A strict evaluator in OpenEvolve's form. The program has its own process, and only its circles count."""

import json
import math
import subprocess
import sys
from fractions import Fraction
from itertools import combinations

CIRCLES = 26


def problem_with(circles):
    if len(circles) != CIRCLES or any(len(circle) != 3 for circle in circles):
        return f"there must be {CIRCLES} circles of x, y and radius"
    if not all(math.isfinite(number) for circle in circles for number in circle):
        return "a number is not finite"
    # Exact arithmetic, so that there is no tolerance to exploit.
    exact = [[Fraction(number) for number in circle] for circle in circles]
    for index, (x, y, radius) in enumerate(exact):
        if not 0 < radius <= min(x, y, 1 - x, 1 - y):
            return f"circle {index} has no size, or leaves the square"
    for (first, a), (second, b) in combinations(enumerate(exact), 2):
        if (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 < (a[2] + b[2]) ** 2:
            return f"circles {first} and {second} overlap"
    return None


def evaluate(program_path):
    ran = subprocess.run([sys.executable, program_path], capture_output=True, text=True)
    if ran.returncode != 0:
        return {"error": ran.stderr[-2000:] or f"it exited with status {ran.returncode}"}
    circles = json.loads(ran.stdout.strip().splitlines()[-1])
    problem = problem_with(circles)
    if problem:
        return {"error": problem}
    with open("circles.json", "w") as file:
        json.dump(circles, file)
    return {"combined_score": math.fsum(radius for _, _, radius in circles)}
