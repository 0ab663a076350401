// A family's scenarios as tasks: those in its files, and those that it has stored experience of.
import { resolve } from 'node:path';
import { atField, type LoadedConfig } from '../../../client/config/load-config';
import type { PlannedData } from '../../../client/planning/plan-data';
import type { Split, StoredTask } from '../../../core/tasks/task';
import type { Ledger } from '../../../infra/ledger/ledger';
import { experienceNames, Receipts } from '../../../infra/receipts/receipts';
import { readSplitMemory } from '../../../infra/runs/split-memory';
import { hashValue } from '../../../infra/store/hashing';
import { refusalOf } from '../config';
import { citedReceipts, type Scenario } from '../scenario';
import { requireEveryPhase } from './decide';
import { readScenarios, taskOf, type ScenarioFile } from './scenario-files';

const RATIOS = { train: 0.5, validation: 0, test: 0.5 };

export function checkAgainstConfig({ config }: LoadedConfig, family: string, file: ScenarioFile): void {
  const [{ scenario, errorAt }, { actors, commands }] = [file, config.decide];
  if ((scenario.family ?? family) !== family)
    throw errorAt(['family'], `is "${scenario.family ?? ''}", but the config's library is "${family}"`);
  if (Object.keys(actors).length === 0) requireEveryPhase(file);
  for (const [index, { checks }] of scenario.moves.entries()) {
    const refusal = checks.map((check) => refusalOf(commands, check)).find(Boolean);
    if (refusal) throw errorAt(['moves', index, 'checks'], refusal);
  }
}

export async function planScenarios(loaded: LoadedConfig, family: string): Promise<PlannedData> {
  const { data } = loaded.config;
  const stray = data.path === undefined ? data.split && 'split' : (data.train ?? data.test) && 'path';
  if (stray)
    throw loaded.errorAt(`data.${stray}`, 'give either path, with a split if you like, or train and test');

  const [tasks, warnings]: [StoredTask[], string[]] = [[], []];
  for (const field of ['path', 'train', 'test'] as const) {
    const path = data[field];
    if (path === undefined) continue;
    for (const file of await atField(loaded, `data.${field}`, () =>
      readScenarios(resolve(loaded.folder, path), warnings),
    )) {
      checkAgainstConfig(loaded, family, file);
      const citing = file.scenario.moves.findIndex((move) => citedReceipts(move).length > 0);
      if (citing >= 0)
        throw file.errorAt(
          ['moves', citing, 'evidence'],
          'a receipt serves one decision. Use "checks" here.',
        );
      const split: Split | undefined = field === 'path' ? undefined : field;
      tasks.push({ ...taskOf(file.scenario), split });
    }
  }
  return {
    tasks,
    ratios: data.split ?? RATIOS,
    identityColumns: [],
    fingerprint: hashValue(tasks),
    warnings,
  };
}

/** The library then remembers them as training scenarios, so that none can ever become a hidden one. */
export async function experiencedScenarios(
  ledger: Ledger,
  inFiles: readonly StoredTask[],
): Promise<StoredTask[]> {
  const { archive, name: family } = ledger;
  const names = await experienceNames(archive, family);
  if (names.length === 0) return [];
  const receipts = await Receipts.open(archive, family);
  const placed = await readSplitMemory(archive, (await ledger.state()).splits);
  const [seen, tasks] = [new Set(inFiles.map(({ identity }) => identity)), [] as StoredTask[]];
  for (const name of names.reverse()) {
    const experience = await receipts.experience(name);
    if (typeof experience === 'string' || seen.has(experience.identity)) continue;
    seen.add(experience.identity);
    if (placed.get(experience.identity) === 'test') continue;
    tasks.push({
      ...taskOf(await archive.value<Scenario>(experience.scenario), experience.identity),
      split: 'train',
    });
  }
  return tasks;
}
