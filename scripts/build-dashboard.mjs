// One script and one style sheet, so that a report can hold them whole.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { root } from './prepare-checkout.mjs';

/** The bundle travels in every report, so it carries the licences of what is in it. */
function licencesOf(inputs) {
  const packages = new Set(
    Object.entries(inputs).flatMap(([path, { bytesInOutput }]) =>
      bytesInOutput > 0 ? (/^.*node_modules\/[^/]+/.exec(path) ?? []) : [],
    ),
  );
  const texts = [...packages].sort().map((folder) => {
    const file = readdirSync(join(root, folder)).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.split('/').at(-1)}\n${readFileSync(join(root, folder, file), 'utf8').trim()}`;
  });
  return `/*\n${texts.join('\n\n').replaceAll('*/', '').replaceAll('\r', '')}\n*/\n`;
}

export async function buildDashboard() {
  const options = { absWorkingDir: root, bundle: true, minify: true, charset: 'utf8', logLevel: 'warning' };
  const outfile = 'dist/dashboard/app.js';
  await build({
    ...options,
    entryPoints: ['server/dashboard/styles/index.css'],
    outfile: 'dist/dashboard/app.css',
  });
  const { metafile } = await build({
    ...options,
    entryPoints: ['server/dashboard/main.tsx'],
    outfile,
    tsconfig: 'server/dashboard/tsconfig.json',
    target: 'es2022',
    metafile: true,
  });
  writeFileSync(join(root, outfile), licencesOf(metafile.outputs[outfile].inputs), { flag: 'a' });
}
