import { z } from 'zod';
import type { LoadedConfig } from '../../../client/config/load-config';
import { errorFor } from '../../../client/config/yaml-document';
import type { Environment } from '../../../client/environment';
import { LibraryHandle } from '../../../client/library/library-handle';
import { giveOrder, type OrderOptions } from '../../../client/library/orders';
import { libraryNameOf, planRun, type Plan } from '../../../client/planning/plan-run';
import { findOrCreateRun } from '../../../client/runs/find-or-create';
import { RunHandle, type FollowOptions } from '../../../client/runs/run-handle';
import { isEmbedded } from '../../../client/runs/session';
import { suggestion } from '../../../core/config/building-blocks';
import { explain } from '../../../core/config/explain';
import { InputError, NotFoundError, OperationError, required } from '../../../core/errors';
import { championOf } from '../../../core/ledger/challengers';
import type { Challenger } from '../../../core/ledger/library';
import type { Payloads } from '../../../core/ledger/receipts';
import type { LedgerRecord } from '../../../core/ledger/records';
import type { RunResult } from '../../../core/run/result';
import { readFleet } from '../../../infra/fleet/presence';
import { Ledger } from '../../../infra/ledger/ledger';
import { Receipts } from '../../../infra/receipts/receipts';
import { hashBytes } from '../../../infra/store/hashing';
import { episodesSchema } from '../config';
import type { Decision, Evidence } from '../decision';
import { parsePolicy, policyName, policyText, UNTRAINED, type Policy } from '../policy';
import { checkSchema, type Scenario } from '../scenario';
import { checkDecideOptions, oneScenario, type DecideOptions, type ScenarioSource } from './decide';
import type { JobRequest } from './plan';
import type { ScenarioFile } from './scenario-files';

export interface JobOptions extends FollowOptions {
  /** The run's id. Default: that of an unfinished run of the same job, or a new one. */
  id?: string;
  /** Who asks, for the ledger. Default: the operating system's user. */
  by?: string;
}

export interface Champion {
  family: string;
  policy: string;
  version: number;
  /** How many promotions and rollbacks there have been. */
  generation: number;
  overlay: Policy;
}

const evidenceSchema = checkSchema.extend({
  artifacts: z.array(z.string().min(1).max(256)).max(64).default([]),
});

/** A config with `method: decide`, and its library. Each method that pays for anything is a run of its own. */
export class Family {
  readonly name: string;
  private readonly ledger: Ledger;

  /** @internal Families come from `Ratchet`. */
  constructor(
    private readonly environment: Environment,
    private readonly loaded: LoadedConfig,
  ) {
    if (loaded.config.method !== 'decide') throw loaded.errorAt('method', 'must be decide');
    this.name = libraryNameOf(loaded);
    this.ledger = new Ledger(environment.archive, this.name);
  }

  /** Searches with the champion, or the policy at `ref`. The decision goes into the ledger, and becomes experience. */
  async decide(
    scenario: ScenarioSource,
    options: DecideOptions & JobOptions & { ref?: string } = {},
  ): Promise<Decision> {
    const warnings: string[] = [];
    const decision = await this.decideOn(await oneScenario(scenario, warnings), options);
    return { ...decision, warnings: [...warnings, ...decision.warnings] };
  }

  /** @internal One of the config's own scenarios, unless it is hidden. */
  async decideNamed(name: string, options: DecideOptions & JobOptions): Promise<Decision> {
    const { unsealed } = await this.plan({ job: 'benchmark' });
    const task = unsealed.find(({ id }) => id === name);
    const names = unsealed.map(({ id }) => id);
    if (task === undefined)
      throw new NotFoundError(
        `family ${this.name} has no training scenario "${name}".${suggestion(name, names)}`,
      );
    const errorAt = (_: unknown, message: string): InputError => new InputError(message);
    return this.decideOn({ scenario: JSON.parse(task.input) as Scenario, errorAt }, options);
  }

  /** Runs an allow-listed command in a sandbox. One decision may cite its receipt. */
  async evidence(
    command: string,
    options: { arguments?: string[]; artifacts?: string[] } & JobOptions = {},
  ): Promise<Evidence> {
    const given = { command, arguments: options.arguments, artifacts: options.artifacts };
    const { data: check, error } = evidenceSchema.safeParse(given);
    if (error) throw errorFor({ locate: () => 'evidence' }, explain(error, given));
    return this.answerTo({ job: 'evidence', check }, options);
  }

  /** Trains a challenger from the champion, and leaves the hidden scenarios alone. */
  async train(options: { episodes?: number; simulations?: number } & JobOptions = {}): Promise<RunResult> {
    const { episodes, simulations } = options;
    checkDecideOptions({ simulations });
    if (!episodesSchema.optional().safeParse(episodes).success)
      throw new InputError('episodes must be a whole number from 0 to 5000');
    return (await this.carryOut({ job: 'train', episodes, simulations, confirm: false }, options)).result;
  }

