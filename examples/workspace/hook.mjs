// The agent as a plain command, for ratchet.yaml.
import { readFileSync } from 'node:fs';
import Clerk from './agent.mjs';

const clerk = new Clerk();
await clerk.reloadFromFs('address-clerk');
console.log(clerk.solve({ input: readFileSync(0, 'utf8').trim() }).output);
