import { intersection, union } from 'es-toolkit/array';
import { suggestion } from '../core/config/building-blocks';
import { InputError, messageOf, NotFoundError } from '../core/errors';
import type { MethodName } from '../core/method/extensions';
import type { RunResult } from '../core/run/result';
import type { StartPoint } from '../core/run/spec';
import { readFleet } from '../infra/fleet/presence';
import { Ledger } from '../infra/ledger/ledger';
import { RunRecords } from '../infra/runs/run-records';
import { readEach } from '../infra/store/batches';
import { Family } from '../methods/registry/handles';
import type { BenchPlan, BenchSettings, PreparedBench } from './bench/plan-bench';
import type { BenchResult } from './bench/report';
import { runBench, type BenchOptions } from './bench/run-bench';
import { checkConfig, configSourceOf, type ConfigInput, type ConfigOptions } from './config/load-config';
import { environmentOf, type Environment, type RatchetOptions } from './environment';
import { LibraryHandle } from './library/library-handle';
import type { Estimate } from './planning/estimate';
import { libraryNameOf, planRun, type Plan, type PlanOptions } from './planning/plan-run';
import { checkKeys, checkModules, checkSandbox } from './planning/preflight';
import { compare, type CompareOptions, type Comparison } from './results/compare';
import type { Side } from './results/sides';
import { collectGarbage, type CollectOptions, type Garbage } from './retention/collect-garbage';
import type { EvaluateOptions, ExplainOptions } from './runs/evaluate-options';
import type { Evaluation, Explanation } from './runs/evaluation';
import { checkName, createRun, findOrCreateRun } from './runs/find-or-create';
import { isCellName, listedRuns } from './runs/listing';
import { RunHandle } from './runs/run-handle';
import { isEmbedded, joinEmbeddedServer } from './runs/session';

export interface OpenOptions extends ConfigOptions {
  /** Default: the latest unfinished run with the same config and data, or a new one. */
  id?: string;
  /** Default: each artifact's file if that changed since the library read it, and otherwise `dev`. */
  from?: StartPoint;
}

/** The runs and libraries of one home, or of one cluster. */
export class Ratchet {
  private readonly environment: Environment;

  constructor(options: RatchetOptions = {}) {
    this.environment = environmentOf(options);
  }

  /** Checks a config and its data, and finds or creates its run. Nothing is paid for until `resume()`. */
  async open(config: ConfigInput, options: OpenOptions = {}): Promise<{ run: RunHandle; created: boolean }> {
    const { id, from } = options;
    if (id !== undefined) checkName('run id', id);
    if (from !== undefined && !['file', 'dev', 'stable'].includes(from))
      throw new InputError('from must be file, dev or stable');
    const plan = await this.plan(config, options, { from });
    const { spec, created } = await findOrCreateRun(this.environment, plan, id);
    return { run: new RunHandle(this.environment, spec), created };
  }

  /** Stores everything that the run needs and starts it on the cluster, which then needs this process no more. */
  async submit(
    config: ConfigInput,
    options: OpenOptions = {},
  ): Promise<{ run: RunHandle; created: boolean }> {
    if (isEmbedded())
      throw new InputError(
        '"submit" needs a cluster: set RATCHET_URL, or TEMPORAL_ADDRESS and RATCHET_STORE. "ratchet run" needs none.',
      );
    const opened = await this.open(config, options);
    await opened.run.start();
    return opened;
  }

  /** Checks a config and its data, and estimates the run. It stores nothing and pays for nothing, but starts a command agent once. */
  async validate(config: ConfigInput, options: ConfigOptions = {}): Promise<Estimate> {
    const plan = await this.plan(config, options, {});
    if (isEmbedded()) {
      await checkModules(plan.spec);
      // The run may be meant for another machine.
      const warn = (error: unknown): undefined => void plan.spec.warnings.push(messageOf(error));
      await checkKeys(plan.spec).catch(warn);
      const environment = await checkSandbox(plan).catch(warn);
      if (environment)
        plan.spec.warnings.push(
          ...(await (await import('./planning/try-agent.js')).tryAgent(plan, environment)),
        );
    }
    return (await import('./planning/estimate.js')).estimate(plan);
  }

  /** Scores one snapshot without changing it. */
  async evaluate(config: ConfigInput, options: EvaluateOptions = {}): Promise<Evaluation> {
    const run = await this.openEvaluation(config, options);
    await run.resume({ onProgress: options.onProgress, signal: options.signal });
    return run.evaluation();
  }

  /** Scores two versions, runs, prompt files or models on the same tasks. It changes nothing. */
  compare(config: ConfigInput, a: Side, b: Side, options: CompareOptions = {}): Promise<Comparison> {
    return compare(this, config, [a, b], options, async (sides) => {
      // Both are checked before either is paid for, and one server serves both.
      for (const { ref, model, texts, ...side } of sides)
        await this.plan(config, side, {
          evaluation: { ref, model, texts, split: side.split ?? 'validation' },
        });
      const server = isEmbedded() ? await joinEmbeddedServer(this.environment) : undefined;
      return () => server?.leave();
    });
  }

  /** What each paragraph or file is worth, on the training and validation tasks. It changes nothing. */
  async explain(config: ConfigInput, options: ExplainOptions = {}): Promise<Explanation> {
    const run = await this.openEvaluation(config, options, true);
    await run.resume({ onProgress: options.onProgress, signal: options.signal });
    return run.explanation();
  }

