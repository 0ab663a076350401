# yaml-language-server: $schema=../../ratchet.schema.json
# A two-stage pipeline. "extract" lists the fields of a record, and "report" reads that record by position.
# A new field shifts the positions, so it lands together with a new "report", or not at all.
# No language model is involved: the hooks are in pipeline.mjs. The payments are generated.
name: pipeline
data:
  path: payments.csv
artifacts:
  extract:
    initial: amount,payee
    blastRadius: 0.5
  report:
    initial: '$2: $1'
    dependsOn: [extract]
parallel: pipeline
agent: { module: ./pipeline.mjs#run }
scorer: { module: ./pipeline.mjs#score }
proposer: { module: ./pipeline.mjs#propose }
budget: { calls: 600 }
