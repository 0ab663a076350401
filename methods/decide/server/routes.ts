// These routes keep the paths and the snake_case fields of Agent Tree RL, so that its clients need few changes.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Family, JobOptions } from '../../../client';
import { hashValue } from '../../../client/tenancy/tenants';
import { suggestion } from '../../../core/config/building-blocks';
import { InputError, NotFoundError, required } from '../../../core/errors';
import { NO_INPUT, route, type Call, type Route } from '../../../server/route';
import { describeEntry } from '../../registry';
import { requireCompleted } from '../client/family';
import { episodesSchema, simulationsSchema } from '../config';

const MOST_SCENARIO_BYTES = 1024 * 1024;

const inFamily = z.strictObject({ family: z.string().optional().describe('Default: the only one') });
const reason = z.string().min(1).max(1000);

export function familyNamed({ ratchet, families }: Call<unknown>, name: string | undefined): Promise<Family> {
  const names = [...families.keys()];
  if (names.length === 0)
    throw new NotFoundError('this server has no family. Start it with --decisions CONFIG.');
  if (name === undefined && names.length > 1) throw new InputError(`name the family: ${names.join(', ')}`);
  const path = families.get(name ?? names[0] ?? '');
  if (path === undefined)
    throw new NotFoundError(`there is no family "${name ?? ''}".${suggestion(name ?? '', names)}`);
  return ratchet.family(path);
}

/** A request that is repeated with its key finds its run again, and so whatever that has paid for. */
function jobOf({ caller, reply }: Call<unknown>, kind: string): JobOptions {
  const key = reply.request.headers['idempotency-key'] ?? randomUUID();
  const gone = new AbortController();
  reply.raw.on('close', () => gone.abort());
  return {
    id: `${kind}-${hashValue([caller.name, key]).slice(0, 16)}`,
    by: caller.name,
    signal: gone.signal,
  };
}

export const decisionRoutes: Route[] = [
  route({
    method: 'POST',
    path: '/decisions/run',
    summary: "Search a scenario with the family's champion",
    roles: ['agent'],
    mostBytes: MOST_SCENARIO_BYTES,
    input: inFamily.extend({
      scenario: z
        .union([z.string(), z.record(z.string(), z.unknown())])
        .describe("A scenario, or the name of one of the family's training scenarios"),
      simulations: simulationsSchema.optional(),
      seed: z.int().optional(),
    }),
    async handle(call) {
      const { family: name, scenario, ...search } = call.input;
      const [family, options] = [await familyNamed(call, name), { ...search, ...jobOf(call, 'decision') }];
      const decision = await (typeof scenario === 'string'
        ? family.decideNamed(scenario, options)
        : family.decide(scenario, options));
      const { path, moves, status, reward, feasible, gates, warnings } = decision;
      return {
        run_id: decision.run,
        model_version: decision.policy,
        trajectory: path.map((id) => moves.find((move) => move.id === id)),
        ...{ path, status, reward, feasible, gates, warnings },
        abstained: status === 'abstained',
        benchmark_evaluations: decision.evaluations,
        experience_receipt_id: decision.receipt,
      };
    },
  }),
  route({
    method: 'POST',
    path: '/challengers/train',
    summary: 'Train a challenger from verified experience',
    roles: ['agent'],
    input: inFamily.extend({
      episodes: episodesSchema.optional(),
      simulations: simulationsSchema.optional(),
    }),
    async handle(call) {
      const { family: name, ...terms } = call.input;
      const result = await (await familyNamed(call, name)).train({ ...terms, ...jobOf(call, 'training') });
      requireCompleted(result);
      const { id, policy, training, warnings } = result;
      if (training === undefined)
        throw new InputError(`the budget of run ${id} ended before it had a challenger`);
      return {
        challenger_id: policy,
        training_id: id,
        model_version: policy,
        promotion_report: training,
        warnings,
      };
    },
  }),
  route({
    method: 'POST',
    path: '/evidence/run',
    summary: 'Run an allow-listed command in a sandbox, for a receipt that one decision may cite',
    roles: ['operator'],
    input: inFamily.extend({
      command_id: z.string(),
      arguments: z.array(z.string()).optional(),
      artifacts: z.array(z.string()).optional(),
    }),
    async handle(call) {
      const { family: name, command_id: command, ...given } = call.input;
      const family = await familyNamed(call, name);
      const { receipt, passed, problem, ms, output, artifacts } = await family.evidence(command, {
        ...given,
        ...jobOf(call, 'evidence'),
      });
      return {
        receipt_id: receipt,
        outcome: passed ? 'passed' : 'failed',
        problem,
        duration_ms: ms,
        output,
        artifacts,
      };
    },
  }),
  route({
    method: 'POST',
    path: '/benchmarks/evaluate',
    summary: 'Test a challenger against the champion on the hidden scenarios',
    roles: ['promoter'],
    input: inFamily.extend({ challenger_id: z.string() }),
    async handle(call) {
      const family = await familyNamed(call, call.input.family);
      const result = await family.benchmark(call.input.challenger_id, jobOf(call, 'benchmark'));
      requireCompleted(result);
      const { test } = result;
      if (test === null)
        throw new InputError(`the budget of run ${result.id} ended before every scenario was scored`);
      const receipt = required(result.receipt, 'receipt');
      const failed = test.setbacks?.abstentions.after ?? 0;
      return {
        receipt_id: receipt,
        run_id: result.id,
        suite_digest: (await family.proofIn(receipt)).suite,
        candidate_fingerprint: result.policy,
        ...{ passed: test.tasks - failed, failed, total: test.tasks },
        normalized_score_ppm: Math.floor(1e6 * test.after),
        confirmed: result.verdict === 'confirmed',
        test,
      };
    },
  }),
  route({
    method: 'POST',
    path: '/challengers/:id/promote',
    summary: "Make a challenger the champion, on its benchmark's receipt",
    roles: ['promoter'],
    input: inFamily.extend({ reason, hidden_benchmark_receipt_id: z.string() }),
    async handle(call) {
      const [{ id, input, caller }, family] = [call, await familyNamed(call, call.input.family)];
      const order = { challenger: id, by: caller.name, reason: input.reason };
      return {
        promotion: await family.promote(input.hidden_benchmark_receipt_id, order),
        champion: await family.champion(),
      };
    },
  }),
  route({
    method: 'POST',
    path: '/families/:id/rollback',
    summary: 'Bring back the champion before this one',
    roles: ['promoter'],
    input: z.strictObject({ reason }),
    async handle(call) {
      const family = await familyNamed(call, call.id);
      return {
        promotion: await family.rollback({ by: call.caller.name, reason: call.input.reason }),
        champion: await family.champion(),
      };
    },
  }),
  route({
    method: 'GET',
    path: '/families/:id/champion',
    summary: "A family's champion",
    roles: ['operator', 'promoter', 'auditor'],
    input: NO_INPUT,
    handle: async (call) => ({ champion: await (await familyNamed(call, call.id)).champion() }),
  }),
  route({
    method: 'GET',
    path: '/audit',
    summary: "A family's decisions, evidence, training, benchmarks, promotions and rollbacks, oldest first",
    roles: ['operator', 'auditor'],
    input: inFamily.extend({
      after: z.coerce.number().int().min(0).default(0),
      limit: z.coerce.number().int().min(1).max(500).default(100),
    }),
    async handle(call) {
      const records = await (await familyNamed(call, call.input.family)).audit(call.input);
      return { events: records.map((record) => ({ ...record, summary: describeEntry(record.entry) })) };
    },
  }),
];
