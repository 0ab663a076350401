// Ratchet beside its peers, in simulated worlds. Usage: npm run bench -- [CASE...] [--seeds N] [--worlds A,B] [--in-memory]
// The case "real" calls a real model instead, so it runs only when named, and has arguments of its own.
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { prepareCheckout } from '../scripts/prepare-checkout.mjs';

prepareCheckout();
if (process.argv[2] === 'real') {
  const { real } = await import('./real/real.mjs');
  process.exit(await real(process.argv.slice(3)));
}

const cases = {
  ...(await import('./cases/overhead.mjs')),
  ...(await import('./cases/latency.mjs')),
  ...(await import('./cases/sharing.mjs')),
  ...(await import('./cases/chaos.mjs')),
  ...(await import('./cases/months.mjs')),
  ...(await import('./cases/gain.mjs')),
  ...(await import('./cases/weeks.mjs')),
  ...(await import('./cases/objectives.mjs')),
  ...(await import('./cases/sensitivity.mjs')),
  ...(await import('./cases/dashboard.mjs')),
  ...(await import('./cases/tree.mjs')),
  ...(await import('./cases/population.mjs')),
};

const { WORLDS } = await import('./worlds/worlds.mjs');
const TAKEN_BY = { worlds: ['gain', 'peers', 'sensitivity'], 'in-memory': ['gain', 'barren'] };

function readArguments() {
  const options = { seeds: { type: 'string' }, worlds: { type: 'string' }, 'in-memory': { type: 'boolean' } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const names = positionals.length > 0 ? positionals : Object.keys(cases);
  const unknown = names.find((name) => !Object.hasOwn(cases, name));
  if (unknown === 'real') throw new Error('the case "real" runs alone, and comes before its arguments');
  if (unknown)
    throw new Error(`there is no case "${unknown}". There are: ${Object.keys(cases).join(', ')}, real.`);
  if (values.seeds !== undefined && !/^[1-9]\d*$/.test(values.seeds))
    throw new Error('--seeds must be a whole number above 0');
  for (const [flag, takers] of Object.entries(TAKEN_BY)) {
    if (values[flag] && !names.every((name) => takers.includes(name)))
      throw new Error(`--${flag} is for the cases ${takers.join(', ')}`);
  }
  const worlds = values.worlds?.split(',');
  const stranger = worlds?.find((name) => !Object.hasOwn(WORLDS, name));
  if (stranger !== undefined)
    throw new Error(`there is no world "${stranger}". There are: ${Object.keys(WORLDS).join(', ')}.`);
  return { names, seeds: values.seeds && Number(values.seeds), worlds, inMemory: values['in-memory'] };
}

let asked;
try {
  asked = readArguments();
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exit(2);
}
console.log(
  `Simulated worlds, on ${cpus().length} × ${cpus()[0].model} and Node ${process.versions.node}. ± is a 95% interval.`,
);
for (const name of asked.names) {
  console.log(`\n## ${name}`);
  await cases[name](asked);
}
