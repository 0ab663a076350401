# yaml-language-server: $schema=../../ratchet.schema.json
# A tree search for a classifier. The sandbox needs python3 with scikit-learn, which brings the data.
# No language model is involved: proposer.py is a random search. with-model.yaml uses a model.
name: digits
method: tree
goal: Recognise handwritten digits. build() returns an unfitted scikit-learn classifier for 8×8 images of 64 values.
artifacts:
  program: { path: solution.py }
evaluator: { openevolve: evaluator.py }
proposer: { command: [python3, proposer.py] }
sandbox: { env: { OMP_NUM_THREADS: 1, OPENBLAS_NUM_THREADS: 1 } }
concurrency: 2
tree: { nodes: 16 }
