import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { admitScenario, METRICS, scenarioSchema } from '../../methods/decide/scenario';
import { Project, ROOT } from './project';

const EXAMPLE = join(ROOT, 'examples/incident-routing');

export const all = (value) => Object.fromEntries(METRICS.map((metric) => [metric, value]));

export const asFile = (written) => admitScenario(scenarioSchema.parse(written), 'test', true);

/** One path, P Q A C, that passes every gate with a reward of 2 × 0.9 − 1 − 0.08 × 0.5 = 0.76. */
export function onePath(changes = {}, rest = {}) {
  const moves = [
    { id: 'P', kind: 'propose', cost: 0.5 },
    { id: 'Q', kind: 'question', opens: 'why' },
    { id: 'A', kind: 'answer', resolves: 'why', evidence: ['trace://1'] },
    { id: 'C', kind: 'commit' },
  ];
  return {
    moves: moves.map((move) => ({ text: move.id, measured: all(0.9), ...move, ...changes[move.id] })),
    ...rest,
  };
}

export function incidents(file) {
  return readFileSync(join(EXAMPLE, file), 'utf8').trim().split('\n').map(JSON.parse);
}

export function familyConfig(decide = {}, rest = {}) {
  const data = { train: 'past.jsonl', test: 'hidden.jsonl' };
  return { name: 'incidents', method: 'decide', data, decide: { simulations: 16, ...decide }, ...rest };
}

/** The example's generated family. */
export function familyProject(decide, rest) {
  const project = new Project();
  cpSync(EXAMPLE, project.folder, { recursive: true });
  project.write({ 'ratchet.yaml': familyConfig(decide, rest) });
  return project;
}
