// Resolves what a run measures: its scorers, the one to maximise, and what must not get worse.
import { own } from '../../core/collections';
import { suggestion } from '../../core/config/building-blocks';
import type { ModelConfig } from '../../core/config/hooks';
import { MOST_HELD, namedScorers, type OneScorerConfig, type ScorerConfig } from '../../core/config/scorers';
import { asText, type Json } from '../../core/json';
import type { Objectives, Roles, RunSettings, ScorerSpec } from '../../core/run/spec';
import { hasAssertions, kindOf, RUBRIC, testIn } from '../../core/scorers/assertions';
import { builtInScorers } from '../../core/scorers/built-in';
import { FIELD_PREFIX, fieldsOf, recordIn } from '../../core/scorers/fields';
import { DEFAULT_RUBRIC } from '../../core/scorers/judge';
import { builtInOf, COSTS, isCost, scorersIn, type SingleScorer } from '../../core/scorers/measures';
import type { Split, StoredTask } from '../../core/tasks/task';
import type { LoadedConfig } from '../config/load-config';
import { planHook } from './plan-hook';
import type { RolePlanning } from './plan-command';
import { borrowedModel, planModel } from './plan-model';

export async function planScorer(
  planning: RolePlanning,
  given: ScorerConfig,
  maximize?: string,
): Promise<ScorerSpec> {
  const { errorAt } = planning.loaded;
  const named = namedScorers(given);
  const names = named.map(({ name }) => name);
  const taken = names.find((name, index) => isCost(name) || names.indexOf(name) !== index);
  if (taken !== undefined)
    throw errorAt('scorer', `the name "${taken}" is taken. Give one its own, as {name: NAME, use: SCORER}.`);
  if (maximize !== undefined && !names.includes(maximize))
    throw errorAt('objectives.maximize', `no scorer is named "${maximize}".${suggestion(maximize, names)}`);
  const scorers: { name: string; scorer: SingleScorer }[] = [];
  for (const { name, scorer } of named.sort(
    (a, b) => Number(b.name === maximize) - Number(a.name === maximize),
  ))
    scorers.push({ name, scorer: await planOne(planning, scorer) });
  if (scorers.slice(1).some(({ scorer }) => builtInOf(scorer) === 'macro-f1'))
    throw errorAt(
      'scorer',
      'macro-f1 belongs to a whole split, so it can be maximised but not held. List it first.',
    );
  return scorers.length === 1 && scorers[0] ? scorers[0].scorer : { kind: 'list', scorers };
}

async function planOne(planning: RolePlanning, given: OneScorerConfig): Promise<SingleScorer> {
  const { loaded, artifacts } = planning;
  const scorer = given === 'judge' ? { judge: {} } : given === 'assertions' ? { assertions: {} } : given;
  if (scorer === 'reported') {
    const { agent = {} } = loaded.config;
    const isHook =
      ['http', 'module', 'function'].some((key) => key in agent) || ('io' in agent && agent.io === 'json');
    if (!isHook || Object.values(artifacts).some(({ strategy }) => strategy === 'file-tree'))
      throw loaded.errorAt(
        'scorer',
        '"reported" needs an agent that replies with JSON, and whose code is not evolved',
      );
    return { kind: 'reported' };
  }
  if (typeof scorer === 'string') return { kind: 'built-in', name: scorer };
  if ('number' in scorer) return { kind: 'built-in', name: 'number', tolerance: scorer.number.tolerance };
  if (!('judge' in scorer || 'assertions' in scorer)) return planHook(planning, 'scorer', scorer);

  const grader: Partial<ModelConfig> & { rubric?: Json } =
    'judge' in scorer ? scorer.judge : scorer.assertions;
  const { rubric = DEFAULT_RUBRIC, model: name, ...options } = grader;
  const base = name === undefined ? borrowedModel(loaded) : { model: name };
  const model = base && (await planModel(loaded, 'scorer', { ...base, ...options }));
  if ('assertions' in scorer) return { kind: 'assertions', model };
  if (model === undefined)
    throw loaded.errorAt('scorer', 'a judge needs a model: {judge: {model: NAME, rubric: TEXT}}');
  return { kind: 'judge', rubric: asText(rubric), model };
}

