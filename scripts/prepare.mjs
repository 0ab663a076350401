// npm runs this after an install in a checkout, before it packs or links one, and to install from a git URL.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { buildIfStale, prepareCheckout, root } from './prepare-checkout.mjs';

const { npm_command: command, npm_config_local_prefix: project, npm_config_global: isGlobal } = process.env;
const hasJustInstalledHere = ['ci', 'install'].includes(command) && project === root && isGlobal !== 'true';

if (existsSync(join(root, 'node_modules/typescript'))) buildIfStale();
else if (hasJustInstalledHere) console.error('Not building: the development dependencies were left out.');
else prepareCheckout();
