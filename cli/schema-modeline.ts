// The comment by which editors with the YAML language server find a file's JSON Schema.
import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { PACKAGE_ROOT } from '../client/package-files';

const IN_AN_EXAMPLE = /^(# yaml-language-server: \$schema=)\.\.\/\.\.\/(\S+)/;

/** For an example's files that were copied to `folder`, from where their path to the schema leads nowhere. */
export function repointSchemas(folder: string, files: string[]): void {
  const from = realpathSync(folder);
  for (const name of files.filter((file) => file.endsWith('.yaml'))) {
    const text = readFileSync(join(from, name), 'utf8').replace(
      IN_AN_EXAMPLE,
      (_, start: string, schema: string) => start + reference(from, join(packageSeenFrom(from), schema)),
    );
    writeFileSync(join(from, name), text);
  }
}

/** A project's own copy comes first: that path outlasts an upgrade, and holds on a colleague's machine. */
function packageSeenFrom(folder: string): string {
  const installed = join(folder, 'node_modules', 'agent-ratchet');
  if (existsSync(installed)) return installed;
  return dirname(folder) === folder ? PACKAGE_ROOT : packageSeenFrom(dirname(folder));
}

/** The language server ends a path at a space or a `#`, and decodes only URLs. */
function reference(folder: string, schema: string): string {
  const path = relative(folder, schema);
  if (/[\s#]/.test(path)) return pathToFileURL(schema).href;
  return path.startsWith('../') ? path : `./${path}`;
}
