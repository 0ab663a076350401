import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** By the package's own name, which leads here from the build and from the source, which tests import. */
const MANIFEST = require.resolve('agent-ratchet/package.json');

export const PACKAGE_ROOT = dirname(MANIFEST);

export const BUILD = join(PACKAGE_ROOT, 'dist');

export function packageVersion(): string {
  return (JSON.parse(readFileSync(MANIFEST, 'utf8')) as { version: string }).version;
}
