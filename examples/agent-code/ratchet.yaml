# yaml-language-server: $schema=../../ratchet.schema.json
# An agent's own code, evolved behind tests that no candidate can rewrite.
# No language model is involved: proposer.py works out an unknown unit from a failed task.
# For a real proposer, use "proposer: {model: NAME}". The tasks are generated. The sandbox needs python3 with pytest.
name: durations
goal: Convert a duration in words to seconds.
data:
  path: tasks.csv
artifacts:
  agent:
    strategy: file-tree
    path: durations
    blastRadius: 0.6
    tests: [python3, -m, pytest, -q]
agent: { command: [python3, durations/convert.py], io: text }
scorer: number
proposer: { command: [python3, proposer.py] }
concurrency: 2
budget: { calls: 400 }
