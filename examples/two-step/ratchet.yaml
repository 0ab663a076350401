# yaml-language-server: $schema=../../ratchet.schema.json
# The agent of optimize.ipynb, as a command. It runs in a copy of this folder, with your .venv. The tickets are made up.
name: two-step
data:
  path: tickets.csv
artifacts:
  summarise: { path: prompts/summarise.md }
  route: { path: prompts/route.md }
agent: { command: [python3, agent.py], io: text }
proposer: { model: openai/gpt-6-luna }
budget:
  calls: 200
