# yaml-language-server: $schema=../../ratchet.schema.json
# A skill folder whose tasks come with a file to work on, scored by pytest on what the agent wrote.
# No language model is involved: agent.py follows the skill's table, and proposer.py guesses from test failures.
# For a real agent, use "agent: {preset: claude-code}" or "agent: {model: NAME, tools: true}".
# The orders are generated. The sandbox needs python3 with pytest.
name: tidy-orders
data:
  path: tasks.csv
  files: orders
  scorerFiles: tests
artifacts:
  skill:
    strategy: file-tree
    path: tidy-orders
agent: { command: [python3, agent.py] }
scorer: { command: [python3, -m, pytest, -q], io: junit }
proposer: { command: [python3, proposer.py] }
search: { poolSize: 1, trialTasks: 6 }
concurrency: 2
budget: { calls: 150 }
