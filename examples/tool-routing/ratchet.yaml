# yaml-language-server: $schema=../../ratchet.schema.json
# Tool routing from a chat log, which is made up. Each logged call is the expected answer.
name: tool-routing
data:
  path: chats.jsonl
artifacts:
  # These start from the log's system message and from the tools' descriptions.
  system: {}
  refund: { tool: refund_order }
  cancel: { tool: cancel_order }
agent:
  model: openai/gpt-6-luna
  tools: tools.json
scorer: tool-call
budget:
  calls: 400