  /** Tests a challenger, by default the latest, against the champion on the hidden scenarios. */
  async benchmark(challenger?: string, options: JobOptions = {}): Promise<RunResult> {
    const { revision } = await this.challenger(challenger);
    return (await this.carryOut({ job: 'benchmark', challenger: revision.blob }, options)).result;
  }

  /** The receipt must be from a benchmark on the hidden scenarios as they are now. */
  async promote(
    receipt: string,
    options: OrderOptions & { challenger?: string } = {},
  ): Promise<LedgerRecord> {
    const proof = await this.proofIn(receipt);
    if (
      options.challenger !== undefined &&
      (await this.challenger(options.challenger, true)).revision.blob !== proof.challenger
    )
      throw new InputError('the receipt is for another challenger');
    if ((await this.plan({ job: 'benchmark' })).testRows() !== proof.suite)
      throw new InputError(
        'the hidden scenarios or their settings have changed since that benchmark. Run it again.',
      );
    return giveOrder(this.environment, this.ledger, { action: 'promote', head: {}, receipt }, options);
  }

  /** Brings back the champion before this one. */
  rollback(options: OrderOptions = {}): Promise<LedgerRecord> {
    return new LibraryHandle(this.environment, this.name).rollback(options);
  }

  async champion(): Promise<Champion> {
    const state = await this.ledger.state();
    const champion = championOf(state);
    const text = champion ? await this.environment.archive.text(champion.blob) : policyText(UNTRAINED);
    return {
      family: this.name,
      policy: policyName(hashBytes(text)),
      version: champion?.version ?? 1,
      generation: state.generation ?? 0,
      overlay: parsePolicy(text),
    };
  }

  /** The ledger's records after that number, oldest first. */
  async audit({ after = 0, limit = 100 } = {}): Promise<LedgerRecord[]> {
    const records: LedgerRecord[] = [];
    const state = await this.ledger.state();
    for await (const { record } of this.ledger.history(
      after < state.records ? await this.ledger.stateAt(after) : state,
    )) {
      if (records.length >= limit) break;
      if (record.number > after) records.push(record);
    }
    return records;
  }

  /** @internal */
  async proofIn(receipt: string): Promise<Payloads['benchmark']> {
    return (await Receipts.open(this.environment.archive, this.name)).read('benchmark', receipt);
  }

  private async plan(request: JobRequest, by?: string): Promise<Plan> {
    const fleet = isEmbedded() ? undefined : await readFleet(this.environment.store);
    return planRun(this.environment, this.loaded, { request, by, fleet });
  }

  private async challenger(name: string | undefined, mayBeChampion = false): Promise<Challenger> {
    const state = await this.ledger.state();
    const prefix = name?.replace(/^policy-/, '') ?? '';
    const matches = (state.challengers ?? []).filter(({ revision }) => revision.blob.startsWith(prefix));
    const found = name === undefined || (matches.length === 1 && prefix !== '') ? matches.at(-1) : undefined;
    if (found === undefined)
      throw new NotFoundError(
        `family ${this.name} has no ${name === undefined ? 'challenger yet. Train one.' : `challenger "${name}"`}`,
      );
    if (!mayBeChampion && found.revision.blob === championOf(state)?.blob)
      throw new InputError(`${policyName(found.revision.blob)} is the champion already`);
    return found;
  }

  private decideOn(
    file: ScenarioFile,
    options: DecideOptions & JobOptions & { ref?: string },
  ): Promise<Decision> {
    const { simulations, seed, ref } = options;
    checkDecideOptions(options);
    return this.answerTo({ job: 'decide', file, simulations, seed, ref }, options);
  }

  private async answerTo<Answer>(request: JobRequest, options: JobOptions): Promise<Answer> {
    const { run, result } = await this.carryOut(request, options);
    requireCompleted(result);
    const answer = (await run.storedStatus()).decision?.answer;
    if (answer === undefined)
      throw new OperationError(`the budget of run ${run.id} ended before it had an answer`);
    return this.environment.archive.value<Answer>(answer);
  }

  private async carryOut(
    request: JobRequest,
    { id, by, onProgress, signal }: JobOptions,
  ): Promise<{ run: RunHandle; result: RunResult }> {
    const { spec } = await findOrCreateRun(this.environment, await this.plan(request, by), id);
    const run = new RunHandle(this.environment, spec);
    return { run, result: await run.resume({ onProgress, signal }) };
  }
}

/** For a caller that has no use for a job half done. */
export function requireCompleted({ id, status, error, pauseReason }: RunResult): void {
  if (status === 'failed') throw new InputError(required(error, 'error'));
  if (status !== 'completed')
    throw new OperationError(`run ${id} is ${status}${pauseReason === undefined ? '' : `: ${pauseReason}`}`);
}
