# yaml-language-server: $schema=../../ratchet.schema.json
# A tree search with an OpenEvolve evaluator. The sandbox needs python3.
# No language model is involved: proposer.py is a random local search. with-model.yaml uses a model.
name: circle-packing
method: tree
goal: Pack 26 circles into the unit square, with no overlap, so that the sum of their radii is as large as it can be.
artifacts:
  program: { path: packing.py }
evaluator: { openevolve: evaluator.py, timeoutSeconds: 60 }
proposer: { command: [python3, proposer.py] }
concurrency: 4
tree: { nodes: 40 }
