import { z } from 'zod';
import { count, positive, seconds, section, text } from './building-blocks';

const MEGABYTE = 1024 * 1024;
const UNITS: Record<string, number> = { k: 1024, m: MEGABYTE, g: 1024 * MEGABYTE };
const SIZE_RULE = 'must be a size such as 512m or 2g';

/** A bare number is megabytes, unless it is so large that it can only be bytes. */
function bytesIn(size: string | number): number {
  const [, amount, unit] = /^([\d.]+) ?(?:([kmg])i?b?)?$/i.exec(String(size)) ?? [];
  const scale = UNITS[unit?.toLowerCase() ?? ''] ?? (Number(amount) < MEGABYTE ? MEGABYTE : 1);
  return Math.round(Number(amount) * scale);
}

function size(fewestMegabytes: number) {
  return z
    .union([z.string(), z.number()], SIZE_RULE)
    .transform(bytesIn)
    .refine(Number.isFinite, { error: SIZE_RULE, abort: true })
    .refine((bytes) => bytes >= fewestMegabytes * MEGABYTE, `must be at least ${fewestMegabytes}m`);
}

export const argument = z
  .union([z.string(), z.number().transform(String), z.boolean().transform(String)], 'must be text')
  .refine((word) => !word.includes('\0'), 'must not hold a NUL character');

export const argv = z
  .array(argument, 'must be a list, such as [python3, agent.py]')
  .min(1, 'must name a program');

const variable = z.string().regex(/^[A-Za-z_]\w*$/, 'is no name for a variable');

const DEFAULT_MEMORY = 2048 * MEGABYTE;

export const sandboxSchema = section({
  image: text.optional(),
  timeoutSeconds: seconds.optional(),
  memory: size(32).optional(),
  disk: size(1).optional(),
  cpus: positive.min(0.01).optional(),
  processes: count.min(32).optional(),
  network: z.boolean().optional(),
  env: z.record(variable, argument).optional(),
  passEnv: z.array(variable).optional(),
  install: z.boolean().optional(),
}).refine(({ memory = DEFAULT_MEMORY, disk = 0 }) => disk <= memory / 3, {
  path: ['disk'],
  error: "must be at most a third of sandbox.memory, since a sandbox's files are held in memory",
});

/** Only what the user wrote, so that a back end can refuse a setting that it can't honour. */
export type SandboxConfig = z.output<typeof sandboxSchema>;

export interface SandboxLimits {
  /** In bytes. */
  memory: number;
  disk: number;
  cpus: number;
  processes: number;
  network: boolean;
}

export function limitsIn({
  memory = DEFAULT_MEMORY,
  disk,
  cpus = 2,
  processes = 512,
  network = false,
}: SandboxConfig): SandboxLimits {
  return { memory, disk: disk ?? Math.floor(memory / 4), cpus, processes, network };
}
