import { randomBytes } from 'node:crypto';
import { own } from '../../core/collections';
import { InputError } from '../../core/errors';
import { embeddedRolloutQueue, NAME_PATTERN, NAME_RULE, SHARED_ROLLOUT_QUEUE } from '../../core/names';
import { isOfFamily, type RunSpec } from '../../core/run/spec';
import { readFleet } from '../../infra/fleet/presence';
import { lendFunctions } from '../../infra/hooks/function-hook';
import { openKeyring } from '../../infra/keys/keyring';
import { deletionOf } from '../../infra/runs/deletions';
import { RunRecords } from '../../infra/runs/run-records';
import type { SandboxEnvironment } from '../../infra/sandbox/sandbox';
import { awaitNoCollection } from '../../infra/store/collections';
import { hashValue } from '../../infra/store/hashing';
import { createHome, type Environment } from '../environment';
import { versionsOf } from '../library/refs';
import type { Plan } from '../planning/plan-run';
import { checkKeys, checkModules, checkSandbox } from '../planning/preflight';
import { hasFinished, listedRuns } from './listing';
import { isEmbedded } from './session';

export function checkName(what: string, name: string): string {
  if (NAME_PATTERN.test(name)) return name;
  throw new InputError(`${JSON.stringify(name)} is not a valid ${what}: ${NAME_RULE}`);
}

/** The run that a plan means: the one with its id, or the latest unfinished one like it, or else a new one. */
export async function findOrCreateRun(
  environment: Environment,
  plan: Plan,
  id?: string,
): Promise<{ spec: RunSpec; created: boolean }> {
  const found =
    id === undefined ? await unfinishedTwin(environment, plan) : await runWithId(environment, plan, id);
  if (found) lendFunctions(found, plan.functions);
  if (found) return { spec: found, created: false };
  const spec = await createRun(environment, plan, id);
  return spec ? { spec, created: true } : findOrCreateRun(environment, plan, id);
}

/** Undefined if another process took the id first. */
export async function createRun(
  environment: Environment,
  plan: Plan,
  givenId?: string,
): Promise<RunSpec | undefined> {
  const { archive, store } = environment;
  let sandbox: SandboxEnvironment | undefined;
  if (isEmbedded()) {
    await checkModules(plan.spec);
    await checkKeys(plan.spec);
    sandbox = await checkSandbox(plan);
    createHome(environment);
    if (isOfFamily(plan.spec)) await openKeyring('receipts', { create: true });
  } else if (!(await readFleet(store)).control) {
    throw new InputError(
      'no control worker uses this store. Start one with "ratchet worker", or set RATCHET_STORE to the cluster\'s.',
    );
  }
  const id = givenId ?? `${plan.spec.name.slice(0, 60)}-${randomBytes(3).toString('hex')}`;
  // Journals, ledgers and workers' caches know a run by its id alone.
  if (await deletionOf(archive, id))
    throw new InputError(`run ${id} was deleted, and its id can't be used again`);
  const createdAt = new Date().toISOString();
  const spec: RunSpec = {
    ...plan.spec,
    id,
    createdAt,
    rolloutQueue: isEmbedded() ? embeddedRolloutQueue({ tenant: archive.tenant, id }) : SHARED_ROLLOUT_QUEUE,
    cacheScope: plan.sharesCache ? plan.spec.evaluator : hashValue([plan.spec.evaluator, id, createdAt]),
  };
  const collection = await awaitNoCollection(archive, environment.say);
  await environment.admit?.(spec, spec.settings.budget);
  await plan.uploads.copyTo(store);
  const records = new RunRecords(archive, id);
  if (!(await records.create(spec))) return undefined;
  // A collection that began before the run existed may have taken its uploads for garbage.
  if ((await awaitNoCollection(archive, environment.say)) !== collection) await plan.uploads.copyTo(store);
  if (sandbox) await records.pinEnvironment(sandbox);
  lendFunctions(spec, plan.functions);
  return spec;
}

async function runWithId(environment: Environment, plan: Plan, id: string): Promise<RunSpec | undefined> {
  const spec = await new RunRecords(environment.archive, checkName('run id', id)).spec();
  const changed = spec ? await differences(environment, spec, plan) : [];
  if (changed.length === 0) return spec;
  throw new InputError(
    `run ${id} exists, and since it began these have changed: ${changed.join(', ')}. Undo that, or use another --id.`,
  );
}

async function unfinishedTwin(environment: Environment, plan: Plan): Promise<RunSpec | undefined> {
  for (const spec of (await listedRuns(environment.archive, environment.say)).reverse()) {
    if (spec.name !== plan.spec.name || (await hasFinished(environment.archive, spec.id))) continue;
    if ((await differences(environment, spec, plan)).length === 0) return spec;
  }
  return undefined;
}

async function differences(environment: Environment, old: RunSpec, { spec: now }: Plan): Promise<string[]> {
  // Only what both know, so that a setting added by a later release doesn't make every run look changed.
  const changed = Object.keys(old.fingerprint).filter(
    (key) => key in now.fingerprint && old.fingerprint[key] !== now.fingerprint[key],
  );
  if (now.from !== undefined && now.from !== old.from) changed.push('--from');
  for (const [id, { source, path }] of Object.entries(now.artifacts)) {
    if (path === undefined || source === own(old.artifacts, id)?.source) continue;
    // A file that holds what the run itself produced was exported, not edited.
    const exported = await versionsOf(environment.archive, old.settings.library, id, old.id);
    if (!exported.has(source)) changed.push(path);
  }
  return changed;
}
