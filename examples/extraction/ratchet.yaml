# yaml-language-server: $schema=../../ratchet.schema.json
# Extraction under a length limit, with rows that must pass. The messages are made up.
name: extraction
data:
  path: invoices.jsonl
artifacts:
  prompt:
    path: prompt.md
    maxChars: 1000
agent:
  model: openai/gpt-6-luna
scorer: fields
objectives:
  hold: [field.amount]
  mustPass: must-pass.jsonl
budget:
  calls: 200
