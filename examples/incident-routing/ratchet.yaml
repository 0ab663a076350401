# yaml-language-server: $schema=../../ratchet.schema.json
# Trains a decision policy on made-up incidents, and tests it on hidden ones. It needs no key.
name: incident-routing
method: decide
data:
  train: past.jsonl
  test: hidden.jsonl
decide:
  simulations: 16
