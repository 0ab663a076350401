# yaml-language-server: $schema=../../ratchet.schema.json
# A simulation for the guide in docs/after-the-run.md. It needs no key: router.mjs stands in for the models.
# The tickets are made from templates, and two of them have a wrong label on purpose.
name: tickets
data:
  path: tickets.csv
artifacts:
  prompt:
    strategy: append-rules
    path: prompt.md
agent: { module: ./router.mjs#route }
scorer: exact
proposer: { module: ./router.mjs#propose }
budget: { calls: 900 }
