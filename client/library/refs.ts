import type { Head } from '../../core/artifacts/artifact';
import { own, pick } from '../../core/collections';
import { InputError } from '../../core/errors';
import { NAME_PATTERN, type Hash } from '../../core/names';
import { Ledger } from '../../infra/ledger/ledger';
import { RunRecords } from '../../infra/runs/run-records';
import type { Archive } from '../../infra/store/archive';

/**
 * A ref is `dev`, `stable`, a version such as `3` or `v3`, `ARTIFACT@3` where there are several artifacts,
 * or `#12`, for `dev` as it stood after that record. With `ids`, only those artifacts are returned.
 */
export async function resolveRef(ledger: Ledger, ref: string, ids?: string[]): Promise<Head> {
  const state = await ledger.state();
  const wanted = ids ?? Object.keys(state.dev);
  const head = ref === 'dev' || ref === 'stable' ? state[ref] : await fromHistory(ledger, ref, wanted);
  const missing = wanted.find((id) => own(head, id) === undefined);
  if (ids && missing !== undefined)
    throw new InputError(`library ${ledger.name} has no "${missing}" at ${ref}`);
  return pick(head, wanted);
}

/** What an evaluation may score: a ref, or with `run:ID` the result of a run in any library. */
export async function resolveSubject(ledger: Ledger, ref: string, ids: string[]): Promise<Head> {
  const run = /^run:(.+)$/.exec(ref)?.[1];
  if (run === undefined) return resolveRef(ledger, ref, ids);
  const status = NAME_PATTERN.test(run) ? await new RunRecords(ledger.archive, run).status() : undefined;
  if (status?.start === undefined) throw new InputError(`there is no run "${run}" that has begun`);
  const missing = ids.find((id) => own(status.head, id) === undefined);
  if (missing !== undefined)
    throw new InputError(
      `run ${run} has no artifact "${missing}". It has: ${Object.keys(status.head).join(', ')}.`,
    );
  return pick(status.head, ids);
}

async function fromHistory(ledger: Ledger, ref: string, ids: string[]): Promise<Head> {
  const record = /^#(\d+)$/.exec(ref)?.[1];
  const [, named, version] = /^(?:(.+)@)?v?(\d+)$/.exec(ref) ?? [];
  if (record === undefined && version === undefined) {
    throw new InputError(
      `"${ref}" is not a ref. Use dev, stable, a version such as 3, ARTIFACT@3, or a record such as #12.`,
    );
  }
  if (version !== undefined && named === undefined && ids.length > 1) {
    throw new InputError(
      `each artifact has its own versions, so name one: ${ids.map((id) => `${id}@${version}`).join(' or ')}`,
    );
  }
  const id = named ?? ids[0] ?? '';
  for await (const { state } of ledger.history()) {
    const number = record === undefined ? own(state.dev, id)?.version : state.records;
    if (number === Number(record ?? version)) return state.dev;
  }
  const what = record === undefined ? `version ${version ?? ''} of "${id}"` : `record ${record}`;
  throw new InputError(`library ${ledger.name} has no ${what}. "ratchet log" lists what it has.`);
}

/** The contents of an artifact that a run started from or committed: whatever exporting it can have written. */
export async function versionsOf(
  archive: Archive,
  library: string,
  id: string,
  run: string,
): Promise<Set<Hash>> {
  const heads = [(await new RunRecords(archive, run).opening())?.head ?? {}];
  for await (const { record } of new Ledger(archive, library).history()) {
    const { entry } = record;
    if ((entry.kind === 'commit' || entry.kind === 'adopt' || entry.kind === 'audit') && entry.run === run)
      heads.push(entry.dev);
  }
  return new Set(heads.flatMap((head) => own(head, id)?.blob ?? []));
}
