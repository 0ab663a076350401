import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../../core/errors';
import { FolderStore } from './folder-store';
import type { Store } from './store';

export function openStore(url: string | undefined, home: string): Store {
  if (url === undefined) return new FolderStore(join(home, 'store'));
  if (url.startsWith('file:///')) return new FolderStore(fileURLToPath(url));
  throw new InputError(`RATCHET_STORE is "${url}", but the only kind of store is a folder: file:///path`);
}
