import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { NAME_PATTERN, NAME_RULE } from '../names';

/** " Did you mean …?" when a choice is near, and otherwise the choices. */
export function suggestion(word: string, choices: readonly string[]): string {
  if (choices.length === 0) return '';
  const lower = choices.map((choice) => choice.toLowerCase());
  const nearest = closest(word.toLowerCase(), lower);
  return distance(word.toLowerCase(), nearest) <= Math.max(2, word.length / 3)
    ? ` Did you mean "${choices[lower.indexOf(nearest)] ?? nearest}"?`
    : ` The choices are: ${choices.slice(0, 40).join(', ')}.`;
}

/** An object whose unknown keys are errors that suggest the nearest known one. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => `unknown key "${key}".${suggestion(key, Object.keys(shape))}`).join(' ')
        : undefined,
  });
}

export function choice<const Values extends readonly [string, ...string[]]>(
  values: Values,
): z.ZodEnum<z.core.util.ToEnum<Values[number]>> {
  return z.enum(values, {
    error: ({ input }) =>
      typeof input === 'string'
        ? `"${input}" is not known.${suggestion(input, values)}`
        : `must be one of: ${values.join(', ')}`,
  });
}

export const name = z.string().regex(NAME_PATTERN, `is not a valid name: ${NAME_RULE}`);
export const text = z.string().min(1, 'must not be empty');
export const count = z.int('must be a whole number').min(1, 'must be at least 1');
export const positive = z.number().positive('must be above 0');
export const share = z.number().min(0, 'must be between 0 and 1').max(1, 'must be between 0 and 1');
export const seconds = positive.max(86_400, 'must be at most 86400, one day');

export const httpUrl = z
  .url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL', abort: true })
  .refine((url) => !/^https?:\/\/[^/?#]*@/.test(url), 'must not hold a password, since the config is stored');
