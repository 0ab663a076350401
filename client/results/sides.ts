// What a word on either side of a comparison names.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseModelName } from '../../core/config/model-names';
import { InputError } from '../../core/errors';
import { NAME_PATTERN } from '../../core/names';
import type { RunResult } from '../../core/run/result';
import { readTextFile } from '../../infra/data/text-file';
import { MOST_ARTIFACT_BYTES } from '../planning/plan-artifacts';
import type { EvaluateOptions } from '../runs/evaluate-options';

export type Subject = Pick<EvaluateOptions, 'ref' | 'model' | 'texts'>;

/** A ref, a run's id, a prompt file or a model. `ref:`, `run:`, `file:` or `model:` before it says which. */
export type Side = string | (Subject & { name: string });

export interface RunFinder {
  run(id: string): Promise<{ status(): Promise<RunResult> }>;
}

const REF = /^(?:file|dev|stable|#\d+|(?:[\w.-]+@)?v?\d+)$/;
const KINDS = ['ref', 'run', 'file', 'model'] as const;

export async function subjectOf(
  side: Side,
  ratchet: RunFinder,
  cwd = '.',
): Promise<Subject & { name: string }> {
  if (typeof side !== 'string') return side;
  const said = KINDS.find((kind) => side.startsWith(`${kind}:`));
  const word = said ? side.slice(said.length + 1) : side;
  const isFile = (path: string): boolean =>
    statSync(resolve(cwd, path), { throwIfNoEntry: false })?.isFile() === true;
  const [, artifact, path = word] = (isFile(word) ? null : /^([\w.-]+)=(.+)$/.exec(word)) ?? [];
  const run = NAME_PATTERN.test(word) ? await findRun(ratchet, word) : undefined;
  const fits = {
    ref: REF.test(word),
    run: run !== undefined,
    file: isFile(path),
    // "openai/prompt.md" or "gpt-4o.md" is a file if there is one.
    model: said === 'model' || (!isFile(path) && !run && parseModelName(word, false) !== undefined),
  };
  const [kind, other] = KINDS.filter((each) => fits[each] && each === (said ?? each));
  if (kind === undefined)
    throw new InputError(
      said
        ? `there is no ${said} "${word}"`
        : `"${word}" is no ref (dev, stable, file or a version), no run, no file, and no model of a known provider. For a model behind a base URL, write model:${word}.`,
    );
  if (other)
    throw new InputError(
      `"${word}" is both a ${kind} and a ${other}. Write ${kind}:${word} or ${other}:${word}.`,
    );
  if (kind === 'ref') return { name: word, ref: word };
  if (kind === 'model') return { name: word, model: word };
  if (kind === 'run') return { name: word, ref: `run:${word}`, model: run?.model };
  const { text } = await readTextFile(resolve(cwd, path), MOST_ARTIFACT_BYTES);
  return { name: word, texts: artifact === undefined ? text : { [artifact]: text } };
}

async function findRun(ratchet: RunFinder, id: string): Promise<RunResult | undefined> {
  try {
    return await (await ratchet.run(id)).status();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
