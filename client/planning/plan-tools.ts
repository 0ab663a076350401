// Function tools: the agent's own, and the checks that all of them can be used.
import { resolve } from 'node:path';
import { suggestion } from '../../core/config/building-blocks';
import type { ToolName } from '../../core/config/hooks';
import { InputError } from '../../core/errors';
import { isRecord, type Json } from '../../core/json';
import type { RunSpec } from '../../core/run/spec';
import { builtInOf, scorersIn } from '../../core/scorers/measures';
import { expectedCalls } from '../../core/scorers/tool-calls';
import { namesOf, readTools, type FunctionTool } from '../../core/tasks/function-tools';
import type { StoredTask } from '../../core/tasks/task';
import { parseYamlData } from '../../infra/data/promptfoo-config';
import { readTextFile } from '../../infra/data/text-file';
import { atField, type LoadedConfig } from '../config/load-config';

const MOST_TOOL_BYTES = 4 * 1024 * 1024;

/** `agent.tools` names the built-in tools of a workspace, or defines functions, or is a file that does. */
export function planTools(loaded: LoadedConfig): Promise<{ tools?: ToolName[]; functions?: FunctionTool[] }> {
  const { agent } = loaded.config;
  const given = agent && 'tools' in agent ? agent.tools : undefined;
  return atField(loaded, 'agent.tools', async () => {
    if (given === undefined) return {};
    if (typeof given !== 'string')
      return given.every((each) => typeof each === 'string')
        ? { tools: given }
        : { functions: readTools(given) };
    const path = resolve(loaded.folder, given);
    const value = parseYamlData((await readTextFile(path, MOST_TOOL_BYTES)).text, path) as Json;
    const functions = readTools(isRecord(value) ? (value.tools ?? [value]) : value);
    if (functions.length === 0) throw new InputError(`${path} defines no tool`);
    return { functions };
  });
}

export function checkTools(
  { errorAt }: LoadedConfig,
  { agent, scorer, artifacts }: Pick<RunSpec, 'agent' | 'scorer' | 'artifacts'>,
  tasks: readonly StoredTask[],
): void {
  const model = agent?.kind === 'model' ? agent : undefined;
  if (model?.tools && tasks.some(({ tools }) => tools))
    throw errorAt(
      'agent.tools',
      "the tools of a workspace can't be mixed with the function tools that the rows have",
    );
  const offeredIn = ({ tools }: StoredTask): string[] => namesOf(model?.functions ?? tools ?? []);
  const offered = new Set(tasks.flatMap(offeredIn));
  for (const [id, { tool }] of Object.entries(artifacts)) {
    if (tool !== undefined && !offered.has(tool))
      throw errorAt(
        `artifacts.${id}.tool`,
        `neither agent.tools nor any row has a tool "${tool}".${suggestion(tool, [...offered])}`,
      );
  }
  if (!model || !scorersIn(scorer).some((each) => builtInOf(each) === 'tool-call')) return;
  if (offered.size === 0)
    throw errorAt('scorer', '"tool-call" needs tools to call: agent.tools, or a column "tools" in the data');
  for (const task of tasks) {
    const lacking = expectedCalls(task.expected ?? null)?.find(({ name }) => !offeredIn(task).includes(name));
    if (lacking)
      throw errorAt(
        'data',
        `task ${task.id} expects a call of "${lacking.name}", which is not among its tools.${suggestion(lacking.name, offeredIn(task))}`,
      );
  }
}
