import { readdirSync, statSync } from 'node:fs';
import { join, parse } from 'node:path';
import {
  errorFor,
  parseYaml,
  shownPath,
  withoutSchemaKey,
  type Located,
} from '../../../client/config/yaml-document';
import { byText } from '../../../core/collections';
import { explain } from '../../../core/config/explain';
import { InputError } from '../../../core/errors';
import { canonicalJson, isRecord, parseJson } from '../../../core/json';
import type { StoredTask } from '../../../core/tasks/task';
import { readTextFile } from '../../../infra/data/text-file';
import { aboutToRead } from '../../../infra/host/file-access';
import { hashValue } from '../../../infra/store/hashing';
import { admitScenario, essenceOf, scenarioSchema, type Scenario } from '../scenario';

const MOST_FILE_BYTES = 64 * 1024 * 1024;
/** The YAML parser takes about a second for each megabyte. */
const MOST_YAML_CHARS = 4 * 1024 * 1024;
const MOST_SCENARIOS = 5000;

export interface ScenarioFile {
  scenario: Scenario;
  /** An error that names the file and the line. */
  errorAt: (path: PropertyKey[], message: string) => InputError;
}

export function checkScenario(source: Located, name: string, isFile: boolean): ScenarioFile {
  if (!isRecord(source.value))
    throw new InputError(
      `${source.locate([])}: a scenario must be a mapping with keys such as goal and moves`,
    );
  const { data, error } = scenarioSchema.safeParse(withoutSchemaKey(source.value));
  if (error) throw errorFor(source, explain(error, source.value));
  return {
    scenario: admitScenario(data, name, isFile),
    errorAt: (path, message) => errorFor(source, [{ path, message }]),
  };
}

/** A file with one scenario, a list of them, or one on each line; or a folder of such files. */
export async function readScenarios(path: string, warnings: string[]): Promise<ScenarioFile[]> {
  aboutToRead(path);
  const files = statSync(path, { throwIfNoEntry: false })?.isDirectory()
    ? readdirSync(path)
        .filter((name) => /^[^.].*\.(jsonl?|ya?ml)$/i.test(name))
        .sort(byText)
        .map((name) => join(path, name))
    : [path];
  const scenarios: ScenarioFile[] = [];
  for (const file of files) {
    const { text, warning } = await readTextFile(file, MOST_FILE_BYTES);
    if (warning !== undefined) warnings.push(warning);
    const [sources, { name }] = [sourcesIn(text, shownPath(file)), parse(file)];
    if (scenarios.length + sources.length > MOST_SCENARIOS)
      throw new InputError(`${shownPath(path)} has more than the limit of ${MOST_SCENARIOS} scenarios`);
    for (const [index, source] of sources.entries())
      scenarios.push(checkScenario(source, sources.length > 1 ? `${name}-${index + 1}` : name, true));
  }
  if (scenarios.length === 0) throw new InputError(`${shownPath(path)} has no scenario`);
  return scenarios;
}

function sourcesIn(text: string, shown: string): Located[] {
  if (text.trim() === '') return [];
  const json = parseJson(text);
  const lines = text.split(/\r\n?|\n/);
  if (json === undefined && isRecord(parseJson(lines.find((line) => line.trim() !== '') ?? ''))) {
    return lines.flatMap((line, index) => {
      const [value, place] = [parseJson(line), `${shown}:${index + 1}`];
      if (value === undefined && line.trim() !== '') throw new InputError(`${place}: not valid JSON`);
      return value === undefined ? [] : [{ value, locate: () => place }];
    });
  }
  const isLong = text.length > MOST_YAML_CHARS;
  if (json === undefined && isLong)
    throw new InputError(`${shown} is not valid JSON, and as YAML it is over the limit of 4 MB`);
  // JSON is YAML, so its lines can be found that way, should there be something to point at.
  const whole: Located =
    json === undefined
      ? parseYaml(text, shown)
      : { value: json, locate: (field) => (isLong ? shown : parseYaml(text, shown).locate(field)) };
  return Array.isArray(whole.value)
    ? whole.value.map((value: unknown, index) => ({
        value,
        locate: (field) => whole.locate([index, ...field]),
      }))
    : [whole];
}

export function taskOf(scenario: Scenario, identity = hashValue(essenceOf(scenario))): StoredTask {
  return { id: scenario.name, input: canonicalJson(scenario), meta: {}, identity };
}