/** Why an expected value is of no use. Undefined if the run needs none. */
export function expectedCheck({
  scorer,
  oracle,
  proposer,
}: Roles): ((expected: Json) => string | undefined) | undefined {
  const scorers = [...scorersIn(scorer), ...scorersIn(oracle)];
  const checks = scorers.flatMap((each) => {
    if (each.kind === 'built-in')
      return (expected: Json) =>
        hasAssertions(expected)
          ? 'holds promptfoo assertions, which need "scorer: assertions"'
          : builtInScorers[each.name].problemWith(expected);
    if (each.kind !== 'assertions') return [];
    return (expected: Json) =>
      !each.model && testIn(expected).assert.some((assertion) => kindOf(assertion) === RUBRIC)
        ? `has ${RUBRIC}, which needs a model: {assertions: {model: NAME}}`
        : undefined;
  });
  if (checks.length === 0 && proposer?.kind !== 'examples') return undefined;
  return (expected) => checks.map((check) => check(expected)).find(Boolean);
}

/** The measures that a scorer gives for a task besides its score. A hook's can't be known beforehand. */
function measuresOf(scorer: SingleScorer, { expected = null }: StoredTask): string[] {
  if (scorer.kind === 'assertions') return testIn(expected).assert.flatMap(({ metric }) => metric ?? []);
  if (builtInOf(scorer) === 'tool-call') return ['toolName'];
  const fields = builtInOf(scorer) === 'fields' ? fieldsOf(recordIn(expected) ?? {}) : {};
  return Object.keys(fields).map((name) => FIELD_PREFIX + name);
}

/** Every listed scorer but the maximised one is held, unless the config says which are. */
export function planObjectives(
  { config, errorAt }: LoadedConfig,
  scorer: ScorerSpec | undefined,
  tasks: readonly StoredTask[],
): Objectives | undefined {
  const [main, ...others] = scorer?.kind === 'list' ? scorer.scorers.map(({ name }) => name) : [];
  const hold = config.objectives?.hold ?? Object.fromEntries(others.map((name) => [name, 0]));
  if (builtInOf(scorer) === 'macro-f1' && (config.stop.target ?? 1) < 1)
    throw errorAt('stop.target', "can't be below 1 with macro-f1, which only the sealed test measures");
  if (main !== undefined && own(hold, main) !== undefined)
    throw errorAt('objectives.hold', `"${main}" is what is maximised`);
  if (Object.keys(hold).length > MOST_HELD)
    throw errorAt('objectives.hold', `must name at most ${MOST_HELD} measures`);

  const scorers = scorersIn(scorer);
  const areKnown = scorers.every(({ kind }) => ['built-in', 'judge', 'assertions'].includes(kind));
  const named = Object.keys(hold).filter((name) => areKnown && !isCost(name) && !others.includes(name));
  const known = new Set(
    named.length > 0 ? tasks.flatMap((task) => scorers.flatMap((each) => measuresOf(each, task))) : [],
  );
  const unknown = named.find((name) => !known.has(name));
  if (unknown !== undefined)
    throw errorAt(
      'objectives.hold',
      `no measure is named "${unknown}".${suggestion(unknown, [...others, ...known, ...COSTS])}`,
    );
  const mustPass = tasks.filter((task) => task.mustPass).length;
  return mustPass + Object.keys(hold).length > 0 ? { hold, mustPass } : undefined;
}

/** The sealed test runs each row that must pass twice, and the search checks them three times at least. */
const CALLS_FOR_MUST_PASS_ROW = 5;

export function checkMustPass(
  { errorAt }: LoadedConfig,
  { objectives, budget, evaluation }: RunSettings,
  tasks: readonly StoredTask[],
  remembered: ReadonlyMap<string, Split>,
): void {
  const sealed = tasks.find(({ mustPass, identity }) => mustPass && remembered.get(identity) === 'test');
  if (sealed)
    throw errorAt(
      'objectives.mustPass',
      `task ${sealed.id} is a sealed test row of this library, so the search may not see it`,
    );
  const calls = CALLS_FOR_MUST_PASS_ROW * (objectives?.mustPass ?? 0);
  if (!evaluation && 2 * calls > (budget.calls ?? Infinity))
    throw errorAt(
      'objectives.mustPass',
      `checking these rows takes ${calls} calls, so budget.calls must be at least ${2 * calls}`,
    );
}
