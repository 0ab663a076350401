"""AgentDescent on a served world.

Settings go to `evolve` as they are, but for `validation` (a number of rows), `aggregator` (fields of
`AggregatorConfig`), `staleness` (a policy's name) and `screen`.
"""

from __future__ import annotations

from agentdescent import AggregatorConfig, AppendRules, EvidenceCard, Policies, SingleSlot, Task, evolve
from agentdescent.staleness import get_policy
from harness import Hooks, Job, main

# The asynchronous loop has no unbounded mode, and the budget of calls should be what ends a run.
LONGEST_SECONDS = 3600


class FixedItsOwnTask:
    """AgentDescent re-runs each edit on its task but keeps it either way. Its screen hook can drop it."""

    def screen(self, card: EvidenceCard) -> str | None:
        return None if card.before_after_delta > 0 else "its own task still fails"


def optimise(job: Job, hooks: Hooks) -> tuple[str, float]:
    options = {"n_workers": job.slots, "eval_concurrency": job.slots, **job.settings}
    train, validation = job.split(options.pop("validation", None))
    # A bare AggregatorConfig batches differently from the one that `evolve` makes for itself.
    aggregator = {"batch_trigger": 2, "max_wait_rounds": 1, **options.pop("aggregator", {})}
    policies = Policies(
        staleness=get_policy(options.pop("staleness", "guarded")),
        screen=FixedItsOwnTask() if options.pop("screen", False) else None,
    )
    if not options.get("asynchronous"):
        options |= {"rounds": job.calls, "max_concurrency": job.slots}
    result = evolve(
        [Task(id=row["input"], prompt=row["input"], meta=row) for row in train + validation],
        lambda task, output: float(output == task.meta["expected"]),
        run=lambda rendered, task: hooks.agent(rendered, task.prompt),
        propose=lambda rendered, task, output, reward: hooks.proposer(rendered, [task.prompt]),
        strategy=SingleSlot() if job.rewrites else AppendRules(),
        held_out_frac=len(validation) / len(job.rows),
        agg_config=AggregatorConfig(**aggregator),
        policies=policies,
        max_calls=job.calls,
        max_rollouts=job.calls,
        max_seconds=LONGEST_SECONDS,
        stop_when=lambda _: hooks.spent_after_step(),
        seed=job.seed,
        **options,
    )
    if result.error:
        raise RuntimeError(result.error)
    return result.rendered, result.final_reward


if __name__ == "__main__":
    main(optimise)
