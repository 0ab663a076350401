import { pick } from 'es-toolkit/object';
import { AccessError, InputError } from '../../core/errors';
import type { LedgerRecord } from '../../core/ledger/records';
import type { RunEvent } from '../../core/run/events';
import type { RunResult } from '../../core/run/result';
import type { Fleet } from '../../infra/fleet/presence';
import type { LibraryApi, RatchetApi, RunApi } from '../api-types';
import { configSourceOf, type ConfigInput, type ConfigOptions } from '../config/load-config';
import type { SettledCard } from '../library/library-handle';
import type { OrderOptions } from '../library/orders';
import type { PlanOptions } from '../planning/plan-run';
import { compare, type CompareOptions } from '../results/compare';
import type { OpenOptions } from '../ratchet';
import type { CollectOptions } from '../retention/collect-garbage';
import { exportRun } from '../runs/export';
import { archiveOf, type ExportBundle } from '../runs/export-bundle';
import type { FollowOptions } from '../runs/run-handle';
import type { ApiConnection } from './api-connection';
import { uploadOf } from './upload';

type Started = { id: string; created: boolean };

/** A cluster through its API alone. */
export function remoteRatchet(api: ApiConnection, home: string): RatchetApi {
  const send = async <T>(
    kind: string,
    config: ConfigInput,
    options: ConfigOptions,
    fields = {},
    plan: PlanOptions = {},
  ): Promise<T> => {
    const source = await configSourceOf(config, options);
    const upload = await uploadOf(source, home, await api.get<Fleet>(['fleet']), plan);
    return api.post([kind], { ...upload, ...fields });
  };

  const ratchet: RatchetApi = {
    async submit(config, options: OpenOptions = {}) {
      const { id, created } = await send<Started>('runs', config, options, pick(options, ['id', 'from']));
      return { run: remoteRun(api, home, id), created };
    },
    open: (config, options) => ratchet.submit(config, options),
    validate: (config, options?: ConfigOptions) => send('validations', config, options ?? {}),
    async evaluate(config, options = {}) {
      const { ref, split = 'validation', limit, model, texts } = options;
      const plan = { evaluation: { split } };
      const { id } = await send<Started>(
        'evaluations',
        config,
        options,
        { ref, split, limit, model, texts },
        plan,
      );
      await remoteRun(api, home, id).watch(options);
      return api.get(['evaluations', id]);
    },
    async explain(config, options = {}) {
      const plan: PlanOptions = { evaluation: { split: 'train' } };
      const { id } = await send<Started>('explanations', config, options, { ref: options.ref }, plan);
      await remoteRun(api, home, id).watch(options);
      return api.get(['explanations', id]);
    },
    compare: (config, a, b, options?: CompareOptions) => compare(ratchet, config, [a, b], options ?? {}),
    bench: refuseBench,
    planBench: refuseBench,
    list: () => api.get(['runs']),
    async run(id) {
      const found = id === undefined ? (await ratchet.list())[0] : await api.get<RunResult>(['runs', id]);
      if (found === undefined) throw new InputError('there is no run yet');
      return remoteRun(api, home, found.id);
    },
    async library(name) {
      const chosen = name ?? (await api.get<string[]>(['libraries']))[0];
      if (chosen === undefined) throw new InputError('there is no library yet');
      return remoteLibrary(api, chosen);
    },
    collectGarbage: (options?: CollectOptions) =>
      api.post(['gc'], { dryRun: options?.dryRun, keepDays: options?.keepDays }),
  };
  return ratchet;
}

/** The API doesn't say which rows a library has sealed, so a bench couldn't keep clear of them. */
function refuseBench(): Promise<never> {
  return Promise.reject(
    new InputError(
      '"bench" does not work through the API. Unset RATCHET_URL, and run it here or with TEMPORAL_ADDRESS and RATCHET_STORE.',
    ),
  );
}

function remoteRun(api: ApiConnection, home: string, id: string): RunApi {
  const status = (): Promise<RunResult> => api.get(['runs', id]);
  const watch = async ({ onProgress, signal }: FollowOptions = {}): Promise<RunResult> => {
    const updates = api.stream<{ result: RunResult; events: RunEvent[] }>(['runs', id, 'events'], signal);
    for await (const { result, events } of updates) {
      onProgress?.(result, events);
      if (result.status !== 'running') return result;
    }
    return status();
  };
  return {
    id,
    status,
    watch,
    isBeingWorkedOn: () => true,
    async resume({ budget, concurrency, ...options } = {}) {
      const isNeeded = (budget ?? concurrency) !== undefined || (await status()).pauseReason !== undefined;
      // Otherwise it only revives a lost workflow: a run that has ended, or a token that may only follow, needs none.
      await api.post(['runs', id, 'resume'], { budget, concurrency }).catch((error: unknown) => {
        if (isNeeded || !(error instanceof InputError || error instanceof AccessError)) throw error;
      });
      return watch(options);
    },
    nodes: (node) => api.get(['runs', id, 'nodes'], { node: node?.toString() }),
    report: async () => (await api.get<{ html: string }>(['runs', id, 'report'])).html,
    tasks: () => api.get(['runs', id, 'tasks']),
    failures: () => api.get(['runs', id, 'failures']),
    spendTest: (options?: OrderOptions) =>
      api.post(['runs', id, 'spend-test'], { by: options?.by, reason: options?.reason }),
    pause: () => api.post(['runs', id, 'pause']),
    cancel: () => api.post(['runs', id, 'cancel']),
    delete: () => api.post(['runs', id, 'delete']),
    update: (changes) => api.post(['runs', id, 'update'], changes),
    async export(options) {
      if (options.inPlace)
        throw new InputError("the server doesn't know where your files are, so through the API give --to");
      const bundle = await api.get<ExportBundle>(['runs', id, 'export']);
      return exportRun({ home, archive: await archiveOf(bundle) }, bundle.run, bundle.status, options);
    },
  };
}

function remoteLibrary(api: ApiConnection, name: string): LibraryApi {
  const at = (part: string): string[] => ['libraries', name, part];
  const order = (verb: string, fields: object, { by, reason }: OrderOptions = {}): Promise<LedgerRecord> =>
    api.post(at(verb), { ...fields, by, reason });
  return {
    name,
    release: () => api.get(at('stable')),
    log: () => api.get(at('log')),
    async *cards(prefix) {
      yield* await api.get<SettledCard[]>(at('cards'), { prefix });
    },
    diff: (from, to) => api.get(at('diff'), { from, to }),
    verify: () => api.get(at('verify')),
    approvals: () => api.get(at('approvals')),
    approve: (change, options) => order('approve', { change }, options),
    reject: (change, options) => order('reject', { change }, options),
    promote: (ref, options) => order('promote', { ref, receipt: options?.receipt }, options),
    rollback: (options) => order('rollback', {}, options),
  };
}
