"""A proposer with no language model: a random search over kinds of model, then over one setting at a time."""

import json
import random
import re
import sys

KINDS = {
    "tree.DecisionTreeClassifier": {"max_depth": [3, 6, 12, None], "random_state": [0]},
    "neighbors.KNeighborsClassifier": {
        "n_neighbors": [1, 3, 5, 9, 25],
        "p": [1, 2],
        "weights": ["uniform", "distance"],
    },
    "svm.SVC": {"C": [0.1, 1, 10, 100], "gamma": [0.0001, 0.0003, 0.001, 0.003, 0.01]},
    "linear_model.RidgeClassifier": {"alpha": [0.1, 10, 1000]},
    "ensemble.ExtraTreesClassifier": {
        "n_estimators": [10, 30, 80],
        "max_features": [4, 8, 16],
        "random_state": [0],
    },
}

request = json.load(sys.stdin)
rng = random.Random(f"{request['seed']}/{request['node']}")
if request["stage"] == "improve":
    kind, written = re.search(r"return (\w+)\((.*)\)", request["rendered"]).groups()
    kind = next(name for name in KINDS if name.endswith(kind))
    settings = dict(pair.split("=") for pair in written.split(", "))
    key = rng.choice([key for key, values in KINDS[kind].items() if len(values) > 1])
    settings[key] = rng.choice([repr(value) for value in KINDS[kind][key] if repr(value) != settings[key]])
    plan = f"Set {key} to {settings[key]}."
else:
    kind = list(KINDS)[request["node"] % len(KINDS)]
    settings = {key: repr(rng.choice(values)) for key, values in KINDS[kind].items()}
    plan = f"Try a {kind}, with settings drawn at random."

module, name = kind.split(".")
arguments = ", ".join(f"{key}={value}" for key, value in settings.items())
code = f"from sklearn.{module} import {name}\n\n\ndef build():\n    return {name}({arguments})\n\n\n"
block = re.compile(r"(?<=EVOLVE-BLOCK-START\n).*?(?=# EVOLVE-BLOCK-END)", re.DOTALL)
print(json.dumps({"plan": plan, "proposal": block.sub(code, request["rendered"])}))
