# yaml-language-server: $schema=../../ratchet.schema.json
# A keyword router for support tickets. No language model is involved and no key is needed:
# the agent and the proposer are the two small functions in router.mjs.
# tickets.csv is model-written and model-labelled; it comes from no real customers.
name: ticket-router
data:
  path: tickets.csv
  input: text
  expected: category
artifacts:
  router:
    strategy: append-rules
    initial: ''
agent: { module: ./router.mjs#route }
scorer: exact
proposer: { module: ./router.mjs#propose }
budget: { calls: 2000 }
