import { snapshotOf } from '../../core/artifacts/artifact';
import { partsOf } from '../../core/artifacts/parts';
import type { Usage } from '../../core/budget/usage';
import { mapValuesAsync } from '../../core/collections';
import { canonicalJson } from '../../core/json';
import type { CardRecord } from '../../core/merge/card';
import type { RunSpec } from '../../core/run/spec';
import type { Status, StoredStatus } from '../../core/run/stored-status';
import type { Effect } from '../../core/statistics/effect';
import type { Archive } from '../../infra/store/archive';

export interface ExplainedPart {
  artifact: string;
  /** The paragraph, or the file's path. */
  text: string;
  /** How much the mean score falls without it, with a 95% interval. Null if it can't be left out, or never was. */
  effect: number | null;
  interval: [number, number] | null;
  tasks: number;
}

export interface Explanation {
  id: string;
  status: Status;
  error?: string;
  pauseReason?: string;
  parts: ExplainedPart[];
  usage: Usage;
}

export async function explanationOf(
  archive: Archive,
  spec: RunSpec,
  stored: StoredStatus,
): Promise<Explanation> {
  const { status, error, pauseReason, usage, start, explanation = {} } = stored;
  const effects = new Map<string, Effect | undefined>();
  for (const [card, effect] of Object.entries(explanation))
    effects.set(canonicalJson((await archive.value<CardRecord>(card)).result), effect);
  const contents = await mapValuesAsync(snapshotOf(start?.head ?? {}), (blob) => archive.text(blob));
  const parts = (start ? partsOf(contents, spec.artifacts) : []).map(({ artifact, text, removal }) => ({
    artifact,
    text,
    effect: null,
    interval: null,
    tasks: 0,
    ...effects.get(canonicalJson(removal ?? null)),
  }));
  return { id: spec.id, status, error, pauseReason, parts, usage };
}
