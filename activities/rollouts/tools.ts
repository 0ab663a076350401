// The built-in agent's tools. Only `shell` runs anything; the others work on the workspace as data.
import { z } from 'zod';
import { own } from '../../core/collections';
import { describeProblem, explain } from '../../core/config/explain';
import type { ToolName } from '../../core/config/hooks';
import { isWithin, safePath } from '../../core/files/paths';
import { clipped, folded } from '../../core/text';
import type { ToolCall, ToolDefinition } from '../../infra/models/generate';
import { FILE, fileOf, overlay, typeOf, type FileTree } from '../../infra/sandbox/file-tree';
import { isText } from '../../infra/sandbox/host-files';
import type { RunContext } from '../runs/run-context';
import { runInSandbox } from '../sandboxes/run-in-sandbox';

interface Bench {
  context: RunContext;
  files: FileTree;
  signal: AbortSignal;
}

/** `failure` ends the rollout: the command broke one of the sandbox's limits. */
export type ToolResult = { text: string; files?: FileTree } | { failure: string };

interface Tool extends ToolDefinition {
  use(input: unknown, bench: Bench): ToolResult | Promise<ToolResult>;
}

const MOST_RESULT_CHARS = 12_000;
const MOST_HITS = 20;
const HIT_CHARS = 400;
const WORKSPACE = /^\/sandbox\/work(\/|$)/;

function tool<T>(
  description: string,
  schema: z.ZodType<T>,
  use: (input: T, bench: Bench) => ToolResult | Promise<ToolResult>,
): Tool {
  return {
    description,
    parameters: z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }),
    use(input, bench) {
      const parsed = schema.safeParse(input);
      return parsed.success
        ? use(parsed.data, bench)
        : { text: `Bad arguments: ${explain(parsed.error, input).map(describeProblem).join('; ')}` };
    },
  };
}

function pathIn(given: string): string | undefined {
  return safePath(given.replace(WORKSPACE, ''));
}

function textFiles(files: FileTree, within = ''): [path: string, text: string][] {
  return [...files]
    .filter(([path, entry]) => typeOf(entry) === FILE && isWithin(path, within) && isText(entry.content))
    .map(([path, { content }]) => [path, content.toString()]);
}

export function listing(files: FileTree): string {
  const lines = [...files]
    .filter(([, entry]) => typeOf(entry) === FILE)
    .map(([path, { content }]) => `${path} (${content.length} bytes)`);
  return clipped(lines.join('\n'), 4000) || '(no files)';
}

const TOOLS: Record<ToolName, Tool> = {
  shell: tool(
    'Runs a shell command in the workspace. Only the files in the workspace last until the next command.',
    z.object({ command: z.string() }),
    async ({ command }, { context, files, signal }) => {
      const result = await runInSandbox(context, {
        argv: ['/bin/sh', '-c', `exec 2>&1\n${command}`],
        workspace: files,
        signal,
      });
      if (result.files === undefined) return { failure: `a shell command failed: ${result.crash ?? ''}` };
      return {
        text: `${clipped(result.stdout + result.stderr, MOST_RESULT_CHARS)}\n[exit status ${result.exitCode}]`,
        files: result.files,
      };
    },
  ),

  read: tool(
    `Reads up to ${MOST_RESULT_CHARS} characters of a text file, from a character offset.`,
    z.object({ path: z.string(), offset: z.int().min(0).optional() }),
    ({ path, offset = 0 }, { files }) => {
      const [name, text] = textFiles(files, pathIn(path))[0] ?? [];
      if (text === undefined || name !== pathIn(path))
        return { text: `There is no such text file. The files are:\n${listing(files)}` };
      const end = offset + MOST_RESULT_CHARS;
      return {
        text:
          text.slice(offset, end) +
          (end < text.length ? `\n[goes on at offset ${end} of ${text.length}]` : ''),
      };
    },
  ),

  write: tool(
    'Creates or replaces a file.',
    z.object({ path: z.string(), content: z.string() }),
    ({ path, content }, { files }) => {
      const name = pathIn(path);
      if (name === undefined) return { text: 'The path must lie inside the workspace.' };
      const old = files.get(name);
      const file = fileOf(content, old && typeOf(old) === FILE ? old.mode : undefined);
      return { text: `Wrote ${name}.`, files: overlay(files, new Map([[name, file]])) };
    },
  ),

  // Words and not a pattern, since a model's regular expression could stall the worker.
  search: tool(
    'Finds the passages that hold the most of some words, with their offsets for "read".',
    z.object({ words: z.string(), path: z.string().optional() }),
    ({ words, path = '' }, { files }) => {
      const terms = [...new Set(folded(words).split(' '))].filter(Boolean).slice(0, 16);
      let hits: { found: number; line: string }[] = [];
      for (const [name, text] of textFiles(files, pathIn(path))) {
        for (const { 0: passage, index } of text.matchAll(new RegExp(`.{1,${HIT_CHARS}}\\S{0,40}`, 'g'))) {
          const lower = passage.toLowerCase();
          const found = terms.filter((term) => lower.includes(term)).length;
          if (found <= (hits[MOST_HITS - 1]?.found ?? 0)) continue;
          hits = [...hits, { found, line: `${name} at ${index}: ${passage}` }]
            .sort((a, b) => b.found - a.found)
            .slice(0, MOST_HITS);
        }
      }
      return { text: hits.map(({ line }) => line).join('\n') || 'Nothing was found.' };
    },
  ),
};

export function definitionsOf(names: readonly ToolName[]): Record<string, ToolDefinition> {
  return Object.fromEntries(
    names.map((name) => [name, { description: TOOLS[name].description, parameters: TOOLS[name].parameters }]),
  );
}

export async function useTool(
  { name, input }: ToolCall,
  allowed: readonly string[],
  bench: Bench,
): Promise<ToolResult> {
  const chosen = allowed.includes(name) ? own(TOOLS, name) : undefined;
  return chosen
    ? chosen.use(input, bench)
    : { text: `There is no such tool. There are: ${allowed.join(', ')}.` };
}
