import { InvalidArgumentError, Option } from 'commander';

export interface JsonFlag {
  json?: boolean;
}

export interface RequireFlag {
  require?: 'confirmed';
}

export interface ChangeFlags {
  budget?: Record<string, number>;
  concurrency?: number;
}

export interface ColumnFlags {
  input?: string[];
  expected?: string;
}

export interface ConfigFlags extends ChangeFlags, ColumnFlags {
  data?: string;
  model?: string;
  prompt?: string;
  scorer?: string;
  proposer?: string;
}

export function parseNumber(text: string): number {
  const value = text.trim() === '' ? NaN : Number(text.replaceAll('_', ''));
  if (!Number.isFinite(value)) throw new InvalidArgumentError('It must be a number.');
  return value;
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = parseNumber(text);
    if (Number.isInteger(value) && value >= least && value <= most) return value;
    throw new InvalidArgumentError(
      `It must be a whole number from ${least}${most === Number.MAX_SAFE_INTEGER ? '' : ` to ${most}`}.`,
    );
  };
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function collectList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((item) => item.trim())];
}

export function parsePrice(text: string): { input: number; output: number } {
  const [input, output, more] = text.split(',');
  if (input === undefined || output === undefined || more !== undefined)
    throw new InvalidArgumentError('Write two prices, such as 0.15,0.60.');
  return { input: parseNumber(input), output: parseNumber(output) };
}

function parseBudget(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const pairs = text.split(/,(?=\s*[a-z])/i).map((pair) => {
    const [, key, value] = /^\s*(\w+)=(.*)$/.exec(pair) ?? [];
    if (key === undefined || value === undefined)
      throw new InvalidArgumentError('Write KEY=N, such as calls=8000 or usd=5.');
    return [key, parseNumber(value)] as const;
  });
  return { ...earlier, ...Object.fromEntries(pairs) };
}

export const flags = {
  json: (): Option[] => [new Option('--json', 'print one JSON value on stdout')],
  csv: (): Option[] => [new Option('--csv', 'print a row for each task as CSV').conflicts('json')],
  sample: (): Option[] => [
    new Option('--split <split>', 'the test split stays sealed')
      .choices(['train', 'validation'])
      .default('validation'),
    new Option('--limit <n>', 'score only this many tasks').argParser(parseNumber),
  ],
  requirement: (): Option[] => [
    new Option('--require <verdict>', 'exit 4 if it finished without, 5 if it is still running').choices([
      'confirmed',
    ]),
  ],
  library: (): Option[] => [new Option('--library <name>', "the library (default: the latest run's)")],
  order: (): Option[] => [
    new Option('--reason <text>', 'why, for the ledger'),
    new Option('--by <name>', 'who, for the ledger (default: your user name)'),
  ],
  start: (): Option[] => [
    new Option('--id <id>', 'the run to start or continue'),
    new Option('--from <start>', 'where a new run starts').choices(['file', 'dev', 'stable']),
  ],
  budget: (): Option[] => [
    new Option(
      '--budget <key=n>',
      'a total for the whole run: calls, usd, tokens or minutes; repeatable',
    ).argParser(parseBudget),
  ],
  changes: (): Option[] => [
    ...flags.budget(),
    new Option('--concurrency <n>', 'calls in flight').argParser(parseNumber),
  ],
  columns: (): Option[] => [
    new Option('--input <column>', 'the input column; repeatable').argParser(collect),
    new Option('--expected <column>', 'the column with the expected answer'),
  ],
  scoring: (): Option[] => [
    new Option('--data <file>', 'the tasks; with --model, no config is needed'),
    new Option('--model <name>', "the agent's model, such as openai/gpt-6-luna"),
    new Option('--prompt <file>', 'the prompt to start from, when there is no config'),
    new Option(
      '--scorer <name>',
      'exact, contains, number, regex, json, fields, macro-f1, tool-call, assertions or judge',
    ),
    ...flags.columns(),
    ...flags.changes(),
  ],
  config: (): Option[] => [...flags.scoring(), new Option('--proposer <name>', 'a model, or "examples"')],
};