  /** @internal */
  async openEvaluation(
    config: ConfigInput,
    options: EvaluateOptions,
    explains?: boolean,
  ): Promise<RunHandle> {
    const { ref, split = 'validation', limit, model, texts } = options;
    if (!['train', 'validation'].includes(split))
      throw new InputError('split must be train or validation; the test split stays sealed');
    if (limit !== undefined && !(Number.isInteger(limit) && limit > 0))
      throw new InputError('limit must be a whole number above 0');
    const plan = await this.plan(config, options, {
      evaluation: { ref, split, limit, explains, model, texts },
    });
    const spec = await createRun(this.environment, plan);
    return spec ? new RunHandle(this.environment, spec) : this.openEvaluation(config, options, explains);
  }

  /**
   * Runs variants of a config at equal budgets, apart from its library and its test rows. It ends early if a cell
   * pauses or fails: look at the result's `status`. Called again, it repeats no completed cell.
   */
  async bench(config: ConfigInput, options: BenchOptions = {}): Promise<BenchResult> {
    return runBench(this.environment, await this.prepareBench(config, options), options);
  }

  /** Checks a bench and estimates its cost. It stores nothing, and calls no model or hook. */
  async planBench(config: ConfigInput, options: BenchSettings & ConfigOptions = {}): Promise<BenchPlan> {
    const { plan, preflight } = await this.prepareBench(config, options);
    // The bench may be meant for another machine.
    await preflight().catch((error: unknown) => plan.warnings.push(messageOf(error)));
    return plan;
  }

  /** The decisions, training and promotions of a config with `method: decide`. */
  async family(config: ConfigInput, options: ConfigOptions = {}): Promise<Family> {
    return new Family(this.environment, checkConfig(await configSourceOf(config, options)));
  }

  /** Each run's standing, newest first. */
  async list(): Promise<RunResult[]> {
    return readEach((await this.runs()).reverse(), (run) => run.status());
  }

  /** Oldest first. Evaluations and the cells of a bench are left out. */
  async runs(): Promise<RunHandle[]> {
    const specs = await listedRuns(this.environment.archive, this.environment.say);
    return specs.map((spec) => new RunHandle(this.environment, spec));
  }

  /** By default the latest. */
  async run(id?: string): Promise<RunHandle> {
    const spec =
      id === undefined
        ? undefined
        : await new RunRecords(this.environment.archive, checkName('run id', id)).spec();
    if (spec) return new RunHandle(this.environment, spec);
    const runs = await this.runs();
    const latest = runs.at(-1);
    if (id === undefined && latest) return latest;
    throw this.missing('run', id, runs.map((run) => run.id).reverse());
  }

  /** The libraries' names, the latest run's first. Those of a bench are left out. */
  async libraries(): Promise<string[]> {
    const { archive } = this.environment;
    const names = await Ledger.names(archive);
    const specs = await RunRecords.allSpecs(archive, this.environment.say);
    const used = specs.reverse().map(({ settings }) => settings.library);
    return union(intersection(used, names), names).filter((name) => !isCellName(name));
  }

  /** By default the latest run's. */
  async library(name?: string): Promise<LibraryHandle> {
    // Applications ask for one by name all day, so that reads no run.
    if (name !== undefined && (await Ledger.names(this.environment.archive)).includes(name))
      return new LibraryHandle(this.environment, name);
    const names = await this.libraries();
    if (name === undefined && names[0] !== undefined) return new LibraryHandle(this.environment, names[0]);
    throw this.missing('library', name, names);
  }

  /** @internal The library of that name, or by default that of the method's latest run. */
  async libraryOf(method: MethodName, name?: string): Promise<string> {
    const specs =
      name === undefined ? await RunRecords.allSpecs(this.environment.archive, this.environment.say) : [];
    const latest = specs.findLast((spec) => spec.method === method && !isCellName(spec.id));
    return (await this.library(name ?? latest?.settings.library)).name;
  }

  private missing(what: string, name: string | undefined, known: string[]): NotFoundError {
    const place = isEmbedded() ? this.environment.home : `tenant ${this.environment.archive.tenant}`;
    const named = name === undefined ? what : `${what} "${name}"`;
    return new NotFoundError(`there is no ${named} in ${place}.${suggestion(name ?? '', known)}`);
  }

  /** Removes the journals of runs that ended over `keepDays` ago, and the blobs that nothing needs. Runs may go on. */
  collectGarbage(options: CollectOptions = {}): Promise<Garbage> {
    return collectGarbage(this.environment, options);
  }

  private async prepareBench(
    config: ConfigInput,
    options: BenchSettings & ConfigOptions,
  ): Promise<PreparedBench> {
    const { prepareBench } = await import('./bench/plan-bench.js');
    return prepareBench(this.environment, await configSourceOf(config, options), options);
  }

  private async plan(config: ConfigInput, options: ConfigOptions, planning: PlanOptions): Promise<Plan> {
    const loaded = checkConfig(await configSourceOf(config, options));
    const fleet = isEmbedded() ? undefined : await readFleet(this.environment.store);
    const library = libraryNameOf(loaded);
    if (options.sender?.closedLibraries.includes(library))
      throw loaded.errorAt('library', `${library} is one of the server's families. Use its routes.`);
    return planRun(this.environment, loaded, { ...planning, fleet, by: options.sender?.name });
  }
}
