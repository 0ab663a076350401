import { createRequire } from 'node:module';
import { join } from 'node:path';
import { prepareCheckout, root } from './prepare-checkout.mjs';

prepareCheckout();

// npm moves to the package's root; the user's paths are relative to where they typed the command.
const typedIn = process.env.npm_lifecycle_event === 'start' ? process.env.INIT_CWD : undefined;
if (typedIn) process.chdir(typedIn);

if (process.argv.length === 2) {
  console.error('Demo: a keyword router for model-written support tickets. No language model is involved.');
  process.argv.push('run', join(root, 'examples/ticket-router/ratchet.yaml'), '--id', 'demo');
}
createRequire(import.meta.url)('../dist/cli/main.js');
