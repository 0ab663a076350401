import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** This file is built to dist/cli. */
export const PACKAGE_ROOT = join(__dirname, '..', '..');

export function packageVersion(): string {
  return (JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8')) as { version: string })
    .version;
}
