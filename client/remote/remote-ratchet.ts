import { AccessError, InputError } from '../../core/errors';
import type { RunEvent } from '../../core/run/events';
import type { RunResult } from '../../core/run/result';
import type { Fleet } from '../../infra/fleet/presence';
import type { LibraryApi, RatchetApi, RunApi } from '../api-types';
import { configSourceOf } from '../config/load-config';
import type { SettledCard } from '../library/library-handle';
import { orderOptionsOf } from '../library/orders';
import type { PlanOptions } from '../planning/plan-run';
import type { ConfigInput, ConfigOptions, OpenOptions } from '../ratchet';
import { exportRun } from '../runs/export';
import { archiveOf, type ExportBundle } from '../runs/export-bundle';
import type { FollowOptions } from '../runs/run-handle';
import type { ApiConnection } from './api-connection';
import { uploadOf, type Upload } from './upload';

/** A cluster through its API alone. */
export function remoteRatchet(api: ApiConnection, home: string): RatchetApi {
  const upload = async (
    config: ConfigInput,
    options: ConfigOptions,
    plan: PlanOptions = {},
  ): Promise<Upload> =>
    uploadOf(await configSourceOf(config, options), home, await api.get<Fleet>(['fleet']), plan);

  const ratchet: RatchetApi = {
    async submit(config, options?: OpenOptions) {
      const { id, created } = await api.post<{ id: string; created: boolean }>(['runs'], {
        ...(await upload(config, options ?? {})),
        id: options?.id,
        from: options?.from,
      });
      return { run: remoteRun(api, home, id), created };
    },
    open: (config, options) => ratchet.submit(config, options),
    validate: async (config, options?: ConfigOptions) =>
      api.post(['validations'], await upload(config, options ?? {})),
    async evaluate(config, options = {}) {
      const { ref, split = 'validation', limit } = options;
      const { id } = await api.post<{ id: string }>(['evaluations'], {
        ...(await upload(config, options, { evaluation: { split } })),
        ref,
        split,
        limit,
      });
      await remoteRun(api, home, id).watch(options);
      return api.get(['evaluations', id]);
    },
    async explain(config, options = {}) {
      const uploaded = await upload(config, options, { evaluation: { split: 'train' } });
      const { id } = await api.post<{ id: string }>(['explanations'], { ...uploaded, ref: options.ref });
      await remoteRun(api, home, id).watch(options);
      return api.get(['explanations', id]);
    },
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
    collectGarbage: (options?: { dryRun?: boolean }) => api.post(['gc'], { dryRun: options?.dryRun }),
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
    for await (const { result, events } of api.stream<{ result: RunResult; events: RunEvent[] }>(
      ['runs', id, 'events'],
      signal,
    )) {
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
    pause: () => api.post(['runs', id, 'pause']),
    cancel: () => api.post(['runs', id, 'cancel']),
    update: (changes) => api.post(['runs', id, 'update'], changes),
    async export(options) {
      const bundle = await api.get<ExportBundle>(['runs', id, 'export']);
      return exportRun({ home, archive: await archiveOf(bundle) }, bundle.run, bundle.status, options);
    },
  };
}

function remoteLibrary(api: ApiConnection, name: string): LibraryApi {
  const at = (part: string): string[] => ['libraries', name, part];
  return {
    name,
    log: () => api.get(at('log')),
    async *cards(prefix) {
      yield* await api.get<SettledCard[]>(at('cards'), { prefix });
    },
    diff: (from, to) => api.get(at('diff'), { from, to }),
    verify: () => api.get(at('verify')),
    approvals: () => api.get(at('approvals')),
    approve: (change, options) => api.post(at('approve'), { change, ...orderOptionsOf(options) }),
    reject: (change, options) => api.post(at('reject'), { change, ...orderOptionsOf(options) }),
    promote: (ref, options) =>
      api.post(at('promote'), { ref, receipt: options?.receipt, ...orderOptionsOf(options) }),
    rollback: (options) => api.post(at('rollback'), orderOptionsOf(options)),
  };
}
