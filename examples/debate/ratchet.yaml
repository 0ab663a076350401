# yaml-language-server: $schema=../../ratchet.schema.json
# A population of debaters, bred on generated sums.
# The debaters are a SIMULATION, and no language model is involved: see debaters.mjs. with-model.yaml uses a model.
name: debate
method: population
data: { path: products.csv }
agent: { module: ./debaters.mjs#debater }
scorer: number
population:
  {
    size: 10,
    generations: 6,
    debaters: 4,
    debates: 10,
    traits: [thorough, pragmatic, contrarian, conservative, diplomatic],
  }
budget: { calls: 4000 }
