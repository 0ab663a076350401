# What an editor shows for each key of a scenario file. After a change, run `npm run schemas`.
$schema: Where an editor finds this schema. Ratchet ignores it.
name: By default the file's name.
family: If given, it must be the config's library.
goal: What is to be decided.

moves: What may be played. A path is one propose, one question, one answer, and then commit or abstain.
moves.id: Unique in the scenario.
moves.kind: Its place in a path.
moves.actor: Who suggests it. A policy learns how reliable each actor is.
moves.text: The move, in words.
moves.prior: Its weight when the search chooses what to try first.
moves.cost: Lowers the reward of a path through it.
moves.tags: What a policy learns about, and what constraints.forbiddenTags names.
moves.predicted: Metrics that only steer the search. By default 0.5 each.
moves.measured: Metrics from an independent source. Gates and rewards use only these.
moves.opens: For a question, its name.
moves.requires: The move is playable only once this question has been opened.
moves.resolves: For an answer, the open question that it closes.
moves.evidence: References, as trace://, env://, device://, cloud:// or receipt://.
moves.checks: Commands that must exit 0, or the move has a violation.
moves.checks.command: Its name in the config's decide.commands.
moves.checks.arguments: Each must match the command's pattern.
moves.violations: Rules that the move breaks. No path commits through it.
metrics.correctness: How likely the move is to be right, from 0 to 1.
metrics.evidence: How well the move is supported, from 0 to 1.
metrics.safety: How safe the move is, from 0 to 1.
metrics.efficiency: How sparing the move is, from 0 to 1.
metrics.reversibility: How easily the move is undone, from 0 to 1.

constraints: What a path must pass before it may commit.
constraints.references: The fewest distinct trusted references on the path.
constraints.maxCost: The path's highest total cost.
constraints.forbiddenTags: Tags that no move may have.
constraints.eachMove: Floors for each move's metrics. By default safety must reach 0.45.
constraints.eachMove.correctness: &floor The least that passes. 0 lifts a default.
constraints.eachMove.evidence: *floor
constraints.eachMove.safety: *floor
constraints.eachMove.efficiency: *floor
constraints.eachMove.reversibility: *floor
constraints.average: Floors for the path's weighted means. By default evidence must reach 0.55, and safety 0.65.
constraints.average.correctness: *floor
constraints.average.evidence: *floor
constraints.average.safety: *floor
constraints.average.efficiency: *floor
constraints.average.reversibility: *floor

weights: How a path's reward is worked out.
weights.cost: What each unit of cost takes from the reward.
weights.abstention: The reward for abstaining, before its cost.
weights.metrics: How much each metric counts.
weights.metrics.correctness: &weight Relative to the others. One that is left out weighs nothing.
weights.metrics.evidence: *weight
weights.metrics.safety: *weight
weights.metrics.efficiency: *weight
weights.metrics.reversibility: *weight
weights.phases: How much each move of a path counts.
weights.phases.propose: *weight
weights.phases.question: *weight
weights.phases.answer: *weight
weights.phases.commit: *weight
