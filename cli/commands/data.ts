import { readTasks } from '../../client/read-data';
import { EXIT } from '../exit-codes';
import type { ColumnFlags, JsonFlag } from '../flags';
import { answer, say } from '../output/terminal';

export async function data(
  file: string,
  { input, expected, meta, json }: ColumnFlags & JsonFlag & { meta?: string[] },
): Promise<number> {
  const { tasks, warnings } = await readTasks(file, { input, expected, meta });
  for (const warning of warnings) say(`warning: ${warning}`);
  answer(json, tasks, () => tasks.map((task) => JSON.stringify(task)).join('\n'));
  return EXIT.done;
}
