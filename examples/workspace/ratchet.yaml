# yaml-language-server: $schema=../../ratchet.schema.json
# An A-Evolve workspace whose memory evolves, while its manifest keeps tools/ locked.
# No language model is involved: agent.mjs applies the memory, and proposer.mjs derives entries from failures.
# ratchet.model.yaml is the same with a real model. The addresses are generated. The sandbox needs node.
name: address-clerk
data: { path: addresses.csv }
artifacts:
  workspace: { strategy: file-tree, path: address-clerk }
agent: { evolvable: ./agent.mjs }
scorer: exact
proposer: { module: ./proposer.mjs }
search: { poolSize: 1 }
concurrency: 2
budget: { calls: 500 }
