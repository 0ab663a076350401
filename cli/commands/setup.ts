import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { connect, type Estimate } from '../../client';
import { checkMachine } from '../../client/doctor';
import { readTasks } from '../../client/read-data';
import { suggestion } from '../../core/config/building-blocks';
import { InputError, messageOf } from '../../core/errors';
import { dollars, whole } from '../../core/figures';
import { describeReach } from '../../core/statistics/reach';
import { counted } from '../../core/text';
import { configFrom } from '../config-flags';
import { EXIT } from '../exit-codes';
import type { ColumnFlags, ConfigFlags, JsonFlag } from '../flags';
import { answer, say, table } from '../output/terminal';
import { PACKAGE_ROOT } from '../../client/package-files';
import { repointSchemas } from '../schema-modeline';

export function init(folder: string, { example, json }: JsonFlag & { example: string }): void {
  const examples = join(PACKAGE_ROOT, 'examples');
  const names = readdirSync(examples).filter((name) => existsSync(join(examples, name, 'ratchet.yaml')));
  if (!names.includes(example))
    throw new InputError(`there is no example "${example}".${suggestion(example, names)}`);

  const files = readdirSync(join(examples, example)).filter(
    (name) => !name.startsWith('.') && name !== 'README.md',
  );
  const taken = files.find((name) => existsSync(join(folder, name)));
  if (taken !== undefined)
    throw new InputError(
      `${resolve(folder, taken)} exists already. Nothing was written; name another folder.`,
    );
  try {
    for (const name of files) cpSync(join(examples, example, name), join(folder, name), { recursive: true });
    repointSchemas(folder, files);
  } catch (error) {
    throw new InputError(`${resolve(folder)} can't be written: ${messageOf(error)}`);
  }
  const next = `ratchet run ${relative('.', folder)}`.trim();
  answer(json, { folder: resolve(folder), files }, () => `Wrote ${files.join(', ')}.\nNext: ${next}`);
}

export async function validate(path: string | undefined, flags: ConfigFlags & JsonFlag): Promise<void> {
  const estimate = await (await connect()).validate(...(await configFrom(path, flags)));
  answer(flags.json, estimate, () => describe(estimate));
}

function describe({ name, tasks, cost, test, warnings }: Estimate): string {
  const spend = [
    cost.calls === null ? 'as many calls as fit the budget' : `up to ${counted(cost.calls, 'call')}`,
    cost.tokens === null ? 'tokens depend on your hooks' : `roughly ${whole(cost.tokens)} tokens`,
    cost.usd === null ? 'no price is known' : `roughly ${dollars(cost.usd)}`,
  ];
  const reach = test ? describeReach(test) : ['none: "confirm: false" keeps the test split sealed'];
  const sizes = `${whole(tasks.train)} train, ${whole(tasks.validation)} validation, ${whole(tasks.test)} test`;
  const hasTasks = tasks.train + tasks.validation + tasks.test > 0;
  const rows = [
    ...(hasTasks ? [['Tasks', sizes]] : []),
    ['Cost', spend.join('; ')],
    ...(hasTasks ? reach.map((line, index) => [index === 0 ? 'Test' : '', line]) : []),
    ...warnings.map((warning) => ['Warning', warning]),
  ];
  return `${name} is valid\n${table(rows.map((row) => ['', ...row]))}`;
}

export async function data(
  file: string,
  { input, expected, meta, json }: ColumnFlags & JsonFlag & { meta?: string[] },
): Promise<void> {
  const { tasks, warnings } = await readTasks(file, { input, expected, meta });
  for (const warning of warnings) say(`warning: ${warning}`);
  answer(json, tasks, () => tasks.map((task) => JSON.stringify(task)).join('\n'));
}

export async function doctor({ json }: JsonFlag): Promise<number> {
  const checks = await checkMachine();
  answer(json, checks, () => table(checks.map(({ name, level, detail }) => [level, name, detail])));
  return checks.some(({ level }) => level === 'failure') ? EXIT.failed : EXIT.done;
}
