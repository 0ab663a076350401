// The rules of an Agent Skills folder.
import { parse } from 'yaml';
import { messageOf } from '../errors';
import { canonicalJson, isRecord } from '../json';
import { textOf, type Folder } from './folder';

const KNOWN_FIELDS = ['name', 'description', 'license', 'compatibility', 'metadata', 'allowed-tools'];
/** Other software finds the skill by one of these, and grants it tools by the other. */
const FIXED_FIELDS = ['name', 'allowed-tools'];

export const SKILL_FILES = ['SKILL.md', 'skill.md'];

export function isSkill(folder: Folder): boolean {
  return SKILL_FILES.some((name) => name in folder);
}

/** The front matter, or what is wrong with it. */
export function readSkill(folder: Folder): { name: string; fields: Record<string, unknown> } | string {
  const text = textOf(folder['SKILL.md'] ?? folder['skill.md']);
  if (text === null) return 'SKILL.md must be there, as UTF-8 text';
  const matter = /^\ufeff?---[ \t]*\r?\n([\s\S]*?)\r?\n---[ \t]*(\r?\n|$)/.exec(text)?.[1];
  if (matter === undefined) return 'SKILL.md must begin with front matter between two "---" lines';
  let fields: unknown;
  try {
    fields = parse(matter, { logLevel: 'error', schema: 'failsafe' });
  } catch (error) {
    return `the front matter of SKILL.md is not valid YAML: ${messageOf(error).split('\n')[0] ?? ''}`;
  }
  if (!isRecord(fields)) return 'the front matter of SKILL.md must be a mapping';
  const { name, description, compatibility, metadata } = fields;
  const fits = (value: unknown, most: number): value is string =>
    typeof value === 'string' && value.trim() !== '' && value.length <= most;
  if (!fits(name, 64) || !/^[\p{Ll}\p{Lo}\d]+(-[\p{Ll}\p{Lo}\d]+)*$/u.test(name)) {
    return 'the name in SKILL.md must be up to 64 lower-case letters and digits, with single hyphens between them';
  }
  if (!fits(description, 1024)) return 'the description in SKILL.md must have 1 to 1,024 characters';
  if (compatibility !== undefined && !fits(compatibility, 500))
    return 'the compatibility in SKILL.md must have 1 to 500 characters';
  if (metadata !== undefined && !isRecord(metadata)) return 'the metadata in SKILL.md must be a mapping';
  return { name, fields };
}

export function unknownFields(fields: Record<string, unknown>): string[] {
  return Object.keys(fields).filter((key) => !KNOWN_FIELDS.includes(key));
}

/** What an edit would break in a folder that is a valid skill. */
export function skillDamage(before: Folder, after: Folder): string | undefined {
  const [old, now] = [readSkill(before), readSkill(after)];
  if (typeof old === 'string') return undefined;
  if (typeof now === 'string') return now;
  const invented = unknownFields(now.fields).find((key) => !(key in old.fields));
  if (invented !== undefined) return `SKILL.md has no field "${invented}"`;
  const moved = [...FIXED_FIELDS, ...unknownFields(old.fields)].find(
    (key) => canonicalJson(old.fields[key] ?? null) !== canonicalJson(now.fields[key] ?? null),
  );
  return moved === undefined ? undefined : `the ${moved} in SKILL.md may not change`;
}
