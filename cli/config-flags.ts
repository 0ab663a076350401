import { resolve } from 'node:path';
import type { ConfigInput, OpenOptions } from '../client';
import { guessScorer } from '../client/read-data';
import { filterValues, own } from '../core/collections';
import { keysReadBy } from '../core/config/method-keys';
import { DEFAULT_PROMPT } from '../core/config/schema';
import { InputError } from '../core/errors';
import { isRecord } from '../core/json';
import type { Method } from '../core/method/method';
import { METHODS } from '../methods/registry';
import type { ConfigFlags } from './flags';

/** The config that a command means, with its flags laid over it. */
export async function configFrom(
  path: string | undefined,
  flags: ConfigFlags,
): Promise<[ConfigInput, Required<Pick<OpenOptions, 'amend'>>]> {
  const amend: NonNullable<OpenOptions['amend']> = (source) => ({
    ...source,
    value: isRecord(source.value) ? overlay(source.value, flags) : source.value,
  });
  const { data, model, prompt } = flags;
  if (path === undefined && data !== undefined && model !== undefined) {
    const { scorer, readTable, hasLoggedPrompt } = await guessScorer(data, flags);
    const start =
      prompt === undefined ? (hasLoggedPrompt ? {} : { initial: DEFAULT_PROMPT }) : { path: prompt };
    const artifacts = { prompt: { strategy: 'append-rules' as const, ...start } };
    return [
      { data: {}, artifacts, agent: { model }, scorer },
      { amend: (source) => ({ ...amend(source), readTable }) },
    ];
  }
  if (prompt !== undefined)
    throw new InputError('--prompt goes with --data and --model. In a config, set the path of the artifact.');
  return [path ?? '.', { amend }];
}

function overlay(config: Record<string, unknown>, flags: ConfigFlags): Record<string, unknown> {
  const given = (values: Record<string, unknown>) => filterValues(values, (value) => value !== undefined);
  const within = (key: string, values: Record<string, unknown>): unknown =>
    Object.keys(given(values)).length === 0
      ? undefined
      : { ...(isRecord(config[key]) ? config[key] : {}), ...given(values) };
  const { data, model, scorer, proposer, input, expected, budget = {}, concurrency } = flags;
  const method = own<Method>(METHODS, String(config.method));
  const reads = keysReadBy(method?.config);
  const namesProposer = reads.includes('proposer') && !reads.includes('agent');
  if (namesProposer && model !== undefined && proposer !== undefined)
    throw new InputError(
      `with "method: ${String(config.method)}", --model names the proposer. Give it or --proposer, not both.`,
    );
  const writer = proposer ?? (namesProposer ? model : undefined);
  const agent = isRecord(config.agent) && 'model' in config.agent ? within('agent', { model }) : { model };
  return {
    ...config,
    ...given({
      data: within('data', { path: data && resolve(data), input, expected }),
      agent: model && !namesProposer ? agent : undefined,
      proposer: writer && (writer === 'examples' ? writer : { model: writer }),
      budget: within('budget', budget),
      scorer,
      concurrency,
    }),
  };
}
