// From a module's export to an agent or a benchmark. It runs in sandboxes too, so it may import no package.
import { pathToFileURL } from 'node:url';
import { InputError, messageOf } from '../../core/errors';
import { isRecord } from '../../core/json';
import type { BenchmarkAdapter, Evolvable } from './types';

export function requireMethods(value: unknown, who: string, methods: readonly string[]): void {
  const missing = methods.filter((name) => !isRecord(value) || typeof value[name] !== 'function');
  if (missing.length > 0) throw new InputError(`${who} has no method ${missing.join(' or ')}`);
}

async function instantiate(path: string, exportName: string, ...args: string[]): Promise<unknown> {
  try {
    const exported = (await import(pathToFileURL(path).href)) as Record<string, unknown>;
    const commonJs = isRecord(exported.default) ? exported.default : {};
    const found = commonJs[exportName] ?? exported[exportName];
    if (found === undefined)
      throw new Error(`it has no export "${exportName}", only ${Object.keys(exported).join(', ') || 'none'}`);
    if (typeof found !== 'function') return found;
    const isClass = /^class\b/.test(Function.prototype.toString.call(found));
    return (await (isClass
      ? Reflect.construct(found, args)
      : Reflect.apply(found, undefined, args))) as unknown;
  } catch (error) {
    throw new InputError(`${path} could not be loaded: ${messageOf(error)}`);
  }
}

export async function loadAgent(path: string, exportName: string, workspace: string): Promise<Evolvable> {
  const agent = await instantiate(path, exportName, workspace);
  requireMethods(agent, `the agent in ${path}`, ['solve', 'exportToFs', 'reloadFromFs']);
  return agent as Evolvable;
}

export async function loadBenchmark(path: string, exportName: string): Promise<BenchmarkAdapter> {
  const benchmark = await instantiate(path, exportName);
  requireMethods(benchmark, `the benchmark in ${path}`, ['getTasks', 'evaluate']);
  return benchmark as BenchmarkAdapter;
}
