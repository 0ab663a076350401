import { resolve } from 'node:path';
import { suggestion } from '../core/config/building-blocks';
import type { RatchetConfig } from '../core/config/schema';
import { InputError, messageOf } from '../core/errors';
import type { StartPoint } from '../core/run/spec';
import { Ledger } from '../infra/ledger/ledger';
import { RunRecords } from '../infra/runs/run-records';
import { checkConfig, inlineConfig, readConfigFile, type ConfigSource } from './config/load-config';
import { environmentOf, type Environment, type RatchetOptions } from './environment';
import { LibraryHandle } from './library/library-handle';
import type { Estimate } from './planning/estimate';
import { planRun, type Plan, type PlanOptions } from './planning/plan-run';
import { checkKeys, checkModules, checkSandbox } from './planning/preflight';
import { evaluationOf, type Evaluation } from './runs/evaluation';
import { checkName, createRun, findOrCreateRun } from './runs/find-or-create';
import { RunHandle, type FollowOptions } from './runs/run-handle';
import { isEmbedded } from './runs/session';

/** A config object, or the path of a config file or of a folder that holds one. */
export type ConfigInput = RatchetConfig | string;

export interface ConfigOptions {
  /** What the paths in a config object are relative to. Default: the working directory. */
  cwd?: string;
  /** @internal The command's flags, which are laid over the config. */
  amend?: (source: ConfigSource) => ConfigSource;
}

export interface OpenOptions extends ConfigOptions {
  /** Default: the latest unfinished run with the same config and data, or a new one. */
  id?: string;
  /** Default: each artifact's file if that changed since the library read it, and otherwise `dev`. */
  from?: StartPoint;
}

export interface EvaluateOptions extends ConfigOptions, FollowOptions {
  /** `file`, `dev`, `stable` or a version. Default: what a new run would start from. */
  ref?: string;
  /** Default: `validation`. The test split is never evaluated. */
  split?: 'train' | 'validation';
  limit?: number;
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
    const { spec, created } = await findOrCreateRun(
      this.environment,
      await this.plan(config, options, { from }),
      id,
    );
    return { run: new RunHandle(this.environment, spec), created };
  }

  /** Checks a config and its data, and estimates the run. It stores nothing, and calls no model or hook. */
  async validate(config: ConfigInput, options: ConfigOptions = {}): Promise<Estimate> {
    const plan = await this.plan(config, options, {});
    if (isEmbedded()) {
      await checkModules(plan.spec);
      // The run may be meant for another machine.
      for (const check of [checkKeys, checkSandbox]) {
        await check(plan.spec).catch((error: unknown) => plan.spec.warnings.push(messageOf(error)));
      }
    }
    return (await import('./planning/estimate.js')).estimate(plan);
  }

  /** Scores one snapshot without changing it. */
  async evaluate(config: ConfigInput, options: EvaluateOptions = {}): Promise<Evaluation> {
    const { ref, split = 'validation', limit, onProgress, signal } = options;
    if (!['train', 'validation'].includes(split))
      throw new InputError('split must be train or validation; the test split stays sealed');
    if (limit !== undefined && !(Number.isInteger(limit) && limit > 0))
      throw new InputError('limit must be a whole number above 0');
    const plan = await this.plan(config, options, { evaluation: { ref, split, limit } });
    const spec = await createRun(this.environment, plan);
    if (spec === undefined) return this.evaluate(config, options);
    const run = new RunHandle(this.environment, spec);
    await run.resume({ onProgress, signal });
    return evaluationOf(this.environment.archive, spec, await run.storedStatus());
  }

  /** Oldest first. Evaluations are left out. */
  async runs(): Promise<RunHandle[]> {
    const specs = await RunRecords.allSpecs(this.environment.archive);
    return specs
      .filter(({ settings }) => !settings.evaluation)
      .map((spec) => new RunHandle(this.environment, spec));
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
    const ids = runs.map((run) => run.id).reverse();
    throw new InputError(
      `there is no run ${id === undefined ? '' : `"${id}" `}in ${this.environment.home}.${suggestion(id ?? '', ids)}`,
    );
  }

  /** By default the latest run's. */
  async library(name?: string): Promise<LibraryHandle> {
    const { archive, home } = this.environment;
    const names = await Ledger.names(archive);
    const latest = async (): Promise<string | undefined> =>
      (await RunRecords.allSpecs(archive))
        .map(({ settings }) => settings.library)
        .findLast((each) => names.includes(each));
    const chosen = name ?? (await latest()) ?? names[0];
    if (chosen !== undefined && names.includes(chosen)) return new LibraryHandle(this.environment, chosen);
    throw new InputError(
      `there is no library ${name === undefined ? '' : `"${name}" `}in ${home}.${suggestion(name ?? '', names)}`,
    );
  }

  private async plan(
    config: ConfigInput,
    { cwd = '.', amend }: ConfigOptions,
    options: PlanOptions,
  ): Promise<Plan> {
    const source =
      typeof config === 'string'
        ? await readConfigFile(resolve(cwd, config))
        : inlineConfig(config, resolve(cwd));
    return planRun(this.environment, checkConfig(amend?.(source) ?? source), options);
  }
}
