"""GEPA on a served world.

Settings go to `optimize` as they are, but for `validation` (a number of rows), `proposals` (made in
parallel each iteration), `keep` (how many of those may go on to validation), `components` (lists that
the rules are spread over, since its merge only exchanges whole components) and `target`.
"""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from gepa import EvaluationBatch, optimize
from gepa.proposer.reflective_mutation.reflection_lm import ReflectionProposal
from gepa.strategies.proposal_sampling import IndependentSampling
from gepa.strategies.proposal_selection import TopKImprovements
from gepa.utils import ScoreThresholdStopper
from harness import Hooks, Job, Row, main

Candidate = dict[str, str]
Failures = dict[str, list[Row]]
Reflection = tuple[Candidate, Failures, list[str]]


def render(candidate: Candidate) -> str:
    return "\n".join(filter(None, candidate.values()))


class World:
    """Both GEPA's adapter and its reflector, with the batch methods by which it runs calls in parallel."""

    # An adapter's own proposer would be called serially, and in place of `reflect_many`.
    propose_new_texts = None

    def __init__(self, hooks: Hooks, pool: ThreadPoolExecutor, rewrites: bool) -> None:
        self.hooks = hooks
        self.pool = pool
        self.rewrites = rewrites

    def evaluate(
        self, batch: list[Row], candidate: Candidate, capture_traces: bool = False
    ) -> EvaluationBatch:
        return self.batch_evaluate([(candidate, batch)])[0]

    def batch_evaluate(self, items: list[tuple[Candidate, list[Row]]]) -> list[EvaluationBatch]:
        calls = [(render(candidate), row["input"]) for candidate, rows in items for row in rows]
        answers = self.pool.map(lambda call: self.hooks.agent(*call), calls)
        batches = []
        for _, rows in items:
            outputs = list(islice(answers, len(rows)))
            scores = [float(output == row["expected"]) for row, output in zip(rows, outputs)]
            batches.append(EvaluationBatch(outputs, scores, trajectories=rows))
        return batches

    def make_reflective_dataset(self, _: Candidate, batch: EvaluationBatch, names: list[str]) -> Failures:
        failed = [row for row, score in zip(batch.trajectories, batch.scores) if score < 1]
        return dict.fromkeys(names, failed)

    def reflect(
        self, candidate: Candidate, failures: Failures, names: list[str]
    ) -> tuple[ReflectionProposal, World]:
        (name,) = names
        text = render(candidate)
        proposal = self.hooks.proposer(text, [row["input"] for row in failures[name]])
        if self.rewrites:
            return ReflectionProposal({name: proposal}), self
        # A rule that is already there is no edit, and GEPA then spends nothing on it.
        edits = {} if proposal in text.splitlines() else {name: f"{candidate[name]}\n{proposal}".strip()}
        return ReflectionProposal(edits), self

    def reflect_many(self, jobs: list[Reflection]) -> list[tuple[ReflectionProposal, World]]:
        return list(self.pool.map(lambda job: self.reflect(*job), jobs))


def optimise(job: Job, hooks: Hooks) -> tuple[str, float]:
    options = dict(job.settings)
    train, validation = job.split(options.pop("validation", None))
    proposals = options.pop("proposals", 1)
    # Its own `max_metric_calls` would leave the proposer's calls uncounted.
    stoppers = [lambda _: hooks.spent_after_step()]
    if "target" in options:
        stoppers.append(ScoreThresholdStopper(options.pop("target")))
    if "keep" in options:
        options["selection_strategy"] = TopKImprovements(options.pop("keep"))
    empty = {f"rules-{index}": "" for index in range(options.pop("components", 1))}
    with ThreadPoolExecutor(job.slots) as pool:
        world = World(hooks, pool, job.rewrites)
        result = optimize(
            empty,
            train,
            validation,
            adapter=world,
            reflection_strategy=world,
            sampling_strategy=IndependentSampling(proposals),
            stop_callbacks=stoppers,
            seed=job.seed,
            **options,
        )
    return render(result.best_candidate), result.val_aggregate_scores[result.best_idx]


if __name__ == "__main__":
    main(optimise)
